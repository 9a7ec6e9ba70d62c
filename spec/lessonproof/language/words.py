"""Words that may be numbers, and numbers in words."""

import re
import unicodedata
from dataclasses import dataclass

from .numerals import WORD
from .text import Language

TURKISH = (
    "sıfır bir iki üç dört beş altı yedi sekiz dokuz on yirmi otuz kırk elli altmış yetmiş seksen doksan "
    "yüz bin"
)
ENGLISH = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
hundred thousand"""
VALUES = {
    "tr": dict(zip(TURKISH.split(), [*range(10), *range(10, 101, 10), 1000])) | {"dörd": 4},
    "en": dict(zip(ENGLISH.split(), [*range(20), *range(20, 101, 10), 1000])),
}
# A case ending takes a buffer n only after a possessive: that keeps "altında" from being six.
POSSESSED = r"s?[ıiuü](?:n[dt][ae]n?|n[ae]|n[ıiuü]n?|yl[ae]|d[ıiuü]r)?"
BARE = r"[dt][ae]n?|y?[ae]|n?[ıiuü]n|y[ıiuü]|[dt][ıiuü]r|y?l[ae]"
FORMS = {
    "tr": re.compile(rf"({'|'.join(VALUES['tr'])})({POSSESSED}|{BARE})?"),
    "en": re.compile(rf"({'|'.join(VALUES['en'])})()"),
}


@dataclass(frozen=True)
class Word:
    value: int
    start: int
    end: int
    following: str
    doubtful: bool  # "bir" and "one" are mostly not numbers, nor are "onu" and "yüzden".
    suffix: str = ""


def fold(text: str, language: Language) -> str:
    composed = unicodedata.normalize("NFC", text)
    return (composed.replace("İ", "i").replace("I", "ı") if language == "tr" else composed).lower()


def combine(so_far: int, more: int) -> int | None:
    """The value of a number and the word after it, if the two are one number."""
    if more == 1000:
        return so_far * 1000 if 0 < so_far < 1000 else None
    if more == 100 and 0 < so_far % 1000 < 10:
        return so_far + so_far % 1000 * 99
    room = next((size for size in (1000, 100, 10) if so_far % size == 0), 0)
    return so_far + more if so_far and 0 < more < room else None


def find_words(text: str, language: Language) -> list[Word]:
    tokens = list(re.finditer(WORD, text))
    folded = [fold(token[0], language).rstrip("_") for token in tokens]
    words: list[Word] = []
    open_ended = False
    for token, form, following in zip(tokens, map(FORMS[language].fullmatch, folded), [*folded[1:], ""]):
        if form:
            value, suffix = VALUES[language][form[1]], form[2] or ""
            end = token.start() + len(token[0].rstrip("_"))
            doubtful = value == 1 or (value in (10, 100, 1000) and bool(suffix))
            joined = open_ended and text[words[-1].end : token.start()].strip() in ("", "-")
            if joined and (total := combine(words[-1].value, value)):
                words[-1] = Word(total, words[-1].start, end, following, False, suffix)
            else:
                words.append(Word(value, token.start(), end, following, doubtful, suffix))
        open_ended = bool(form and not form[2])
    return words


def in_words(number: int, language: Language) -> str:
    """A whole number from 0 to 999,999."""
    names = {value: name for name, value in VALUES[language].items() if name != "dörd"}
    for size in (1000, 100):
        if number >= size:
            count, rest = divmod(number, size)
            head = [] if count == 1 and language == "tr" else [in_words(count, language)]
            tail = [in_words(rest, language)] if rest else []
            return " ".join([*head, names[size], *tail])
    if number in names:
        return names[number]
    return names[number - number % 10] + (" " if language == "tr" else "-") + names[number % 10]


def guess_language(prose: str) -> Language:
    words = re.findall(rf"(?<![\w'’]){WORD}", fold(prose, "en"))
    turkish = sum(word in ("ve", "bir", "bu", "ile") or bool(set(word) & set("çğıöşü")) for word in words)
    # Turkish ways of writing a number count too.
    turkish += len(re.findall(r"(?<![0-9])%[0-9]|(?<![0-9,])0,[0-9]|[0-9]['’](?!s\b)[a-z]", prose))
    english = sum(word in ("the", "and", "of", "is", "a", "to", "in", "it") for word in words)
    return "tr" if turkish > english else "en"
