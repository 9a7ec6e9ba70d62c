"""Makes recorded calls on a pack's right answers and on a submission, and finds where the two part."""

import inspect
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from ...kit import UNSURE, Between
from ...pack.failure import Failure, Watched
from ..sandbox.remote import Call

Path = tuple[str | int, ...]


@dataclass(frozen=True)
class Answer:
    """What any right submission gives for a call."""

    value: Any
    parameters: tuple[str, ...]

    @property
    def is_object(self) -> bool:
        plain = (list, tuple, dict, str, Real, Between, type(None))
        return self.value is not UNSURE and not isinstance(self.value, plain)


@dataclass(frozen=True)
class Raises:
    where: str


@dataclass(frozen=True)
class Differs:
    path: Path
    expected: Any


@dataclass(frozen=True)
class WrongLength:
    path: Path
    expected: int


@dataclass(frozen=True)
class ChangesArgument:
    place: int


@dataclass(frozen=True)
class NotSelf:
    pass


@dataclass(frozen=True)
class NotCallable:
    pass


Symptom = Raises | Differs | WrongLength | ChangesArgument | NotSelf | NotCallable


@dataclass(frozen=True)
class Mismatch:
    """Calls that end in a symptom, with their right answers."""

    calls: tuple[Call, ...]
    answers: tuple[Answer, ...]
    symptom: Symptom


def member(call: Call, module: Any, results: dict[Call, Any]) -> Any:
    owner = results[call.on] if call.on else module
    return getattr(owner, call.name) if call.name else owner


def right_answers(calls: Sequence[Call], answers: Any) -> list[Answer]:
    """Raises OutsideContract for calls that a submission need not handle."""
    results: dict[Call, Any] = {}
    found = []
    for call in calls:
        target = member(call, answers, results)
        if call.arguments is None:
            found.append(Answer(target, ()))
        else:
            found.append(Answer(target(*call.arguments), tuple(inspect.signature(target).parameters)))
        results[call] = found[-1].value
    return found


def fits(got: Any, expected: Any) -> bool:
    if expected is None:
        return got is None or (isinstance(got, float) and math.isnan(got))
    if isinstance(expected, Between):
        return expected.holds(got)
    return bool(got == expected)


def is_score(path: Path, expected: Any) -> bool:
    """An item of a list of scores may be a pair, with a score for each of two classes."""
    return bool(path) and isinstance(path[-1], int) and isinstance(expected, Between | None)


def differences(got: Any, expected: Any, path: Path = ()) -> Iterator[Differs | WrongLength]:
    if expected is UNSURE:
        return
    if isinstance(expected, dict):
        for key, value in expected.items():
            yield from differences(got.get(key) if isinstance(got, dict) else None, value, (*path, key))
    elif isinstance(expected, list | tuple):
        if not isinstance(got, list) or len(got) != len(expected):
            yield WrongLength(path, len(expected))
            return
        for place, (item, value) in enumerate(zip(got, expected)):
            yield from differences(item, value, (*path, place))
    elif is_score(path, expected) and isinstance(got, list) and len(got) == 2:
        if not fits(got[1], expected):
            yield Differs(path, expected)
    elif not fits(got, expected):
        yield Differs(path, expected)


def as_sent_back(items: list[Any]) -> list[Any]:
    return [list(item) if isinstance(item, tuple) else item for item in items]


def first_mismatch(calls: Sequence[Call], answers: Any, submission: Any) -> Mismatch | None:
    """A wrong result comes before bad manners, which a check of results would not have noticed."""
    right = right_answers(calls, answers)
    results: dict[Call, Any] = {}
    manners: list[Mismatch] = []

    def ending_at(place: int, symptom: Symptom) -> Mismatch:
        return Mismatch(tuple(calls[: place + 1]), tuple(right[: place + 1]), symptom)

    for place, (call, answer) in enumerate(zip(calls, right)):
        given = [Watched(one) if isinstance(one, list) else one for one in call.arguments or ()]
        try:
            target = member(call, submission, results)
            got = results[call] = target if call.arguments is None else target(*given)
        except Failure as failure:
            return ending_at(place, Raises(failure.details.get("where") or ""))
        except (AttributeError, TypeError):  # An earlier call gave a plain value in place of an object.
            return ending_at(place, Raises(""))
        if not answer.is_object:
            if difference := next(differences(got, answer.value), None):
                return ending_at(place, difference)
        elif callable(answer.value) and not callable(got):
            return ending_at(place, NotCallable())
        elif call.on and answer.value is right[calls.index(call.on)].value and got != results[call.on]:
            manners.append(ending_at(place, NotSelf()))
        for number, (after, before) in enumerate(zip(given, call.arguments or ())):
            if isinstance(before, list) and after != as_sent_back(before):
                manners.append(ending_at(place, ChangesArgument(number)))
    return manners[0] if manners else None
