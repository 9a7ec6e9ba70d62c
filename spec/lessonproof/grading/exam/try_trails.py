"""Where `reproduce` looks for the mistake behind a failed trial, and whom it asks for the right answers."""

import contextlib
import importlib.util
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, combinations, takewhile
from typing import Any

from ...course.assignment import OwnCheck, inside_path
from ...course.exam import Exam
from ...course.failure import UNSTEADY
from ...kit import OutsideContract
from ..reproduce.check_snippet import check_snippet
from ..reproduce.compare import as_expected, difference
from ..reproduce.replay import Calls, Effect, RightAnswer, effects, first_mismatch, first_unsteady
from ..reproduce.reproducer import Trail
from ..reproduce.shrink import is_rows
from ..reproduce.snippet import Unwritable
from ..sandbox.calls import Call
from ..sandbox.decoding import decoded
from ..sandbox.link import Link
from ..sandbox.session import Session
from .answer_key import Expected
from .trials import Trial, digest
from .try_checks import CHANGED, Miss

LEAST_ROWS = 2


def as_answer(effect: Effect, call: Call, exam: Exam, tolerance: float, is_compared: bool) -> RightAnswer:
    """The right answer to a call. Its value counts only if the check compares it as it is."""
    parameters = exam.parameter_names(str(call.root.name), call.name if call.on else None)
    if effect.raised is not None:
        return RightAnswer(parameters=parameters, raises=effect.raised)
    return RightAnswer(
        value=as_expected(decoded(effect.value) if is_compared else ..., tolerance),
        parameters=parameters,
        changed={place: as_expected(decoded(effect.left[place]), tolerance) for place in effect.changed},
    )


def lengths(calls: Calls) -> dict[tuple[str | None, int, int], int]:
    """The least length of each list argument, and of its rows: by the function, the place and the depth."""
    found: dict[tuple[str | None, int, int], int] = {}
    for call in calls:
        for place, rows in enumerate(call.arguments or ()):
            for depth in (0, 1):
                if is_rows(rows) or (depth and isinstance(rows, tuple)):
                    key = call.name, place, depth
                    found[key] = min(len(rows), found.get(key, len(rows)))
                    rows = next(iter(rows), None)
    return found


def keeps_shape(tried: Calls, calls: Calls) -> bool:
    """Whether smaller calls keep equal lengths equal, and no list shorter than a setting such as k."""
    old, new = lengths(tried), lengths(calls)
    if not new.keys() <= old.keys():
        return False
    if any(old[one] == old[other] and new[one] != new[other] for one, other in combinations(new, 2)):
        return False
    settings = [one for call in calls for one in call.arguments or () if type(one) is int]
    return not any(new[key] < least <= old[key] for key in new for least in (1, LEAST_ROWS, *settings))


def has_nan(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value != value or any(map(has_nan, items))


def troubles_in(found: Iterable[Effect]) -> set[str]:
    """The exceptions that the calls raised. A NaN counts too, as scikit-learn turns a failed fit into one."""
    return {one.raised or "NaN" for one in found if one.raised or has_nan(one.value)}


def solution_effects(solution: Callable[[], Session], trials: list[Calls], calls: Calls) -> list[Effect]:
    """What the solution does on these calls. They must still be inputs that the homework could mean."""
    tried = tuple(chain(*trials))
    if not any(keeps_shape(whole, calls) for whole in (trials[-1], tried)):
        raise OutsideContract
    solution().forget()
    found = list(effects(calls, Link(solution(), plain=False)))
    troubles = troubles_in(found)
    if troubles and not troubles <= troubles_in(effects(tried, Link(solution(), plain=False))):
        raise OutsideContract
    return found


def recorded_calls(trial: Trial, expected: Expected) -> dict[Call, Effect]:
    """The trial's calls, as far as the solution was given the same."""
    same = takewhile(lambda pair: digest(pair[0]) == pair[1][0], zip(trial.calls, expected.effects))
    return {call: effect for call, (_, effect) in same}


def recorded_effects(runs: list[dict[Call, Effect]], calls: Calls) -> list[Effect]:
    """What a kit has recorded for these calls. It knows them only in their first order."""
    for run in runs:
        if calls == tuple(run)[: len(calls)]:
            return [run[call] for call in calls]
    raise OutsideContract


def whole_check(miss: Miss, check: OwnCheck, exam: Exam) -> str | None:
    """Code that runs the check itself, if its result or an exception shows the mistake."""
    trial, expected = miss.tried[-1]
    found = (
        None
        if trial.failure
        else difference(decoded(trial.returned), decoded(expected.returned), check.tolerance)
    )
    if not (found or trial.failure):
        return None
    source = importlib.util.decode_source(exam.files[inside_path(check.file)])
    with contextlib.suppress(Unwritable):
        return check_snippet(source, str(check.test), miss.parameters, miss.seed, found)
    return None


def trail_of(
    miss: Miss, check: OwnCheck, key: list[Expected], exam: Exam, solution: Callable[[], Session]
) -> Trail:
    uncompared = {name for expected in key for name in expected.uncompared or ()}
    right: Callable[[Calls], list[Effect]]
    if exam.assignment.answers:
        before, own = (recorded_calls(*pair) for pair in (miss.tried[0], miss.tried[-1]))
        suspects = [tuple(own), tuple(before | own)]
        right = partial(recorded_effects, [own, before | own])
    else:
        both = tuple(call for trial, _ in miss.tried for call in trial.calls)
        suspects = [miss.tried[-1][0].calls, both]
        right = partial(solution_effects, solution, [trial.calls for trial, _ in miss.tried])

    def oracle(calls: Calls) -> list[RightAnswer]:
        if any(call.is_indirect for call in calls):
            raise OutsideContract
        pairs = zip(right(calls), calls)
        return [
            as_answer(one, call, exam, check.tolerance, call.name not in uncompared) for one, call in pairs
        ]

    if miss.failure.cause == UNSTEADY:
        return Trail(suspects, partial(first_unsteady, oracle, tolerance=check.tolerance), plain=False)
    find = partial(first_mismatch, oracle, only_arguments=miss.failure.cause == CHANGED)
    return Trail(suspects, find, plain=False, otherwise=whole_check(miss, check, exam))
