"""A lesson's ledger, with where it was read from and the pack that it goes with."""

from dataclasses import dataclass
from pathlib import Path

from ...course.course import NO_COURSE, Course
from ...course.course_errors import CourseError
from ...course.expressions import Lookup
from ...course.ledger import Ledger
from ...course.lint import ledger_faults
from ...course.loader import Pack


@dataclass(frozen=True)
class LedgerFile:
    path: Path
    ledger: Ledger
    pack: Pack
    course: Course = NO_COURSE  # Its rules may be cited too.
    text: str | None = None  # As it was read. None for one that is installed with its pack.
    is_left_behind: bool = False  # Its lesson was renamed, and it still has the old name.

    def lint(self, lookup: Lookup | None) -> None:
        rules = self.pack.rules | self.course.rules
        for key, cause in ledger_faults(self.ledger, rules, lookup):
            raise CourseError(self.path, key, cause)
