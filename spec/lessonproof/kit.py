"""What a pack's checks are written with."""

import math
import random
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from .course.failure import Failure, Watched
from .language.text import Text, say

if TYPE_CHECKING:
    from hypothesis import settings

__all__ = [
    "UNSURE",
    "Between",
    "Cases",
    "Failure",
    "OutsideContract",
    "SearchedCases",
    "Text",
    "Watched",
    "as_list",
    "as_number",
    "brief",
    "expect",
    "fail",
    "field",
    "near",
    "quick",
]
T = TypeVar("T")
REPR = reprlib.Repr()
REPR.maxlist = REPR.maxtuple = REPR.maxdict = 12
REPR.maxstring, REPR.maxother = 60, 80


UNSURE: Any = object()  # In a pack's answers: right submissions differ here.


@dataclass(frozen=True)
class Between:
    """In a pack's answers: any number from `low` to `high`, give or take the tolerance."""

    low: float
    high: float
    tolerance: float

    def holds(self, value: Any) -> bool:
        if not isinstance(value, int | float):
            return False
        return self.low - self.tolerance <= value <= self.high + self.tolerance


class OutsideContract(Exception):
    """Raised by a pack's answers, for an input that a submission need not handle."""


def quick(examples: int = 25, shrink: bool = True) -> "settings":
    """Hypothesis without a database, a deadline or anyone's profile."""
    from .searching import plain_settings

    return plain_settings(examples, shrink)


class Cases:
    """Inputs and the reference's answers for one seed, each built once however many are graded."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.built: dict[str, Any] = {}

    def __call__(self, build: Callable[["Cases", random.Random], T]) -> T:
        name = f"{build.__module__}.{build.__name__}"
        if name not in self.built:
            self.built[name] = build(self, random.Random(f"{self.seed}/{build.__name__}"))
        result: T = self.built[name]
        return result

    def for_all(self, draw: Callable[[random.Random], T], count: int, check: Callable[[T], None]) -> None:
        """Checks `count` generated inputs. They depend on the seed alone, as a grade must."""
        name = f"{draw.__module__}.{draw.__name__}*{count}"
        if name not in self.built:
            choices = random.Random(f"{self.seed}/{draw.__name__}")
            self.built[name] = [draw(choices) for _ in range(count)]
        for example in self.built[name]:
            check(example)


class SearchedCases(Cases):
    """Where no grade is at stake, Hypothesis drives the generators. Its choices change with its version."""

    def for_all(self, draw: Callable[[random.Random], T], count: int, check: Callable[[T], None]) -> None:
        from .searching import search

        search(lambda choices: check(draw(choices)), count, self.seed)


def brief(value: Any) -> str:
    return REPR.repr(value)


def fail(call: str, cause: Text | None = None, **shown: Any) -> NoReturn:
    """`shown` may hold `expected` and `got`."""
    raise Failure(cause, call, **{key: brief(value) for key, value in shown.items()})


def near(got: Any, expected: Any, tolerance: float) -> bool:
    if isinstance(expected, list | tuple):
        sized = isinstance(got, list | tuple) and len(got) == len(expected)
        return sized and all(near(one, other, tolerance) for one, other in zip(got, expected))
    if isinstance(expected, Real):
        return isinstance(got, Real) and math.isclose(got, expected, rel_tol=0, abs_tol=tolerance)
    return bool(got == expected)


def expect(call: str, got: Any, expected: Any, cause: Text | None = None, tolerance: float = 0) -> None:
    if not near(got, expected, tolerance):
        fail(call, cause, expected=expected, got=got)


def as_list(call: str, value: Any, length: int | None = None) -> list[Any]:
    if not isinstance(value, list | tuple):
        fail(call, say("The result must be a list."), got=value)
    if length is not None:
        expect(call, len(value), length, say("The result has the wrong length."))
    return list(value)


def as_number(call: str, value: Any) -> float:
    if not isinstance(value, Real) or not abs(float(value)) < 1e100:
        fail(call, say("A number is needed here."), got=value)
    return float(value)


def field(call: str, result: Any, *keys: str) -> Any:
    for key in keys:
        if not isinstance(result, dict) or key not in result:
            cause = say("A dict with the key '{key}' is needed.", key=key)
            fail(call, cause, got=list(result) if isinstance(result, dict) else result)
        result = result[key]
    return result
