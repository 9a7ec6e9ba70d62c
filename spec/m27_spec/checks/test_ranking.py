"""Counting on scores and labels: the top of a ranking, shared errors and the ceiling."""

from itertools import product
from typing import Any

from hypothesis import example, given
from hypothesis import strategies as st

from lessonproof.kit import Text, brief, expect, quick

from .tables import expect_untouched, watched

Votes = list[tuple[tuple[int, ...], int]]
bits = st.integers(0, 1)
votes = st.integers(1, 5).flatmap(
    lambda models: st.lists(st.tuples(st.tuples(*[bits] * models), bits), min_size=1, max_size=8)
)


def call_with(implementation: Any, name: str, pairs: list[tuple[Any, int]], *more: int) -> tuple[str, Any]:
    values, labels = map(list, zip(*pairs))
    call = f"{name}({', '.join(map(brief, (values, labels, *more)))})"
    given_values, given_labels = watched(values), watched(labels)
    result = getattr(implementation, name)(given_values, given_labels, *more)
    expect_untouched(call, given_values + given_labels, values + labels)
    return call, result


@quick()
@given(
    pairs=st.lists(st.tuples(st.sampled_from([0.0, 0.2, 0.5, 0.9]), bits), min_size=1, max_size=12),
    k=st.integers(0, 12),
)
@example(pairs=[(0.1, 1), (0.9, 0), (0.3, 1), (0.2, 1)], k=2)
@example(pairs=[(0.5, 0), (0.5, 1)], k=1)
@example(pairs=[(0.5, 1), (0.5, 0)], k=1)
@example(pairs=[(0.9, 1), (0.8, 1)], k=0)
@example(pairs=[(0.9, 1), (0.9, 1)], k=2)
@example(pairs=[(0.7, 0), (0.7 + 1e-12, 1)], k=1)
# Long, because NumPy's default sort is stable only on short arrays.
@example(pairs=[(n % 3 / 4, int(n < 100)) for n in range(300)], k=33)
def test_top_hits(implementation: Any, pairs: list[tuple[float, int]], k: int) -> None:
    k = min(k, len(pairs))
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


@quick()
@given(rows=votes)
@example(rows=[((0, 0, 0), 0), ((0, 0, 0), 0), ((1, 0, 0), 0), ((1, 0, 1), 1)])
@example(rows=[((1, 1), 0), ((0, 0), 1), ((1, 1), 1)])
@example(rows=[((1, 0, 1, 1, 0), 0)])
@example(rows=[((1,) * 11, 0)])
def test_error_counts(implementation: Any, rows: Votes) -> None:
    wrong = [sum(vote != label for vote in pattern) for pattern, label in rows]
    cause = Text(
        "Item j counts the rows on which exactly j models are wrong, from 0 to all, zeros included.",
        "j. öğe, tam j modelin yanıldığı satırları sayar; 0'dan model sayısına kadar, sıfırlar dahil.",
    )
    call, got = call_with(implementation, "error_counts", rows)
    expect(call, got, [wrong.count(models) for models in range(len(rows[0][0]) + 1)], cause)


@quick()
@given(rows=votes)
@example(rows=[((1, 1, 1), 0), ((1, 1, 1), 0), ((1, 1, 1), 1), ((0, 0, 0), 1)])
@example(rows=[((1, 0), 0), ((0, 1), 1), ((1, 1), 0), ((1, 1), 1)])
@example(rows=[((0, 0, 0, 0), 0), ((0, 0, 0, 1), 1)])
@example(rows=[((0,) * 11, 0), ((0,) * 10 + (1,), 1)])
@example(rows=[((0,), 0), ((0,), 0), ((0,), 1)])
def test_pattern_ceiling(implementation: Any, rows: Votes) -> None:
    patterns = sorted({pattern for pattern, _ in rows})
    rules = (dict(zip(patterns, answers)) for answers in product((0, 1), repeat=len(patterns)))
    best = max(sum(rule[pattern] == label for pattern, label in rows) for rule in rules)
    cause = Text(
        "The best rule answers each distinct tuple with that tuple's commoner label.",
        "En iyi kural, her farklı demete o demetin daha sık etiketiyle yanıt verir.",
    )
    call, got = call_with(implementation, "pattern_ceiling", rows)
    expect(call, got, best / len(rows), cause, 1e-9)
