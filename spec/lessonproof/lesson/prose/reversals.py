"""Whether new values may make a sentence untrue: a sign, a size or an order has changed."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from ..model.sentences import Mention
from .directions import sign

LEAP = 30  # A figure that grows or shrinks so many times over has probably changed its unit.


class ValueChange(NamedTuple):
    mention: Mention
    old: Fraction
    new: Fraction


def is_a_leap(old: Fraction, new: Fraction) -> bool:
    return bool(old and new) and not abs(old) / LEAP <= abs(new) <= abs(old) * LEAP


def has_turned(changes: Sequence[ValueChange]) -> bool:
    """`changes` has the numbers that stay too, since a cited figure may be overtaken."""
    for _, old, new in changes:
        if sign(old) != sign(new) or is_a_leap(old, new):
            return True
    return any(
        first.mention.is_like(second.mention) and sign(first.old - second.old) != sign(first.new - second.new)
        for first, second in combinations(changes, 2)
    )
