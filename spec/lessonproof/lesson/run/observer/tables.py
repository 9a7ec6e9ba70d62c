"""Lists of rows, arrays and DataFrames, all read as one checksum for each row.

NumPy and pandas are never imported here: a value of theirs means that the lesson has done so.
"""

import marshal
import sys
from collections.abc import Iterator
from typing import Any
from zlib import crc32

from .fingerprint import is_a, is_pandas, pickled, rounded

FEWEST_ROWS = 3
MOST_PARTS = 12  # A longer list is a table, whatever it holds.
DEEPEST = 4


def is_array(value: Any) -> bool:
    return is_a(value, "numpy", "ndarray") and value.ndim > 0


def is_record(value: Any) -> bool:
    return type(value).__module__ == "__main__" and hasattr(value, "__dict__")


def is_sparse(value: Any) -> bool:
    return type(value).__module__.startswith("scipy.sparse") and value.ndim == 2


def size_of(value: Any) -> int:
    """The number of rows, or 0 if the value is no table."""
    if is_sparse(value):
        return int(value.shape[0])
    is_table = isinstance(value, list | tuple) or is_array(value) or is_pandas(value)
    return len(value) if is_table and len(value) >= FEWEST_ROWS else 0


def parts_of(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The value itself; or the parts of a small collection that holds tables, each with its path."""
    members: list[tuple[Any, Any]] = []
    if isinstance(value, list | tuple) and len(value) <= MOST_PARTS:
        members = list(enumerate(value))
    elif isinstance(value, dict) and len(value) <= MOST_PARTS:
        members = [(key if isinstance(key, str) else place, value[key]) for place, key in enumerate(value)]
    elif is_record(value) and not is_a(value, "sklearn.base", "BaseEstimator"):
        members = list(vars(value).items())
    members = members if depth < DEEPEST else []
    parts = [part for key, one in members for part in parts_of(one, f"{path}[{key}]", depth + 1)]
    if any(size_of(part) > MOST_PARTS for _, part in parts):
        yield from parts
    else:
        yield path, value


def checksum(row: Any) -> int:
    try:
        return crc32(marshal.dumps(row, 2))  # Later versions also tell which equal parts are one object.
    except ValueError:
        return crc32(pickled(row))


def column_hashes(column: Any) -> Any:
    util = sys.modules["pandas"].util
    if str(column.dtype).startswith("float"):
        return util.hash_array(rounded(column.to_numpy()))
    try:
        return util.hash_pandas_object(column, index=False).to_numpy()
    except TypeError:  # Its cells are collections.
        return util.hash_pandas_object(column.astype(str), index=False).to_numpy()


def pandas_checksums(value: Any) -> list[int]:
    sums = sys.modules["numpy"].zeros(len(value), "uint64")
    for column in [value] if value.ndim == 1 else [column for _, column in value.items()]:
        sums = sums * 1_000_003 + column_hashes(column)
    return list((sums >> 32).tolist())


def checksums(table: Any) -> list[int]:
    if is_pandas(table):
        return pandas_checksums(table)
    if is_sparse(table):
        rows = table.tocsr().sorted_indices()
        spans = zip(rows.indptr.tolist(), rows.indptr[1:].tolist())
        cells = rounded(rows.data)
        return [crc32(cells[start:end], crc32(rows.indices[start:end])) for start, end in spans]
    if is_array(table) and not table.dtype.hasobject and not table.dtype.names:
        cells = sys.modules["numpy"].ascontiguousarray(rounded(table)).reshape(len(table), -1)
        return list(map(crc32, cells.view("uint8")))
    return list(map(checksum, table.tolist() if is_array(table) else table))


def row_numbers(table: Any) -> list[int] | None:
    """The cells, if they are distinct whole numbers that may count rows."""
    if is_array(table) and table.ndim == 1 and table.dtype.kind in "iu":
        table = table.tolist()
    if not isinstance(table, list | tuple):
        return None
    if not all(type(cell) is int or is_a(cell, "numpy", "integer") for cell in table):
        return None
    is_plausible = len(set(table)) == len(table) and min(table) >= 0 and max(table) < 100 * len(table)
    return list(map(int, table)) if is_plausible else None


def labels_of(table: Any) -> list[int] | None:
    """What tells equal rows apart: a DataFrame's index, or which objects a list holds."""
    if is_pandas(table):
        return pandas_checksums(table.index)
    if isinstance(table, list | tuple) and not isinstance(table[0], int | float | str):
        return [id(row) >> 3 & 0xFFFFFFFF for row in table]
    return None


def places_of(table: Any, key: Any) -> list[int] | None:
    """The rows that `table[key]` takes."""
    if isinstance(table, list | tuple):
        return list(range(len(table))[key]) if isinstance(key, slice) else None
    rows = key[0] if isinstance(key, tuple) and key else key
    if is_array(table) and (isinstance(rows, slice | list) or getattr(rows, "ndim", 0) == 1):
        return list(sys.modules["numpy"].arange(len(table))[rows].tolist())
    return None
