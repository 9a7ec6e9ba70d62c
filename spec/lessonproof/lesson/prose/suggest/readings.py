"""How a number may say a figure: as it is, rounded, as a percentage, or worked out from two."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

from ..figures.figure import Figure
from .context_words import Wording

NOISE = 1e-9


@dataclass(frozen=True, slots=True)
class Reading:
    scale: float  # Negative where the prose drops the sign.
    places: int  # Those that it is rounded to; -1 for "about 90".
    oddity: str = ""  # The ranker's feature for a reading that is not the plain one.
    rounding: str = ""  # `round`, `floor` or `ceil`, if it is coarser than it is written.

    @property
    def step(self) -> float:
        return float(10.0**-self.places)

    def says(self, value: float) -> float:
        if not self.rounding:
            return value * self.scale
        rounding: Callable[[float], int] = getattr(math, self.rounding, round)
        return rounding(value * self.scale / self.step) * self.step

    def fits(self, number: float, value: float, slack: float) -> bool:
        """A value that was rounded for printing may have been anywhere inside its slack."""
        edge = -NOISE if slack else NOISE
        return abs(self.says(value) - number) <= (self.step / 2 + slack * abs(self.scale)) * (1 + edge)

    def expression(self, inner: str, is_compound: bool) -> str:
        text = f"({inner})" if is_compound and (self.scale != 1 or self.rounding) else inner
        if abs(self.scale) != 1:
            text = (
                f"{abs(self.scale):g} * {text}" if abs(self.scale) > 1 else f"{text} / {1 / self.scale:.0f}"
            )
        if self.scale < 0:
            text = f"-{text}"
        return f"{self.step:g} * {self.rounding}({text} / {self.step:g})" if self.rounding else text


def readings_of(wording: Wording) -> list[Reading]:
    """The ways in which the number may state a figure, the plainest first."""
    mention = wording.mention
    places = max(min(mention.numeral.places, 20), -20)
    plain, other = (100, 1) if mention.percent else (1 / wording.multiplier, 100)
    readings = [Reading(plain, places)]
    if re.match("points?$|percentage|puan", mention.words(1, 1)):  # Of a share, or of a score.
        readings.insert(0, Reading(100, places))
    elif not mention.word:
        readings.append(Reading(other, places, "percent as printed" if mention.percent else "hundredfold"))
    digits = str(abs(mention.numeral.value))
    coarse = len(digits.rstrip("0")) - len(digits) if places == 0 and mention.value else places
    if wording.bound or (wording.is_rough and coarse < places):
        readings.append(Reading(plain, coarse, "coarse", wording.bound or "round"))
    if mention.value > 0 and not mention.numeral.text.startswith("+"):
        readings += [
            replace(one, scale=-one.scale, oddity="sign dropped") for one in readings if one.scale >= 1
        ]
    return readings


@dataclass(frozen=True, eq=False)
class Operation:
    name: str
    formula: str
    compute: Callable[[float, float], float]
    cue: str = ""

    def slack(self, first: Figure, second: Figure) -> float:
        """How far the rounding of the operands may move the result."""
        value = self.compute(first.value, second.value)
        corners = product((-first.slack, first.slack), (-second.slack, second.slack))
        return max(abs(self.compute(first.value + a, second.value + b) - value) for a, b in corners)


def over(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.nan


DIFFERENCE = Operation("difference", "{0} - {1}", lambda a, b: a - b, "difference")
SUM = Operation("sum", "{0} + {1}", lambda a, b: a + b, "sum")
RATIO = Operation("ratio", "{0} / {1}", over, "ratio")
SHARE = Operation("share", "{0} / {1}", over)
SHARE_OF_BOTH = Operation("share of both", "{0} / ({0} + {1})", lambda a, b: over(a, a + b))
GROWTH = Operation("change", "{0} / {1} - 1", lambda a, b: over(a, b) - 1, "difference")
REST = Operation("change", "1 - {0} / {1}", lambda a, b: 1 - over(a, b), "difference")
COUNT = Operation("count", "{0} * {1}", lambda a, b: a * b)
COUNT_OF_REST = Operation("count", "(1 - {0}) * {1}", lambda a, b: (1 - a) * b)
COMPLEMENT = Operation("complement", "1 - {0}", lambda a, _: 1 - a)


def operations_on(first: Figure, second: Figure, wording: Wording) -> Iterator[Operation]:
    """The operations that make sense for this pair of figures and a number of this kind."""
    mention, a, b = wording.mention, first.value, second.value
    is_share = 0 < a < 1
    if first is second:
        if is_share:
            yield COMPLEMENT
        return
    if first.origin == second.origin == "key":
        return
    if first.whole == second.whole or min(a, b) > 1:
        if (a > b) == (mention.value > 0) and b:
            yield DIFFERENCE
        if a >= b > 0:
            yield SUM
    if is_share and second.whole and b >= 20 and mention.whole:
        yield from (COUNT, COUNT_OF_REST)
    if a > b > 0 and b != 1:
        yield GROWTH if mention.percent else RATIO
    if 0 < a < b and b != 1 and not mention.whole:
        yield from (SHARE, REST)
    if first.whole and second.whole and min(a, b) > 0 and not mention.whole:
        yield SHARE_OF_BOTH
