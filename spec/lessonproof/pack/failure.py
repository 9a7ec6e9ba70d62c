"""How a check says that an implementation is wrong."""

from typing import Any

from ..language.messages import say
from ..language.text import Language, Text, shorten

LABELS = {
    "call": say("input"),
    "expected": say("expected"),
    "got": say("got"),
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

    def __str__(self) -> str:
        return self.render("en")


class Fatal(BaseException):
    """The child hung or died. It is no `Exception`, so that Hypothesis does not try that again."""

    def __init__(self, failure: Failure) -> None:
        super().__init__()
        self.failure = failure


class Watched(list[Any]):
    """An argument that shows, after the call, whatever the callee did to it, even in another process."""
