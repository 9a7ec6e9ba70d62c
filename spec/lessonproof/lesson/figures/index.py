"""Finds a lesson's figures by value and by place, in a time that does not grow with the lesson."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from math import floor

from .figure import LARGEST, Figure

SMALLEST_SET = 20  # A smaller whole number is not taken for the size of a set.
LOOKALIKES = 40  # Of the figures with one value, this many before a place and after it are looked at.
LONGEST_GROUP, BLOCK_FIGURES = 200, 120


def nearest(figures: Sequence[Figure], block: int, count: int) -> Sequence[Figure]:
    """Up to `count` figures on either side of the start of a block."""
    middle = bisect_left(figures, block, key=lambda figure: figure.block)
    return figures[max(middle - count, 0) : middle + count]


def may_be_a_size(figure: Figure) -> bool:
    if not figure.whole or figure.old.value < SMALLEST_SET:
        return False
    return not figure.labels.keys().isdisjoint({"rows", "size", "range", "n"})


class Index:
    def __init__(self, figures: Sequence[Figure], drawing: Collection[int] = ()) -> None:
        """The figures are in the order of their blocks, and `drawing` has the blocks that plot."""
        self.figures, self.drawing = figures, drawing
        self.sizes = [figure for figure in figures if may_be_a_size(figure)]
        self.named = [figure for figure in figures if figure.origin == "constant" and figure.labels]
        self.keys = {figure.row: figure for figure in figures if figure.is_key}
        self.tables: dict[float, dict[int, list[Figure]]] = {}
        self.printed: dict[int, list[Figure]] = defaultdict(list)
        self.groups: dict[Hashable, list[Figure]] = defaultdict(list)
        for figure in figures:
            if figure.origin == "printed":
                self.printed[figure.block].append(figure)
                self.groups[figure.group].append(figure)

    def table(self, step: float) -> dict[int, list[Figure]]:
        """The figures by their old and new values, rounded down to this step."""
        if step not in self.tables:
            table = self.tables[step] = defaultdict[int, list[Figure]](list)
            for figure in self.figures:
                values = {amount.value / step for amount in (figure.old, figure.new) if amount}
                for slot in {floor(value) for value in values if abs(value) < LARGEST}:
                    table[slot].append(figure)
        return self.tables[step]

    def near(self, value: float, step: float, block: int) -> Iterator[Figure]:
        """The figures that are or were within a step of the value."""
        slot = round(value / step)
        for place in (slot - 1, slot):
            yield from nearest(self.table(step).get(place, []), block, LOOKALIKES)

    def above(self, block: int) -> Sequence[Figure]:
        """The last figures that the block before this one prints."""
        return self.printed.get(block - 1, [])[-BLOCK_FIGURES:]

    def only_draws(self, block: int) -> bool:
        """A number after such a block was probably read off its picture."""
        return block in self.drawing and not self.printed.get(block)

    def group_of(self, figure: Figure) -> Sequence[Figure]:
        return self.groups[figure.group][:LONGEST_GROUP] if figure.group else []

    def key_of(self, figure: Figure) -> Figure | None:
        """The number that names its row."""
        return self.keys.get(figure.row)

    def extremes(self, figure: Figure) -> list[Figure]:
        """The lowest and the highest of its column or list, as they were."""
        group = sorted(self.group_of(figure), key=lambda other: other.old.value)
        return group[:1] + group[-1:]

    def new_extreme(self, figure: Figure) -> Figure | None:
        """If the figure was the highest or lowest of its column or list, the one that has taken its place."""
        group = self.group_of(figure)
        for side in (1, -1):
            if figure.new and all(side * figure.old.value >= side * other.old.value for other in group):
                values = {other: side * other.new.value for other in group if other.new}
                if max(values.values(), default=-LARGEST) > side * figure.new.value:
                    return max(values, key=values.__getitem__)
        return None
