"""Which rows of a gradebook are surely a submission's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...language.labels import folded
from ...language.text import Text, say
from ...system.grouping import grouped
from ..names import agree, name_words
from ..roster import Student
from .sheet import Sheet, SheetRow


@dataclass(frozen=True)
class Match:
    rows: list[SheetRow]  # Several for a team.
    problem: Text | None = None  # Why the grade cannot go to these rows, or to any.


class Matcher:
    def __init__(self, rows: list[SheetRow]) -> None:
        self.by_id = grouped(rows, lambda row: row.lms_id)
        self.by_name = grouped(rows, lambda row: tuple(name_words(row.name)))
        self.by_group = grouped((row for row in rows if folded(row.group)), lambda row: folded(row.group))

    def match(self, student: Student) -> Match:
        if student.moodle_folder and (members := self.by_group.get(folded(student.name))):
            if len({row.group for row in members}) > 1:
                return Match(members, say("several groups have that name"))
            return Match(members)
        if student.lms_id:
            rows = self.by_id.get(student.lms_id, [])
        else:
            rows = self.by_name.get(tuple(name_words(student.name)), [])
        if not rows:
            return Match([], say("the gradebook has no row for it"))
        if len(rows) > 1:
            return Match(rows, say("several rows fit it"))
        (row,) = rows
        # A number alone proves nothing: it may be a group's, another course's, or no id at all.
        if not agree(student.name, row.name) and not is_blind(student, row):
            return Match([], say("its number, {number}, is that of {name}", number=row.lms_id, name=row.name))
        return Match(rows)


def is_blind(student: Student, row: SheetRow) -> bool:
    """Whether the row is graded anonymously, and its title is the name in the student's download.

    Older Moodles than 4.1 put the team's name and a hyphen in front of that name.
    """
    return bool(row.title) and folded(student.name.rpartition("-")[2]) == folded(row.title)


def matches(sheet: Sheet, students: Sequence[Student]) -> list[Match]:
    found = list(map(Matcher(sheet.rows).match, students))
    claims = Counter(row.place for match in found for row in match.rows)
    contested = say("another submission fits the same row")
    return [
        Match(match.rows, contested) if any(claims[row.place] > 1 for row in match.rows) else match
        for match in found
    ]


def with_lateness(sheet: Sheet, students: Sequence[Student]) -> list[Student]:
    """The students, each marked late if the download or the sheet says so."""
    return [
        replace(student, late=True) if not match.problem and any(row.late for row in match.rows) else student
        for student, match in zip(students, matches(sheet, students))
    ]
