"""All use of Hypothesis. It is imported only on demand, as a grade from the shipped pack needs none of it."""

import atexit
import contextlib
import random
import tempfile
from collections.abc import Callable
from functools import cache
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase, strategies
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky, InvalidArgument

from .course.failure import UNSTEADY, Failure


def plain_settings(examples: int, shrink: bool) -> hypothesis.settings:
    phases = [Phase.explicit, Phase.generate]
    if shrink:
        phases.append(Phase.shrink)
    return hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=examples,
        phases=phases,
        database=None,
        deadline=None,
        derandomize=True,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )


@cache
def keep_caches_out_of_sight() -> None:
    """Hypothesis would leave a .hypothesis folder wherever the user stands."""
    folder = tempfile.TemporaryDirectory(prefix="lessonproof-", ignore_cleanup_errors=True)
    atexit.register(folder.cleanup)
    set_hypothesis_home_dir(folder.name)


def run_seeded(test: Callable[..., None], seed: int, fixtures: dict[str, Any]) -> None:
    keep_caches_out_of_sight()
    try:
        hypothesis.seed(seed)(test)(**fixtures)
    except Flaky:
        raise Failure(UNSTEADY) from None


def pin(test: Callable[..., None], seed: int) -> None:
    """Makes someone else's test depend on the seed alone, and on no clock unless its own settings say so."""
    keep_caches_out_of_sight()
    with contextlib.suppress(InvalidArgument):  # It has settings already.
        plain_settings(examples=100, shrink=True)(test)
    hypothesis.seed(seed)(test)


def search(test: Callable[[random.Random], None], examples: int, seed: int) -> None:
    """Hypothesis makes each choice of the test's generator, and shrinks those of a failure."""

    @plain_settings(examples, shrink=True)
    @hypothesis.given(strategies.randoms())
    def searched(choices: random.Random) -> None:
        test(choices)

    run_seeded(searched, seed, {})
