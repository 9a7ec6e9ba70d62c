"""k-nearest neighbours: the score is the share of label 1 among the closest training rows."""

from collections.abc import Sequence
from math import dist
from typing import Self

from .features import Scaler
from .table import Row, labels_of


class Neighbours:
    def __init__(self, k: int, *, features: Sequence[str]) -> None:
        self.k, self.features = k, features

    def fit(self, train: Sequence[Row]) -> Self:
        self.scale = Scaler(train, self.features)
        self.points, self.labels = [self.scale(row) for row in train], labels_of(train)
        return self

    def predict_proba(self, rows: Sequence[Row]) -> list[float]:
        return [self.score(self.scale(row)) for row in rows]

    def score(self, point: list[float]) -> float:
        distances = [dist(point, other) for other in self.points]
        nearest = sorted(range(len(distances)), key=distances.__getitem__)[: self.k]
        return sum(self.labels[place] for place in nearest) / len(nearest)
