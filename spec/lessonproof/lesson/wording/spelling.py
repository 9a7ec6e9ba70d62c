"""Writes another value in the place of a number, in the author's own style."""

import re
import unicodedata
from dataclasses import replace
from fractions import Fraction

from ...language.messages import say
from ...language.suffixes import attach, english_ordinal, patterns_of, readings, resuffix, said_last
from ...language.text import Text
from ...language.words import fold, in_words
from .mentions import Mention

GENITIVE = re.compile(
    r"(?:[^\W\d_]{3}|['’ʼ]n?)[ıiuü]n\s+(?:(?:yalnız\w*|sadece|ancak|yaklaşık|tam|ise|d[ae]|yüzde)\s+)*[%*]*\Z"
)
TAKES_AN_OBJECT = re.compile(r"(?:gec|as[aimt]|bul|gor|yakala)")


def is_partitive(mention: Mention) -> bool | None:
    """Whether a Turkish number says "so many of them", as in `252 satırın 45’i`; None if that is unclear."""
    before = unicodedata.normalize("NFC", mention.text_before)
    of_something = bool(GENITIVE.search(before)) and not re.search(r"için\W*\Z", before)
    governed = bool(TAKES_AN_OBJECT.match(mention.clause(mention.after, 1)))
    if not mention.whole and not mention.percent:
        return False
    return of_something if of_something != governed else None


def suffixes(mention: Mention, suffix: str, old_word: str, new_word: str) -> list[str]:
    return resuffix(fold(suffix, "tr"), old_word, new_word, is_partitive(mention))


def in_letters(mention: Mention, value: Fraction) -> list[str]:
    word, language = mention.word, mention.language
    if not word or value.denominator != 1 or not 0 <= value < 1_000_000:
        return []
    words = in_words(int(value), language)
    forms = [words]
    if word.suffix:
        old_word = in_words(word.value, language).split()[-1]
        forms = [
            attach(words, suffix) for suffix in suffixes(mention, word.suffix, old_word, words.split()[-1])
        ]
    if mention.numeral.text[0].isupper():
        return [
            ("İ" if form[0] == "i" and language == "tr" else form[0].upper()) + form[1:] for form in forms
        ]
    return forms


def end_of(mention: Mention) -> int:
    """Where the number ends, with its suffix."""
    return mention.ending.end(1) if mention.ending else mention.numeral.end


def written(mention: Mention) -> str:
    return mention.paragraph.text[mention.numeral.start : end_of(mention)]


def with_ending(mention: Mention, numeral: str) -> list[str]:
    """Another numeral with this one's suffix: no form if the suffix is unknown, two if it is ambiguous."""
    ending = mention.ending
    if not ending:
        return [numeral]
    if mention.language == "en":
        return [numeral + english_ordinal(int(re.findall("[0-9]+", numeral)[-1]))]
    if mention.fraction:  # 2/9 is said with either number last.
        return []
    lead = mention.paragraph.text[mention.numeral.end : ending.start(1)]
    forms = suffixes(mention, ending[1], said_last(mention.numeral.text), said_last(numeral))
    return [numeral + lead + form for form in forms]


def bare(mention: Mention, value: Fraction) -> str:
    """The value in digits, without a suffix."""
    numeral = mention.numeral
    if not numeral.places and not numeral.grouped:
        numeral = replace(numeral, mark="," if mention.language == "tr" else ".")
    if abs(numeral.value) < 1000:
        numeral = replace(numeral, grouped=mention.paragraph.groups_thousands)
    return numeral.respell(value)


def spell(mention: Mention, value: Fraction) -> list[str]:
    """What may stand in the place of `written(mention)`. Only one form is a sure one."""
    return in_letters(mention, value) if mention.word else with_ending(mention, bare(mention, value))


def misfit_suffix(mention: Mention) -> Text | None:
    """A Turkish suffix that belongs to another number."""
    if mention.language != "tr" or not mention.ending or mention.fraction:
        return None
    suffix, word = fold(mention.ending[1], "tr"), said_last(mention.numeral.text)
    as_half = mention.numeral.text.endswith(",5") and suffix in readings("buçuk")
    if as_half or suffix in readings(word) or not patterns_of(suffix, word):
        return None
    forms = " / ".join(resuffix(suffix, word, word, is_partitive(mention)))
    return say(
        "the suffix of {written} does not fit: the number ends in “{word}”, which takes {forms}",
        written=written(mention),
        word=word,
        forms=forms,
    )
