"""How alike several models' mistakes are, judged by their labels alone."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

Patterns = Sequence[tuple[int, ...]]  # For each row, every model's label.


def error_counts(predictions: Patterns, labels: Sequence[int]) -> list[int]:
    """Item j counts the rows that exactly j models get wrong."""
    wrong = Counter(pattern.count(1 - label) for pattern, label in zip(predictions, labels))
    return [wrong[models] for models in range(len(predictions[0]) + 1)]


def pattern_ceiling(predictions: Patterns, labels: Sequence[int]) -> Fraction:
    """No rule on the patterns beats naming each pattern's commoner label."""
    seen = Counter(zip(predictions, labels))
    return Fraction(sum(max(seen[pattern, 0], seen[pattern, 1]) for pattern in set(predictions)), len(labels))


def disagreements(predictions: Patterns, first: int, second: int) -> int:
    return sum(pattern[first] != pattern[second] for pattern in predictions)


def shared_errors(predictions: Patterns, labels: Sequence[int], first: int, second: int) -> int:
    return sum(pattern[first] == pattern[second] != label for pattern, label in zip(predictions, labels))
