"""What `--out` remembers from run to run: whose grades it holds, and what we wrote into the gradebook."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

import msgspec

from ..grading.exam.results import Grade
from ..grading.exam.terms import Terms
from ..language.text import Text, say, shorten
from .marks import HandMark, Marks
from .roster import Student


class ReportedGrade(msgspec.Struct, frozen=True):
    """One student's grade, as it was last reported."""

    id: str
    score: float
    max_score: int
    points: dict[str, int]  # Of each check.
    lms_id: str = ""
    work: str = ""  # A digest of the files. Empty if it is not known.
    marks: Marks = {}
    faulty: bool = False
    gone: bool = False  # No longer in the download.
    marked_work: dict[str, str] = {}  # For each mark, the digest of the work that it was given to.
    marked_out_of: dict[str, int] = {}  # For each mark, its item's most points when it was given.
    marked_as: list[str] = []  # The ids that the marks were given under, before a namesake came or left.

    def work_marked_with(self, item: str, mark: HandMark) -> str:
        """The digest of the work that this mark was given to. Empty for a new mark, or if unknown."""
        return self.marked_work.get(item, self.work) if self.marks.get(item) == mark else ""

    def most_when_marked(self, item: str, mark: HandMark) -> int | None:
        """The most points of the item when this mark was given. None for a new mark, or if unknown."""
        return self.marked_out_of.get(item) if self.marks.get(item) == mark else None


class Written(msgspec.Struct, frozen=True):
    """What we put into a row of the gradebook."""

    grade: float
    comment: str = ""
    seen_in: str = ""  # The stamp of the last export that held it.


class CellHistory(msgspec.Struct, frozen=True):
    written: list[Written] = []  # The latest is last.
    theirs: str = ""  # What a person had entered, when we last looked.


class AssignmentOutline(msgspec.Struct, frozen=True):
    """What tells one assignment from another, and outlasts a mended check."""

    name: str | None  # Empty for a pack's parts, and None if it is not known.
    parts: list[str]
    subjects: list[str]

    @classmethod
    def under(cls, terms: Terms) -> "AssignmentOutline":
        exam = terms.exam
        checks = [check for _, check in exam.checks_in(terms.parts)]
        return cls(
            exam.name or "", sorted(set(map(exam.part_of, checks))), sorted({c.subject for c in checks})
        )

    def goes_on_as(self, later: "AssignmentOutline") -> bool:
        same_parts = set(self.parts) <= set(later.parts) if self.name else self.parts == later.parts
        shared = set(self.subjects) & set(later.subjects)
        return self.name in (None, later.name) and same_parts and 2 * len(shared) >= len(self.subjects)


class ClassRecord(msgspec.Struct, frozen=True):
    """Paths are relative to `--out`, so that a term's folder can be moved."""

    task: AssignmentOutline | None = None
    source: str = ""
    marks_file: str = ""
    conditions: dict[str, str] = {}  # What the computed grades depend on, besides the work.
    entries: list[ReportedGrade] = []
    cells: dict[str, dict[str, CellHistory]] = {}  # By the gradebook's column, then by the row's id.


def points_of(grade: Grade) -> dict[str, int]:
    return {outcome.id: outcome.points for outcome in grade.checks}


def record_from(grades: Sequence[Grade]) -> ClassRecord:
    """Makes a record for a folder of an earlier release, which stored only the grades."""
    if not grades:
        return ClassRecord()
    task = AssignmentOutline(None, sorted(grades[0].totals("part")), sorted(grades[0].totals("name")))
    return ClassRecord(
        task, entries=[ReportedGrade(one.id, one.score, one.max_score, points_of(one)) for one in grades]
    )


def work_digest(student: Student) -> str:
    contents = sorted(student.submission().files.values())
    return hashlib.sha256(msgspec.msgpack.encode(contents)).hexdigest()[:16]


def earlier_entries(record: ClassRecord, students: Iterable[Student]) -> dict[str, ReportedGrade]:
    """Each student's entry from the last run, by their present id, which changes when a namesake joins."""
    by_key = {(entry.id, entry.lms_id): entry for entry in record.entries}
    found = {}
    for one in students:
        ids = (one.id, one.name, f"{one.name} ({one.lms_id})")
        keys = [*((name, one.lms_id) for name in ids if one.lms_id), (one.id, "")]
        if key := next((key for key in keys if key in by_key), None):
            found[one.id] = by_key.pop(key)
    return found


def gone_entries(record: ClassRecord, students: Iterable[Student]) -> list[ReportedGrade]:
    here = {(entry.id, entry.lms_id) for entry in earlier_entries(record, students).values()}
    return [entry for entry in record.entries if (entry.id, entry.lms_id) not in here]


def clash(
    record: ClassRecord,
    task: AssignmentOutline,
    source: str,
    students: Sequence[Student],
    works: Mapping[str, str],
) -> Text | None:
    """Describes the recorded class or assignment if it is another one. None if this run continues it."""
    if not record.task or not record.entries:
        return None
    if not record.task.goes_on_as(task):
        return say("another assignment ({name})", name=record.task.name or ", ".join(record.task.parts))
    earlier = earlier_entries(record, students)
    left = [entry.id for entry in gone_entries(record, students) if not entry.gone]
    is_elsewhere = record.source not in ("", source)
    all_work_differs = all(entry.work not in ("", works[student]) for student, entry in earlier.items())
    # Two classes may share a file name such as ada.py, but not a name together with an LMS's number.
    names_prove_little = is_elsewhere and not any(one.lms_id for one in students)
    has_newcomers = len(earlier) < len(students)
    if len(left) > len(earlier) or (left and has_newcomers and (all_work_differs or names_prove_little)):
        return say("another class (not in this one: {names})", names=shorten(", ".join(left), 200))
    if is_elsewhere and all_work_differs:
        return say("another download ({source}), of which no work is in this one", source=record.source)
    return None
