"""Sentences that compare their numbers: whether the words agree with them, and whether they still do."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...language.messages import say
from ...language.text import Text
from ..figures.figure import Figure
from ..figures.index import Index
from ..wording.cues import EXTREME, words
from ..wording.mentions import Mention
from ..wording.spelling import written
from .tie import Tie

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
COMPARES = words(
    r"""than beats? above below ahead behind better worse outperform\w* exceed\w* same equals?
    daha gec(?:er|iyor|ti)\w* geri(?:de|sinde)\w* ustunde\w* uzerinde\w* altinda\w* esit\w* ayni(?:dir)?$"""
)
NEGATED = words(r"not no never nor degil\w* \w+m[iu]yor\w* \w+m[ae]z \w+m[ae]di\w*")


def between(first: Mention, second: Mention) -> str:
    return " ".join(token.word for token in first.tokens[first.place + 1 : second.place])


def suffix_of(mention: Mention) -> str:
    return mention.ending[1] if mention.ending else mention.word.suffix if mention.word else ""


def stated_direction(first: Mention, second: Mention) -> tuple[int, str] | None:
    """1 if the sentence says that the second number is the greater, -1 the smaller; and the word."""
    middle = between(first, second)
    if first.language == "tr":
        verb = second.clause(second.after, 3)
        moves = re.fullmatch("[dt][ae]n", suffix_of(first)) and re.fullmatch("y?[ae]", suffix_of(second))
        compared = verb if re.fullmatch("[dt][ae]n|n?[ıiuü]n", suffix_of(second)) else ""
        verb = verb if moves and first.token.clause == second.token.clause else ""
    else:
        leading = first.clause(first.before, 7).rpartition("#")[2]
        verb = leading if leading.endswith("from") and middle == "to" else ""
        compared = middle if re.fullmatch(r"(?:which |that )?(?:is|was) (?:\w+ ){0,3}\w+", middle) else ""
    if NEGATED.search(f"{verb} {compared}"):
        return None
    senses = [(UP, verb, 1), (DOWN, verb, -1), (HIGHER, compared, -1), (LOWER, compared, 1)]
    found = [(sense, match[0]) for pattern, text, sense in senses if (match := pattern.search(text))]
    return found[0] if len(found) == 1 else None


def as_written(mention: Mention, word: str) -> str:
    """The nearest token that starts a plain phrase, as the lesson spells it."""
    tokens = [token for token in (*mention.after, *mention.before) if token.word == word.split()[0]]
    token = min(tokens, key=lambda token: abs(token.start - mention.numeral.start))
    return mention.paragraph.text[token.start : token.end]


def sign(value: float) -> int:
    return (value > 0) - (value < 0)


def comparable(first: Mention, second: Mention) -> bool:
    return first.percent == second.percent and first.whole == second.whole


def contradictions(sentence: Sequence[Tie]) -> Iterator[tuple[Mention, Text]]:
    for first, second in pairwise(tie.mention for tie in sentence):
        stated = (
            comparable(first, second) and second.place - first.place < 10 and stated_direction(first, second)
        )
        if stated and stated[0] == -sign(second.value - first.value):
            facts = {
                "first": written(first),
                "second": written(second),
                "word": as_written(second, stated[1]),
            }
            yield second, say("“{word}” does not agree with {first} and {second}", **facts)


def order_changed(first: Figure, second: Figure) -> bool:
    if not first.new or not second.new or not (first.moved or second.moved):
        return False
    gap = first.new.value - second.new.value
    return sign(first.old.value - second.old.value) != (0 if abs(gap) < 1e-12 else sign(gap))


def turned_round(sentence: Sequence[Tie], index: Index) -> Mention | None:
    """A number of the sentence whose new value may make its words untrue."""
    quoted = [(tie.mention, tie.figures[0]) for tie in sentence if tie.figures and not tie.good[0].updated]
    for mention, figure in quoted:
        if EXTREME.search(mention.sentence) and index.new_extreme(figure):
            return mention
        flipped = figure.new and figure.moved and sign(figure.old.value) != sign(figure.new.value)
        if figure.operands and "+" not in figure.formula and "*" not in figure.formula:
            flipped = len(figure.operands) == 2 and order_changed(*figure.operands)
        if flipped and (figure.operands or COMPARES.search(mention.sentence) or moves(mention)):
            return mention
    for (first, old), (second, new) in pairwise(quoted):
        if comparable(first, second) and order_changed(old, new):
            alike = not first.whole or old.group == new.group
            if stated_direction(first, second) or alike and (COMPARES.search(first.sentence) or moves(first)):
                return second
    return None


def moves(mention: Mention) -> bool:
    return bool(UP.search(mention.sentence) or DOWN.search(mention.sentence))
