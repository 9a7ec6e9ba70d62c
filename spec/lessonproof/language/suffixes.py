"""The ending that a number takes. A Turkish suffix agrees with the last word of the number as it is said."""

import re
from functools import cache

from .words import in_words

VOWELS = "aeıioöuü"
HIGH = dict(zip(VOWELS, "ıiıiuüuü"))
LOW = dict(zip(VOWELS, "aeaeaeae"))
VOICELESS = "çfhkpsşt"
# A is a or e, I is ı, i, u or ü, and D is d or t. A letter in brackets keeps two vowels apart.
ACCUSATIVE, POSSESSIVE = "(y)I", "(s)I"
CASES = ["(y)A", "DA", "DAn", "(n)In", "(y)lA", "DAki", "(n)Inki", "lI", "lIk", "lAr", "sIz", "(ş)Ar"]
AFTER_POSSESSIVE = ["nA", "ndA", "ndAn", "nI", "nIn", "ylA", "ndAki"]
STEMS = ["", *CASES, "lArA", "lArdA", "lArdAn", "lArI", "lArIn", "[I]ncI", POSSESSIVE]
STEMS += [POSSESSIVE + case for case in AFTER_POSSESSIVE]
COPULAS = ["", "DIr", "(y)DI", "(y)mIş", "(y)sA", "(y)ken", "(y)Iz"]
PATTERNS = [ACCUSATIVE, *(stem + copula for stem in STEMS for copula in COPULAS if stem + copula)]
POWERS = {3: "bin", 6: "milyon", 9: "milyar", 12: "trilyon"}


def last_word(digits: str) -> str:
    """The last word that is spoken of these digits. Turkish says decimals as one whole number too."""
    zeros = len(digits) - len(digits.rstrip("0"))
    if zeros == len(digits):
        return "sıfır"
    if zeros >= 3:
        return POWERS[min(zeros // 3 * 3, max(POWERS))]
    return in_words(int(digits[-3:]), "tr").split()[-1]


def said_last(numeral: str) -> str:
    """The last spoken word of a numeral in Turkish prose."""
    if re.fullmatch(r"\W?[1-9][0-9]{0,2}(\.[0-9]{3})+", numeral):
        numeral = numeral.replace(".", "")
    return last_word(re.findall("[0-9]+", numeral)[-1])


def inflect(word: str, pattern: str) -> str:
    """The suffix that a pattern becomes after this word."""
    spoken = word
    for part in re.findall(r"\(.\)|\[I\]|.", pattern):
        after_vowel = spoken[-1] in VOWELS
        vowel = next(letter for letter in reversed(spoken) if letter in VOWELS)
        if part[0] == "(":
            spoken += part[1] if after_vowel else ""
        elif part == "[I]":
            spoken += "" if after_vowel else HIGH[vowel]
        elif part == "D":
            spoken += "t" if spoken[-1] in VOICELESS else "d"
        else:
            spoken += {"A": LOW[vowel], "I": HIGH[vowel]}.get(part, part)
    return spoken[len(word) :]


@cache
def readings(word: str) -> dict[str, list[str]]:
    """Each suffix that may follow the word, and the patterns that give it."""
    found: dict[str, list[str]] = {}
    for pattern in PATTERNS:
        found.setdefault(inflect(word, pattern), []).append(pattern)
    return found


def patterns_of(suffix: str, word: str) -> list[str]:
    """What the suffix may mean. If it does not fit this word, what it means after other numbers."""
    if suffix in readings(word):
        return readings(word)[suffix]
    one_of_each_kind = ["bir", "iki", "üç", "altı", "dokuz", "kırk", "sıfır", "beş", "yüz"]
    return sorted({pattern for other in one_of_each_kind for pattern in readings(other).get(suffix, [])})


def resuffix(suffix: str, old_word: str, new_word: str, partitive: bool | None = None) -> list[str]:
    """The forms that a suffix may take after a new number: none if it is unknown, two if it is ambiguous.

    `5’i` is both "five of them" and "five" as an object, but six has `6’sı` and `6’yı`. `partitive` tells
    them apart where the sentence does.
    """
    patterns = patterns_of(suffix, old_word)
    if partitive is not None and {ACCUSATIVE, POSSESSIVE} <= set(patterns):
        patterns = [POSSESSIVE if partitive else ACCUSATIVE]
    return sorted({inflect(new_word, pattern) for pattern in patterns})


def attach(words: str, suffix: str) -> str:
    """A number in words with its suffix. Before a vowel, `dört` becomes `dörd`."""
    if words.endswith("dört") and suffix[:1] in tuple(VOWELS):
        return words[:-1] + "d" + suffix
    return words + suffix


def english_ordinal(number: int) -> str:
    if number % 100 in (11, 12, 13):
        return "th"
    return {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
