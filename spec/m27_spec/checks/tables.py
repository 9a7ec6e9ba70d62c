"""The rows that models are given. They are the grader's own, so that a wrong table costs only once."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from random import Random
from typing import Any

from lessonproof.kit import Cases, Text, Watched, fail
from m27_reference.table import LABEL, Row

from .. import implementation as reference
from ..parameters import COURSE

TYPICAL = {
    "ort_tuketim": 20.0, "oynaklik": 5.0, "kisi_basi": 7.0, "hane": 3, "memnuniyet": 3,
    "donem": 3, "sifir_okuma": 0, "bolge": "kuzey", LABEL: 0,
}  # fmt: skip
LEVELS: dict[str, Sequence[Any]] = {
    "bolge": COURSE.table.regions, "hane": range(1, 7), "memnuniyet": range(1, 6),
    "donem": range(1, 4), "sifir_okuma": range(2),
}  # fmt: skip


class Rows(list[Row]):
    """Rows that print as something a student can rebuild."""

    def __init__(self, rows: Iterable[Row], source: str = "") -> None:
        super().__init__(rows)
        self.source = source

    def __repr__(self) -> str:
        if self.source or len(self) > 12:
            return self.source or f"[… {len(self)} …]"
        varied = [name for name in self[0] if any(row[name] != TYPICAL.get(name) for row in self)]
        return f"rows({', '.join(f'{name}={[row[name] for row in self]}' for name in varied)})"


def rows(**columns: Sequence[Any]) -> Rows:
    """Typical rows that differ in the given columns alone."""
    return Rows(TYPICAL | dict(zip(columns, values)) for values in zip(*columns.values(), strict=True))


def unlabelled(table: Iterable[Row]) -> Rows:
    return Rows({name: value for name, value in row.items() if name != LABEL} for row in table)


def relabelled(table: Iterable[Row], labels: Iterable[int]) -> Rows:
    return Rows(row | {LABEL: label} for row, label in zip(table, labels, strict=True))


def flipped(table: Sequence[Row]) -> Rows:
    return relabelled(table, [1 - row[LABEL] for row in table])


def watched(table: Sequence[Any]) -> Watched:
    return Watched(dict(item) if isinstance(item, dict) else item for item in table)


def as_sent_back(items: Sequence[Any]) -> list[Any]:
    """Tuples come back from the child as lists."""
    return [list(item) if isinstance(item, tuple) else item for item in items]


def expect_untouched(call: str, after: Sequence[Any], before: Sequence[Any]) -> None:
    if as_sent_back(after) != as_sent_back(before):
        cause = Text(
            "It changed its input. Work on a copy.", "Girdisini değiştirdi. Bir kopya üzerinde çalışın."
        )
        fail(call, cause)


def far_seed(random: Random) -> int:
    """Seeds close together share most of their rows."""
    return random.randrange(10**8, 2 * 10**9)


@lru_cache(maxsize=8)
def table_of(seed: int) -> list[Row]:
    return reference.make_table(seed)


def split_of(seed: int) -> tuple[Rows, Rows, Rows]:
    train, validation, test = (
        Rows(part, f"split_table(make_table({seed}), {seed})[{place}]")
        for place, part in enumerate(reference.split_table(table_of(seed), seed))
    )
    return train, validation, test


def unseen_seed(cases: Cases, random: Random) -> int:
    return far_seed(random)


def full(cases: Cases, random: Random) -> tuple[Rows, Rows, Rows]:
    return split_of(cases(unseen_seed))


def sample(cases: Cases, random: Random, size: int) -> Rows:
    """A run of training rows in which each class has at least a sixth."""
    train = cases(full)[0]
    while True:
        start = random.randrange(len(train) - size)
        chosen = train[start : start + size]
        if size <= 6 * sum(row[LABEL] for row in chosen) <= 5 * size:
            return Rows(chosen, f"{train.source}[{start}:{start + size}]")
