"""Opening a course file, and naming each of its faults by its key."""

from pathlib import Path

from ..language.text import say
from ..system.errors import InputError
from .assignment_faults import assignment_faults
from .course import NO_COURSE, Course
from .course_errors import CourseError, Faults
from .course_file import course_path, find_course, parse_course
from .holds import holds_faults, parameter_faults
from .lint import repeated, text_faults
from .loader import load_pack
from .toml import flatten, toml_text


def course_faults(course: Course) -> Faults:
    yield from parameter_faults(course.table.parameters)
    yield from text_faults("", course.table, course.parameters)
    yield from repeated("rule.id", [rule.id for rule in course.table.rules])
    for place, rule in enumerate(course.table.rules):
        yield from text_faults(f"rule[{place}]", rule, flatten(course.tables_for_own_rules))
        expressions = [rule.holds] if isinstance(rule.holds, str) else rule.holds
        yield from holds_faults(f"rule[{place}].holds", expressions, course.tables_for_own_rules)
        if rule.lessons is not None and not rule.holds:
            idle = say("`lessons` says which lessons `holds` is for, and the rule has no `holds`")
            yield f"rule[{place}].lessons", idle
        if course.pack and rule.id in course.pack.rules:
            yield f"rule[{place}].id", say("`{id}` is a rule of the pack already", id=rule.id)
    for name, assignment in course.table.assignments.items():
        for key, cause in assignment_faults(name, assignment, course):
            yield f"assignment.{name}{key}", cause


def read_course(text: str, file: Path | str) -> Course:
    table = parse_course(text, file)
    try:
        pack = load_pack(table.extends) if table.extends else None
    except InputError as error:
        raise CourseError(file, "extends", error.cause) from error
    course = Course(pack, table, Path(file))
    for key, cause in course_faults(course):
        raise CourseError(file, key.lstrip("."), cause)
    return course


def open_course(given: Path) -> Course:
    path = course_path(given)
    return read_course(toml_text(path), path)


def course_of(lesson: Path, given: Path | None) -> Course:
    """The course of `--course`, or else the nearest. A lesson's settings are looked up nowhere else."""
    file = given or find_course(lesson)
    return open_course(file) if file else NO_COURSE
