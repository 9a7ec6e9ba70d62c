"""Lists of rows, arrays and DataFrames, all read as one checksum for each row.

NumPy and pandas are never imported here: a value of theirs means that the lesson has done so.
"""

import marshal
import math
import sys
from array import array
from collections.abc import Iterator
from types import ModuleType
from typing import Any
from zlib import crc32

from .fingerprint import PICTURES, is_a, is_pandas, pickled, rounded

FEWEST_ROWS = 3
MOST_PARTS = 12  # A longer list is a table, whatever it holds.
DEEPEST = 4
NO_RECORDS = {"numpy", "pandas", "scipy", "sklearn", *PICTURES}
MIXER = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio: multiplying by it spreads a number's bits.


def is_array(value: Any) -> bool:
    return is_a(value, "numpy", "ndarray") and value.ndim > 0


def is_record(value: Any) -> bool:
    """Whether it keeps data in attributes: any object of the lesson's, or a library's that is no model."""
    kind = type(value)
    if not hasattr(value, "__dict__") or kind.__module__ == "__main__":
        return hasattr(value, "__dict__")
    is_a_model = any(hasattr(kind, name) for name in ("fit", "predict", "transform"))
    is_plumbing = callable(value) or isinstance(value, ModuleType)
    return not (is_a_model or is_plumbing or kind.__module__.partition(".")[0] in NO_RECORDS)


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


def cells_in(table: Any) -> int:
    """A cell that holds a list counts once for each item. The first row is taken as typical."""
    if not is_pandas(table):
        return int(getattr(table, "size", 0))
    first = table.iloc[:1].to_numpy(object).ravel()
    return len(table) * sum(len(cell) if type(cell) in (list, tuple, set, dict) else 1 for cell in first)


def packed(numbers: Any) -> "array[int]":
    """A NumPy array of whole numbers as an `array` of 32-bit ones."""
    return array("I", numbers.astype("uint32").tobytes())


def column_numbers(column: Any) -> Any:
    """A whole number for each cell, which is the same for equal cells."""
    if str(column.dtype).startswith(("float", "int", "uint", "bool")) and is_array(column.values):
        cells = rounded(column.values)
        return cells.view(f"u{cells.itemsize}")
    util = sys.modules["pandas"].util
    try:
        return util.hash_pandas_object(column, index=False).to_numpy()
    except TypeError:  # Its cells are collections.
        return util.hash_pandas_object(column.astype(str), index=False).to_numpy()


def pandas_checksums(value: Any) -> "array[int]":
    sums = sys.modules["numpy"].ones(len(value), "uint64")
    for column in [value] if value.ndim == 1 else [column for _, column in value.items()]:
        sums += column_numbers(column)
        sums *= sums.dtype.type(MIXER)
        sums ^= sums >> 32
    return packed(sums)


def array_checksums(table: Any) -> "array[int]":
    """The words of each row, each times a large odd number of its own, added up."""
    numpy = sys.modules["numpy"]
    cells = numpy.ascontiguousarray(rounded(table)).reshape(len(table), -1)
    words = cells.view(f"u{math.gcd(cells.itemsize, 4)}")
    weights = numpy.arange(1, words.shape[1] + 1, dtype="uint64") * numpy.uint64(MIXER)
    weights = (weights ^ weights >> 32) * numpy.uint64(MIXER) | 1
    # The sum of the weights tells a row of zeros from one of another width.
    return packed((numpy.einsum("ij,j", words, weights) + weights.sum()) >> 32)


def checksums(table: Any) -> "array[int]":
    if is_pandas(table):
        return pandas_checksums(table)
    if is_sparse(table):
        rows = table.tocsr().sorted_indices()
        spans = zip(rows.indptr.tolist(), rows.indptr[1:].tolist())
        cells = rounded(rows.data)
        return array("I", (crc32(cells[start:end], crc32(rows.indices[start:end])) for start, end in spans))
    # Texts are padded to the longest, so their bytes depend on the other rows.
    if is_array(table) and table.dtype.kind not in "OVUST":
        return array_checksums(table)
    return array("I", map(checksum, table.tolist() if is_array(table) else table))


def row_numbers(table: Any) -> "array[int] | None":
    """The cells, if they are distinct whole numbers that could be the numbers of rows."""
    if is_array(table) and table.ndim == 1 and table.dtype.kind in "iu" and table.max() >= len(table) - 1:
        table = table.tolist()
    if not isinstance(table, list | tuple):
        return None
    if not all(type(cell) is int or is_a(cell, "numpy", "integer") for cell in table):
        return None
    is_plausible = min(table) >= 0 and max(table) < 100 * len(table) and len(set(table)) == len(table)
    return array("I", table) if is_plausible else None


def labels_of(table: Any) -> "array[int] | None":
    """What tells equal rows apart: a DataFrame's index, or which objects a list holds."""
    if is_pandas(table):
        return pandas_checksums(table.index)
    if isinstance(table, list | tuple) and not isinstance(table[0], int | float | str):
        return array("I", [id(row) >> 3 & 0xFFFFFFFF for row in table])
    return None


def places_of(table: Any, key: Any) -> "array[int] | None":
    """The rows that `table[key]` takes."""
    if isinstance(table, list | tuple):
        return array("I", range(len(table))[key]) if isinstance(key, slice) else None
    rows = key[0] if isinstance(key, tuple) and key else key
    if is_array(table) and (isinstance(rows, slice | list) or getattr(rows, "ndim", 0) == 1):
        return packed(sys.modules["numpy"].arange(len(table))[rows])
    return None
