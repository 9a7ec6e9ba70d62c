"""The way in: a lesson's paragraphs and blocks to a verdict on each of its numbers."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from ...language.messages import say
from ...language.text import Text
from ..figures.figure import Figure, Stage, find_figures
from ..figures.index import Index
from ..wording import cues
from ..wording.mentions import Mention
from ..wording.spelling import misfit_suffix, written
from .comparisons import contradictions, turned_round
from .doubts import doubt
from .evidence import NEIGHBOURS, Neighbourhood
from .rank import tie_mentions
from .tie import Tie
from .verdicts import Verdict, follow

REMEMBERED = 40  # How many of the figures last quoted a summary may come back to.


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


def may_be_a_result(tie: Tie) -> bool:
    mention, best = tie.mention, next(iter(tie.candidates), None)
    if best and best.figure.origin in ("constant", "variable") and best.figure.old.value == mention.value:
        return False
    if cues.may_be_a_year(mention) or (
        cues.other_unit(mention) and (mention.digits < 2 or mention.value % 5 == 0)
    ):
        return cues.is_rough(mention) and mention.digits < 2 and bool(mention.value % 5)
    if mention.word or (mention.whole and mention.digits == 1):
        return cues.is_rough(mention) or cues.RATIO.match(mention.clause(mention.after, 1)) is not None
    return True


def is_left_behind(tie: Tie, verdict: Verdict, around: Neighbourhood) -> bool:
    """A number with no sure source, among others that are stale, has probably gone stale with them."""
    if verdict.standing not in ("plain", "doubted", "traced"):
        return False
    near = [
        other for other in around.ties if other.mention.paragraph is tie.mention.paragraph and other.figures
    ]
    if not any(one.figure.moved and not one.updated for other in near for one in other.good):
        return False
    if verdict.standing == "traced":
        best = tie.candidates[0]
        if (best.score >= 3 if best.updated else tie.strength >= 0) or best.figure.is_key:
            return False
    return may_be_a_result(tie)


def names_a_lost_row(tie: Tie, around: Neighbourhood, index: Index) -> bool:
    """As the 6 does in "it bottoms out at 118, at depth 6", once another depth is the best."""
    rows = (one.instead_of for other in around.beside for one in other.good if one.instead_of)
    return any(key.old.value == tie.mention.value for key in map(index.key_of, rows) if key)


def judge(ties: Sequence[Tie], index: Index) -> Iterator[Verdict]:
    quoted: deque[Figure] = deque(maxlen=REMEMBERED)
    for place, tie in enumerate(ties):
        earlier, later = ties[max(place - NEIGHBOURS, 0) : place], ties[place + 1 : place + NEIGHBOURS]
        around = Neighbourhood(tie.mention, earlier, later)
        verdict = follow(tie) or doubt(tie, index, around, quoted)
        if is_left_behind(tie, verdict, around):
            message = say(
                "{written} has no source, and the figures beside it have changed",
                written=written(tie.mention),
            )
            verdict = Verdict(tie.mention, "suspect", message)
        elif verdict.standing in ("plain", "traced") and names_a_lost_row(tie, around, index):
            message = say(
                "{written} may be stale: another row is now the highest or lowest",
                written=written(tie.mention),
            )
            verdict = Verdict(tie.mention, "suspect", message)
        quoted.extend(tie.figures[:1])
        yield verdict


def remark(ties: Sequence[Tie], index: Index) -> Iterator[Remark]:
    for _, group in groupby(ties, key=lambda tie: (tie.mention.paragraph, tie.mention.token.sentence)):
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


@lru_cache(maxsize=8)
def index_of(stages: tuple[Stage, ...]) -> Index:
    """Under `--watch`, an edit of the prose finds it ready."""
    drawing = {block for block, stage in enumerate(stages) if re.search(r"plot|plt\.|sns\.", stage.code)}
    return Index(find_figures(stages), drawing)


def review(
    mentions: Sequence[Mention], stages: Sequence[Stage], elsewhere: Callable[[], Index] | None = None
) -> Review:
    """`elsewhere` gives the figures of the other lessons, if a number should need them."""
    index = index_of(tuple(stages) if mentions else ())
    ties = tie_mentions(mentions, index, elsewhere)
    moved = any(figure.moved for figure in index.figures)
    return Review(ties, list(judge(ties, index)), list(remark(ties, index)), moved)
