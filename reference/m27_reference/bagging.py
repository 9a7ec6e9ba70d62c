"""Bagging: each tree sees a bootstrap sample and a few features, and has one vote."""

from collections.abc import Iterator, Sequence

from .metrics import decide
from .rng import Rng, below, make_rng
from .table import Row
from .tree import Buckets, Growth, Node, Sample, Tree, grow, leaf


def draw_bags(
    rng: Rng, trees: int, rows: int, features: int, of: int
) -> Iterator[tuple[list[int], list[int]]]:
    """For each tree: its rows, drawn with replacement, then its features, drawn without."""
    for _ in range(trees):
        bag = [below(rng, rows) for _ in range(rows)]
        unused = list(range(of))
        yield bag, sorted(unused.pop(below(rng, len(unused))) for _ in range(min(features, of)))


class Bagging(Tree):
    def __init__(
        self, trees: int, features: int, depth: int, seed: int, *, growth: Growth, threshold: float
    ) -> None:
        super().__init__(depth, growth=growth)
        self.trees, self.features, self.seed, self.threshold = trees, features, seed, threshold

    def learn(self, samples: list[Sample]) -> list[Node | float]:
        rng = make_rng(self.seed)
        self.bags = list(draw_bags(rng, self.trees, len(samples), self.features, len(self.every_feature)))
        return [
            grow([samples[place] for place in bag], self.depth, features, self.growth)
            for bag, features in self.bags
        ]

    def score(self, buckets: Buckets) -> float:
        return self.vote(self.roots, buckets)

    def vote(self, roots: Sequence[Node | float], buckets: Buckets) -> float:
        return sum(decide(leaf(root, buckets), self.threshold) for root in roots) / len(roots)

    def out_of_bag(self, train: Sequence[Row]) -> list[float | None]:
        """Each training row, scored by the trees that never drew it; None if all of them did."""
        drawn = [set(bag) for bag, _ in self.bags]
        scores = []
        for place, buckets in enumerate(self.histogram.buckets(train)):
            strangers = [root for root, bag in zip(self.roots, drawn) if place not in bag]
            scores.append(self.vote(strangers, buckets) if strangers else None)
        return scores
