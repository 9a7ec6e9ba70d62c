"""What a tree model must give however its tied splits are broken.

Gains tie exactly and often, and float noise then picks the winner, so a right answer can differ from the
reference. Here a score is a range that holds every such answer; on most rows the range is a point.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from m27_reference import boosting, tree
from m27_reference.bagging import draw_bags
from m27_reference.rng import Rng
from m27_reference.table import Row, labels_of
from m27_reference.tree import Buckets, Sample

from .. import implementation as reference
from ..parameters import COURSE

GROWTH = COURSE.growth
FEATURES = range(len(GROWTH.features))
# Wide enough for a gain on another scale, such as Gini per row.
TIE, SURE_GAIN, NO_GAIN = 1e-6, 1e-5, 1e-12
# Nearer than this to 0 or 1, boosting's scores depend on how a sigmoid is kept from overflowing.
SATURATED = 1e-5


class Fork(NamedTuple):
    """Splits that part the training rows alike: feature, last bucket on the left, and whether mirrored."""

    splits: list[tuple[int, int, bool]]
    left: "Fork | float | None"
    right: "Fork | float | None"


@dataclass
class Bounds:
    ranges: list[tuple[float, float]]
    splits: int | None


def settle(samples: Sequence[Sample], depth: int, features: Sequence[int]) -> Fork | float | None:
    """None stands for a subtree that depends on a tie."""
    pure = len({sample[1:] for sample in samples}) == 1
    candidates = list(tree.splits(samples, features, GROWTH)) if depth and not pure else []
    best = max(candidates, default=(0.0,))[0]
    if best < NO_GAIN:
        slope, curve = tree.totals(samples)
        return slope / curve
    tied = [(feature, bucket) for gain, feature, bucket in candidates if gain > best - TIE]
    sides = [[sample[0][feature] <= bucket for sample in samples] for feature, bucket in tied]
    if best < SURE_GAIN or any(side not in (sides[0], [not left for left in sides[0]]) for side in sides):
        return None
    left, right = (settle(part, depth - 1, features) for part in tree.partition(samples, *tied[0]))
    return Fork([(*split, side != sides[0]) for split, side in zip(tied, sides)], left, right)


def sure_leaf(node: Fork | float | None, buckets: Buckets) -> float | None:
    while isinstance(node, Fork):
        goes_left = {(buckets[feature] <= bucket) != mirrored for feature, bucket, mirrored in node.splits}
        if len(goes_left) > 1:
            return None
        node = node.left if goes_left.pop() else node.right
    return node


def sure_splits(nodes: Sequence[Fork | float | None]) -> int | None:
    total = 0
    for node in nodes:
        if node is None:
            return None
        if isinstance(node, Fork):
            below = sure_splits([node.left, node.right])
            if below is None:
                return None
            total += 1 + below
    return total


def prepare(train: Sequence[Row], rows: Sequence[Row]) -> tuple[list[Sample], list[Buckets]]:
    histogram = tree.Histogram(train, GROWTH)
    samples: list[Sample] = [
        (own, label, 1.0) for own, label in zip(histogram.buckets(train), labels_of(train))
    ]
    return samples, histogram.buckets(rows)


def tree_bounds(train: Sequence[Row], rows: Sequence[Row], depth: int) -> Bounds:
    samples, asked = prepare(train, rows)
    root = settle(samples, depth, FEATURES)
    leaves = [sure_leaf(root, buckets) for buckets in asked]
    return Bounds([(0.0, 1.0) if leaf is None else (leaf, leaf) for leaf in leaves], sure_splits([root]))


def bagging_bounds(
    train: Sequence[Row],
    rows: Sequence[Row],
    trees: int,
    features: int,
    depth: int,
    seed: int,
    rng: Rng | None = None,
    decide: Callable[[float], Any] = reference.decide,
) -> Bounds:
    samples, asked = prepare(train, rows)
    bags = draw_bags(rng or reference.make_rng(seed), trees, len(train), features, len(FEATURES))
    roots = [settle([samples[place] for place in bag], depth, own) for bag, own in bags]
    ranges = []
    for buckets in asked:
        leaves = [sure_leaf(root, buckets) for root in roots]
        votes = sum(decide(leaf) == 1 for leaf in leaves if leaf is not None)
        ranges.append((votes / trees, (votes + leaves.count(None)) / trees))
    return Bounds(ranges, sure_splits(roots))


def as_tree(node: Any) -> tree.Node | float:
    """A fork that has no tie, as the tree that the reference would grow."""
    if isinstance(node, Fork):
        return tree.Node(*node.splits[0][:2], as_tree(node.left), as_tree(node.right))
    return float(node)


class SettledBoosting(boosting.Boosting):
    settled: list[Fork | float | None]

    def step(self, residuals: list[Sample]) -> tree.Node | float:
        moderate = all(curvature > SATURATED for _, _, curvature in residuals)
        self.settled.append(settle(residuals, self.depth, FEATURES) if moderate else None)
        # After a tie nothing is sure, so any tree will do.
        return 0.0 if sure_splits(self.settled) is None else as_tree(self.settled[-1])


def boosting_bounds(train: Sequence[Row], rows: Sequence[Row], *settings: Any) -> Bounds:
    """One tie changes every later round, so then nothing is sure."""
    model = SettledBoosting(*settings, growth=GROWTH, min_curvature=COURSE.boosting.min_curvature)
    model.settled = []
    splits = sure_splits(model.fit(train).settled)
    ranges = []
    for buckets in model.histogram.buckets(rows):
        sure = splits is not None and all(sure_leaf(root, buckets) is not None for root in model.settled)
        ranges.append((model.score(buckets),) * 2 if sure else (0.0, 1.0))
    return Bounds(ranges, splits)


def bounds(name: str, train: Sequence[Row], rows: Sequence[Row], settings: tuple[Any, ...]) -> Bounds:
    find: Any = {"Tree": tree_bounds, "Bagging": bagging_bounds, "Boosting": boosting_bounds}[name]
    result: Bounds = find(train, rows, *settings)
    return result
