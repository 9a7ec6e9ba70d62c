"""The rules that a lesson is under."""

import re
from dataclasses import dataclass
from pathlib import Path

from ...language.messages import say
from ...language.text import Text
from ...pack.course import Course
from ...pack.course_file import course_path, find_course
from ...pack.course_loader import open_course
from ...pack.lesson_settings import matcher
from ...pack.loader import load_pack
from ...pack.schema import Rule
from ..document import Lesson
from ..ledgers import Source


@dataclass(frozen=True)
class Rules:
    course: Course
    file: Path | None  # The course file.
    held: list[Rule]  # Those that have `holds`, and that the lesson is to keep.
    spared: dict[str, Text]  # Why each other one of the course's own is not for this lesson.


def cited_in(lesson: Lesson) -> set[str]:
    return {word for region in lesson.prose for word in re.findall(r"\w+(?:-\w+)*|\w+", region.text)}


def is_listed(lesson: Path, patterns: list[str], file: Path) -> bool:
    path, folder = lesson.resolve(), file.resolve().parent
    name = path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.name
    return matcher(patterns).match_file(name)


def rules_for(
    lesson: Lesson, pack_name: str | None = None, given: Path | None = None, source: Source | None = None
) -> Rules:
    """A course's own rule is for all its lessons, or those that it lists; a pack's, for those citing it."""
    if source and source.path.is_relative_to(source.pack.folder):
        pack_name = source.pack.module  # It is one of that pack's own lessons.
    file = course_path(given) if given else find_course(lesson.path)
    course = open_course(file) if file else Course(source.pack if source else load_pack(pack_name))
    if pack_name and not course.pack:
        course = Course(load_pack(pack_name), course.table)
    cited = cited_in(lesson)
    held = [rule for rule in (course.pack.rules.values() if course.pack else ()) if rule.id in cited]
    spared = {}
    for own in course.table.rules:
        if file and own.lessons is not None and not is_listed(lesson.path, own.lessons, file):
            spared[own.id] = say("it is not among the rule's `lessons`")
        else:
            held.append(course.rules[own.id])
    spared = {name: why for name, why in spared.items() if course.rules[name].holds}
    return Rules(course, file, [rule for rule in held if rule.holds], spared)
