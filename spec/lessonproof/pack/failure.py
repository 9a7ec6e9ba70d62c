"""How a check says that an implementation is wrong."""

from typing import Any

from msgspec.structs import replace

from ..language.messages import say
from ..language.text import Language, Message, Text, shorten

LABELS = {
    "call": say("input"),
    "expected": say("expected"),
    "got": say("got"),
    "item": say("item"),
    "where": say("at"),
}


class Failure(AssertionError):
    def __init__(self, cause: Text | None, call: str | None = None, **details: str) -> None:
        super().__init__()
        self.cause, self.details = cause, {"call": call} | details

    def render(self, language: Language) -> str:
        lines = [shorten(self.cause[language], 400)] if self.cause else []
        lines += [
            f"{LABELS[key][language]}: {shorten(value, 500)}" for key, value in self.details.items() if value
        ]
        return "\n".join(lines)

    @property
    def text(self) -> Text:
        """On one line."""
        return replace(Text.verbatim(self.render("en")), tr=self.render("tr")).changed(
            lambda text: text.replace("\n", "; ")
        )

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


class Thrown(Failure):
    """The submission raised an exception, which is an instance of the built-in `classes`."""

    def __init__(self, classes: list[str], cause: Text | None, call: str, where: str) -> None:
        super().__init__(cause, call, where=where)
        self.classes, self.where = classes, where


class ForbiddenImport(Failure):
    pass


class BrokenCheck(Exception):
    """A fault of a course's own check, which says nothing about the submission."""

    def __init__(self, cause: Message) -> None:
        super().__init__(str(cause))
        self.cause = cause


class MachineFault(Exception):
    """The machine kept the code from giving a result, which says nothing about the code."""

    def __init__(self, cause: Text) -> None:
        super().__init__(cause.en)
        self.cause = cause


class Fatal(BaseException):
    """The child hung or died. It is no `Exception`, so that Hypothesis does not try that again."""

    def __init__(self, failure: Failure) -> None:
        super().__init__()
        self.failure = failure


class Watched(list[Any]):
    """An argument that shows, after the call, whatever the callee did to it, even in another process."""
