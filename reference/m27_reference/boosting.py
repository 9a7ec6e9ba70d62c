"""Gradient boosting on the logistic loss: each tree is one damped Newton step on the log-odds."""

from math import fsum, log

from .metrics import sigmoid
from .tree import Buckets, Growth, Node, Sample, Tree, grow, leaf


class Boosting(Tree):
    def __init__(self, rate: float, rounds: int, depth: int, *, growth: Growth, min_curvature: float) -> None:
        super().__init__(depth, growth=growth)
        self.rate, self.rounds, self.min_curvature = rate, rounds, min_curvature

    def learn(self, samples: list[Sample]) -> list[Node | float]:
        positives = fsum(label for _, label, _ in samples)
        self.start = log(positives / (len(samples) - positives))
        log_odds = [self.start] * len(samples)
        roots = []
        for _ in range(self.rounds):
            residuals = [
                (buckets, label - chance, max(chance * (1 - chance), self.min_curvature))
                for (buckets, label, _), chance in zip(samples, map(sigmoid, log_odds))
            ]
            root = self.step(residuals)
            log_odds = [old + self.rate * leaf(root, sample[0]) for old, sample in zip(log_odds, samples)]
            roots.append(root)
        return roots

    def step(self, residuals: list[Sample]) -> Node | float:
        return grow(residuals, self.depth, self.every_feature, self.growth)

    def score(self, buckets: Buckets) -> float:
        return sigmoid(self.start + self.rate * fsum(leaf(root, buckets) for root in self.roots))
