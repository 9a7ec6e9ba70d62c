"""What a class run leaves to a person."""

from dataclasses import dataclass
from typing import Literal

from ...language.messages import say
from ...language.text import Text
from ..exam.results import Grade
from .roster import Student
from .store import TaskResult

# The gravest first. These are the `kind` of the JSON.
Concern = Literal[
    "fault", "doubt", "unmatched", "cell_kept", "ignored", "unscaled", "unconfined", "no_submission"
]


@dataclass(frozen=True)
class Attention:
    kind: Concern
    message: Text
    student: str | None = None  # The id of a submission, if it concerns one.


@dataclass(frozen=True)
class Graded:
    student: Student
    grade: Grade
    attention: Attention | None = None  # If there is any, the grade goes to no gradebook and no student.


def judged(student: Student, result: TaskResult) -> Graded:
    if result.grade.faulty:
        message = say(
            "fault of the grader: {who}: {why}. Mend that, or run the command again",
            who=student.id,
            why=result.grade.faults[0].removesuffix("."),
        )
        return Graded(student, result.grade, Attention("fault", message, student.id))
    why = student.doubt or result.doubt
    if not why and student.wrote_online and not any(outcome.written for outcome in result.grade.checks):
        why = say("Its files hold no work, and its online text or link was not read.")
    if why:
        message = say("in doubt: {who}: {why}", who=student.id, why=why)
        return Graded(student, result.grade, Attention("doubt", message, student.id))
    return Graded(student, result.grade)


def ignored(file: str) -> Attention:
    return Attention("ignored", say("not a submission, so ignored: {file}", file=file))
