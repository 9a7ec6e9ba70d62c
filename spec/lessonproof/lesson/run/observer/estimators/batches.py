"""The rows that are handed to a scikit-learn estimator, each known by its content."""

import sys
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..tables import MOST_CELLS, is_pandas, size_of

FEWEST_ROWS = 10  # Fewer may be equal to others by chance.
MOST_ROWS = 200_000
MOST_COLUMNS = 50  # Of a batch whose columns are kept.


@dataclass(frozen=True, eq=False)
class Batch:
    keys: list[int]
    cells: Any = None  # A copy, if it is a narrow array.

    @cached_property
    def counts(self) -> Counter[int]:
        return Counter(self.keys)

    @cached_property
    def columns(self) -> list[Counter[float]]:
        columns = [] if self.cells is None else self.cells.T.tolist()
        return [Counter(cell for cell in column if isinstance(cell, float)) for column in columns]

    def holds(self, other: "Batch") -> bool:
        return len(other.keys) <= len(self.keys) and all(
            self.counts[key] >= count for key, count in other.counts.items()
        )

    def surely_holds(self, other: "Batch") -> bool:
        """Where rows often repeat, a training set has the likes of all test rows without having seen one."""
        return self.holds(other) and 2 * sum(self.counts[key] == 1 for key in other.keys) >= len(other.keys)


def sparse_keys(matrix: Any) -> list[int]:
    rows = matrix.tocsr().sorted_indices()
    indices, data = rows.indices.astype("int64"), rows.data.astype("float64")
    spans = zip(rows.indptr.tolist(), rows.indptr[1:].tolist())
    return [hash((indices[start:end].tobytes(), data[start:end].tobytes())) for start, end in spans]


def batch_of(rows: Any) -> Batch | None:
    numpy = sys.modules["numpy"]
    is_sparse = hasattr(rows, "tocsr")
    size = rows.shape[0] if is_sparse else size_of(rows)
    if not size or not FEWEST_ROWS <= size <= MOST_ROWS:
        return None
    if is_sparse:
        return Batch(sparse_keys(rows))
    if isinstance(rows, list | tuple) and isinstance(rows[0], str | dict):
        return Batch([hash(repr(row)) for row in rows])
    cells = (rows.to_numpy() if is_pandas(rows) else numpy.asarray(rows)).reshape(size, -1)
    if cells.size > MOST_CELLS or cells.dtype.kind == "c":
        return None
    try:
        cells = cells.astype("float64", order="C")
        keys = [hash(row.tobytes()) for row in cells]
    except (TypeError, ValueError):
        cells = cells.copy()
        keys = [hash(repr(row)) for row in cells.tolist()]
    return Batch(keys, cells if cells.shape[1] <= MOST_COLUMNS else None)
