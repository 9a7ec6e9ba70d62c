"""From scores to decisions, and how good the decisions are."""

import math
from collections.abc import Sequence
from fractions import Fraction


def sigmoid(log_odds: float) -> float:
    small = math.exp(-abs(log_odds))  # Never overflows.
    return (1.0 if log_odds >= 0 else small) / (1.0 + small)


def decide(score: float | None, threshold: float) -> int:
    """A model that gives no score has not accused anyone."""
    return int(score is not None and score > threshold)


def accuracy(scores: Sequence[float | None], labels: Sequence[int], threshold: float) -> Fraction:
    right = sum(decide(score, threshold) == label for score, label in zip(scores, labels, strict=True))
    return Fraction(right, len(labels))


def baseline(train_labels: Sequence[int], labels: Sequence[int]) -> Fraction:
    """The accuracy of always naming the commoner class of the training set."""
    majority = int(2 * sum(train_labels) > len(train_labels))
    return Fraction(labels.count(majority), len(labels))


def top_hits(scores: Sequence[float], labels: Sequence[int], k: int) -> int:
    ranking = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)  # Stable on ties.
    return sum(labels[place] for place in ranking[:k])
