"""What a class run leaves to a person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from ..grading.exam.results import UNCONFINED, Grade
from ..language.text import Text, say, shorten
from .marks import Final, Marks, out_of
from .record import ReportedGrade
from .roster import Student
from .store import TaskResult

# The gravest first. These are the `kind` of the JSON.
Concern = Literal[
    "fault",
    "doubt",
    "stale_mark",
    "unmatched",
    "cell_kept",
    "cell_locked",
    "cell_emptied",
    "may_be_skipped",
    "gone",
    "not_run",
    "not_started",
    "ignored",
    "unscaled",
    "unconfined",
    "no_submission",
    "unmarked",
]
UNSETTLED = ("fault", "doubt", "stale_mark", "cell_kept", "cell_locked")  # The grade may yet change.


@dataclass(frozen=True)
class Attention:
    kind: Concern
    message: Text
    student: str | None = None  # The id of a submission, if it concerns one.


@dataclass(frozen=True)
class Graded:
    student: Student
    final: Final
    attention: Attention | None = None  # If there is any, the grade goes to no gradebook and no student.

    @property
    def grade(self) -> Grade:
        return self.final.computed

    @property
    def in_doubt(self) -> bool:
        return self.attention is not None and self.attention.kind in ("fault", "doubt")


def mistrust(student: Student, result: TaskResult) -> Attention | None:
    """Why the computed grade may not be the student's."""
    if result.grade.faulty:
        message = say(
            "fault of the grader: {who}: {why}. Mend that, or run the command again",
            who=student.id,
            why=result.grade.faults[0].removesuffix("."),
        )
        return Attention("fault", message, student.id)
    why = student.doubt or result.doubt
    if not why and student.wrote_online and not any(outcome.written for outcome in result.grade.checks):
        why = say("Its files hold no work, and its online text or link was not read.")
    if why:
        return Attention("doubt", say("in doubt: {who}: {why}", who=student.id, why=why), student.id)
    return None


def judged(
    student: Student,
    result: TaskResult,
    manual: Mapping[str, int] | None = None,
    marks: Marks | None = None,
    stale: Text | None = None,
) -> Graded:
    """Adds the marks to a grade, and says if it needs attention. `stale` is why a mark may be out of date."""
    final = Final(result.grade, manual or {}, marks or {})
    attention = None if final.is_by_hand else mistrust(student, result)
    if stale and not attention:
        message = say(
            "{what}. It has {final}, and the checks now give {computed}. "
            "Change the mark or take it out; to keep it, change its comment",
            what=stale,
            final=out_of(final.score, final.max_score),
            computed=out_of(result.grade.score, result.grade.max_score),
        )
        attention = Attention("stale_mark", message, student.id)
    if final.unmarked and not attention:
        message = say("not marked yet: {who}: {items}", who=student.id, items=", ".join(final.unmarked))
        attention = Attention("unmarked", message, student.id)
    return Graded(student, final, attention)


def without_work(one: Graded) -> Attention | None:
    """A sure 0 that may still be a slip, such as handing in the wrong file."""
    who = one.student.id
    if one.in_doubt or one.final.is_by_hand:
        return None
    if cause := one.grade.unusable:
        message = say("could not be run: {who}: {why}", who=who, why=shorten(cause.splitlines()[0], 200))
        return Attention("not_run", message, who)
    if not one.grade.score and not any(outcome.written for outcome in one.grade.checks):
        return Attention("not_started", say("nothing written yet, or only the starter: {who}", who=who), who)
    return None


def attention_list(graded: Sequence[Graded], others: Sequence[Attention]) -> list[Attention]:
    """All that needs a person, the gravest first. `others` concern the download and the gradebook."""
    found = [one.attention for one in graded if one.attention]
    found += [*filter(None, map(without_work, graded)), *others]
    if any(one.grade.confinement == "none" and not one.grade.faulty for one in graded):
        found.append(Attention("unconfined", UNCONFINED))
    return sorted(found, key=lambda one: get_args(Concern).index(one.kind))


def is_settled(one: Graded, attention: Sequence[Attention]) -> bool:
    """Whether no person has to look at the grade again. Items still to be marked by hand do not count."""
    return not any(its.student == one.student.id and its.kind in UNSETTLED for its in attention)


def why_stale(
    who: str, earlier: ReportedGrade, marks: Marks, work: str, most: Mapping[str, int]
) -> Text | None:
    """Says so if the work, or an item's `most` points, changed after a mark was given."""
    on_other_work = [item for item in marks if earlier.work_marked_with(item, marks[item]) not in ("", work)]
    if items := ", ".join(on_other_work):
        return say("the work changed after it was marked: {who}: {items}", who=who, items=items)
    rescaled = [
        item for item in marks if earlier.most_when_marked(item, marks[item]) not in (None, most[item])
    ]
    if items := ", ".join(rescaled):
        return say("the most points changed after it was marked: {who}: {items}", who=who, items=items)
    return None


def gone(entry: ReportedGrade) -> Attention:
    score = out_of(entry.score, entry.max_score)
    return Attention(
        "gone", say("no longer in the download: {who}, who had {score}", who=entry.id, score=score)
    )


def ignored(file: str) -> Attention:
    return Attention("ignored", say("not a submission, so ignored: {file}", file=file))
