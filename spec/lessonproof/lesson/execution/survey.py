"""The numbers that a lesson's variables hold."""

import math
import numbers
from collections.abc import Iterator
from typing import Any

SURVEY_SIZE = 32  # A longer list or dict is data, not a set of results.


def as_number(value: Any) -> int | float:
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise TypeError(f"it is {str(value)[:40]}, not a number")
    return int(value) if isinstance(value, numbers.Integral) else float(value)


def survey(name: str, value: Any, depth: int = 2) -> Iterator[tuple[str, int | float]]:
    """Expressions for the numbers that a variable holds."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value):
        yield name, as_number(value)
    elif isinstance(value, list | tuple | dict):
        if depth == 2:
            yield f"len({name})", len(value)
        if depth and len(value) <= SURVEY_SIZE:
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                if type(key) in (int, float, str, tuple):
                    yield from survey(f"{name}[{key!r}]", item, depth - 1)
