"""A histogram tree grown on gradients and curvatures. With curvature 1, a leaf is its mean label."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import fsum
from typing import NamedTuple, Self

from .features import vector
from .table import Row, labels_of

Buckets = tuple[int, ...]
Sample = tuple[Buckets, float, float]  # A row's buckets, gradient and curvature.


@dataclass(frozen=True)
class Growth:
    features: list[str]
    max_thresholds: int
    min_leaf: int
    min_gain: float


class Node(NamedTuple):
    feature: int
    last_left: int
    left: "Node | float"
    right: "Node | float"


class Histogram:
    """Thresholds learned once from the training rows. A value on a threshold goes above it."""

    def __init__(self, train: Sequence[Row], growth: Growth) -> None:
        self.features, most = growth.features, growth.max_thresholds
        self.thresholds = []
        for column in zip(*(vector(row, self.features) for row in train)):
            values = sorted(set(column))
            spaced = [values[step * len(values) // (most + 1)] for step in range(1, most + 1)]
            self.thresholds.append(values[1:] if len(values) <= most else spaced)

    def buckets(self, rows: Sequence[Row]) -> list[Buckets]:
        return [tuple(map(bisect_right, self.thresholds, vector(row, self.features))) for row in rows]


def totals(samples: Sequence[Sample]) -> tuple[float, float]:
    return fsum([sample[1] for sample in samples]), fsum([sample[2] for sample in samples])


def splits(
    samples: Sequence[Sample], features: Sequence[int], growth: Growth
) -> Iterator[tuple[float, int, int]]:
    """Each allowed split as (gain, feature, last bucket on the left), in tie-breaking order."""
    slope, curve = totals(samples)
    width = growth.max_thresholds + 1
    for feature in features:
        slopes, curves, sizes = [0.0] * width, [0.0] * width, [0] * width
        for buckets, gradient, curvature in samples:
            bucket = buckets[feature]
            slopes[bucket] += gradient
            curves[bucket] += curvature
            sizes[bucket] += 1
        left_slope, left_curve, left_size = 0.0, 0.0, 0
        for bucket in range(width):
            left_slope += slopes[bucket]
            left_curve += curves[bucket]
            left_size += sizes[bucket]
            if len(samples) - left_size < growth.min_leaf:
                break
            if left_size >= growth.min_leaf:
                parts = left_slope**2 / left_curve + (slope - left_slope) ** 2 / (curve - left_curve)
                yield parts - slope**2 / curve, feature, bucket


def partition(samples: Sequence[Sample], feature: int, last_left: int) -> tuple[list[Sample], list[Sample]]:
    left = [sample for sample in samples if sample[0][feature] <= last_left]
    return left, [sample for sample in samples if sample[0][feature] > last_left]


def grow(samples: Sequence[Sample], depth: int, features: Sequence[int], growth: Growth) -> Node | float:
    best_gain, best = 0.0, None
    for gain, feature, bucket in splits(samples, features, growth) if depth else ():
        if gain > best_gain + growth.min_gain:  # The margin keeps float noise from breaking ties.
            best_gain, best = gain, (feature, bucket)
    if best is None:
        slope, curve = totals(samples)
        return slope / curve
    left, right = (grow(side, depth - 1, features, growth) for side in partition(samples, *best))
    return Node(*best, left, right)


def leaf(node: Node | float, buckets: Buckets) -> float:
    while isinstance(node, Node):
        node = node.left if buckets[node.feature] <= node.last_left else node.right
    return node


def count_splits(node: Node | float) -> int:
    return 1 + count_splits(node.left) + count_splits(node.right) if isinstance(node, Node) else 0


class Tree:
    """One tree. Ensembles of trees replace `learn` and `score`."""

    def __init__(self, depth: int, *, growth: Growth) -> None:
        self.depth, self.growth = depth, growth
        self.every_feature = range(len(growth.features))

    def fit(self, train: Sequence[Row]) -> Self:
        self.histogram = Histogram(train, self.growth)
        rows = zip(self.histogram.buckets(train), labels_of(train))
        self.roots = self.learn([(buckets, label, 1.0) for buckets, label in rows])
        self.n_splits_ = sum(map(count_splits, self.roots))
        return self

    def predict_proba(self, rows: Sequence[Row]) -> list[float]:
        return [self.score(buckets) for buckets in self.histogram.buckets(rows)]

    def learn(self, samples: list[Sample]) -> list[Node | float]:
        return [grow(samples, self.depth, self.every_feature, self.growth)]

    def score(self, buckets: Buckets) -> float:
        return leaf(self.roots[0], buckets)
