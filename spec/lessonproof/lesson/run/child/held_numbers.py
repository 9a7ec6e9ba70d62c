"""The numbers that a lesson's variables hold.

Looking must change nothing, so a value is known by its type alone, and no method of the lesson's is called.
"""

import math
import numbers
from collections.abc import Iterable, Iterator
from typing import Any

from .messages import Named

MOST_ITEMS = 32  # A longer collection is data, not a set of results.
COLLECTIONS: tuple[Any, ...] = (list, tuple, dict, set, frozenset)


def library_of(value: Any) -> str:
    return type(value).__module__.partition(".")[0]


def number_in(value: Any) -> int | float | None:
    kind = type(value)
    if kind is bool or not issubclass(kind, numbers.Real):
        return None
    if issubclass(kind, int):
        value = int.__int__(value)
    elif issubclass(kind, float):
        value = float.__float__(value)
    elif library_of(value) == "__main__":
        return None
    is_count = issubclass(kind, numbers.Integral) and abs(float(value)) < 2**53
    return int(value) if is_count else float(value)


def shape_of(value: Any) -> tuple[int, ...]:
    """The lengths of a collection's axes. Any other value has none."""
    if library_of(value) in ("numpy", "pandas") and isinstance(getattr(value, "shape", None), tuple):
        return tuple(value.shape)
    return tuple(base.__len__(value) for base in COLLECTIONS if issubclass(type(value), base))


def items_of(value: Any) -> Iterable[tuple[Any, Any]]:
    """The parts of a small collection, each with its key."""
    kind = type(value)
    if issubclass(kind, dict):
        return dict.items(value)
    if issubclass(kind, list):
        return enumerate(list.__iter__(value))
    if issubclass(kind, tuple):
        return enumerate(tuple.__iter__(value))
    if issubclass(kind, set | frozenset):
        return ()
    return value.items() if hasattr(kind, "items") else enumerate(value.tolist())


def survey(name: str, value: Any, depth: int = 2) -> Iterator[tuple[str, int | float]]:
    """Expressions for the numbers that a value holds, and for its size."""
    number, shape = number_in(value), shape_of(value)
    if number is not None and math.isfinite(number):
        yield name, number
    if shape and depth == 2:
        yield f"len({name})", shape[0]
        yield from ((f"{name}.shape[{axis}]", size) for axis, size in enumerate(shape) if axis)
    if shape and depth and max(shape) <= MOST_ITEMS and math.prod(shape) <= 8 * MOST_ITEMS:
        for key, item in items_of(value):
            if type(key) in (int, float, str, tuple, bool):
                yield from survey(f"{name}[{key!r}]", item, depth - 1)


def safely(name: str, value: Any) -> Named:
    """Looking at a value must not fail the lesson."""
    try:
        return list(survey(name, value))
    except Exception:  # A whole number may be too large for a float, for one.
        return []
