"""From `--pack`, `--course` and `--assignment` to an exam."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..language.text import say
from ..system.errors import InputError
from ..system.files import read_bytes
from .assignment import inside_path
from .course import Course
from .course_errors import CourseError, not_among
from .course_file import FILE_NAME, course_path
from .course_loader import read_course
from .exam import CourseCopy, Exam
from .loader import load_pack
from .toml import toml_text

MAX_MEGABYTES = 20  # Of each file that an assignment lists.
STARTER_FILE, PYTEST_FILE, ANSWERS_FILE = "submission.py", "pytest.ini", "answers.json"
KIT_SETTINGS = "[pytest]\naddopts = --disable-plugin-autoload -p lessonproof --lessonproof-kit\n"


def is_kit(folder: Path) -> bool:
    """Whether `start --course` wrote it."""
    settings = folder / PYTEST_FILE
    return (
        (folder / FILE_NAME).is_file()
        and settings.is_file()
        and b"--lessonproof-kit" in read_bytes(settings, 1)
    )


def copy_course(given: Path, wanted: str | None) -> CourseCopy:
    """Reads the course file and the files of one assignment: the one that is wanted, or the only one."""
    path = course_path(given)
    text = toml_text(path)
    course = read_course(text, path)
    assignments = course.table.assignments
    if wanted is None and not assignments and course.pack:
        return CourseCopy(path.name, text, None)
    if not assignments:
        raise CourseError(path, "assignment", say("there is none; add `[assignment.NAME]`"))
    if wanted is None and len(assignments) > 1:
        raise CourseError(
            path, "", say("choose one with --assignment: {names}", names=", ".join(assignments))
        )
    name = wanted or next(iter(assignments))
    for key, cause in not_among("assignment", name, assignments):
        raise CourseError(path, key, cause)
    files = {}
    for key, file in assignments[name].listed_files():
        try:
            files[inside_path(file)] = read_bytes(path.parent / inside_path(file), MAX_MEGABYTES)
        except InputError as error:
            raise CourseError(path, f"assignment.{name}.{key}", error.cause) from error
    return CourseCopy(path.name, text, name, tuple(files.items()))


def require_one_spec(options: Mapping[str, Any]) -> None:
    if options["assignment"] and not options["course"]:
        raise InputError(say("--assignment goes with --course FILE"))
    if options["pack"] and options["course"]:
        raise InputError(say("give --pack or --course, not both: a course names its pack with `extends`"))


def chosen_course(options: Mapping[str, Any]) -> CourseCopy | None:
    """The course that `--course` names. None is searched for, as this may be a student's folder."""
    require_one_spec(options)
    return copy_course(Path(options["course"]), options["assignment"]) if options["course"] else None


@cache
def load_exam(pack: str | None = None, copy: CourseCopy | None = None) -> Exam:
    if copy:
        return Exam(read_course(copy.text, copy.name), copy)
    return Exam(Course(load_pack(pack)))
