"""Text in the two languages that readers get."""

from collections.abc import Callable
from typing import Literal

import msgspec

Language = Literal["en", "tr"]


class Text(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    en: str
    tr: str

    @classmethod
    def verbatim(cls, text: str) -> "Text":
        """Someone's own words, which every reader gets as they are."""
        return cls(text, text)

    @classmethod
    def in_each(cls, worded: Callable[[Language], str]) -> "Text":
        return cls(worded("en"), worded("tr"))

    def changed(self, change: Callable[[str], str]) -> "Text":
        return type(self)(change(self.en), change(self.tr))

    __iter__ = None  # Or `in` would ask `__getitem__` for 0, 1, 2 and so on without end.

    def __getitem__(self, language: Language) -> str:
        return self.tr if language == "tr" else self.en

    def __str__(self) -> str:
        return self.en


Message = Text | str  # A plain string is the same in every language: a name, or what a user wrote.


def in_language(message: Message, language: Language) -> str:
    return message[language] if isinstance(message, Text) else message


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot drive a terminal."""
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"
