"""What a pack's checks are written with."""

import math
import random
import reprlib
from collections.abc import Callable
from numbers import Real
from typing import Any, NoReturn, TypeVar

from hypothesis import HealthCheck, Phase, settings

from .language.messages import say
from .language.text import Text
from .pack.failure import Failure, Watched

__all__ = [
    "Cases",
    "Failure",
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


def quick(examples: int = 25, shrink: bool = True) -> settings:
    """Hypothesis without a database, a deadline or anyone's profile: the seed alone decides."""
    return settings(
        settings.get_profile("default"),
        max_examples=examples,
        phases=[Phase.explicit, Phase.generate, *[Phase.shrink] * shrink],
        database=None,
        deadline=None,
        derandomize=True,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )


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
