"""A submission's results as plain JSON data. Anything else stays here, behind a handle."""

import numbers
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

HANDLE = "$handle"
MAX_DEPTH = 6
PLAIN = (type(None), bool, int, float, str)
objects: dict[int, Any] = {}


def plain(value: Any, path: tuple[int, ...] = ()) -> Any:
    kind = type(value)
    if kind in PLAIN:
        return value
    if len(path) < MAX_DEPTH and id(value) not in path and not callable(value) and not hasattr(kind, "fit"):
        inner = (*path, id(value))
        if isinstance(value, Mapping):
            return {
                str(key): item if type(item) in PLAIN else plain(item, inner) for key, item in value.items()
            }
        if isinstance(value, str):
            return str(value)
        if isinstance(value, Sequence) and not isinstance(value, bytes):
            return [item if type(item) in PLAIN else plain(item, inner) for item in value]
        if isinstance(value, numbers.Real | Decimal):  # Before tolist, which leaves a longdouble as it is.
            return int(value) if isinstance(value, numbers.Integral) else float(value)
        if hasattr(kind, "tolist"):  # NumPy's arrays and booleans, and pandas' Series, by position.
            return plain(value.tolist(), inner)
        if kind.__name__ == "NAType":
            return None
    objects[id(value)] = value
    return {HANDLE: id(value), "type": kind.__name__}
