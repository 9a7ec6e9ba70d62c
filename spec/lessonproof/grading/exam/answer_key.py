"""What the instructor's solution gives in each trial: found by running it, or read from a kit."""

import contextlib
import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, Literal

import msgspec

from ...language.messages import say
from ...language.text import Text
from ...pack.assignment import OwnCheck, inside_path
from ...pack.exam import Exam
from ...pack.failure import BrokenCheck, Failure, Fatal
from ...system.errors import InputError
from ..reproduce.compare import difference
from ..reproduce.replay import Effect, effects
from ..sandbox.link import Link, decoded
from ..sandbox.session import Bounds, Session
from ..submission.unpack import Submission
from .trials import REPEATED, Trial, Try, digest, loaded, run_trial

UNSTEADY = say("the solution gave two results for one seed: draw inputs from `rng`, and seed the solution")


class Change(msgspec.Struct, frozen=True):
    """What a call left in an argument."""

    name: str | None
    place: int
    value: Any


class Expected(msgspec.Struct, frozen=True, omit_defaults=True):
    """Of one trial. The values are encoded."""

    returned: Any
    opening: list[str]
    changes: list[Change] = []
    steady: bool = False  # Whether each call gave the same when it was made again.
    # A kit has no solution to replay calls on, so it keeps the digest and the effect of each.
    effects: list[tuple[str, Effect]] = []


class AnswerFile(msgspec.Struct, frozen=True):
    """A kit's recorded answers."""

    format: Literal[1]
    seed: int
    checks: dict[str, list[Expected]]

    def as_bytes(self) -> bytes:
        """By `json`, which can spell NaN."""
        return json.dumps(msgspec.to_builtins(self), separators=(",", ":")).encode()


def as_submission(exam: Exam, source: bytes | None = None) -> Submission:
    """The solution, or other code in its place, with the data and modules that the assignment lists."""
    name = inside_path(str(exam.assignment.solution))
    files = {file: exam.files[file] for file in map(inside_path, exam.assignment.files)}
    return Submission(name, files | {name: source or exam.files[name]})


def solution_session(exam: Exam, bounds: Bounds) -> Session:
    """It may import anything. It runs as the grader, so that a student's user cannot read its folder."""
    return Session(as_submission(exam), exam, replace(bounds, user=None, forbidden=()))


def holds_object(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list | set) else []
    return value is ... or any(map(holds_object, items))


def checked_trial(function: Try, session: Session, seed: int, number: int) -> Trial:
    try:
        trial = run_trial(function, session, seed, number)
        failure = trial.failure
    except Fatal as fatal:
        failure = fatal.failure
    if failure:
        raise BrokenCheck(solution_fails(failure, session, seed))
    if not trial.calls:
        raise BrokenCheck(
            say("{name} never used `implementation`, so it cannot fail", name=function.__name__)
        )
    if holds_object(decoded(trial.returned)):
        raise BrokenCheck(
            say("it returns an object, which cannot be compared; return its results or attributes")
        )
    return trial


def solution_fails(failure: Failure, session: Session, seed: int) -> Text:
    notes = [Text.verbatim(""), *session.notes][-1]
    return say(
        "the solution fails it with --seed {seed}: {how} {notes}", seed=seed, how=failure.text, notes=notes
    )


def expected_of(check: OwnCheck, session: Session, seed: int, for_kit: bool = False) -> list[Expected]:
    """Raises BrokenCheck if the solution gives no answers, or none that a student could be held to."""
    found = []
    with loaded(session.exam, check) as function:
        for number in range(check.trials):
            trial, steady = checked_trial(function, session, seed, number), False
            if number < REPEATED:
                again = checked_trial(function, session, seed, number)
                if difference(decoded(again.returned), decoded(trial.returned), check.tolerance):
                    raise BrokenCheck(UNSTEADY)
                steady = again.agrees_with(trial, check.tolerance)
            changes = [Change(one.call.name, place, one.changed[place]) for one, place in trial.changes]
            replayed = effects(trial.calls, Link(session, plain=False)) if for_kit else []
            kept = [(digest(call), for_students(effect)) for call, effect in zip(trial.calls, replayed)]
            found.append(Expected(trial.returned, trial.opening, changes, steady, kept))
    if all(one.returned is None and not one.changes for one in found):
        raise BrokenCheck(say("it returns nothing, so there is nothing to compare"))
    return found


def for_students(effect: Effect) -> Effect:
    """Without the line of the solution that raised, and without the arguments that stayed as they were."""
    left = [value if place in effect.changed else None for place, value in enumerate(effect.left)]
    return effect._replace(where="", left=left)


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


def answer_key(exam: Exam, seed: int, bounds: Bounds) -> Mapping[str, list[Expected] | BrokenCheck]:
    """For each `try_*` check, by its id."""
    if recorded := recorded_answers(exam):
        return recorded.checks
    return solved(exam, seed, replace(bounds, user=None, deadline=None))


@lru_cache(maxsize=4)
def solved(exam: Exam, seed: int, bounds: Bounds) -> dict[str, list[Expected] | BrokenCheck]:
    """It is made once, however many are graded."""
    key: dict[str, list[Expected] | BrokenCheck] = {}
    with contextlib.closing(solution_session(exam, bounds)) as session:
        for name, check in exam.own_checks.items():
            if check.is_trial:
                try:
                    key[name] = expected_of(check, session, seed)
                except BrokenCheck as error:
                    session.require_room()
                    key[name] = error
    return key
