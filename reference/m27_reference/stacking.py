"""Stacking: a logistic layer over the scores of other models."""

from collections.abc import Sequence
from math import fsum
from operator import mul
from typing import NamedTuple

from .metrics import sigmoid
from .table import Row
from .tree import Tree

Outputs = Sequence[Sequence[float]]  # For each base model, its score on every row.


class Layer(NamedTuple):
    weights: list[float]
    intercept: float

    def predict_proba(self, outputs: Outputs) -> list[float]:
        return [sigmoid(fsum(map(mul, self.weights, row)) + self.intercept) for row in zip(*outputs)]


def fit_layer(outputs: Outputs, labels: Sequence[int], steps: int, rate: float) -> Layer:
    """Full-batch gradient descent on the mean logistic loss, from zeros."""
    layer, stride = Layer([0.0] * len(outputs), 0.0), rate / len(labels)
    for _ in range(steps):
        misses = [score - label for score, label in zip(layer.predict_proba(outputs), labels)]
        slopes = [fsum(map(mul, misses, scores)) for scores in outputs]
        weights = [weight - stride * slope for weight, slope in zip(layer.weights, slopes)]
        layer = Layer(weights, layer.intercept - stride * fsum(misses))
    return layer


def cost(models: Sequence[Tree], layer: Layer) -> int:
    """The base models' splits, and one for each number that the layer learned."""
    return sum(model.n_splits_ for model in models) + len(layer.weights) + 1


def out_of_fold(model: Tree, train: Sequence[Row], folds: int) -> list[float]:
    """Each training row, scored by the model as fitted without the row's fold."""
    scores = [0.0] * len(train)
    for fold in range(folds):
        rest = [row for place, row in enumerate(train) if place % folds != fold]
        scores[fold::folds] = model.fit(rest).predict_proba(train[fold::folds])
    return scores
