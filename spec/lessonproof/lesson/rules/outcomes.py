"""How a fact of a lesson ends the evaluation of a rule, where it has no value to give."""

from ...language.text import Message
from ..run.events import At


class NoValue(Exception):
    def __init__(self, why: Message, at: At | None = None) -> None:
        self.why, self.at = why, at


class NotThere(NoValue):
    """The lesson has no such thing, so the rule does not apply."""


class NotJudged(NoValue):
    """The lesson may have it, but it was not seen."""


class Broken(NoValue):
    """What the lesson does breaks any rule that asks for this fact."""
