"""Finds a lesson's figures by value, by block and by label."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from ...model.sentences import Mention
from ..figures.figure import Figure
from ..figures.history import History
from .readings import Reading

MOST_ALIKE = 30  # Of the figures with one value or label, the nearest are looked at.
SMALLEST_SET = 20
PERCENTAGE = re.compile(r"%|\b100\b|pct|percent|y[uü]zde", re.IGNORECASE)


class Index:
    def __init__(self, history: History) -> None:
        self.history = history
        printed = [one for one in history.present.all if one.origin == "printed" and (one.name or one.code)]
        # A variable that is printed is one figure and not two. Only its name tells so of a count.
        shown = {(one.code if one.whole else "", one.value) for one in printed}
        figures = [
            one
            for one in (*history.present.all, *sorted(history.gone, key=lambda one: (one.block, str(one))))
            if one.origin != "variable" or (one.name if one.whole else "", one.value) not in shown
        ]
        self.previous = dict(zip(printed[1:], printed))
        values = [(value, one) for one in figures for value in {one.value, history.then(one).value}]
        self.by_value = sorted(values, key=lambda pair: pair[0])
        self.values = [value for value, _ in self.by_value]
        self.by_block: dict[int, list[Figure]] = defaultdict(list)
        self.by_label: dict[str, list[Figure]] = defaultdict(list)
        self.by_column: dict[Hashable, list[Figure]] = defaultdict(list)
        self.by_row: dict[Hashable, list[Figure]] = defaultdict(list)
        for figure in figures:
            if figure.origin == "printed":
                self.by_block[figure.block].append(figure)
                self.by_column[figure.column].append(figure)
                self.by_row[figure.row].append(figure)
            if figure.origin in ("printed", "variable", "constant"):
                for start in {label[:4] for label in figure.labels}:
                    self.by_label[start].append(figure)
        self.sizes = [one for one in figures if one.whole and one.value >= SMALLEST_SET and is_a_size(one)]
        self.sizes.sort(key=lambda one: one.block)

    def fitting(self, mention: Mention, reading: Reading) -> Iterator[Figure]:
        ends = sorted((mention.value + side * reading.step) / reading.scale for side in (-1, 1))
        alike = self.by_value[bisect_left(self.values, ends[0]) : bisect_right(self.values, ends[1])]
        found = dict.fromkeys(figure for _, figure in alike)
        for figure in nearest(found, mention, MOST_ALIKE):
            if mention.percent and is_a_count(figure):
                continue
            if fit_of(mention, reading, self.history.then(figure)) or fit_of(mention, reading, figure):
                yield figure


def is_a_count(figure: Figure) -> bool:
    """Whether it is a whole number above 1 that nothing calls a percentage."""
    return figure.whole and figure.value > 1 and not PERCENTAGE.search(f"{figure.name} {figure.code}")


def is_a_size(figure: Figure) -> bool:
    return not figure.labels.keys().isdisjoint({"rows", "size", "range", "n", "test", "total"})


def is_set_in_code(figure: Figure) -> bool:
    """Whether a line such as `ROWS = 2000` sets it. Prose equals a smaller one by chance too often."""
    return figure.origin == "variable" and bool(figure.text) and figure.value >= 100


def nearest(figures: dict[Figure, None] | Sequence[Figure], mention: Mention, count: int) -> list[Figure]:
    return sorted(figures, key=lambda one: abs(mention.sentence.blocks_before - 0.75 - one.block))[:count]


def fit_of(mention: Mention, reading: Reading, figure: Figure) -> bool:
    """Whether the number, read in this way, equals the figure and has no more digits than were printed."""
    if figure.whole and abs(reading.scale) == 100 and figure.value != 1:
        return False
    if mention.whole and abs(mention.value) < 2 and figure.value * reading.scale != mention.value:
        return False  # Any share rounds to 0 or 1.
    is_too_fine = figure.slack * abs(reading.scale) > reading.step * 0.51
    return reading.fits(mention.value, figure.value, 0 if is_too_fine else figure.slack)
