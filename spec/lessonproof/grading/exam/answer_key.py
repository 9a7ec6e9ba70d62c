"""What the instructor's solution gives in each trial: found by running it, or read from a kit."""

import contextlib
import json
from collections.abc import Iterator, Mapping, ValuesView
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple

import msgspec

from ...course.assignment import OwnCheck, inside_path
from ...course.exam import Exam
from ...course.failure import BrokenCheck, Failure, Fatal
from ...kit import brief
from ...language.text import Text, say
from ...system.errors import InputError
from ..reproduce.compare import at, difference
from ..reproduce.replay import Effect, effects
from ..sandbox.child.values import encoded
from ..sandbox.decoding import decoded
from ..sandbox.link import Link
from ..sandbox.session import Bounds, Session
from ..submission.unpack import Submission
from .in_process import solution_module, unserved
from .trials import REPEATED, Trial, Try, call_check, digest, loaded, run_trial

UNSEEDED = say("the solution gave two results for one seed: draw inputs from `rng`, and seed the solution")


class ArgumentChange(msgspec.Struct, frozen=True):
    """What a call left in an argument."""

    name: str | None
    place: int
    value: Any


class Expected(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the solution did in one trial. The values are encoded."""

    returned: Any
    opening: list[str]
    changes: list[ArgumentChange] = []
    steady: bool = False  # Whether each call gave the same when it was made again.
    # A kit has no solution to replay calls on, so it keeps the digest and the effect of each.
    effects: list[tuple[str, Effect]] = []
    # The names whose results the check works on before it returns them. None in a kit of format 1.
    uncompared: list[str | None] | None = None


class AnswerFile(msgspec.Struct, frozen=True):
    """A kit's recorded answers."""

    format: Literal[1, 2]
    seed: int
    checks: dict[str, list[Expected]]

    def as_bytes(self) -> bytes:
        """By `json`, which can spell NaN."""
        return json.dumps(msgspec.to_builtins(self), separators=(",", ":")).encode()


def as_submission(exam: Exam, source: bytes | None = None) -> Submission:
    """The solution, or other code in its place, with the data and modules that the assignment lists."""
    name = inside_path(str(exam.assignment.solution))
    files = {file: exam.files[file] for file in map(inside_path, exam.assignment.files)}
    if source:
        name = str(PurePosixPath(name).with_suffix(".py"))
    return Submission(name, files | {name: source or exam.files[name]})


def for_the_solution(bounds: Bounds) -> Bounds:
    """The solution may import anything. It runs as the grader, so a student's user cannot read it."""
    return replace(bounds, user=None, forbidden=(), deadline=None)


def solution_session(exam: Exam, bounds: Bounds) -> Session:
    return Session(as_submission(exam), exam, replace(for_the_solution(bounds), deadline=bounds.deadline))


class SolutionFails(BrokenCheck):
    def __init__(self, failure: Failure, session: Session, seed: int, has_hung: bool = False) -> None:
        facts = {"seed": seed, "how": failure.text, "notes": [Text.verbatim(""), *session.notes][-1]}
        super().__init__(say("the solution fails it with --seed {seed}: {how} {notes}", **facts))
        # A solution that hung must not be run in the grader's own process.
        self.failure, self.has_hung = failure, has_hung


def holds_object(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list | set) else []
    return value is ... or any(map(holds_object, items))


def checked_trial(function: Try, session: Session, seed: int, number: int) -> Trial:
    try:
        trial = run_trial(function, session, seed, number)
    except Fatal as fatal:
        raise SolutionFails(fatal.failure, session, seed, has_hung=True) from None
    if trial.failure:
        raise SolutionFails(trial.failure, session, seed)
    if not trial.calls:
        raise BrokenCheck(
            say("{name} never used `implementation`, so it cannot fail", name=function.__name__)
        )
    if holds_object(decoded(trial.returned)):
        raise BrokenCheck(
            say("it returns an object, which cannot be compared; return its results or attributes")
        )
    return trial


def expected_of(check: OwnCheck, session: Session, seed: int, for_kit: bool = False) -> list[Expected]:
    """Raises BrokenCheck if the solution gives no answers, or none that a student could be held to."""
    found = []
    with loaded(session.exam, check) as function:
        for number in range(check.trials):
            trial, steady = checked_trial(function, session, seed, number), False
            if number < REPEATED:
                again = checked_trial(function, session, seed, number)
                if difference(decoded(again.returned), decoded(trial.returned), check.tolerance):
                    raise BrokenCheck(UNSEEDED)
                steady = again.agrees_with(trial, check.tolerance)
            changes = [
                ArgumentChange(one.call.name, place, one.changed[place]) for one, place in trial.changes
            ]
            replayed = effects(trial.calls, Link(session, plain=False)) if for_kit else []
            kept = [(digest(call), for_students(effect)) for call, effect in zip(trial.calls, replayed)]
            uncompared = sorted(trial.uncompared, key=str)
            found.append(Expected(trial.returned, trial.opening, changes, steady, kept, uncompared))
    if all(one.returned is None and not one.changes for one in found):
        raise BrokenCheck(say("it returns nothing, so there is nothing to compare"))
    return found


def as_data(result: Any) -> Any:
    if isinstance(result, dict):
        return {key: as_data(item) for key, item in result.items()}
    return list(map(as_data, result)) if isinstance(result, list | tuple | Iterator | ValuesView) else result


def require_faithful(check: OwnCheck, key: list[Expected] | BrokenCheck, session: Session, seed: int) -> None:
    """Raises BrokenCheck if the check gives something else beside the solution than behind the stand-in."""
    session.skip = list(solved(session.exam, seed, for_the_solution(session.bounds)).skip)
    with loaded(session.exam, check) as function, solution_module(session) as module:
        # Where the solution fails, the trial in which it does is not known.
        for number in range(min(check.trials, REPEATED) if isinstance(key, list) else check.trials):
            try:
                direct = decoded(encoded(as_data(call_check(function, module, seed, number))))
            except Exception:
                return
            if isinstance(key, BrokenCheck):
                continue
            behind = decoded(key[number].returned)
            if found := difference(behind, direct, check.tolerance):
                values = {"direct": brief(at(direct, found.path)), "behind": brief(at(behind, found.path))}
                cause = say(
                    "it gives {direct} beside the solution in one process, but {behind} from another, "
                    "where students' code runs. Return data, and test a class with `isinstance`",
                    **values,
                )
                raise BrokenCheck(cause)
    if isinstance(key, SolutionFails):
        raise BrokenCheck(unserved(key.failure))


def for_students(effect: Effect) -> Effect:
    """The effect as a kit may hold it: with no line of the solution, and only the arguments that changed."""
    left = [value if place in effect.changed else None for place, value in enumerate(effect.left)]
    return effect._replace(where="", left=left)


def record_answers(exam: Exam, checks: Mapping[str, OwnCheck], seed: int, bounds: Bounds) -> AnswerFile:
    trials = {name: check for name, check in checks.items() if check.is_trial}
    with contextlib.closing(solution_session(exam, bounds)) as session:
        answers = {name: expected_of(check, session, seed, for_kit=True) for name, check in trials.items()}
    return AnswerFile(format=2, seed=seed, checks=answers)


@cache
def recorded_answers(exam: Exam) -> AnswerFile | None:
    if not exam.assignment.answers:
        return None
    try:
        return msgspec.convert(json.loads(exam.files[inside_path(exam.assignment.answers)]), AnswerFile)
    except (ValueError, msgspec.ValidationError) as error:
        cause = say(
            "{file} is damaged, or from a later lessonproof: fetch the kit again",
            file=exam.assignment.answers,
        )
        raise InputError(cause) from error


class Solved(NamedTuple):
    key: dict[str, list[Expected] | BrokenCheck]
    skip: list[tuple[int, ...]]  # The top-level statements that hung.


def answer_key(exam: Exam, seed: int, bounds: Bounds) -> Mapping[str, list[Expected] | BrokenCheck]:
    """What the solution gives in each `try_*` check, by the check's id."""
    if recorded := recorded_answers(exam):
        return recorded.checks
    return solved(exam, seed, for_the_solution(bounds)).key


@lru_cache(maxsize=4)
def solved(exam: Exam, seed: int, bounds: Bounds) -> Solved:
    """Runs the solution in each `try_*` check. The result is kept, however many students are graded."""
    key: dict[str, list[Expected] | BrokenCheck] = {}
    with contextlib.closing(solution_session(exam, bounds)) as session:
        for name, check in exam.own_checks.items():
            if check.is_trial:
                try:
                    key[name] = expected_of(check, session, seed)
                except BrokenCheck as error:
                    session.require_room()
                    key[name] = error
    return Solved(key, session.skip)
