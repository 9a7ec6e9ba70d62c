"""The `[assignment.NAME]` tables of a course file."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated, Any

import msgspec

from ..language.text import Text, say
from .course_errors import CourseError, converted
from .schema import Name, Table, Words, as_text

Points = Annotated[int, msgspec.Meta(ge=1, le=10_000)]
SIGNATURE = re.compile(r"\s*(?:def|class) +(\w+)")


def inside_path(name: str) -> str:
    return PureWindowsPath(name).as_posix()


def leaves_folder(name: str) -> bool:
    return bool(PureWindowsPath(name).anchor) or ".." in PurePosixPath(inside_path(name)).parts


class OwnCheck(Table, frozen=True):
    """A `try_*` function; or the pytest tests of a file, or one of them. It earns all its points or none."""

    file: str
    points: Points
    rule: str
    test: str | None = None
    statement: Words = ""
    hidden: bool = False
    files: list[str] = []  # What this check alone imports or reads.
    tolerance: Annotated[float, msgspec.Meta(ge=0, le=1)] = 1e-6
    trials: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 50

    @property
    def label(self) -> str:
        stem = inside_path(self.file).removesuffix(".py")
        return f"{stem}::{self.test}" if self.test else stem

    @property
    def is_trial(self) -> bool:
        """Whether it is judged by comparison with the solution."""
        return (self.test or "").startswith("try_")

    @property
    def paths(self) -> list[str]:
        return [inside_path(file) for file in (self.file, *self.files)]


class Asked(Table, frozen=True):
    """A function or class for the starter file, where no solution describes it."""

    signature: str
    doc: Words = ""
    builds_on: list[str] = []  # Names whose mistakes may show in this one too.


class ManualItem(Table, frozen=True):
    """Points that a person gives."""

    id: Name
    points: Points
    title: Words = ""

    @property
    def name(self) -> Text:
        return as_text(self.title or self.id)


class Assignment(Table, frozen=True):
    title: Words = ""
    solution: str | None = None
    answers: str | None = None  # In a kit, the solution's recorded answers stand in for it.
    forbid: list[str] = []
    needs: list[str] = []
    points: dict[str, Any] = {}  # Each is `Points`.
    manual: list[ManualItem] = []
    checks: list[OwnCheck] = []
    asks: list[Asked] = []
    files: list[str] = []  # What the checks import or read.

    def listed_files(self) -> Iterator[tuple[str, str]]:
        """Each file that the assignment names, with the key that names it."""
        for key, file in (("solution", self.solution), ("answers", self.answers)):
            if file is not None:
                yield key, file
        for place, check in enumerate(self.checks):
            yield f"checks[{place}].file", check.file
            for order, file in enumerate(check.files):
                yield f"checks[{place}].files[{order}]", file
        for place, file in enumerate(self.files):
            yield f"files[{place}]", file


def check_assignments(tables: object, file: Path | str) -> None:
    """Validates the assignments one by one, as msgspec does not say which table is at fault."""
    heading = say("head each assignment `[assignment.NAME]`")
    if not isinstance(tables, dict):
        raise CourseError(file, "assignment", heading)
    for name, table in tables.items():
        key = f"assignment.{name}"
        if not re.fullmatch(r"\w[\w-]*", name):
            raise CourseError(file, key, say("a name has only letters, digits, `_` and `-`"))
        if not isinstance(table, dict) or name == "points":
            raise CourseError(file, key, heading)
        for part, points in converted(table, Assignment, file, key).points.items():
            converted(points, Points, file, f"{key}.points.{part}")
