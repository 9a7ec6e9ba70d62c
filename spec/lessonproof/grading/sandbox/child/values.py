"""A submission's values as JSON. An object stays here, behind a handle; data goes along with its handle."""

import numbers
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from decimal import Decimal
from itertools import islice
from typing import Any

MAX_DEPTH = 50
MAX_YIELDED = 10_000  # A generator may never end.
PLAIN = (type(None), bool, int, float, str)


class Labelled(list[Any]):
    """The values of a Series whose index names them, as that of a `groupby` does."""

    def __init__(self, values: Iterable[Any], labels: list[Any]) -> None:
        super().__init__(values)
        self.labels = labels

    def as_dict(self) -> dict[Any, Any]:
        return dict(zip(self.labels, self))


def labels_of(value: Any) -> list[Any] | None:
    """An unnamed index of numbers only counts rows."""
    if isinstance(value, Labelled):
        return value.labels
    if type(value).__name__ != "Series" or not value.index.is_unique:
        return None
    labels = list(map(scalar, value.index))
    kinds = (str, int, bool) if value.index.name is not None else (str,)
    return labels if all(type(label) in kinds for label in labels) else None


def scalar(value: Any) -> Any:
    """NumPy's and other kinds of number or text as Python's. Anything else stays as it is."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal):  # Before tolist, which leaves a longdouble as it is.
        return float(value)
    if hasattr(type(value), "tolist") and getattr(value, "ndim", 1) == 0:
        item = value.tolist()
        return item if isinstance(item, int) or not isinstance(item, numbers.Real) else float(item)
    return None if type(value).__name__ == "NAType" else value


def encoded(value: Any, objects: dict[int, Any] | None = None, path: tuple[int, ...] = ()) -> Any:
    """With `objects`, each container and object is kept there, and gets its handle and type."""
    kind = type(value)
    if kind in PLAIN:
        return value
    if kind not in (list, dict) and type(simple := scalar(value)) in PLAIN:
        return simple
    described: dict[str, Any] = {}
    inner = (*path, id(value))

    def each(items: Iterable[Any]) -> list[Any]:
        return [item if type(item) in PLAIN else encoded(item, objects, inner) for item in items]

    # A function or a model is no data, even if it is also a dict; nor is what holds itself.
    if len(path) < MAX_DEPTH and id(value) not in path and not callable(value) and not hasattr(kind, "fit"):
        if isinstance(value, Mapping):
            described["pairs"] = each(one for pair in value.items() for one in pair)
        elif isinstance(value, Set):
            described["members"] = each(value)
        elif isinstance(value, Sequence) and not isinstance(value, bytes):
            described["items"] = each(value)
        elif hasattr(kind, "tolist") and getattr(value, "ndim", 1) > 0:  # An array or a Series.
            described["items"] = each(value.tolist())
        if labels := labels_of(value):
            described["labels"] = labels
    if objects is not None:
        objects[id(value)] = value
        described |= {"handle": id(value), "type": kind.__name__}
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            described["fields"] = kind._fields
    return described


def as_data(value: Any) -> Any:
    """What a generator yields, or a DataFrame's columns."""
    if isinstance(value, Iterator):
        return list(islice(value, MAX_YIELDED))
    if type(value).__name__ == "DataFrame":
        return {column: value[column] for column in value.columns}
    if type(value).__name__ == "dict_values":
        return list(value)
    return value
