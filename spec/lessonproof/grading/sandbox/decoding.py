"""What the child sends, as plain data to compare, or as the array or table that it was.

The child is not trusted. Nothing here unpickles, and no name that it sends is imported.
"""

import datetime
import importlib
import re
from collections.abc import Callable, Iterable
from typing import Any

NUMERIC_DTYPE = re.compile(r"[<>|=][biufMm][0-9]{1,2}(\[\w+\])?")
SPARSE = re.compile(r"(csr|csc|coo|lil|dok)_(matrix|array)")


class Labelled(list[Any]):
    """The values of a Series whose index names them, as that of a `groupby` does."""

    def __init__(self, values: Iterable[Any], labels: list[Any], may_count_rows: bool = False) -> None:
        super().__init__(values)
        self.labels, self.may_count_rows = labels, may_count_rows

    def as_dict(self) -> dict[Any, Any]:
        return dict(zip(self.labels, self))


class Columns(dict[Any, Any]):
    """A DataFrame as a dict of its columns."""


def is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and value != value)


def hashable(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(hashable, value))
    return frozenset(value) if isinstance(value, set) else None if is_missing(value) else value


def flat_row(value: dict[str, Any]) -> dict[Any, Any] | None:
    """Quickly decodes a dict of plain values, of which a table has thousands. None for any other value."""
    pairs = value.get("pairs", ())
    return dict(zip(pairs[::2], pairs[1::2])) if pairs and dict not in map(type, pairs) else None


def decoded(value: Any, inner: Callable[[Any, Any], Any] | None = None) -> Any:
    """An encoded value as plain data, with `...` for an object. `inner` decodes an item, given its key."""
    if not isinstance(value, dict):
        return value
    inner = inner or (lambda item, key: decoded(item))
    if "items" in value:
        items = [
            inner(item, place) if type(item) is dict else item for place, item in enumerate(value["items"])
        ]
        if "labels" not in value:
            return items
        return Labelled(items, list(map(key_of, value["labels"])), bool(value.get("may_count_rows")))
    if "members" in value:
        return set(map(key_of, value["members"]))
    if "pairs" in value:
        pairs = zip(map(key_of, value["pairs"][::2]), value["pairs"][1::2])
        found = {key: inner(item, key) if type(item) is dict else item for key, item in pairs}
        return Columns(found) if "layout" in value else found
    if "time" in value:  # A day equals its midnight.
        return datetime.datetime.fromisoformat(value["time"])
    if "microseconds" in value:
        return datetime.timedelta(microseconds=value["microseconds"])
    return value.get("text", ...)


def key_of(value: Any) -> Any:
    return value if type(value) is str else hashable(decoded(value))


def cell_of(value: Any) -> Any:
    """Decodes a cell. A date, a duration, a period or an interval gets its own class again."""
    if not isinstance(value, dict):
        return value
    if "items" in value:
        return list(map(cell_of, value["items"]))
    kind = value.get("as")
    if kind in ("Timestamp", "Timedelta"):
        return getattr(importlib.import_module("pandas"), kind)(value.get("time") or decoded(value))
    if kind in ("Period", "Interval"):
        return getattr(importlib.import_module("pandas"), kind)(*map(cell_of, value["parts"]))
    return decoded(value).date() if kind == "date" else decoded(value)


def label_of(value: Any) -> Any:
    cell = cell_of(value)
    return tuple(cell) if isinstance(cell, list) else cell


def column_of(items: list[Any], dtype: Any, cell: Callable[[Any], Any] = cell_of) -> Any:
    pandas = importlib.import_module("pandas")
    if isinstance(dtype, dict):
        dtype = pandas.CategoricalDtype(index_of(dtype["categories"]), dtype["ordered"])
    elif re.search("[0-9]{3}", dtype):  # Such as a text of a billion letters.
        raise ValueError(dtype)
    return pandas.Series(list(map(cell, items)), dtype=dtype)


def index_of(layout: dict[str, Any]) -> Any:
    pandas = importlib.import_module("pandas")
    if "levels" in layout:
        return pandas.MultiIndex.from_arrays(list(map(index_of, layout["levels"])))
    if "range" in layout:
        return pandas.RangeIndex(*layout["range"], name=label_of(layout["name"]))
    column = column_of(layout["items"], layout["dtype"], label_of)
    index = pandas.Index(column, dtype=column.dtype, name=label_of(layout["name"]), tupleize_cols=False)
    return type(index)(index, freq=layout["freq"]) if layout["freq"] else index


def array_of(items: list[Any], layout: dict[str, Any]) -> Any:
    numpy, dtype = importlib.import_module("numpy"), layout["dtype"]
    if not NUMERIC_DTYPE.fullmatch(dtype):
        dtype = {"U": str, "O": object}[dtype[1]]
    array = numpy.array(list(map(cell_of, items)), dtype).reshape(layout["shape"])
    if kind := SPARSE.fullmatch(layout.get("sparse", "")):
        return getattr(importlib.import_module("scipy.sparse"), kind[0])(array)
    return array


def rebuilt(described: dict[str, Any]) -> Any:
    """The array or table that a value with a `layout` describes. If malformed, it may raise anything."""
    layout = described["layout"]
    if layout["kind"] == "array":
        return array_of(described["items"], layout)
    if layout["kind"] == "index":
        return index_of(layout["index"])
    if layout["kind"] == "column":
        return column_of(described["items"], layout["dtype"]).array
    index = index_of(layout["index"])
    if layout["kind"] == "series":
        series = column_of(described["items"], layout["dtype"]).set_axis(index)
        series.name = label_of(layout["name"])
        return series
    columns = map(column_of, (one["items"] for one in described["pairs"][1::2]), layout["dtypes"])
    table = importlib.import_module("pandas").DataFrame(dict(enumerate(columns)))
    table = table.set_axis(index) if layout["dtypes"] else table.reindex(index)
    return table.set_axis(index_of(layout["columns"]), axis=1)
