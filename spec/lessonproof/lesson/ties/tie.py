"""A number with the figures that it may quote.

A score is a sum of evidence, on a scale where a label right beside the number is worth 3.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..figures.figure import Figure
from ..wording.mentions import EARLIER, IN_CLAUSE, Mention
from .readings import Reading, cost_of

MARGIN = 2.0  # A candidate that is less far behind the best is as good.
WIDE_MARGIN = 4.0  # For a short number that no label speaks for.
CREDIBLE = 7.0  # What a number's digits and its best score must come to, or it is only a number.
# However many digits agree, something in the sentence or its place must point to the figure.
LEAST_SCORE, LEAST_SCORE_IF_LOOSE = 0.9, 2.0
ALREADY_UPDATED = -3.5  # Prose is seldom newer than the output that it stands under.


@dataclass(frozen=True, slots=True)
class Candidate:
    figure: Figure
    reading: Reading
    score: float
    updated: bool = False  # The number has the figure's new value, not its old one.
    instead_of: Figure | None = None  # The figure whose role it has taken over.

    def plus(self, evidence: float) -> "Candidate":
        return replace(self, score=self.score + evidence)


@dataclass(frozen=True, eq=False)
class Tie:
    mention: Mention
    candidates: Sequence[Candidate]  # The best comes first.
    is_echoed: bool = False  # Another number of the sentence claims the same figure.

    @classmethod
    def ranked(cls, mention: Mention, candidates: Iterable[Candidate]) -> "Tie":
        return cls(mention, sorted(candidates, key=lambda candidate: -candidate.score))

    @property
    def score(self) -> float:
        return self.candidates[0].score if self.candidates else 0

    @cached_property
    def strength(self) -> float:
        """From zero up, the best candidate is more than a chance match."""
        if not self.candidates:
            return -CREDIBLE
        mention, figure = self.mention, self.candidates[0].figure
        digits = 2 * min(mention.digits, 4) + (0 if mention.whole else 1)
        least = (
            LEAST_SCORE_IF_LOOSE if len(figure.operands) == 2 and "/" not in figure.formula else LEAST_SCORE
        )
        if figure.operands and digits <= 5 and not mention.whole:
            digits -= 0.45  # Arithmetic hits a decimal of two digits almost as easily as a whole number.
        elif not figure.operands and mention.whole and not figure.whole:
            least = LEAST_SCORE_IF_LOOSE
        strength = min(digits + self.score - CREDIBLE, self.score - least)
        if digits <= 2 and not figure.operands and not is_named(mention, figure, IN_CLAUSE):
            return min(strength, -1)  # A small whole number needs its label.
        if self.is_echoed and figure.moved:
            return min(strength, -0.5)
        if figure.lesson and not is_named(mention, figure, EARLIER):
            return min(strength, -0.5)  # A figure of another lesson needs its label too.
        return strength

    @cached_property
    def is_bare(self) -> bool:
        """A short number whose sentence repeats no label of its best source."""
        if self.mention.digits >= 3 or not self.candidates:
            return False
        figure = self.candidates[0].figure
        return not figure.operands and not is_named(self.mention, figure, EARLIER)

    @cached_property
    def good(self) -> list[Candidate]:
        margin = MARGIN + 1 if self.mention.digits < 2 else MARGIN
        if self.is_bare:
            margin = WIDE_MARGIN
        return [candidate for candidate in self.candidates if candidate.score > self.score - margin]

    @cached_property
    def figures(self) -> list[Figure]:
        """Those that it credibly quotes."""
        return [candidate.figure for candidate in self.good] if self.strength >= 0 else []


def is_named(mention: Mention, figure: Figure, plainly: float) -> bool:
    """By a word, or by the other half of a fraction. The key of its row is not enough."""
    labels = (label for label in figure.labels if label[0] != "#" or "/" in label)
    return any(mention.repeats(label) * figure.labels[label] >= plainly for label in labels)


def told_apart(mention: Mention, figure: Figure, other: Figure) -> float:
    """How plainly the sentence repeats a label that the first figure has and the other lacks."""
    own = figure.labels.keys() - other.labels.keys()
    return max((mention.repeats(label) * figure.labels[label] for label in own), default=0)


def match(mention: Mention, reading: Reading, figure: Figure) -> Candidate | None:
    """If the number, read so, says what the figure was or is."""
    if (cost := cost_of(mention, reading, figure, figure.old)) is not None:
        return Candidate(figure, reading, -cost)
    if figure.new is None or (cost := cost_of(mention, reading, figure, figure.new)) is None:
        return None
    if figure.moved:
        return Candidate(figure, reading, ALREADY_UPDATED - cost, updated=True)
    return Candidate(figure, reading, -cost)
