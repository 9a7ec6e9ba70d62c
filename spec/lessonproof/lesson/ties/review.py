"""The way in: a lesson's paragraphs and blocks to a verdict on each of its numbers."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from ...language.messages import say
from ...language.text import Text
from ..figures.figure import Figure, Stage, find_figures
from ..figures.index import Index
from . import cues
from .comparisons import contradictions, turned_round
from .doubts import doubt, misfit_suffix
from .mentions import Mention
from .rank import NEIGHBOURS, REMEMBERED, Tie, tie_mentions
from .spelling import written
from .verdicts import Verdict, follow


@dataclass(frozen=True)
class Remark:
    """About the words around a number."""

    mention: Mention
    message: Text
    turned: bool = False  # New figures may have made the sentence untrue.


@dataclass(frozen=True)
class Review:
    ties: Sequence[Tie]
    verdicts: Sequence[Verdict]  # One for each tie.
    remarks: Sequence[Remark]
    moved: bool  # Some figure is not what it was.


def left_behind(tie: Tie, verdict: Verdict, neighbours: Sequence[Tie]) -> bool:
    """A number without a source, among others that have gone stale, has probably gone stale with them."""
    mention = tie.mention
    by_chance = verdict.standing == "traced" and tie.candidates[0].updated and tie.candidates[0].score < 3
    if (
        not (verdict.standing in ("plain", "doubted") or by_chance)
        or mention.word
        or mention.digits < 2
        or cues.may_be_a_year(mention)
    ):
        return False
    if (
        tie.candidates
        and not tie.candidates[0].figure.moved
        and tie.candidates[0].figure.origin == "constant"
    ):
        return False
    if mention.whole and cues.counts_something_else(mention, {}):
        return False
    near = (other for other in neighbours if other.mention.paragraph is mention.paragraph)
    return any(figure.moved for other in near for figure in other.figures)


def judge(ties: Sequence[Tie], index: Index) -> Iterator[Verdict]:
    quoted: deque[Figure] = deque(maxlen=REMEMBERED)
    for place, tie in enumerate(ties):
        neighbours = [
            *ties[max(place - NEIGHBOURS, 0) : place],
            *ties[place + 1 : place + 1 + NEIGHBOURS // 2],
        ]
        verdict = follow(tie) or doubt(tie, index, neighbours, list(quoted))
        if left_behind(tie, verdict, neighbours):
            message = say(
                "{written} has no source, and the figures beside it have changed",
                written=written(tie.mention),
            )
            verdict = Verdict(tie.mention, "suspect", message)
        quoted.extend(tie.figures[:1])
        yield verdict


def remark(ties: Sequence[Tie], index: Index) -> Iterator[Remark]:
    for _, group in groupby(ties, key=lambda tie: (id(tie.mention.paragraph), tie.mention.token.sentence)):
        sentence = list(group)
        for tie in sentence:
            if message := misfit_suffix(tie.mention):
                yield Remark(tie.mention, message)
        yield from (Remark(mention, message) for mention, message in contradictions(sentence))
        if mention := turned_round(sentence, index):
            message = say(
                "the new figures turn round the comparison at {written}: read its sentence again",
                written=written(mention),
            )
            yield Remark(mention, message, turned=True)


def review(
    mentions: Sequence[Mention], stages: Sequence[Stage], elsewhere: Callable[[], Index] | None = None
) -> Review:
    """`elsewhere` gives the figures of the other lessons, if a number should need them."""
    index = Index(find_figures(stages) if mentions else [])
    ties = tie_mentions(mentions, index, elsewhere)
    moved = any(figure.moved for figure in index.figures)
    return Review(ties, list(judge(ties, index)), list(remark(ties, index)), moved)
