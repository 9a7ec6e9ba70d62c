"""Notes the numbers that some expressions of a lesson take: its thresholds and its seeds."""

import ast
import contextlib
import operator
from typing import Any

from ...run.child.events import Event, Noted
from .fingerprint import is_a

NOTE = "__lessonproof_note__"
MOST_NUMBERS = 1000  # Of one expression.
PLACES = 12  # A step of `arange` leaves 0.5 as 0.5000000000000001.


def numbers_in(value: Any) -> list[float | None]:
    if is_a(value, "numpy", "ndarray") or is_a(value, "numpy", "generic"):
        return [one for item in value.flat[:MOST_NUMBERS].tolist() for one in numbers_in(item)]
    if isinstance(value, list | tuple):
        return [one for item in value[:MOST_NUMBERS] for one in numbers_in(item)]
    if value is None:
        return [None]
    return [round(value, PLACES)] if type(value) in (int, float) and abs(value) < 1e300 else []


class Notes:
    def __init__(self, events: list[Event]) -> None:
        self.events = events
        self.found: list[tuple[Noted, set[float | None]]] = []

    def __reduce__(self) -> Any:
        return operator.itemgetter, (1,)  # A worker process notes nothing.

    def __call__(self, pair: tuple[int, Any]) -> Any:
        (noted, numbers), value = self.found[pair[0]], pair[1]
        noted.last_event = len(self.events)
        if len(numbers) < MOST_NUMBERS and not (type(value) is float and value in numbers):
            with contextlib.suppress(Exception):  # Watching must never fail the lesson.
                numbers.update(numbers_in(value))
        return value

    def around(self, node: ast.expr, noted: Noted) -> ast.expr:
        """The expression, with a call round it that notes its value."""
        self.found.append((noted, set()))
        pair = ast.Tuple([ast.Constant(len(self.found) - 1), node], ast.Load())
        call = ast.Call(ast.Name(NOTE, ast.Load()), [pair], [])
        return ast.fix_missing_locations(ast.copy_location(call, node))

    def finish(self) -> None:
        for noted, numbers in self.found:
            if noted.last_event is not None:
                noted.numbers = sorted(numbers, key=lambda number: (number is None, number))
