"""Categorical naive Bayes: P(class | row) is proportional to P(class) times each P(level | class)."""

import copy
import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from .metrics import accuracy, sigmoid
from .table import LABEL, Row, labels_of

Levels = dict[str, int | str]
Candidate = tuple[int, float]
TARIFF = "tarife"


@dataclass(frozen=True)
class Columns:
    tariff_steps: list[float]
    categorical: list[str]
    binned: list[str]


def quantile_edges(values: Sequence[float], bins: int) -> list[float]:
    ordered = sorted(values)
    return [ordered[cut * len(ordered) // bins] for cut in range(1, bins)]


class NaiveBayes:
    def __init__(self, bins: int, alpha: float, copies: int = 0, *, columns: Columns) -> None:
        self.bins, self.alpha, self.copies, self.columns = bins, alpha, copies, columns

    def fit(self, train: Sequence[Row]) -> Self:
        self.edges = {
            column: quantile_edges([row[column] for row in train], self.bins)
            for column in self.columns.binned
        }
        return self.count(train)

    def count(self, train: Sequence[Row]) -> Self:
        """Learn the counts, keeping the edges as they are."""
        self.sizes = Counter(labels_of(train))
        self.counts = Counter(
            (column, level, row[LABEL]) for row in train for column, level in self.levels(row).items()
        )
        self.widths = Counter(column for column, _ in {cell[:2] for cell in self.counts})
        return self

    def levels(self, row: Row) -> Levels:
        levels: Levels = {TARIFF: bisect_right(self.columns.tariff_steps, row["ort_tuketim"])}
        levels.update((column, row[column]) for column in self.columns.categorical)
        levels.update((column, bisect_right(edges, row[column])) for column, edges in self.edges.items())
        return levels

    def log_joint(self, levels: Levels, label: int) -> float:
        """Minus infinity is a veto: one zero factor outweighs all the others."""
        size = self.sizes[label]
        terms = [math.log(size / self.sizes.total())]
        for column, level in levels.items():
            share = (self.counts[column, level, label] + self.alpha) / (
                size + self.alpha * self.widths[column]
            )
            if share == 0:
                return -math.inf
            terms.append(math.log(share) * (1 + self.copies if column == TARIFF else 1))
        return math.fsum(terms)

    def vetoes(self, row: Row) -> list[int]:
        return [label for label in (0, 1) if self.log_joint(self.levels(row), label) == -math.inf]

    def predict_proba(self, rows: Sequence[Row]) -> list[float | None]:
        logs = ((self.log_joint(levels, 0), self.log_joint(levels, 1)) for levels in map(self.levels, rows))
        return [None if no == yes == -math.inf else sigmoid(yes - no) for no, yes in logs]


def grid(
    train: Sequence[Row], bins: Sequence[int], alphas: Sequence[float], columns: Columns
) -> dict[Candidate, NaiveBayes]:
    """Counts do not depend on alpha, so there is one fit for each number of bins."""
    models = {}
    for n in bins:
        fitted = NaiveBayes(n, 0.0, columns=columns).fit(train)
        for alpha in alphas:
            models[n, alpha] = copy.copy(fitted)
            models[n, alpha].alpha = alpha
    return models


def accuracies(
    models: Mapping[Candidate, NaiveBayes], rows: Sequence[Row], threshold: float
) -> dict[Candidate, Fraction]:
    labels = labels_of(rows)
    return {key: accuracy(model.predict_proba(rows), labels, threshold) for key, model in models.items()}


def winner(results: Mapping[Candidate, Fraction]) -> Candidate:
    """Ties go to fewer bins, then to the smaller alpha."""
    return min(results, key=lambda candidate: (-results[candidate], candidate))


def dependence(table: Sequence[Levels], labels: Sequence[int], first: str, second: str) -> Fraction:
    """Total variation between two columns' joint shares and the product of their own, given the class."""
    total = Fraction(0)
    for label in (0, 1):
        pairs = [(levels[first], levels[second]) for levels, own in zip(table, labels) if own == label]
        joint, left, right = Counter(pairs), Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
        gap = sum(abs(joint[a, b] * len(pairs) - left[a] * right[b]) for a in left for b in right)
        total += Fraction(gap, 2 * len(pairs) * len(table))
    return total
