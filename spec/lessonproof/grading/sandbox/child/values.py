"""A submission's results as plain JSON data. Anything else stays here, behind a handle."""

import numbers
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

HANDLE = "$handle"
MAX_DEPTH = 6
PLAIN = (type(None), bool, int, float, str)
objects: dict[int, Any] = {}


def may_be_data(value: Any, path: tuple[int, ...]) -> bool:
    """A function or a model is no data, even if it is also a dict; nor is what holds itself."""
    if callable(value) or hasattr(type(value), "fit"):
        return False
    return len(path) < MAX_DEPTH and id(value) not in path


def plain(value: Any, path: tuple[int, ...] = ()) -> Any:
    """`path` holds the ids of the containers round the value."""
    kind = type(value)
    if kind in PLAIN:
        return value
    if may_be_data(value, path):
        inner = (*path, id(value))
        if isinstance(value, Mapping):
            return {str(key): plain(item, inner) for key, item in value.items()}
        if isinstance(value, str):
            return str(value)
        if isinstance(value, Sequence) and not isinstance(value, bytes):
            return [plain(item, inner) for item in value]
        if isinstance(value, numbers.Integral):
            return int(value)
        if isinstance(value, numbers.Real | Decimal):  # Before tolist, which leaves a longdouble as it is.
            return float(value)
        if hasattr(kind, "tolist"):  # NumPy's arrays and booleans, and pandas' Series, by position.
            return plain(value.tolist(), inner)
        if kind.__name__ == "NAType":
            return None
    objects[id(value)] = value
    return {HANDLE: id(value), "type": kind.__name__}
