"""The rules that a lesson is under."""

import re
from dataclasses import dataclass

from ...course.course import Course
from ...course.loader import load_pack
from ...course.schema import Rule
from ...language.text import Text, say
from ...system.patterns import Patterns
from ..model.document import Lesson
from ..model.ledger_file import LedgerFile


@dataclass(frozen=True)
class Rules:
    course: Course
    held: list[Rule]  # Those that have `holds`, and that the lesson is to keep.
    spared: dict[str, Text]  # Why each other one of the course's own is not for this lesson.


def cited_in(lesson: Lesson) -> set[str]:
    return {word for region in lesson.prose for word in re.findall(r"\w+(?:-\w+)*|\w+", region.text)}


def rules_for(lesson: Lesson, pack_name: str | None = None, source: LedgerFile | None = None) -> Rules:
    """A course's own rule is for all its lessons, or those that it lists; a pack's, for those citing it."""
    if source and source.path.is_relative_to(source.pack.folder):
        pack_name = source.pack.module  # It is one of that pack's own lessons.
    course = lesson.course if lesson.course.file else Course(source.pack if source else load_pack(pack_name))
    if pack_name and not course.pack:
        course = Course(load_pack(pack_name), course.table, course.file)
    cited = cited_in(lesson)
    held = [rule for rule in (course.pack.rules.values() if course.pack else ()) if rule.id in cited]
    spared = {}
    for own in course.table.rules:
        if own.lessons is not None and not Patterns(own.lessons).match(course.name_of(lesson.path)):
            spared[own.id] = say("it is not among the rule's `lessons`")
        else:
            held.append(course.rules[own.id])
    spared = {name: why for name, why in spared.items() if course.rules[name].holds}
    return Rules(course, [rule for rule in held if rule.holds], spared)
