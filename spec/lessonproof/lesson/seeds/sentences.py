"""The comparisons that a lesson's sentences make between printed figures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from ...language.messages import say
from ...language.text import Message
from ..figures.figure import Figure
from ..figures.index import Index
from ..ties.comparisons import COMPARES, comparable, moves, sign, stated_direction
from ..ties.tie import Tie
from ..wording.cues import EXTREME
from ..wording.mentions import Mention

Values = Mapping[Figure, float]  # In one run. A figure that the run did not print is missing.


@dataclass(frozen=True)
class Comparison:
    mention: Mention
    wording: Message
    figure: Figure
    others: Sequence[Figure]  # With none, it is compared with zero.
    signs: tuple[int, ...]  # Those that its difference from each may have.

    def holds(self, values: Values) -> bool | None:
        if any(figure not in values for figure in (self.figure, *self.others)):
            return None
        others = [values[other] for other in self.others] or [0]
        return all(sign(round(values[self.figure] - other, 12)) in self.signs for other in others)


def order_of(mention: Mention, figure: Figure, other: Figure | None) -> Comparison:
    order = sign(figure.old.value - (other.old.value if other else 0))
    wording = f"{figure.shown} {'<=>'[order + 1]} {other.shown if other else 0}"
    return Comparison(mention, wording, figure, [other] if other else [], (order,))


def of_one(mention: Mention, figure: Figure, index: Index) -> Iterator[Comparison]:
    """A difference, a signed figure, or the best of a column."""
    is_order = "-" in figure.formula and "*" not in figure.formula and len(figure.operands) == 2
    if is_order and all(operand.origin == "printed" for operand in figure.operands):
        yield order_of(mention, *figure.operands)
    if figure.shown.startswith(("+", "-")) and (COMPARES.search(mention.sentence) or moves(mention)):
        yield order_of(mention, figure, None)
    others = [other for other in index.group_of(figure) if other is not figure]
    if len(others) > 1 and EXTREME.search(mention.sentence) and not figure.is_key:
        signs = {sign(figure.old.value - other.old.value) for other in others}
        facts = {"figure": figure.shown, "count": len(others) + 1}
        if signs in ({1}, {0, 1}):
            yield Comparison(
                mention, say("{figure} is the highest of {count}", **facts), figure, others, (0, 1)
            )
        elif signs in ({-1}, {0, -1}):
            yield Comparison(
                mention, say("{figure} is the lowest of {count}", **facts), figure, others, (0, -1)
            )


def are_compared(first: Mention, figure: Figure, second: Mention, other: Figure) -> bool:
    """By the words between them; or by a word of comparison in their clause, if they are printed alike."""
    if not comparable(first, second):
        return False
    if stated_direction(first, second):
        return True
    forms = {(one.shown[0] in "+-", len(one.shown.partition(".")[2])) for one in (figure, other)}
    is_alike = len(forms) == 1 and (not first.whole or figure.group == other.group)
    is_apart = ";" in first.paragraph.text[first.numeral.end : second.numeral.start]
    return is_alike and not is_apart and bool(COMPARES.search(first.sentence) or moves(first))


def find_comparisons(ties: Sequence[Tie], index: Index) -> Iterator[Comparison]:
    for _, sentence in groupby(ties, key=lambda tie: (id(tie.mention.paragraph), tie.mention.token.sentence)):
        quoted = [(tie.mention, tie.figures[0]) for tie in sentence if tie.figures]
        for mention, figure in quoted:
            yield from of_one(mention, figure, index)
        printed = [(mention, one) for mention, one in quoted if one.origin == "printed" and not one.is_key]
        for (first, figure), (second, other) in pairwise(printed):
            if figure is not other and are_compared(first, figure, second, other):
                yield order_of(first, figure, other)
