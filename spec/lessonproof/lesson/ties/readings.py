"""How a number of the prose may stand for a figure: as it is, rounded, or as a percentage."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import floor

from ..figures.figure import Amount, Figure
from ..wording import cues
from ..wording.mentions import Mention

NOISE = 1e-9


@dataclass(frozen=True, slots=True)
class Reading:
    scale: float  # What the figure is multiplied by; negative where the prose drops its sign.
    places: int  # Those that it is rounded to; -1 for "about 90".
    cost: float  # How unlikely it is.
    bound: int = 0  # 1 for "over 90", -1 for "under 90".

    @property
    def step(self) -> float:
        return float(10.0**-self.places)

    def holds(self, number: float, amount: Amount) -> bool:
        """Whether the number is a fair way to say the amount."""
        miss = amount.value * self.scale - number
        if self.bound:
            return 0 <= miss * self.bound < self.step
        reach = self.step / 2 + amount.slack * abs(self.scale)
        return abs(miss) <= reach * (1 - NOISE if amount.slack > NOISE * self.step else 1 + NOISE)

    def values(self, amount: Amount) -> list[Fraction]:
        """What the amount rounds to: two values if its slack leaves that open."""
        value, slack = amount.value * self.scale, amount.slack * abs(self.scale) * (1 - 1e-6)
        step = Fraction(10) ** -self.places
        if not slack:  # As Python would print it.
            return [round(Fraction(value) / step) * step]
        return sorted(
            {floor(Fraction(end) / step + Fraction(1, 2)) * step for end in (value - slack, value + slack)}
        )


@lru_cache(maxsize=1024)
def readings_of(mention: Mention) -> list[Reading]:
    """From the plainest to the loosest."""
    places = max(min(mention.numeral.places, 300), -300)
    if mention.percent:
        readings = [Reading(100, places, 0), Reading(1, places, 1)]
    else:
        readings = [Reading(1, places, 0)]
        if not mention.word:
            readings.append(Reading(100, places, 0.5 if cues.POINTS.search(mention.sentence) else 3.5))
        if (times := cues.multiplier(mention)) > 1:
            readings.append(Reading(1 / times, places, 0))
    exact = list(readings)
    if mention.value > 0 and not mention.numeral.text.startswith("+"):
        readings += [replace(one, scale=-one.scale, cost=one.cost + 2.5) for one in exact]
    digits = str(abs(mention.numeral.value))
    coarse = len(digits.rstrip("0")) - len(digits) if places == 0 and mention.value else places
    if side := cues.bound(mention):
        readings += [Reading(one.scale, coarse, one.cost + 1, side) for one in exact]
    elif coarse < places and cues.is_rough(mention):
        readings += [Reading(one.scale, coarse, one.cost + 1) for one in exact]
    elif cues.is_rough(mention) or mention.digits > 6:  # These may be cut short instead of rounded.
        readings += [Reading(one.scale, places, one.cost + 2, 1) for one in exact]
    return readings


def cost_of(mention: Mention, reading: Reading, figure: Figure, amount: Amount) -> float | None:
    """How unlikely it is that the number says this amount in this way; None if it cannot."""
    if not reading.holds(mention.value, amount):
        return None
    exact = abs(amount.value * reading.scale - mention.value) <= NOISE * reading.step
    slack = amount.slack * abs(reading.scale)
    if cues.bound(mention) and not reading.bound and not exact and slack < reading.step * (0.5 - NOISE):
        return None  # "Over 87%" is no rounding of 87.4%: another value might round up.
    if figure.origin == "derived":
        if figure.whole:  # A count is exact, as far as the share's digits tell.
            fits = abs(amount.value - mention.value) <= slack + NOISE and slack < 0.5
            loose = reading.places < 0 or cues.is_rough(mention)
            return reading.cost if abs(reading.scale) <= 1 and (fits or loose) else None
        if slack > 2.5 * reading.step:
            return None
    elif slack > reading.step * (0.5 + NOISE) and not exact:
        return None  # The prose has more digits than were printed.
    if figure.percent:
        return (
            None
            if abs(reading.scale) == 1 and mention.percent
            else min(reading.cost, 1 + 2 * (reading.scale < 0))
        )
    if abs(reading.scale) == 100 and (figure.whole or abs(amount.value) > 10):
        return None
    if figure.whole:
        if mention.numeral.places > 0 and abs(reading.scale) == 1:
            return None if mention.percent or mention.numeral.places > 1 else reading.cost + 2
        return reading.cost + mention.percent
    if exact:
        return reading.cost + (2 if mention.whole else 0)
    if figure.origin == "constant":
        return reading.cost + 3
    if mention.whole and figure.origin != "derived" and not cues.is_rough(mention):
        return None if abs(mention.value) < 10 or mention.word else reading.cost + 1.5
    return reading.cost + 0.5
