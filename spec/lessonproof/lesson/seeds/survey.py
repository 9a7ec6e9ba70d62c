"""What a survey of other seeds finds, whether of a lesson or of a pack."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

from ...language.text import Language, Message

STRIDE = 1_000_003  # Seeds close together share most of their rows.
MOSTLY = 0.85
BelongsTo = Literal["method", "seed", "carried", "erratum", "unknown", "untestable"]


@dataclass(frozen=True)
class Share:
    """A claim, and on how many seeds it holds."""

    place: Message
    statement: Message
    holds: int
    judged: int  # The seeds on which it could be told.
    owner: BelongsTo
    why_not: Message | None = None  # Why no seed could test it.


@dataclass(frozen=True)
class Spread:
    """A figure, and its values with other seeds."""

    name: str
    own: float
    values: Sequence[float]
    decimals: int
    axis: Hashable  # Like figures share one.
    place: Message = ""

    @property
    def same(self) -> int:
        """On how many seeds it reads as it does now."""
        return sum(round(value, self.decimals) == round(self.own, self.decimals) for value in self.values)

    @property
    def is_steady(self) -> bool:
        return self.same == len(self.values)

    def reads_as(self, series: Sequence[float]) -> bool:
        """Whether the series has this figure's values, its own first, to the digits that are printed."""
        pairs = zip((self.own, *self.values), series)
        is_close = all(abs(ours - theirs) < 0.51 * 10**-self.decimals for ours, theirs in pairs)
        return is_close and len(series) == 1 + len(self.values)


@dataclass(frozen=True)
class Survey:
    title: Message
    notes: Sequence[Message]
    shares: Sequence[Share]
    spreads: Sequence[Spread]
    language: Language = "en"  # Of the figures' names.


def share_of(
    place: Message,
    statement: Message,
    results: Sequence[bool | None],
    expression: str,
    is_erratum: bool = False,
    why_not: Message | None = None,
) -> Share:
    """Counts on how many seeds a claim holds. A result is None where the seed gave no answer."""
    holds, judged = results.count(True), len(results) - results.count(None)
    owner: BelongsTo = "method" if holds >= MOSTLY * judged else "seed"
    if is_erratum:
        owner = "erratum"
    elif "carried." in expression:
        owner = "carried"  # Carried figures belong to the course's own table, so other seeds say little.
    elif why_not:
        owner = "untestable"
    elif 2 * judged <= len(results):
        owner = "unknown"
    return Share(place, statement, holds, judged, owner, why_not)


def kind_of(values: Sequence[float]) -> str:
    if all(float(value).is_integer() for value in values):
        return "count"
    return "share" if all(0 <= value <= 1 for value in values) else "amount"
