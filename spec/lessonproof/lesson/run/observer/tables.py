"""Lists of rows, arrays and DataFrames, all read and written as columns of plain cells.

NumPy and pandas are never imported here: a value of theirs means that the lesson has done so.
"""

import copy
import hashlib
import sys
from collections.abc import Iterator, Sequence
from typing import Any

Cell = bool | int | float | str | None  # None stands for a gap, and for what we leave alone, such as a date.
Label = tuple[Any, ...]  # The keys that lead from a row to one of its cells.
Columns = dict[Label, list[Cell]]

PLAIN = {bool, int, float, str, type(None)}
MOST_CELLS = 5_000_000
DEEPEST = 3


def is_a(value: Any, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_array(value: Any) -> bool:
    return is_a(value, "numpy", "ndarray") and value.ndim > 0


def is_pandas(value: Any) -> bool:
    return is_a(value, "pandas", "DataFrame") or is_a(value, "pandas", "Series")


def size_of(value: Any) -> int | None:
    """The number of rows, if the value may be a table."""
    if isinstance(value, list | tuple) or is_array(value) or is_pandas(value):
        return len(value)
    return None


def plain(value: Any) -> Cell:
    if is_a(value, "numpy", "generic"):
        value = value.item()
    return value if type(value) in PLAIN and value == value else None


def is_record(value: Any) -> bool:
    return type(value).__module__ == "__main__" and hasattr(value, "__dict__")


def split(label: Label, values: Sequence[Any]) -> Iterator[tuple[Label, list[Cell]]]:
    """The columns of one value a row, which may itself be a dict, a sequence or an object."""
    first = values[0]
    kinds = set(map(type, values))
    parts: dict[Any, Sequence[Any]] = {}
    if kinds <= PLAIN:
        yield label, [value if value == value else None for value in values]
    elif len(kinds) > 1 or is_a(first, "numpy", "generic") or len(label) == DEEPEST:
        yield label, list(map(plain, values))
    elif isinstance(first, dict):
        parts = {key: [row.get(key) for row in values] for key in first}
    elif isinstance(first, list | tuple) or is_array(first):
        if len(set(map(len, values))) == 1 and len(values) * len(first) <= MOST_CELLS:
            parts = dict(enumerate(zip(*values)))
    elif is_record(first):
        parts = {key: [vars(row).get(key) for row in values] for key in vars(first)}
    for key, part in parts.items():
        yield from split((*label, key), part)


def columns_of(table: Any) -> Columns:
    """Empty for what is no table, or too large to follow."""
    if not size_of(table):
        return {}
    if isinstance(table, list | tuple):
        return dict(split((), table))
    if table.size > MOST_CELLS:
        return {}
    if is_array(table):
        named = enumerate(table.reshape(len(table), -1).T.tolist())
    elif table.ndim == 1:
        named = [(table.name, table.tolist())]  # type: ignore[assignment]
    else:
        named = [(name, column.tolist()) for name, column in table.items()]  # type: ignore[assignment]
    return {label: cells for name, values in named for label, cells in split((name,), values)}


def digest(cells: object) -> str:
    return hashlib.blake2b(repr(cells).encode(errors="replace"), digest_size=8).hexdigest()


def with_cell(row: Any, label: Label, cell: Cell) -> Any:
    """The row itself where it can be changed, as other lists may hold it too."""
    if not label:
        return cell
    key, rest = label[0], label[1:]
    if isinstance(row, tuple):
        items = with_cell(list(row), label, cell)
        return type(row)(*items) if hasattr(row, "_fields") else tuple(items)
    if is_record(row):
        vars(row)[key] = with_cell(vars(row)[key], rest, cell)
    else:
        row[key] = with_cell(row[key], rest, cell)
    return row


def with_cells(table: Any, label: Label, cells: dict[int, Cell]) -> Any:
    """The table with new cells in one column: the table itself, unless it cannot be written to."""
    places, values = list(cells), list(cells.values())
    if isinstance(table, tuple):
        return tuple(with_cells(list(table), label, cells))
    if isinstance(table, list):
        for place, cell in cells.items():
            table[place] = with_cell(table[place], label, cell)
    elif len(label) > 1:
        pass  # An array or a DataFrame whose cells are collections.
    elif is_array(table):
        table = table if table.flags.writeable else copy.copy(table)
        within = sys.modules["numpy"].unravel_index(label[0], table.shape[1:]) if table.ndim > 1 else ()
        table[(places, *within)] = values
    elif table.ndim == 1:
        table = table.copy()
        table.iloc[places] = sys.modules["pandas"].array(values, dtype=table.dtype)
    elif table.columns.is_unique:
        table.isetitem(table.columns.get_loc(label[0]), with_cells(table[label[0]], label, cells))
    return table
