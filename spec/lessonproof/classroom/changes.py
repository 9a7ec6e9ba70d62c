"""Whose grade is not what the last run reported, and why."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from ..grading.exam.terms import Terms
from ..language.text import Text, joined, say, shorten
from .attention import Graded
from .marks import TOTAL, out_of, points_text, rounded_points
from .record import ClassRecord, ReportedGrade, earlier_entries, points_of

CAUSES = {
    "seed": say("the seed changed"),
    "timeout": say("--timeout changed"),
    "course": say("the course file or its checks changed"),
    "grader": say("lessonproof or the course pack changed"),
}


@dataclass(frozen=True)
class GradeChange:
    student: str
    before: float | None  # None for one who is new.
    after: float
    message: Text


def conditions_of(terms: Terms, versions: Mapping[str, str]) -> dict[str, str]:
    return {"seed": str(terms.seed), "timeout": f"{terms.timeout:g}", **versions}


def entry_of(one: Graded, work: str) -> ReportedGrade:
    final, student = one.final, one.student
    points = points_of(one.grade)
    return ReportedGrade(
        student.id, final.score, final.max_score, points, student.lms_id, work, final.marks, one.grade.faulty
    )


def with_mark_history(
    entry: ReportedGrade, earlier: ReportedGrade | None, most: Mapping[str, int]
) -> ReportedGrade:
    """Notes the work and the `most` points that each mark was first given under."""
    if not entry.marks:
        return entry
    earlier, marks = earlier if earlier and earlier.marks else entry, entry.marks.items()
    return replace(
        entry,
        marked_work={item: earlier.work_marked_with(item, mark) or entry.work for item, mark in marks},
        marked_out_of={item: earlier.most_when_marked(item, mark) or most[item] for item, mark in marks},
        marked_as=sorted({*earlier.marked_as, earlier.id} - {entry.id}),
    )


def changed_conditions(before: Mapping[str, str], now: Mapping[str, str]) -> list[Text]:
    if not before:
        return [say("the last run was an earlier release's, which did not record its work and checks")]
    changed = sorted(key for key in {*before, *now} if before.get(key) != now.get(key))
    causes = [CAUSES[key] for key in changed if key in CAUSES]
    if others := [key.removeprefix("package:") for key in changed if key not in CAUSES]:
        causes.append(say("the machine changed ({names})", names=shorten(", ".join(others), 80)))
    return causes


def reasons(old: ReportedGrade, new: ReportedGrade, conditions: Sequence[Text]) -> Iterator[Text]:
    for item in {**old.marks, **new.marks}:
        name = say("total") if item == TOTAL else item
        if item not in new.marks:
            yield say("the mark for {item} was taken out", item=name)
        elif item not in old.marks or old.marks[item].points != new.marks[item].points:
            yield say("{item} was marked {points}", item=name, points=points_text(new.marks[item].points))
    checks = [name for name in {**old.points, **new.points} if old.points.get(name) != new.points.get(name)]
    if not checks and old.max_score == new.max_score:
        return
    if old.faulty or new.faulty:
        yield say("the grader failed in one of the two runs")
    if old.work not in ("", new.work):
        yield say("the submission changed")
    yield from conditions
    if checks:
        yield say("other points from {checks}", checks=shorten(", ".join(checks), 80))


def changes(
    record: ClassRecord, graded: Sequence[Graded], works: Mapping[str, str], conditions: Mapping[str, str]
) -> list[GradeChange] | None:
    """The grades that differ from the last run's, or None on the first run."""
    if not record.entries:
        return None
    earlier = earlier_entries(record, [one.student for one in graded])
    causes = changed_conditions(record.conditions, conditions)
    found = []
    for one in graded:
        new, old = entry_of(one, works[one.student.id]), earlier.get(one.student.id)
        after = out_of(new.score, new.max_score)
        if old is None:
            message = say("{who}: {after}, a new submission", who=new.id, after=after)
            found.append(GradeChange(new.id, None, new.score, message))
        elif (old.score, old.max_score) != (new.score, new.max_score):
            before = out_of(old.score, old.max_score)
            message = say("{who}: {before} → {after}", who=new.id, before=before, after=after)
            if why := list(reasons(old, new, causes)):
                message = joined([message, joined(why, "; ")], ": ")
            found.append(GradeChange(new.id, rounded_points(old.score), new.score, message))
    return found
