"""What the findings about sets and leaks share."""

from collections.abc import Sequence
from functools import reduce

from ...language.messages import say
from ...language.text import Message
from ..document import Lesson
from ..findings import Finding, Severity, finding_on_line
from ..run.events import At


def set_name(part: str) -> Message:
    names = {"train": say("training set"), "validation": say("validation set"), "test": say("test set")}
    return names.get(part) or say("set `{part}`", part=part)


def any_of(parts: Sequence[str]) -> Message:
    return reduce(lambda one, other: say("{one} or {other}", one=one, other=other), map(set_name, parts))


def all_of(parts: Sequence[str]) -> Message:
    return reduce(lambda one, other: say("{one} and {other}", one=one, other=other), map(set_name, parts))


def finding_in(
    lesson: Lesson, severity: Severity, message: Message, at: At, rule: str | None = None, *, kind: str
) -> Finding:
    block, line = at
    return finding_on_line(severity, message, lesson.blocks[block].code, line, rule, kind=kind)
