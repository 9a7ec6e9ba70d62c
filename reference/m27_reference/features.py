"""Rows as vectors of numbers."""

from collections.abc import Sequence
from statistics import fmean, pstdev

from .table import Row


def vector(row: Row, features: Sequence[str]) -> list[float]:
    """A feature is a numeric column, or `column=level` for an indicator."""
    values = []
    for feature in features:
        column, _, level = feature.partition("=")
        values.append(float(row[column] == level if level else row[column]))
    return values


class Scaler:
    """Standard scores, by the mean and deviation of the training rows."""

    def __init__(self, train: Sequence[Row], features: Sequence[str]) -> None:
        self.features = features
        columns = zip(*(vector(row, features) for row in train))
        self.moments = [(fmean(column), pstdev(column) or 1.0) for column in columns]

    def __call__(self, row: Row) -> list[float]:
        pairs = zip(vector(row, self.features), self.moments)
        return [(value - mean) / deviation for value, (mean, deviation) in pairs]
