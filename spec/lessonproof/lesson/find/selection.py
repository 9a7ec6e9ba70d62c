"""Which files are lessons. Checking a lesson runs it, so a file in doubt is passed over, with the reason."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from ...course.course import Course
from ...course.course_errors import CourseError
from ...course.course_file import FILE_NAME, course_path, find_course
from ...course.course_loader import course_of
from ...language.text import Text, say
from ...system.errors import InputError
from ...system.files import error_at
from ...system.grouping import grouped
from ...system.patterns import Patterns
from ..model.document import Lesson
from ..model.ledger_file import LedgerFile
from ..read.builders import quarto
from ..read.builders.switches import left_out_by
from ..read.formats import SUFFIXES, may_hold_code
from ..read.walk import ignored_by_git, is_walked, walk_below
from ..rules.scope import Rules
from .ledgers import beside

Standing = Literal[
    "named",  # On the command line.
    "listed",  # By the course file's `include`.
    "found",  # In a folder, or by a git hook.
    "taken back",  # By a `!` pattern of `exclude` that has no effect.
]
IN_VAIN = say("as in git, `!` cannot take back a file whose folder is matched; match `FOLDER/*` instead")
ABOUT_THE_PROJECT = re.compile(r"readme|contributing|install|change(?:log|s)|beni_?oku", re.IGNORECASE)


@dataclass(frozen=True)
class Opened:
    """A lesson that has been read, with its ledger and its rules, or the error that kept it from that."""

    name: str
    lesson: Lesson | None = None
    source: LedgerFile | None = None
    fault: InputError | None = None
    rules: Rules | None = None
    old: Lesson | None = None  # As it was at the revision of `--since`.


def absolute(path: Path | str) -> Path:
    return Path(os.path.abspath(path))


class CoursePatterns:
    """The `include` and `exclude` of one course file."""

    def __init__(self, course: Course) -> None:
        self.course, self.include = course, course.lesson_settings.include
        self.included, self.excluded = Patterns(self.include), Patterns(course.lesson_settings.exclude)

    def standing(self, path: Path) -> Standing | None:
        name = self.course.name_of(path)
        if self.excluded.match(name):
            return "taken back" if self.excluded.is_taken_back_in_vain(name) else None
        if not self.include:
            return "found"
        if self.included.is_taken_back_in_vain(name):
            cause = say("{path}: {cause}", path=name, cause=IN_VAIN)
            raise CourseError(str(self.course.file), "lessons.include", cause)
        if not self.included.match(name):
            return None
        # `*.md` does not mean the README.
        is_meant = not ABOUT_THE_PROJECT.fullmatch(path.stem) or path.stem in " ".join(self.include)
        return "listed" if is_meant else "found"

    def require_matches(self, files: list[Path]) -> None:
        """A mistyped pattern would leave lessons unchecked, and the check green."""
        names = [self.course.name_of(path) for path in files]
        for pattern in self.include:
            if not pattern.startswith("!") and not any(map(Patterns([pattern]).match, names)):
                cause = say("`{pattern}` matches no lesson", pattern=pattern)
                raise CourseError(str(self.course.file), "lessons.include", cause)


class Finder:
    """Finds the files that may be lessons, by their place and name alone."""

    def __init__(self, course: Path | None, root: Path) -> None:
        self.root = absolute(root)
        self.listed_in = cache(lambda folder: CoursePatterns(course_of(folder / FILE_NAME, course)))

    @cached_property
    def ignored(self) -> set[Path]:
        return ignored_by_git(self.root)

    def standing(self, path: Path) -> Standing | None:
        if path.suffix.lower() not in SUFFIXES or (path.suffix.lower() == ".py" and not may_hold_code(path)):
            return None
        return self.listed_in(path.resolve().parent).standing(path)

    def offered(self, path: Path) -> Standing | None:
        """For a file that a git hook names. It counts only if walking the folder would have found it."""
        return self.standing(path) if is_walked(absolute(path), self.root, self.ignored) else None

    def below(self, folder: Path) -> Iterator[tuple[Path, Standing]]:
        files, listed = walk_below(folder), self.listed_in(folder)
        if listed.course.file and listed.course.file.parent.samefile(folder):
            listed.require_matches([path for path in files if path.suffix.lower() in SUFFIXES])
        return ((path, standing) for path in files if (standing := self.standing(path)))


def course_folder(course: Path | None) -> str:
    """The folder that `check` walks when it is given no path."""
    path = course_path(course) if course else find_course(Path(FILE_NAME).absolute())
    if path is None:
        raise InputError(say("name the lessons, or say which they are under [lessons] in a course.toml"))
    return str(path.parent) if course else os.path.relpath(path.parent)


def has_output(lesson: Lesson, surely: bool = False) -> bool:
    """With `surely`, an unnamed fence after some prose does not count: it may hold a command."""
    blocks = (one for one in lesson.blocks if not (surely and one.apart and "doubtful" in one.traits))
    return any(block.raises or block.stored or (block.shown and block.shown.text.strip()) for block in blocks)


def is_quarto_part(path: Path) -> bool:
    """Quarto renders no file by itself whose name starts with an underscore."""
    return path.name.startswith("_") and (path.suffix.lower() == ".qmd" or bool(quarto.project_of(path)))


def with_hidden_output_refused(opened: Opened, standing: Standing) -> Opened:
    """A mistyped fence may hide all of a lesson's output. Such a file is neither run nor passed over."""
    lesson = opened.lesson
    if not (lesson and lesson.blocks and why_no_lesson(opened, standing)):
        return opened
    for flaw in lesson.flaws:
        if (flaw.kind, flaw.severity) == ("fence", "error") and not ABOUT_THE_PROJECT.fullmatch(
            lesson.path.stem
        ):
            place = flaw.region.included or lesson.path
            return replace(opened, fault=error_at(place, flaw.region.line, flaw.message))
    return opened


def why_no_lesson(opened: Opened, standing: Standing) -> Text | None:
    path, lesson = Path(opened.name), opened.lesson
    if standing == "taken back":
        return IN_VAIN
    if standing == "named" or opened.source or beside(path).exists():
        return None
    if is_quarto_part(path):
        return say("it is a part for other lessons to include")
    if standing == "found" and lesson and lesson.executable and (project := left_out_by(path)):
        return say(
            "by {path}, it is no page of its project; to run it, include it under [lessons]",
            path=project.name,
        )
    # A list of settings or requirements may parse as Python.
    if (lesson is None or path.suffix.lower() == ".txt") and not may_hold_code(path):
        return say("no code and no ledger")
    if lesson is None or (lesson.flaws and (lesson.executable or opened.fault)):
        return None  # Its fault is to be reported.
    if not lesson.blocks:
        return say("no code and no ledger")
    surely = bool(ABOUT_THE_PROJECT.fullmatch(path.stem))
    if standing == "listed" or lesson.executable or has_output(lesson, surely):
        return None
    return say("it shows no output; to run it, name it, or include it under [lessons]")


def numbers_in_prose(lesson: Lesson) -> set[str]:
    return {number for region in lesson.prose for number in re.findall(r"\d+(?:[.,]\d+)*", region.readable)}


def code_lines(lesson: Lesson) -> list[str]:
    return [line.strip() for block in lesson.blocks for line in block.code.text.split("\n") if line.strip()]


def stands_for(lesson: Lesson, other: Lesson) -> bool:
    """Whether checking `lesson` also checks all that `other` holds, as in a jupytext pair."""
    if lesson.notebook == other.notebook or has_output(other) or (lesson.notebook and not has_output(lesson)):
        return False
    return code_lines(lesson) == code_lines(other) and numbers_in_prose(other) <= numbers_in_prose(lesson)


def has_fence_flaw(lesson: Lesson) -> bool:
    """Other flaws of a part do not count, as its includes start from the lesson that includes it."""
    return any(flaw.kind == "fence" for flaw in lesson.flaws)


def duplicates(lessons: Sequence[Lesson]) -> Iterator[tuple[Lesson, Lesson]]:
    """Each lesson that jupytext pairs with another, and the one that is checked in its place."""
    for namesakes in grouped(lessons, lambda lesson: lesson.path.stem).values():
        for other in namesakes:
            if twin := next((lesson for lesson in namesakes if stands_for(lesson, other)), None):
                yield other, twin


@dataclass(frozen=True)
class Selection:
    lessons: list[Opened]
    passed_over: dict[str, Text]


def candidates(
    paths: Sequence[str], course: Path | None, skip_others: bool, needs_a_lesson: bool
) -> dict[str, Standing]:
    finder = Finder(course, Path())
    found: dict[str, Standing] = {}
    for name in paths:
        if Path(name).is_dir():
            below = {str(path): standing for path, standing in finder.below(Path(name))}
            if not below and needs_a_lesson:
                raise InputError(say("{path}: the folder holds no lesson", path=name))
            found |= {other: standing for other, standing in below.items() if other not in found}
        elif not skip_others:
            found[name] = "named"
        elif standing := finder.offered(Path(name)):
            found[name] = standing
    return found


def select_lessons(
    paths: Sequence[str],
    open_lesson: Callable[[str], Opened],
    course: Path | None,
    skip_others: bool = False,
    needs_a_lesson: bool = True,
) -> Selection:
    """With `skip_others`, a named file is treated as one that was found in a folder."""
    standings = candidates(paths, course, skip_others, needs_a_lesson)
    files = [with_hidden_output_refused(open_lesson(name), standing) for name, standing in standings.items()]
    passed_over = {one.name: why for one in files if (why := why_no_lesson(one, standings[one.name]))}
    read = {one.name: one.lesson for one in files if one.lesson and one.name not in passed_over}
    names = {lesson.path: name for name, lesson in read.items()}
    included = {path.resolve() for lesson in read.values() for path in lesson.includes}
    for name, lesson in read.items():
        if standings[name] != "named" and lesson.path.resolve() in included and not has_fence_flaw(lesson):
            passed_over[name] = say("it is a part for other lessons to include")
    for other, twin in duplicates([lesson for name, lesson in read.items() if name not in passed_over]):
        if beside(other.path) == beside(twin.path) or not beside(other.path).exists():
            passed_over[names[other.path]] = say("it is paired with {path}, which is checked", path=twin.path)
    lessons = [one for one in files if one.name not in passed_over]
    if needs_a_lesson and not (
        skip_others or lessons or any(one.lesson and one.lesson.blocks for one in files)
    ):
        raise InputError(say("nothing was compared: none of the files holds code"))
    return Selection(lessons, passed_over)
