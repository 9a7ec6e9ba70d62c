"""The exceptions by which a fact ends the evaluation of a rule, when it has no value to give."""

from ...language.text import Message
from ..run.child.events import At


class NoValue(Exception):
    def __init__(self, why: Message, at: At | None = None) -> None:
        self.why, self.at = why, at


class NotThere(NoValue):
    """The lesson has no such thing, so the rule does not apply."""


class NotJudged(NoValue):
    """The lesson may have such a thing, but the check could not see it."""


class Broken(NoValue):
    """What the lesson does breaks any rule that asks for this fact."""
