"""Messages in English and Turkish. The gettext files in `tr/` translate the English."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
import polib

from .reader import reader_language as reader_language

Language = Literal["en", "tr"]
CATALOGUES = sorted(Path(__file__).with_name("tr").glob("*.po"))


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


@cache
def turkish() -> dict[str, str]:
    entries = (entry for path in CATALOGUES for entry in polib.pofile(str(path), encoding="utf-8"))
    return {entry.msgid: entry.msgstr for entry in entries if entry.translated()}


def say(message: str, /, **values: object) -> Text:
    """The message in both languages, with each `{name}` filled in. A value may be a `Text` itself."""

    def filled(template: str, language: Language) -> str:
        own = {name: value[language] if isinstance(value, Text) else value for name, value in values.items()}
        return template.format_map(own)

    return Text(filled(message, "en"), filled(turkish().get(message, message), "tr"))


def translated(words: str) -> Text:
    """For English that a library hands back to us. What the catalogue lacks stays as it is."""
    return Text(words, turkish().get(words, words))


def joined(messages: Iterable[Message], separator: Message) -> Text:
    messages = list(messages)
    return Text.in_each(
        lambda language: in_language(separator, language).join(in_language(one, language) for one in messages)
    )


def in_language(message: Message, language: Language) -> str:
    return message[language] if isinstance(message, Text) else message


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot drive a terminal."""
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"
