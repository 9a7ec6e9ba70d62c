"""`course.toml`: what it may hold, and reading it so that a mistake is named by its key."""

import difflib
import re
from pathlib import Path
from typing import Any, get_args

import msgspec

from ..language.text import say
from .assignment import Assignment, check_assignments, inside_path
from .course_errors import CourseError, converted
from .finding_kinds import FINDING_KINDS
from .lesson_settings import LessonSettings, Level
from .schema import Name, Table, Words
from .toml import parse_toml, toml_text

FILE_NAME, FORMAT = "course.toml", 1


class OwnRule(Table, frozen=True):
    id: Name
    statement: Words
    title: Words = ""
    why: Words = ""
    mistake: Words = ""
    holds: str | list[str] = []
    lessons: list[str] | None = None  # Globs. None stands for all.


class CourseTable(Table, frozen=True):
    format: int
    title: Words = ""
    extends: str | None = None
    parameters: dict[str, Any] = {}
    lessons: LessonSettings = LessonSettings()
    rules: list[OwnRule] = msgspec.field(default_factory=list, name="rule")
    assignments: dict[str, Assignment] = msgspec.field(default_factory=dict, name="assignment")


def check_severities(table: object, file: Path | str) -> None:
    severities = table.get("severity") if isinstance(table, dict) else None
    for kind, level in severities.items() if isinstance(severities, dict) else ():
        if kind not in FINDING_KINDS:
            likely = difflib.get_close_matches(kind, FINDING_KINDS, n=3, cutoff=0.7) or FINDING_KINDS
            cause = say("no finding is of this kind; choose from {kinds}", kinds=", ".join(likely))
        elif level not in get_args(Level):
            cause = say("a severity is one of {levels}", levels=", ".join(get_args(Level)))
        else:
            continue
        raise CourseError(file, f"lessons.severity.{kind}", cause)


def parse_course(text: str, file: Path | str) -> CourseTable:
    raw = parse_toml(text, file)
    if "format" not in raw:
        raise CourseError(
            file, "format", say("it is missing; open the file with `format = {ours}`", ours=FORMAT)
        )
    if raw["format"] != FORMAT:
        cause = say(
            "this lessonproof reads format {ours}, not {given}", ours=FORMAT, given=repr(raw["format"])
        )
        raise CourseError(file, "format", cause)
    if not isinstance(raw.get("rule", []), list):
        raise CourseError(file, "rule", say("head each one `[[rule]]`, with two brackets"))
    check_severities(raw.get("lessons"), file)
    check_assignments(raw.get("assignment", {}), file)
    table: CourseTable = converted(raw, CourseTable, file, "")
    return table


def course_path(given: Path) -> Path:
    return given / FILE_NAME if given.is_dir() else given


def find_course(lesson: Path) -> Path | None:
    """The nearest course file, in the lesson's folder or above. Another tool's is passed over."""
    for folder in lesson.resolve().parents:
        path = folder / FILE_NAME
        if path.is_file() and re.search(
            r"(?m)^\s*(format *= *\d|extends *=|\[lessons[].]|\[\[rule]])", toml_text(path)
        ):
            return path
    return None


def with_absolute_paths(settings: LessonSettings, file: Path) -> LessonSettings:
    if settings.run_in:
        folder = file.absolute().parent / inside_path(settings.run_in)
        if not folder.is_dir():
            raise CourseError(file, "lessons.run_in", say("there is no folder {path}", path=folder))
        settings = msgspec.structs.replace(settings, run_in=str(folder.resolve()))
    if settings.python and "/" in inside_path(settings.python):
        # Not resolved: a virtual environment's Python is a link to one outside it.
        python = file.absolute().parent / Path(inside_path(settings.python)).expanduser()
        return msgspec.structs.replace(settings, python=str(python))
    return settings
