"""Changes the held-out rows of a table in place, so much that whatever learns from them moves."""

import contextlib
import math
import random
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from ...run.child.events import Alteration
from .fingerprint import is_a, is_pandas
from .row_checksums import DEEPEST, is_array, is_record

CellKeys = tuple[Any, ...]  # The keys that lead from a row to one of its cells.
Changes = dict[CellKeys, dict[int, Any]]  # For each column, the new cell at each place.
MOST_LEVELS = 20  # A column with more whole numbers than this counts or measures something.
FIRST_ROWS = 1000
NEW_WORD = "altered"


def plain(value: Any) -> Any:
    """The cell as a Python value. None for a missing one, and for a kind that we never alter, as a date."""
    if isinstance(value, list) and value and isinstance(value[0], str):
        return tuple(map(str, value))  # The words of a text.
    value = value.item() if is_a(value, "numpy", "generic") else value
    return value if type(value) in (bool, int, float, str) and value == value else None


def plain_cells(values: Sequence[Any]) -> list[Any]:
    kinds = set(map(type, values))
    if kinds <= {bool, int, str} or (kinds == {float} and not any(map(math.isnan, values))):
        return list(values)
    return list(map(plain, values))


def columns_in(path: CellKeys, values: Sequence[Any]) -> Iterator[tuple[CellKeys, list[Any]]]:
    """Splits values, one a row, into columns. A value may itself be a dict, a sequence or an object."""
    first = values[0]
    is_regular = len(set(map(type, values))) == 1 and len(path) < DEEPEST
    parts: dict[Any, Sequence[Any]] = {}
    if is_regular and (isinstance(first, dict) or is_record(first)):
        rows = [row if isinstance(row, dict) else vars(row) for row in values]
        parts = {key: [row.get(key) for row in rows] for key in rows[0]}
    elif is_regular and (isinstance(first, list | tuple) or is_array(first)):
        parts = dict(enumerate(zip(*values))) if len(set(map(len, values))) == 1 else {}
    if not parts:
        yield path, plain_cells(values)
    for key, part in parts.items():
        yield from columns_in((*path, key), part)


def columns_of(table: Any) -> Iterator[tuple[CellKeys, list[Any]]]:
    if not (is_array(table) or is_pandas(table)):
        yield from columns_in((), table) if isinstance(table, list | tuple) else ()
        return
    if is_pandas(table):
        columns = [table] if table.ndim == 1 else [column for _, column in table.items()]
    else:
        columns = table.reshape(len(table), -1).T
    for number, column in enumerate(columns):
        yield (number,), plain_cells(column.tolist())


def outliers(levels: list[Any], places: list[int], chance: random.Random) -> dict[int, Any]:
    """New cells for these places: most above the column's range, and a few below it but of the same sign."""
    low, high, kind = min(levels), max(levels), float if float in map(type, levels) else int
    reach = (high - low) * chance.uniform(0.5, 3)
    below = low - reach if low < 0 else low / 2 if kind is float or low > 1 else low
    return {
        place: kind(below if count % 6 == 5 else high + reach * chance.random())
        for count, place in enumerate(places)
    }


def changed_cells(
    cells: list[Any], places: list[int], how: Alteration, chance: random.Random
) -> dict[int, Any]:
    """A measure becomes an outlier, a text gains a word, and a label moves to the next."""
    known = [cell for cell in cells if cell is not None]
    places = [place for place in places if cells[place] is not None]
    kinds, most = set(map(type, known)), max(min(MOST_LEVELS, len(cells) // 2), 1)
    # Counting the distinct values of a long column is slow, and its first rows mostly have enough.
    is_varied = len(set(known[:FIRST_ROWS])) > most or len(set(known)) > most
    if is_varied and not how.is_gentle and kinds <= {int, float}:
        return outliers(known, places, chance)
    levels = sorted(set(known), key=repr)
    if len(levels) < 2:
        return {}
    if is_varied and not how.is_gentle:
        if kinds == {tuple}:
            return {place: [*chance.choice(levels), NEW_WORD] for place in places}
        with contextlib.suppress(ValueError, TypeError):  # Numbers as a CSV file gives them.
            numbers = [int(level) if level.isdigit() else float(level) for level in levels if level]
            return {
                place: str(cell) for place, cell in outliers(numbers, places, chance).items() if cells[place]
            }
        if kinds == {str} and any(" " in level for level in levels):
            return {place: f"{chance.choice(levels)} {NEW_WORD}" for place in places}
    if kinds == {tuple} or (how.spares_labels and not is_varied):
        return {}
    # Where a level first stands it stays, so that the levels and their order of appearance are the same.
    first_places = dict(zip(reversed(cells), reversed(range(len(cells)))))
    places = [place for place in places if kinds == {float} or first_places[cells[place]] != place]
    following = dict(zip(levels, levels[1:] + levels[:1]))
    return {place: chance.choice(levels) if is_varied else following[cells[place]] for place in places}


def is_identifier(cells: list[Any]) -> bool:
    is_whole = all(type(cell) is int for cell in cells)
    return is_whole and len(set(cells)) == len(cells) and max(cells) - min(cells) < 2 * len(cells)


def changes_for(table: Any, places: list[int], how: Alteration) -> Changes:
    """New cells for the rows at these places. Identifiers stay, unless the table has nothing else."""
    chance = random.Random(0)
    changes = {
        path: changed_cells(cells, places, how, chance)
        for path, cells in columns_of(table)
        if not is_identifier(cells)
    }
    return changes or {path: changed_cells(cells, places, how, chance) for path, cells in columns_of(table)}


def with_cell(row: Any, path: CellKeys, cell: Any) -> Any:
    """The row with one cell replaced. It is changed in place if it can be, as other lists may hold it."""
    if not path:
        return cell
    if isinstance(row, tuple):
        items = with_cell(list(row), path, cell)
        return type(row)(*items) if hasattr(row, "_fields") else tuple(items)
    fields = vars(row) if is_record(row) else row
    fields[path[0]] = with_cell(fields[path[0]], path[1:], cell)
    return row


def write_column(table: Any, path: CellKeys, cells: dict[int, Any]) -> None:
    places, numpy = list(cells), sys.modules.get("numpy")
    if isinstance(table, list | tuple):
        for place, cell in cells.items():
            if (row := with_cell(table[place], path, cell)) is not table[place]:
                table[place] = row  # type: ignore[index]
    elif numpy and is_array(table):
        table.flags.writeable = True
        within = numpy.unravel_index(path[0], table.shape[1:]) if table.ndim > 1 else ()
        table[(places, *within)] = numpy.array(list(cells.values())).astype(table.dtype)
    else:
        column = table if table.ndim == 1 else table.iloc[:, path[0]].copy()
        column.iloc[places] = sys.modules["pandas"].Series(list(cells.values())).astype(column.dtype).array
        if table.ndim == 2:
            table.isetitem(path[0], column)


def write(table: Any, changes: Changes) -> None:
    for path, cells in changes.items():
        with contextlib.suppress(TypeError, ValueError):  # A column that cannot be written to stays.
            if cells:
                write_column(table, path, cells)
