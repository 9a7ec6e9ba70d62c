"""A submission's values as JSON. Numbers, texts, collections and tables are data, and are copied.

Any other object stays in this process. A handle is a number by which the grader can name either kind later.

`items`, `pairs`, `members` and `labels` hold what is compared. A `layout` has the rest of what it takes to
make the same array, Series or DataFrame on the other side.
"""

import datetime
import numbers
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from decimal import Decimal
from itertools import chain, islice
from typing import Any

MAX_DEPTH = 50
MAX_YIELDED = 10_000  # A generator may never end.
MAX_SPARSE_CELLS = 10**6
PLAIN = frozenset({type(None), bool, int, float, str})
# No operator is among these: it would hand the expected value to the submission, and let that say "equal".
SPECIAL_METHODS = [
    f"__{name}__"
    for name in ("call", "len", "iter", "next", "getitem", "setitem", "array", "bool", "str", "int", "float")
]
Objects = dict[int, Any]  # By their handles.


class Opaque:
    """The base of the grader's stand-ins. One is never copied, even if its `__class__` claims to be data."""


def is_a(value: Any, module: str, name: str) -> bool:
    """The library is never imported here: a value of its means that someone has done so."""
    return issubclass(type(value), getattr(sys.modules.get(module), name, ()))


def scalar(value: Any) -> Any:
    """NumPy's and other kinds of number or text as Python's. Anything else stays as it is."""
    if isinstance(value, str):
        return str.__str__(value)
    if is_a(value, "numpy", "datetime64") or is_a(value, "numpy", "timedelta64"):
        return value.astype(f"{value.dtype.kind}8[us]").tolist()
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal):  # Before tolist, which leaves a longdouble as it is.
        return float(value)
    if hasattr(type(value), "tolist") and getattr(value, "ndim", 1) == 0:
        item = value.tolist()
        return item if isinstance(item, int) or not isinstance(item, numbers.Real) else float(item)
    return None if type(value).__name__ in ("NAType", "NaTType") else value


def moment_or_span(value: Any) -> dict[str, Any] | None:
    """A date, a duration, a period or an interval."""
    kind = type(value).__name__
    if isinstance(value, datetime.date):
        return {"time": value.isoformat(), "as": kind}
    if isinstance(value, datetime.timedelta):
        return {"microseconds": value // datetime.timedelta(microseconds=1), "as": kind}
    if is_a(value, "pandas", "Period"):
        return {"text": str(value), "as": kind, "parts": [str(value), value.freqstr]}
    if is_a(value, "pandas", "Interval"):
        ends = [encoded(value.left), encoded(value.right)]
        return {"text": str(value), "as": kind, "parts": [*ends, value.closed]}
    return None


def each(items: Iterable[Any], objects: Objects | None = None, path: tuple[int, ...] = ()) -> list[Any]:
    return [item if type(item) in PLAIN else encoded(item, objects, path) for item in items]


def is_numbered(index: Any) -> bool:
    return index.dtype.kind in "iub" and index.name is None


def labels_of(index: Any) -> dict[str, Any]:
    """The index, if rows are to be compared by it. An unnamed one of numbers, or one of floats, is not."""
    is_of_labels = len(index) and index.is_unique and not is_numbered(index) and index.dtype.kind != "f"
    return {"labels": each(index)} if is_of_labels else {}


def series_labels(series: Any) -> dict[str, Any]:
    """An unnamed index of whole numbers may hold labels, or only number the rows.

    It surely holds labels if the Series has one of the two names that `value_counts` gives.
    """
    if is_numbered(series.index) and series.index.is_unique:
        return {"labels": each(series.index), "may_count_rows": series.name not in ("count", "proportion")}
    return labels_of(series.index)


def dtype_of(column: Any) -> Any:
    if is_a(column.dtype, "pandas", "CategoricalDtype"):
        return {"categories": index_of(column.dtype.categories), "ordered": bool(column.dtype.ordered)}
    return str(column.dtype)


def index_of(index: Any) -> dict[str, Any]:
    if is_a(index, "pandas", "MultiIndex"):
        return {"levels": [index_of(index.get_level_values(level)) for level in range(index.nlevels)]}
    if is_a(index, "pandas", "RangeIndex"):
        return {"range": [index.start, index.stop, index.step], "name": encoded(index.name)}
    freq = getattr(index, "freqstr", None) if index.dtype.kind in "Mm" else None
    return {"items": each(index), "dtype": dtype_of(index), "name": encoded(index.name), "freq": freq}


def library_data(value: Any, path: tuple[int, ...]) -> dict[str, Any]:
    """Describes a value of NumPy, pandas or SciPy. For any other it is empty."""
    if is_a(value, "pandas", "DataFrame"):
        labels = labels_of(value.index)
        columns = [(encoded(name), {"items": each(one.tolist(), None, path)}) for name, one in value.items()]
        axes = {"index": index_of(value.index), "columns": index_of(value.columns)}
        layout = {"kind": "table", "dtypes": [dtype_of(column) for _, column in value.items()], **axes}
        return {"pairs": [one for name, cells in columns for one in (name, cells | labels)], "layout": layout}
    if is_a(value, "pandas", "Series"):
        labels = series_labels(value)
        named = {"name": encoded(value.name), "index": index_of(value.index), "dtype": dtype_of(value)}
        return {"items": each(value.tolist(), None, path), "layout": {"kind": "series", **named}} | labels
    if is_a(value, "pandas", "Index"):
        return {"items": each(value, None, path), "layout": {"kind": "index", "index": index_of(value)}}
    if is_a(value, "pandas.api.extensions", "ExtensionArray"):
        return {"items": each(value, None, path), "layout": {"kind": "column", "dtype": dtype_of(value)}}
    if is_a(value, "numpy", "ndarray") and value.ndim:
        cells = value.astype(f"{value.dtype.kind}8[us]") if value.dtype.kind in "Mm" else value
        shaped = {"kind": "array", "dtype": value.dtype.str, "shape": value.shape}
        return {"items": each(cells.tolist(), None, path), "layout": shaped}
    is_sparse = is_a(value, "scipy.sparse", "spmatrix") or is_a(value, "scipy.sparse", "sparray")
    if is_sparse and value.shape[0] * value.shape[-1] <= MAX_SPARSE_CELLS:
        dense = library_data(value.toarray(), path)
        return dense | {"layout": dense["layout"] | {"sparse": type(value).__name__}}
    return {}


def holds_an_object(described: Any) -> bool:
    if type(described) is not dict:
        return False
    return not described or any(map(holds_an_object, described.get("items") or described.get("pairs", ())))


def data_in(value: Any, objects: Objects | None, path: tuple[int, ...]) -> dict[str, Any]:
    if described := library_data(value, path):
        if objects is None or not holds_an_object(described):
            return described
        return {}  # Its cells are objects, so it stays here with them.
    if isinstance(value, Mapping):
        return {"pairs": each(chain.from_iterable(value.items()), objects, path)}
    if isinstance(value, Set):
        return {"members": each(value, objects, path)}
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return {"items": each(value, objects, path)}
    if hasattr(type(value), "tolist") and getattr(value, "ndim", 1) > 0:  # Such as a tensor.
        return {"items": each(value.tolist(), objects, path)}
    return {}


def ancestry(kind: type) -> list[str]:
    return [f"{base.__module__}:{base.__qualname__}" for base in kind.__mro__[:-1]]


def class_of(kind: type) -> dict[str, Any]:
    members = set().union(*map(vars, kind.__mro__[:-1]))
    return {"classes": ancestry(kind), "methods": [name for name in SPECIAL_METHODS if name in members]}


def encoded(value: Any, objects: Objects | None = None, path: tuple[int, ...] = ()) -> Any:
    """With `objects`, each container and object is kept there, and gets its handle and type."""
    kind = type(value)
    if kind in PLAIN:
        return value
    if issubclass(kind, Opaque):
        return {}
    described: dict[str, Any] = {}
    is_whole = len(path) < MAX_DEPTH and id(value) not in path  # What holds itself is no data.
    if kind is list and is_whole:
        described["items"] = each(value, objects, (*path, id(value)))
    elif kind is dict and is_whole:
        described["pairs"] = each(chain.from_iterable(value.items()), objects, (*path, id(value)))
    elif type(simple := scalar(value)) in PLAIN:
        return simple
    elif found := moment_or_span(simple):
        return found
    elif is_whole and not callable(value) and not hasattr(kind, "fit"):  # A model may be a dict too.
        described = data_in(value, objects, (*path, id(value)))
    if objects is not None:
        objects[id(value)] = value
        if kind not in (list, dict) or not described:
            described |= class_of(kind)
        described["handle"], described["type"] = id(value), kind.__name__
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            described["fields"] = kind._fields
    return described


def unfolded(value: Any) -> Any:
    """What a generator yields."""
    if isinstance(value, Iterator):
        return list(islice(value, MAX_YIELDED))
    return list(value) if type(value).__name__ == "dict_values" else value
