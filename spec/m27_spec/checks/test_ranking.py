"""Counting on scores and labels: the top of a ranking, shared errors and the ceiling."""

from functools import partial
from itertools import product
from random import Random
from typing import Any

from lessonproof.kit import Cases, Text, brief, expect

from .tables import expect_untouched, watched

Ranking = tuple[list[tuple[float, int]], int]  # Scores with their labels, and k.
Votes = list[tuple[tuple[int, ...], int]]  # Patterns with their labels.
RANKINGS: list[Ranking] = [
    ([(0.1, 1), (0.9, 0), (0.3, 1), (0.2, 1)], 2),
    ([(0.5, 0), (0.5, 1)], 1),
    ([(0.5, 1), (0.5, 0)], 1),
    ([(0.9, 1), (0.8, 1)], 0),
    ([(0.9, 1), (0.9, 1)], 2),
    ([(0.7, 0), (0.7 + 1e-12, 1)], 1),
    # Long, because NumPy's default sort is stable only on short arrays.
    ([(n % 3 / 4, int(n < 100)) for n in range(300)], 33),
]
ERRORS: list[Votes] = [
    [((0, 0, 0), 0), ((0, 0, 0), 0), ((1, 0, 0), 0), ((1, 0, 1), 1)],
    [((1, 1), 0), ((0, 0), 1), ((1, 1), 1)],
    [((1, 0, 1, 1, 0), 0)],
    [((1,) * 11, 0)],
]
PATTERNS: list[Votes] = [
    [((1, 1, 1), 0), ((1, 1, 1), 0), ((1, 1, 1), 1), ((0, 0, 0), 1)],
    [((1, 0), 0), ((0, 1), 1), ((1, 1), 0), ((1, 1), 1)],
    [((0, 0, 0, 0), 0), ((0, 0, 0, 1), 1)],
    [((0,) * 11, 0), ((0,) * 10 + (1,), 1)],
    [((0,), 0), ((0,), 0), ((0,), 1)],
]


def any_bits(random: Random, count: int) -> tuple[int, ...]:
    ones = random.choice([0, 2, 5, 5, 8, 10])
    return tuple(int(random.randrange(10) < ones) for _ in range(count))


def any_ranking(random: Random) -> Ranking:
    labels = any_bits(random, random.randint(1, 12))
    scores = [random.choice([0.0, 0.2, 0.5, 0.9, 1.0]) for _ in labels]
    return list(zip(scores, labels)), random.randint(0, len(labels))


def any_votes(random: Random) -> Votes:
    """Few distinct patterns, so that every rule on them can be tried."""
    models = random.randint(1, 5)
    patterns = [any_bits(random, models) for _ in range(random.randint(1, 5))]
    return [(random.choice(patterns), label) for label in any_bits(random, random.randint(1, 14))]


def call_with(implementation: Any, name: str, pairs: list[tuple[Any, int]], *more: int) -> tuple[str, Any]:
    values, labels = map(list, zip(*pairs))
    call = f"{name}({', '.join(map(brief, (values, labels, *more)))})"
    given_values, given_labels = watched(values), watched(labels)
    result = getattr(implementation, name)(given_values, given_labels, *more)
    expect_untouched(call, given_values + given_labels, values + labels)
    return call, result


def check_hits(implementation: Any, ranking: Ranking) -> None:
    pairs, k = ranking
    ranks = [
        sum(other > score or (other == score and j < i) for j, (other, _) in enumerate(pairs))
        for i, (score, _) in enumerate(pairs)
    ]
    cause = Text(
        "Count label 1 among the k highest scores; of equal scores, the earlier row comes first.",
        "En yüksek k skordaki 1 etiketlerini sayın; eşit skorlarda önceki satır önde gelir.",
    )
    call, got = call_with(implementation, "top_hits", pairs, k)
    expect(call, got, sum(label for rank, (_, label) in zip(ranks, pairs) if rank < k), cause)


def test_top_hits(implementation: Any, cases: Cases) -> None:
    for example in RANKINGS:
        check_hits(implementation, example)
    cases.for_all(any_ranking, 40, partial(check_hits, implementation))


def check_errors(implementation: Any, rows: Votes) -> None:
    wrong = [sum(vote != label for vote in pattern) for pattern, label in rows]
    cause = Text(
        "Item j counts the rows on which exactly j models are wrong, from 0 to all, zeros included.",
        "j. öğe, tam j modelin yanıldığı satırları sayar; 0'dan model sayısına kadar, sıfırlar dahil.",
    )
    call, got = call_with(implementation, "error_counts", rows)
    expect(call, got, [wrong.count(models) for models in range(len(rows[0][0]) + 1)], cause)


def test_error_counts(implementation: Any, cases: Cases) -> None:
    for example in ERRORS:
        check_errors(implementation, example)
    cases.for_all(any_votes, 40, partial(check_errors, implementation))


def check_ceiling(implementation: Any, rows: Votes) -> None:
    patterns = sorted({pattern for pattern, _ in rows})
    rules = (dict(zip(patterns, answers)) for answers in product((0, 1), repeat=len(patterns)))
    best = max(sum(rule[pattern] == label for pattern, label in rows) for rule in rules)
    cause = Text(
        "The best rule answers each distinct tuple with that tuple's commoner label.",
        "En iyi kural, her farklı demete o demetin daha sık etiketiyle yanıt verir.",
    )
    call, got = call_with(implementation, "pattern_ceiling", rows)
    expect(call, got, best / len(rows), cause, 1e-9)


def test_pattern_ceiling(implementation: Any, cases: Cases) -> None:
    for example in PATTERNS:
        check_ceiling(implementation, example)
    cases.for_all(any_votes, 40, partial(check_ceiling, implementation))
