"""A soft-margin SVM on explicit polynomial features, solved by dual coordinate descent.

The constant is a feature like any other, so the bias is penalised too, as in LIBLINEAR.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import fsum, prod
from operator import mul
from typing import Self

from .features import Scaler
from .table import LABEL, Row


def polynomial(point: Sequence[float], degree: int) -> list[float]:
    """Every product of up to `degree` coordinates; the empty product is the constant."""
    return [prod(factors) for factors in combinations_with_replacement([1.0, *point], degree)]


def dot(left: Sequence[float], right: Sequence[float]) -> float:
    return fsum(map(mul, left, right))


class SupportVectorMachine:
    def __init__(self, penalty: float, degree: int, *, features: Sequence[str], tolerance: float) -> None:
        self.penalty, self.degree, self.features, self.tolerance = penalty, degree, features, tolerance

    def fit(self, train: Sequence[Row]) -> Self:
        self.scale = Scaler(train, self.features)
        self.points = [[x if row[LABEL] else -x for x in self.expand(row)] for row in train]
        self.norms = [dot(point, point) for point in self.points]
        self.duals, self.weights = [0.0] * len(train), [0.0] * len(self.points[0])
        while unsettled := self.sweep(range(len(train))):
            # Most rows rest at a bound, so work on the others before looking at all again.
            free = [place for place, dual in enumerate(self.duals) if 0 < dual < self.penalty]
            for _ in range(len(train) // (len(free) + unsettled)):
                self.sweep(free)
        self.n_support_ = sum(dual > 0 for dual in self.duals)
        return self

    def sweep(self, places: Sequence[int]) -> int:
        """Optimise each dual alone, and count those that were not yet optimal."""
        moved = 0
        for place in places:
            point, old = self.points[place], self.duals[place]
            shortfall = 1 - dot(self.weights, point)
            new = min(max(old + shortfall / self.norms[place], 0.0), self.penalty)
            if new != old and abs(shortfall) > self.tolerance:
                self.weights = [weight + (new - old) * x for weight, x in zip(self.weights, point)]
                self.duals[place] = new
                moved += 1
        return moved

    def expand(self, row: Row) -> list[float]:
        return polynomial(self.scale(row), self.degree)

    def decision_function(self, rows: Sequence[Row]) -> list[float]:
        """Positive for label 1. A margin is not a probability."""
        return [dot(self.weights, self.expand(row)) for row in rows]
