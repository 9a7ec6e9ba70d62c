"""The course generator: a linear congruential generator started from a scrambled seed."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TypeVar

T = TypeVar("T")
Rng = Callable[[], float]
MODULUS = 2**32


def make_rng(seed: int) -> Rng:
    # MurmurHash3's finaliser, so that neighbouring seeds start far apart.
    state = seed
    for shift, multiplier in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        state = (state ^ state >> shift) * multiplier % MODULUS

    def draw() -> float:
        nonlocal state
        state = (1664525 * state + 1013904223) % MODULUS
        return state / MODULUS

    return draw


def below(rng: Rng, limit: int) -> int:
    return int(rng() * limit)


def weighted_index(rng: Rng, weights: Sequence[float]) -> int:
    draw = rng()
    return sum(draw >= bound for bound in accumulate(weights[:-1]))


def shuffled(items: Sequence[T], rng: Rng) -> list[T]:
    """Fisher-Yates, from the last place down."""
    result = list(items)
    for last in reversed(range(1, len(result))):
        other = below(rng, last + 1)
        result[last], result[other] = result[other], result[last]
    return result
