"""Words that say which of two numbers is the greater: "falls from 0.87 to 0.79", "çıkıyor"."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from ...language.labels import words
from ...language.text import Text, say
from ..model.sentences import Mention, Sentence

UP = words(
    r"""ris(?:e|es|en|ing) rose rais\w+ increas\w+ gr[eo]w(?:s|n|ing)? climb\w* up
    cik(?:iyor|ar|ti|mis|tig|inca)\w* yuksel\w+ art(?:iyor|ar|ti|ir|mis)\w*"""
)
DOWN = words(
    r"""fall(?:s|en|ing)? fell drop\w* decreas\w+ declin\w+ shr[iau]nks? reduc\w+ lower(?:s|ed) cuts? down
    dus(?:uyor|er|tu|ur|mus|unce)\w* in(?:iyor|er|di|mis|ince)\w* azal\w+ geril\w+"""
)
HIGHER = words(
    r"(?:higher|greater|larger|bigger)_than above exceeds yuksek(?:tir)? buyuk(?:tur)? ustunde\w* uzerinde\w*"
)
LOWER = words(r"(?:lower|less|smaller|fewer)_than below dusuk(?:tur)? kucuk(?:tur)? altinda\w*")
NEGATED = words(r"not no never nor degil\w* \w+m[iu]yor\w* \w+m[ae]z \w+m[ae]di\w*")
FURTHEST = 10  # Tokens between two numbers that are compared.


def sign(value: float | Fraction) -> int:
    return (value > 0) - (value < 0)


def suffix_of(mention: Mention) -> str:
    return mention.ending[1] if mention.ending else mention.word.suffix if mention.word else ""


def stated_direction(first: Mention, second: Mention) -> tuple[int, str] | None:
    """1 if the sentence says that the second number is the greater, -1 the smaller; and the word."""
    tokens = first.sentence.tokens
    middle = " ".join(token.text for token in tokens[first.place + 1 : second.place])
    if first.sentence.language == "tr":
        verb = second.words(1, 3)
        moves = re.fullmatch("[dt][ae]n", suffix_of(first)) and re.fullmatch("y?[ae]", suffix_of(second))
        compared = verb if re.fullmatch("[dt][ae]n|n?[ıiuü]n", suffix_of(second)) else ""
        verb = verb if moves and tokens[first.place].clause == tokens[second.place].clause else ""
    else:
        leading = first.words(-7, -1).rpartition("#")[2]
        verb = leading if leading.endswith("from") and middle == "to" else ""
        compared = middle if re.fullmatch(r"(?:which |that )?(?:is|was) (?:\w+ ){0,5}\w+", middle) else ""
    if NEGATED.search(f"{verb} {compared}"):
        return None
    senses = [(UP, verb, 1), (DOWN, verb, -1), (HIGHER, compared, -1), (LOWER, compared, 1)]
    found = [(sense, match[0]) for pattern, text, sense in senses if (match := pattern.search(text))]
    return found[0] if len(found) == 1 else None


def contradictions(sentence: Sentence) -> Iterator[tuple[Mention, Text]]:
    for first, second in pairwise(one for one in sentence.mentions if not one.is_doubtful):
        is_near = first.is_like(second) and second.place - first.place < FURTHEST
        stated = stated_direction(first, second) if is_near else None
        if stated and stated[0] == -sign(second.value - first.value):
            start = next(token.start for token in sentence.tokens if token.text == stated[1].split()[0])
            word = re.split(r"[^\w\u0300-\u036f]", sentence.region.text[start:])[0]
            facts = {"first": first.written, "second": second.written, "word": word}
            yield second, say("“{word}” does not agree with {first} and {second}", **facts)
