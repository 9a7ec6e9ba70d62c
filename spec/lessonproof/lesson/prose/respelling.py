"""Writes another value in the place of a number, in the author's own style."""

import re
import unicodedata
from dataclasses import replace
from fractions import Fraction

from ...language.numerals import LARGEST, parse_numeral
from ...language.suffixes import attach, english_ordinal, patterns_of, readings, resuffix, said_last
from ...language.text import Language, Text, say
from ...language.words import find_words, fold, in_words
from ..model.sentences import Mention

NOISE = 1e-9
GENITIVE = re.compile(
    r"(?:[^\W\d_]{3}|['’ʼ]n?)[ıiuü]n\s+(?:(?:yalnız\w*|sadece|ancak|yaklaşık|tam|ise|d[ae]|yüzde)\s+)*[%*]*\Z"
)
TAKES_AN_OBJECT = re.compile(r"(?:gec|as[aimt]|bul|gor|yakala)")


def is_partitive(mention: Mention) -> bool | None:
    """Whether a Turkish number says "so many of them", as in `252 satırın 45’i`; None if that is unclear."""
    before = unicodedata.normalize("NFC", mention.text_before)
    of_something = bool(GENITIVE.search(before)) and not re.search(r"için\W*\Z", before)
    governed = bool(TAKES_AN_OBJECT.match(mention.words(1, 1)))
    if not mention.whole and not mention.percent:
        return False
    if of_something == governed or (governed and mention.whole):  # `45’i yakalandı` has no object.
        return None
    return of_something


def suffixes(mention: Mention, suffix: str, old_word: str, new_word: str) -> list[str]:
    return resuffix(fold(suffix, "tr"), old_word, new_word, is_partitive(mention))


def is_in_a_fraction(mention: Mention) -> bool:
    """Whether it ends a fraction, as in 2/9. That is said in either order, so no suffix is sure."""
    return re.search(r"(?<![0-9/])[0-9]+/\Z", mention.text_before) is not None


def value_of(text: str, language: Language) -> Fraction | None:
    """The value of a number in digits or in words, with no suffix. None if the text is no number."""
    if numeral := parse_numeral(text, language):
        return numeral.value if abs(numeral.value) < LARGEST else None
    words = find_words(text, language)
    is_one_number = len(words) == 1 and (words[0].start, words[0].end, words[0].suffix) == (0, len(text), "")
    return Fraction(words[0].value) if is_one_number else None


def in_letters(mention: Mention, value: int) -> str:
    language = mention.sentence.language
    words = in_words(value, language)
    if mention.numeral.text[0].isupper():
        return ("İ" if words[0] == "i" and language == "tr" else words[0].upper()) + words[1:]
    return words


def says(mention: Mention) -> str:
    """The number as the prose spells it, with no suffix."""
    word = mention.word
    return in_letters(mention, word.value) if word and word.suffix else mention.numeral.text


def spell(mention: Mention, value: Fraction | float) -> str:
    """What the number should read for this value: with its digits and marks or in words, and no suffix."""
    numeral = mention.numeral
    if numeral.fits(value):
        return says(mention)
    if mention.word and 0 <= round(value) < 1_000_000:
        return in_letters(mention, round(value))
    places = numeral.places
    while places > 0 and NOISE < abs(float(value)) < 10.0**-places / 2:
        places += 1  # A small value is not written as zero.
    return respell(mention, value, places)


def respell(mention: Mention, value: Fraction | float, places: int) -> str:
    """The value in digits, with the decimal and thousands marks that the lesson uses."""
    numeral = mention.numeral
    if not numeral.places and not numeral.grouped:
        numeral = replace(numeral, mark="," if mention.sentence.language == "tr" else ".")
    if abs(numeral.value) < 1000:
        numeral = replace(numeral, grouped=mention.sentence.groups_thousands)
    return replace(numeral, places=places).respell(value)


def forms_of(mention: Mention, text: str) -> list[str]:
    """The text with the number's suffix: no form if the suffix is unknown, and two if it is ambiguous."""
    word, ending = mention.word, mention.ending
    if text == says(mention):
        return [mention.written]
    if word and word.suffix and not text[-1].isdigit():
        old_word, new_word = (fold(one, "tr").split()[-1] for one in (says(mention), text))
        return [attach(text, suffix) for suffix in suffixes(mention, word.suffix, old_word, new_word)]
    if not ending and not (word and word.suffix):
        return [text]
    if not ending or is_in_a_fraction(mention) or not text[-1].isdigit():
        return []
    if mention.sentence.language == "en":
        return [text + english_ordinal(int(re.findall("[0-9]+", text)[-1]))]
    lead = mention.region.text[mention.numeral.end : ending.start(1)]
    forms = suffixes(mention, ending[1], said_last(mention.numeral.text), said_last(text))
    return [text + lead + form for form in forms]


def misfit_suffix(mention: Mention) -> Text | None:
    """A message if the number has a Turkish suffix that does not fit how it is said."""
    if mention.sentence.language != "tr" or not mention.ending or is_in_a_fraction(mention):
        return None
    suffix, word = fold(mention.ending[1], "tr"), said_last(mention.numeral.text)
    as_half = mention.numeral.text.endswith(",5") and suffix in readings("buçuk")
    if as_half or suffix in readings(word) or not patterns_of(suffix, word):
        return None
    forms = " / ".join(resuffix(suffix, word, word, is_partitive(mention)))
    return say(
        "the suffix of {written} does not fit: the number ends in “{word}”, which takes {forms}",
        written=mention.written,
        word=word,
        forms=forms,
    )
