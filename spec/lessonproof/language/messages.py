"""The checker's own messages. They are written in English; the gettext files in `tr/` hold the Turkish."""

from functools import cache
from pathlib import Path

import polib

from .reader import reader_language as reader_language
from .text import Language, Text

CATALOGUES = sorted(Path(__file__).with_name("tr").glob("*.po"))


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
