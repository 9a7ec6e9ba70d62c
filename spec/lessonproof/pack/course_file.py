"""`course.toml`: what it may hold, and reading it so that a mistake is named by its key."""

import difflib
import re
import tomllib
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated, Any, TypeVar, get_args

import msgspec

from ..language.messages import say
from ..language.text import Text
from ..system.errors import InputError
from ..system.files import decode, read_bytes
from .finding_kinds import FINDING_KINDS
from .lesson_settings import LessonSettings, Level
from .schema import Name, Table
from .toml import MAX_MEGABYTES

T = TypeVar("T")
FILE_NAME, FORMAT = "course.toml", 1
Points = Annotated[int, msgspec.Meta(ge=1, le=10_000)]
Words = str | Text  # One language for every reader, or both.
SIGNATURE = re.compile(r"\s*(?:def|class) +(\w+)")


class OwnRule(Table, frozen=True):
    id: Name
    statement: Words
    title: Words = ""
    why: Words = ""
    mistake: Words = ""


class OwnCheck(Table, frozen=True):
    """The tests of a file, or one of them. It earns its points if all pass."""

    file: str
    points: Points
    rule: str
    test: str | None = None
    statement: Words = ""

    @property
    def id(self) -> str:
        stem = inside_path(self.file).removesuffix(".py")
        return f"{stem}::{self.test}" if self.test else stem


class Asked(Table, frozen=True):
    """A function or class of the course's own, for the starter file."""

    signature: str
    doc: Words = ""


class Assignment(Table, frozen=True):
    title: Words = ""
    points: dict[str, Any] = {}  # Each is `Points`.
    checks: list[OwnCheck] = []
    asks: list[Asked] = []
    files: list[str] = []  # What the checks import or read.


class CourseTable(Table, frozen=True):
    format: int
    title: Words = ""
    extends: str | None = None
    lessons: LessonSettings = LessonSettings()
    rules: list[OwnRule] = msgspec.field(default_factory=list, name="rule")
    assignments: dict[str, Assignment] = msgspec.field(default_factory=dict, name="assignment")


TABLES = {
    "rule": OwnRule,
    "checks": OwnCheck,
    "asks": Asked,
    "lessons": LessonSettings,
    **dict.fromkeys(["title", "statement", "why", "mistake", "doc"], Text),
}


class CourseError(InputError):
    def __init__(self, file: Path | str, key: str, cause: object) -> None:
        super().__init__(f"{file}: {key}: {cause}" if key else f"{file}: {cause}")


def inside_path(name: str) -> str:
    return PureWindowsPath(name).as_posix()


def leaves_folder(name: str) -> bool:
    return bool(PureWindowsPath(name).anchor) or ".." in PurePosixPath(inside_path(name)).parts


def converted(raw: object, kind: type[T] | Any, file: Path | str, key: str) -> T:
    try:
        value: T = msgspec.convert(raw, kind)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        if "unknown field" in cause:
            table = TABLES.get(re.sub(r".*\.|\[.*", "", place.rstrip("`")), kind)
            cause += f"; the keys are {', '.join(getattr(table, '__struct_encode_fields__', ()))}"
        raise CourseError(file, (key + place.rstrip("`")).lstrip("."), cause) from error
    return value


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
        raise InputError(
            say("{path}: {key}: {cause}", path=file, key=f"lessons.severity.{kind}", cause=cause)
        )


def parse_course(text: str, file: Path | str) -> CourseTable:
    try:
        raw = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise CourseError(file, "", error) from error
    if "format" not in raw:
        raise CourseError(file, "format", f"it is missing; open the file with `format = {FORMAT}`")
    if raw["format"] != FORMAT:
        raise CourseError(file, "format", f"this lessonproof reads format {FORMAT}, not {raw['format']!r}")
    if not isinstance(raw.get("assignment", {}), dict):
        raise CourseError(file, "assignment", "head each one `[assignment.NAME]`")
    if not isinstance(raw.get("rule", []), list):
        raise CourseError(file, "rule", "head each one `[[rule]]`, with two brackets")
    check_severities(raw.get("lessons"), file)
    # These come one by one, as msgspec does not say which key of a table is at fault.
    for name, table in raw.get("assignment", {}).items():
        key = f"assignment.{name}"
        if not re.fullmatch(r"\w[\w-]*", name):
            raise CourseError(file, key, "a name has only letters, digits, `_` and `-`")
        if not isinstance(table, dict) or name in Assignment.__struct_fields__:
            raise CourseError(file, key, "head each assignment `[assignment.NAME]`")
        assignment: Assignment = converted(table, Assignment, file, key)
        for part, points in assignment.points.items():
            converted(points, Points, file, f"{key}.points.{part}")
    return converted(raw, CourseTable, file, "")


def course_text(path: Path) -> str:
    return decode(read_bytes(path, MAX_MEGABYTES), path)


def course_path(given: Path) -> Path:
    return given / FILE_NAME if given.is_dir() else given


def find_course(lesson: Path) -> Path | None:
    """The nearest one, in the lesson's folder or above. Another tool's file of that name is passed over."""
    for folder in lesson.resolve().parents:
        path = folder / FILE_NAME
        if path.is_file() and re.search(
            r"(?m)^\s*(format *= *\d|extends *=|\[lessons[].]|\[\[rule]])", course_text(path)
        ):
            return path
    return None


def settings_for(lesson: Path, given: Path | None = None) -> LessonSettings:
    """Those of the given course file, or else of the nearest. A path in `python` is made absolute."""
    path = course_path(given) if given else find_course(lesson)
    if path is None:
        return LessonSettings()
    settings = parse_course(course_text(path), path).lessons
    if settings.python and "/" in inside_path(settings.python):
        # Not resolved: a virtual environment's Python is a link to one outside it.
        python = path.absolute().parent / Path(inside_path(settings.python)).expanduser()
        return msgspec.structs.replace(settings, python=str(python))
    return settings
