"""Finds where a result differs from the right one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...kit import UNSURE, Between
from ..sandbox.decoding import Labelled, is_missing

Steps = tuple[Any, ...]
SMALL = 1e-3  # Below this, a tolerance is no longer relative: a sum that should be 0 rarely is.


@dataclass(frozen=True)
class Near:
    """A value of the instructor's solution. A number may be off by `room`; all else must be equal."""

    value: Any
    room: float = 0

    def holds(self, got: Any) -> bool:
        if is_missing(self.value):
            return is_missing(got)
        if isinstance(self.value, int | float) and isinstance(got, int | float):
            return got == self.value or self.value - self.room <= got <= self.value + self.room
        return bool(got == self.value)


class WholeDict(dict[Any, Any]):
    """A dict of the instructor's solution. The result must have just its keys, and no others."""


class Indexed(WholeDict):
    """A labelled Series of the solution. A result with no labels is held to its order."""


class InOrder(list[Any]):
    """A Series of the solution under rising numbers. The same items under the same numbers agree too."""

    by_label: Indexed


@dataclass(frozen=True)
class Differs:
    path: Steps
    expected: Any


@dataclass(frozen=True)
class WrongLength:
    path: Steps
    expected: int


@dataclass(frozen=True)
class WrongKeys:
    path: Steps
    expected: list[Any]


Disparity = Differs | WrongLength | WrongKeys


def as_expected(value: Any, tolerance: float) -> Any:
    """Plain data as what a result must agree with. An object, `...`, leaves the result open."""
    if value is ...:
        return UNSURE
    if isinstance(value, Labelled) and not value.may_count_rows:
        return Indexed(as_expected(value.as_dict(), tolerance))
    if isinstance(value, Labelled) and value.labels == sorted(value.labels):
        items = InOrder(as_expected(item, tolerance) for item in value)
        items.by_label = Indexed(zip(value.labels, items))
        return items
    if isinstance(value, list):
        return [as_expected(item, tolerance) for item in value]
    if isinstance(value, dict):
        return WholeDict({key: as_expected(item, tolerance) for key, item in value.items()})
    if isinstance(value, float) and math.isfinite(value):
        return Near(value, float(f"{tolerance * max(abs(value), SMALL):.1e}"))
    if isinstance(value, int) and abs(value) < 2**53:  # A count is exact, but may come as a float.
        return Near(value, min(tolerance, 1e-6))
    return Near(value)


def fits(got: Any, expected: Any) -> bool:
    if expected is None:
        return is_missing(got)
    if isinstance(expected, Between | Near):
        return expected.holds(got)
    return bool(got == expected)


def is_score(path: Steps, expected: Any) -> bool:
    """An item of a pack's list of scores may be a pair, with a score for each of two classes."""
    return bool(path) and isinstance(path[-1], int) and isinstance(expected, Between | None)


@dataclass(frozen=True)
class Key:
    """A step of a path into a dict. A bare number is a place in a list."""

    key: Any


def has_labels_of(got: Any, expected: dict[Any, Any]) -> bool:
    """Whether it is a Series to compare by label. Numbers that may count rows must be the expected ones."""
    return isinstance(got, Labelled) and (not got.may_count_rows or set(got.labels) == expected.keys())


def differences(got: Any, expected: Any, path: Steps = ()) -> Iterator[Disparity]:
    if expected is UNSURE:
        return
    if isinstance(expected, InOrder) and has_labels_of(got, expected.by_label):
        if not any(differences(got, expected.by_label)):
            return
    elif isinstance(expected, dict) and has_labels_of(got, expected):
        got = got.as_dict()
    elif isinstance(got, list) and isinstance(expected, Indexed):
        expected = list(expected.values())
    if isinstance(expected, WholeDict) and not (isinstance(got, dict) and got.keys() == expected.keys()):
        yield WrongKeys(path, list(expected))
    elif isinstance(expected, dict):
        for key, value in expected.items():
            yield from differences(got.get(key) if isinstance(got, dict) else None, value, (*path, Key(key)))
    elif isinstance(expected, list | tuple):
        if not isinstance(got, list) or len(got) != len(expected):
            yield WrongLength(path, len(expected))
            return
        for place, (item, value) in enumerate(zip(got, expected)):
            yield from differences(item, value, (*path, place))
    elif is_score(path, expected) and isinstance(got, list) and len(got) == 2:
        if not fits(got[1], expected):
            yield Differs(path, expected)
    elif not fits(got, expected):
        yield Differs(path, expected)


def difference(got: Any, right: Any, tolerance: float) -> Disparity | None:
    """The first difference between two plain values, or None."""
    return next(differences(got, as_expected(right, tolerance)), None)


def at(value: Any, path: Steps) -> Any:
    for step in path:
        if isinstance(value, Labelled) and isinstance(step, Key):
            value = value.as_dict()
        value = value[step.key if isinstance(step, Key) else step]
    return value
