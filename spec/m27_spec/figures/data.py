"""The table, its split and the baseline."""

from functools import lru_cache
from typing import Any

from m27_reference import metrics
from m27_reference.table import Row, labels_of

from ..implementation import make_rng, make_table, split_table

PARTS = ("train", "validation", "test")


@lru_cache(maxsize=1)
def sets(seed: int) -> dict[str, list[Row]]:
    """The course's rows by set. A lesson's own split is held against these."""
    return dict(zip(PARTS, split_table(make_table(seed), seed)))


def table(seed: int) -> dict[str, Any]:
    rows, rng = make_table(seed), make_rng(seed)
    return {
        "rows": len(rows),
        "suspects": sum(labels_of(rows)),
        "first_draws": [rng() for _ in range(3)],
        "first_row": rows[0],
        "one_period_range": max(row["oynaklik"] for row in rows if row["donem"] == 1),
    }


def sizes(seed: int) -> dict[str, Any]:
    parts = sets(seed)
    return {part: len(rows) for part, rows in parts.items()} | {
        "test_suspects": sum(labels_of(parts["test"])),
        "first_train_mean": parts["train"][0]["ort_tuketim"],
    }


def baseline(seed: int) -> dict[str, Any]:
    labels = {part: labels_of(rows) for part, rows in sets(seed).items()}
    return {part: metrics.baseline(labels["train"], own) for part, own in labels.items()} | {"splits": 0}
