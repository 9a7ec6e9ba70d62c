"""Opening a course file: its faults, each by its key, and the assignment that was asked for."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from ..system.errors import InputError
from ..system.files import read_bytes
from ..system.syntax import parse
from .course import Course, CourseCopy
from .course_file import (
    SIGNATURE,
    Assignment,
    CourseError,
    course_path,
    course_text,
    inside_path,
    leaves_folder,
    parse_course,
)
from .expressions import fill
from .lint import Faults, failing, repeated
from .loader import Pack, load_pack

MAX_MEGABYTES = 20  # Of each file that an assignment lists.


def not_among(key: str, what: str, name: str, known: Mapping[str, object] | list[str]) -> Faults:
    if name not in known:
        listed = f"they are {', '.join(known)}" if known else "there are none; does the file need `extends`?"
        yield key, f"no {what} named `{name}`; {listed}"


def text_faults(key: str, table: msgspec.Struct, course: Course) -> Faults:
    for field in ("title", "statement", "why", "mistake", "doc"):
        if words := getattr(table, field, ""):
            yield from failing(f"{key}.{field}".lstrip("."), fill, words, course.parameters.__getitem__)


def listed_files(name: str, assignment: Assignment) -> Iterator[tuple[str, str]]:
    """Each with its key."""
    for place, check in enumerate(assignment.checks):
        yield f"assignment.{name}.checks[{place}].file", check.file
    for place, file in enumerate(assignment.files):
        yield f"assignment.{name}.files[{place}]", file


def assignment_faults(name: str, assignment: Assignment, course: Course) -> Faults:
    key, parts = f"assignment.{name}", course.parts
    if not assignment.points and not assignment.checks:
        yield key, "it has neither `points` nor `checks`"
    if assignment.checks and name in parts:
        yield key, "a part has that name too, and the assignment's own checks are a part under its name"
    yield from text_faults(key, assignment, course)
    for part in assignment.points:
        yield from not_among(f"{key}.points.{part}", "part", part, parts)
    inherited = [check.id for _, check in course.checks]
    yield from repeated(f"{key}.checks", inherited + [check.id for check in assignment.checks])
    for place, check in enumerate(assignment.checks):
        yield from not_among(f"{key}.checks[{place}].rule", "rule", check.rule, course.rules)
        yield from text_faults(f"{key}.checks[{place}]", check, course)
        if not check.file.endswith(".py"):
            yield f"{key}.checks[{place}].file", "a file of checks ends in `.py`"
    for place, asked in enumerate(assignment.asks):
        yield from text_faults(f"{key}.asks[{place}]", asked, course)
        head = asked.signature.strip().partition("\n")[0].rstrip(": ")
        if not SIGNATURE.match(head) or isinstance(parse(f"{head}: ..."), SyntaxError):
            yield (
                f"{key}.asks[{place}].signature",
                f"`{head}` does not open a function (`def`) or a class",
            )
    for file_key, file in listed_files(name, assignment):
        if leaves_folder(file):
            yield file_key, f"`{file}` must lie in the course file's folder, or below it"


def course_faults(course: Course) -> Faults:
    """Of a course with no assignment chosen."""
    yield from text_faults("", course.table, course)
    yield from repeated("rule.id", [rule.id for rule in course.table.rules])
    for place, rule in enumerate(course.table.rules):
        yield from text_faults(f"rule[{place}]", rule, course)
        if course.base and rule.id in course.base.rules:
            yield f"rule[{place}].id", f"`{rule.id}` is a rule of the pack already"
    for name, assignment in course.table.assignments.items():
        yield from assignment_faults(name, assignment, course)


def open_course(given: Path) -> Course:
    """The file, checked, with no assignment chosen."""
    path = course_path(given)
    text = course_text(path)
    table = parse_course(text, path)
    try:
        base = load_pack(table.extends) if table.extends else None
    except InputError as error:
        raise CourseError(path, "extends", error) from error
    course = Course(CourseCopy(path.name, text, None), table, base)
    for key, cause in course_faults(course):
        raise CourseError(path, key, cause)
    return course


def copy_course(given: Path, wanted: str | None) -> CourseCopy:
    """For one assignment: the one that is wanted, or the only one."""
    path, course = course_path(given), open_course(given)
    assignments = course.table.assignments
    if wanted is None and not assignments and course.base:
        return course.copy
    if not assignments:
        raise CourseError(path, "assignment", "there is none; add `[assignment.NAME]`")
    if wanted is None and len(assignments) > 1:
        raise InputError(f"{path}: choose one with --assignment: {', '.join(assignments)}")
    name = wanted or next(iter(assignments))
    for key, cause in not_among("assignment", "assignment", name, assignments):
        raise CourseError(path, key, cause)
    files = {}
    for key, file in listed_files(name, assignments[name]):
        try:
            files[inside_path(file)] = read_bytes(path.parent / inside_path(file), MAX_MEGABYTES)
        except InputError as error:
            raise CourseError(path, key, error) from error
    return replace(course.copy, assignment=name, files=tuple(files.items()))


@cache
def load_course(copy: CourseCopy) -> Course:
    table = parse_course(copy.text, copy.name)
    return Course(copy, table, load_pack(table.extends) if table.extends else None)


def require_one_spec(options: Mapping[str, Any]) -> None:
    if options["assignment"] and not options["course"]:
        raise InputError("--assignment goes with --course FILE")
    if options["pack"] and options["course"]:
        raise InputError("give --pack or --course, not both: a course names its pack with `extends`")


def chosen_course(options: Mapping[str, Any]) -> CourseCopy | None:
    """From `--course` and `--assignment`. None is looked for, as we may be in a student's folder."""
    require_one_spec(options)
    return copy_course(Path(options["course"]), options["assignment"]) if options["course"] else None


def load_spec(pack: str | None, course: CourseCopy | None) -> Pack:
    return load_course(course) if course else load_pack(pack)
