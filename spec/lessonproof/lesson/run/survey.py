"""The numbers that a lesson's variables hold."""

import math
import numbers
from collections.abc import Iterator
from typing import Any

from .wire import Named

MOST_ITEMS = 32  # A longer collection is data, not a set of results.


def items_of(name: str, value: Any) -> list[tuple[str, Any]]:
    """The parts of a small collection, each with its expression."""
    if hasattr(value, "to_dict"):  # pandas
        value = value.to_dict()
    elif hasattr(value, "tolist"):  # NumPy
        value = value.tolist()
    pairs = value.items() if isinstance(value, dict) else enumerate(value)
    return [(f"{name}[{key!r}]", item) for key, item in pairs if type(key) in (int, float, str, tuple, bool)]


def survey(name: str, value: Any, depth: int = 2) -> Iterator[tuple[str, int | float]]:
    """Expressions for the numbers that a value holds, and for its size."""
    if isinstance(value, numbers.Real):
        number = float(value)
        if math.isfinite(number) and not isinstance(value, bool):
            is_count = isinstance(value, numbers.Integral) and abs(number) < 2**53
            yield name, int(number) if is_count else number
        return
    library = type(value).__module__.partition(".")[0]
    shape = getattr(value, "shape", None) if library in ("numpy", "pandas") else None
    if not isinstance(shape, tuple):
        shape = (len(value),) if isinstance(value, list | tuple | dict | set | frozenset) else ()
    if shape and depth == 2:
        yield f"len({name})", shape[0]
        yield from ((f"{name}.shape[{axis}]", size) for axis, size in enumerate(shape) if axis)
    if shape and depth and max(shape) <= MOST_ITEMS and math.prod(shape) <= 8 * MOST_ITEMS:
        for source, item in () if isinstance(value, set | frozenset) else items_of(name, value):
            yield from survey(source, item, depth - 1)


def safely(name: str, value: Any) -> Named:
    """The lesson's own classes may fail in any way, and looking at them must not fail the lesson."""
    try:
        return list(survey(name, value))
    except Exception:  # A whole number may also be too large for a float.
        return []
