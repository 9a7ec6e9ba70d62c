"""Whether new values may make a sentence untrue: a sign, a size or an order has changed."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from ...language.labels import words
from ..model.sentences import Mention
from .directions import sign
from .suggest.context_words import Wording

LEAP = 30  # A figure that grows or shrinks so many times over has probably changed its unit.
OVER = words(r"uzeri\w* ustu\w* fazla\w* yuksek\w* buyuk\w* as(?:ar|iyor|ti)\w* gec(?:er|iyor|ti)\w*")
UNDER = words(r"alti\w* az(?:dir)? dusuk\w* kucuk\w*")


class ValueChange(NamedTuple):
    mention: Mention
    old: Fraction
    new: Fraction


def is_a_leap(old: Fraction, new: Fraction) -> bool:
    return bool(old and new) and not abs(old) / LEAP <= abs(new) <= abs(old) * LEAP


def oversteps(mention: Mention, rounded: Fraction | None, value: Fraction) -> bool:
    """Whether rounding makes a bound false, as "above 93%" is for 92.6%."""
    side = {"floor": 1, "ceil": -1}.get(Wording(mention, ()).bound)
    if mention.ending and mention.sentence.language == "tr":  # There the word follows: `%93’ün üzerinde`.
        after = mention.words(1, 2)
        side = 1 if OVER.search(after) else -1 if UNDER.search(after) else side
    return rounded is not None and sign(round(rounded - value, 9)) == side


def has_turned(changes: Sequence[ValueChange]) -> bool:
    """`changes` has the numbers that stay too, since a cited figure may be overtaken."""
    for _, old, new in changes:
        if sign(old) != sign(new) or is_a_leap(old, new):
            return True
    return any(
        first.mention.is_like(second.mention) and sign(first.old - second.old) != sign(first.new - second.new)
        for first, second in combinations(changes, 2)
    )
