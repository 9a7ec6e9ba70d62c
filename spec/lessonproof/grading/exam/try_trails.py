"""Where `reproduce` looks for the mistake behind a failed trial, and whom it asks for the right answers."""

from collections.abc import Callable
from functools import partial
from itertools import chain, combinations, takewhile

from ...kit import OutsideContract
from ...pack.assignment import OwnCheck
from ...pack.exam import Exam
from ..reproduce.compare import as_expected
from ..reproduce.replay import Answer, Calls, Effect, effects, first_mismatch, first_unsteady
from ..reproduce.search import Trail
from ..reproduce.shrink import is_rows
from ..sandbox.calls import Call
from ..sandbox.link import Link, decoded
from ..sandbox.session import Session
from .answer_key import Expected
from .trials import Trial, digest
from .try_checks import CHANGED, UNSTEADY, Miss

LEAST_ROWS = 2


def as_answer(effect: Effect, call: Call, exam: Exam, tolerance: float) -> Answer:
    parameters = exam.parameter_names(str(call.root.name), call.name if call.on else None)
    if effect.raised is not None:
        return Answer(parameters=parameters, raises=effect.raised)
    return Answer(
        value=as_expected(decoded(effect.value), tolerance),
        parameters=parameters,
        kind="self" if effect.is_self else "data",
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
    """Equal lengths stay equal, and no list gets shorter than a setting, such as k, that it reached."""
    old, new = lengths(tried), lengths(calls)
    if not new.keys() <= old.keys():
        return False
    if any(old[one] == old[other] and new[one] != new[other] for one, other in combinations(new, 2)):
        return False
    settings = [one for call in calls for one in call.arguments or () if type(one) is int]
    return not any(new[key] < least <= old[key] for key in new for least in (1, LEAST_ROWS, *settings))


def solution_effects(solution: Callable[[], Session], trials: list[Calls], calls: Calls) -> list[Effect]:
    """A shrunk input must stay one that the homework could mean, and that the solution does not refuse."""
    tried = tuple(chain(*trials))
    if not any(keeps_shape(whole, calls) for whole in (trials[-1], tried)):
        raise OutsideContract
    solution().forget()
    found = list(effects(calls, Link(solution(), plain=False)))
    raised = {one.raised for one in found} - {None}
    if raised and not raised <= {one.raised for one in effects(tried, Link(solution(), plain=False))}:
        raise OutsideContract
    return found


def recorded_calls(trial: Trial, expected: Expected) -> dict[Call, Effect]:
    """The trial's calls, as far as the solution was given the same."""
    same = takewhile(lambda pair: digest(pair[0]) == pair[1][0], zip(trial.calls, expected.effects))
    return {call: effect for call, (_, effect) in same}


def recorded_effects(runs: list[dict[Call, Effect]], calls: Calls) -> list[Effect]:
    """A kit knows only the calls that were recorded, each after all before it."""
    for run in runs:
        if calls == tuple(run)[: len(calls)]:
            return [run[call] for call in calls]
    raise OutsideContract


def trail_of(miss: Miss, check: OwnCheck, exam: Exam, solution: Callable[[], Session]) -> Trail:
    right: Callable[[Calls], list[Effect]]
    if exam.assignment.answers:
        before, own = (recorded_calls(*pair) for pair in (miss.tried[0], miss.tried[-1]))
        suspects = [tuple(own), tuple(before | own)]
        right = partial(recorded_effects, [own, before | own])
    else:
        both = tuple(call for trial, _ in miss.tried for call in trial.calls)
        suspects = [miss.tried[-1][0].calls, both]
        right = partial(solution_effects, solution, [trial.calls for trial, _ in miss.tried])

    def oracle(calls: Calls) -> list[Answer]:
        return [as_answer(effect, call, exam, check.tolerance) for effect, call in zip(right(calls), calls)]

    if miss.failure.cause == UNSTEADY:
        return Trail(suspects, partial(first_unsteady, oracle, tolerance=check.tolerance), plain=False)
    find = partial(first_mismatch, oracle, only_arguments=miss.failure.cause == CHANGED)
    return Trail(suspects, find, plain=False)
