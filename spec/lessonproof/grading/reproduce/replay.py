"""Makes recorded calls on a submission again, and finds the first that does not give the right answer."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal, NamedTuple

from ...course.failure import Failure, Thrown, Watched
from ...kit import UNSURE, Between
from ..sandbox.calls import Call
from ..sandbox.child.values import encoded
from ..sandbox.decoding import decoded
from ..sandbox.link import Link
from ..sandbox.stand_in import StandIn, plain_copy
from .compare import Disparity, difference, differences

Calls = tuple[Call, ...]


@dataclass(frozen=True)
class RightAnswer:
    """What any right submission gives for a call."""

    value: Any = UNSURE
    parameters: tuple[str, ...] = ()
    kind: Literal["data", "function", "self"] = "data"
    changed: dict[int, Any] = field(default_factory=dict)  # What it leaves in its arguments, by their places.
    raises: str | None = None


@dataclass(frozen=True)
class Raises:
    where: str


@dataclass(frozen=True)
class DoesNotRaise:
    kind: str


@dataclass(frozen=True)
class ChangesArgument:
    place: int


@dataclass(frozen=True)
class WrongInArgument:
    place: int
    difference: Disparity


@dataclass(frozen=True)
class NotSelf:
    pass


@dataclass(frozen=True)
class NotCallable:
    pass


@dataclass(frozen=True)
class Unsteady:
    pass


Manners = ChangesArgument | WrongInArgument | NotSelf
Symptom = Raises | DoesNotRaise | Disparity | NotCallable | Unsteady | Manners
Oracle = Callable[[Calls], list[RightAnswer]]  # Raises OutsideContract for calls that need not be handled.


@dataclass(frozen=True)
class Mismatch:
    """Calls that end in a symptom, with their right answers."""

    calls: Calls
    answers: tuple[RightAnswer, ...]
    symptom: Symptom


class Effect(NamedTuple):
    """What one call did. The values are encoded, so that a kit can store them."""

    value: Any = None
    left: list[Any] = []  # Each argument after the call.
    changed: list[int] = []  # The places of those that it changed.
    is_self: bool = False
    is_callable: bool = False
    raised: str | None = None  # The nearest built-in class.
    where: str = ""


def member(call: Call, module: Any, results: dict[Call, Any]) -> Any:
    owner = results[call.on] if call.on else module
    return getattr(owner, call.name) if call.name else owner


def pack_answers(answers: Any, calls: Calls) -> list[RightAnswer]:
    """The right answers to these calls, from a pack's module of answers."""
    results: dict[Call, Any] = {}
    found = []
    for call in calls:
        value, parameters = member(call, answers, results), []
        if call.arguments is not None:
            parameters = list(inspect.signature(value).parameters)
            given, named = call.split(
                [results[one] if isinstance(one, Call) else one for one in call.arguments]
            )
            value = value(*given, **named)
        results[call] = value
        if value is UNSURE or isinstance(value, list | tuple | dict | str | Real | Between | None):
            found.append(RightAnswer(value, tuple(parameters)))
        elif callable(value):
            found.append(RightAnswer(UNSURE, tuple(parameters), "function"))
        else:
            is_self = call.on is not None and value is results[call.on]
            found.append(RightAnswer(UNSURE, tuple(parameters), "self" if is_self else "data"))
    return found


def effects(calls: Calls, link: Link) -> Iterator[Effect]:
    """Makes the calls. An exception of the submission's is an effect like any other."""
    results: dict[Call, Any] = {}
    used = {earlier for call in calls for earlier in call.needs}

    def given(argument: Any) -> Any:
        if isinstance(argument, Call):
            return results[argument]
        return Watched(argument) if link.plain and isinstance(argument, list) else plain_copy(argument)

    for call in calls:
        try:
            values = list(map(given, call.arguments or ()))
            before = [repr(encoded(value)) for value in values]
            got = member(call, link.module, results)
            if call.arguments is not None:
                by_position, by_name = call.split(values)
                got = got(*by_position, **by_name)
            results[call] = got
            data = got if link.plain or call in used else link.settled(got)
        except Failure as failure:
            kind = next(iter(failure.classes), "") if isinstance(failure, Thrown) else "Exception"
            yield Effect(raised=kind, where=failure.details.get("where") or "")
        except (
            AttributeError,
            TypeError,
            LookupError,
            StopIteration,
        ) as error:  # Of data, which is ours to ask.
            yield Effect(raised=type(error).__name__)
        else:
            left = list(map(encoded, values))
            changed = [place for place, old in enumerate(before) if repr(left[place]) != old]
            is_self = isinstance(got, StandIn) and call.on is not None and got is results[call.on]
            yield Effect(encoded(data), left, changed, is_self, callable(got))


def symptoms(effect: Effect, answer: RightAnswer, is_used: bool) -> Iterator[Symptom]:
    if effect.raised is not None:
        if not answer.raises:
            yield Raises(effect.where)
        elif effect.raised != answer.raises:
            yield DoesNotRaise(answer.raises)
        return
    if answer.raises:
        yield DoesNotRaise(answer.raises)
    got = decoded(effect.value)
    if got is not ... or not is_used:  # A generator may stand for a list; what it yields comes later.
        yield from differences(got, answer.value)
    if answer.kind == "function" and not effect.is_callable:
        yield NotCallable()
    if answer.kind == "self" and not effect.is_self:
        yield NotSelf()
    for place, expected in answer.changed.items():
        for found in differences(decoded(effect.left[place]), expected):
            yield WrongInArgument(place, found)
    for place in effect.changed:
        if place not in answer.changed:
            yield ChangesArgument(place)


def first_mismatch(oracle: Oracle, calls: Calls, link: Link, only_arguments: bool = False) -> Mismatch | None:
    """The first wrong result. A changed argument or a missing `self` counts only if there is none."""
    right = oracle(calls)
    used = {earlier for call in calls for earlier in call.needs}
    manners: list[Mismatch] = []
    for end, (call, answer, effect) in enumerate(zip(calls, right, effects(calls, link)), start=1):
        for symptom in symptoms(effect, answer, call in used):
            mismatch = Mismatch(calls[:end], tuple(right[:end]), symptom)
            if isinstance(symptom, ChangesArgument | WrongInArgument if only_arguments else Symptom):
                if only_arguments or not isinstance(symptom, Manners):
                    return mismatch
                manners.append(mismatch)
    return manners[0] if manners else None


def first_unsteady(oracle: Oracle, calls: Calls, link: Link, tolerance: float) -> Mismatch | None:
    """The first call that gives another result when all are made again."""
    right = oracle(calls)
    once, again = list(effects(calls, link)), list(effects(calls, link))
    for end, (first, second) in enumerate(zip(once, again), start=1):
        if first.raised != second.raised or difference(
            decoded(second.value), decoded(first.value), tolerance
        ):
            return Mismatch(calls[:end], tuple(right[:end]), Unsteady())
    return None
