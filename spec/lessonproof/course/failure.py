"""How a check says that an implementation is wrong."""

import textwrap
from typing import Any

from ..language.text import Language, Text, say, shorten
from ..system.errors import Explained

UNSTEADY = say("The same input gave different results: unseeded randomness, or state kept between calls?")
LABELS = {
    "call": say("input"),
    "expected": say("expected"),
    "got": say("got"),
    "item": say("item"),
    "where": say("at"),
    "given_table": say("the table that was given"),
    "expected_table": say("expected table"),
    "got_table": say("returned table"),
}


class Failure(AssertionError):
    def __init__(self, cause: Text | None, call: str | None = None, **details: str) -> None:
        Exception.__init__(self)  # Not that of a library's class, which a `Thrown` may also have.
        self.cause, self.details = cause, {"call": call} | details
        self.subject = ""  # The function or class that it lies in, where that is known.

    def render(self, language: Language) -> str:
        lines = [shorten(self.cause[language], 400)] if self.cause else []
        for key, value in self.details.items():
            if value and key.endswith("_table"):
                lines.append(f"{LABELS[key][language]}:\n{textwrap.indent(shorten(value, 2000), '    ')}")
            elif value:
                lines.append(f"{LABELS[key][language]}: {shorten(value, 500)}")
        return "\n".join(lines)

    @property
    def text(self) -> Text:
        """The whole message on one line."""
        return Text.in_each(self.render).changed(lambda text: text.replace("\n", "; "))

    def repeats(self, other: "Failure") -> bool:
        """Whether both are one accident: the same error at the same line, or a file that cannot be used."""
        placed = bool(self.details.get("where")) or not self.details["call"]
        return placed and (self.cause, self.details.get("where")) == (other.cause, other.details.get("where"))

    def __str__(self) -> str:
        return self.render("en")


class Unwritten(Failure):
    """The name is missing, or still the starter's."""

    def __init__(self, subject: str, **details: str) -> None:
        super().__init__(say("{subject} is not written yet.", subject=subject), **details)


class Accident(Failure):
    """The code gave no result to judge, so it says nothing about the check's rule."""


class Thrown(Accident):
    """The submission raised an exception, which is an instance of the built-in `classes`."""

    def __init__(self, classes: list[str], cause: Text | None, call: str, where: str) -> None:
        Failure.__init__(self, cause, call, where=where)
        self.classes, self.where = classes, where


class ForbiddenImport(Accident):
    pass


class BrokenCheck(Explained):
    """A fault of a course's own check, which says nothing about the submission."""


class MachineFault(Explained):
    """The machine kept the code from giving a result, which says nothing about the code."""


class Fatal(BaseException):
    """The child hung or died. It is no `Exception`, so that Hypothesis does not try that again."""

    def __init__(self, failure: Failure) -> None:
        super().__init__()
        self.failure = failure


class Watched(list[Any]):
    """An argument that shows, after the call, whatever the callee did to it, even in another process."""
