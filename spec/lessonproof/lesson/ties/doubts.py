"""What can be said of a number without knowing what the code printed before."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...language.messages import say
from ...language.text import Text
from ..figures.figure import Figure
from ..figures.index import BLOCK_FIGURES, Index, nearest
from ..wording import cues
from ..wording.mentions import EARLIER, Mention
from ..wording.spelling import written
from .evidence import Neighbourhood, salience
from .tie import Tie, told_apart
from .verdicts import Verdict

PLAUSIBLE = -1.5  # The strength from which a candidate is taken for the source, if nothing is rewritten.
FAR_AHEAD = 3.0  # By how much a suspect must beat a weak candidate.
# By how many digits the number has: what a near miss is worth, and the score that a suspect needs.
ONE_DIGIT_OFF = {1: 0.0, 2: 1.5, 3: 4.0}
WHOLE_NEEDS, DECIMAL_NEEDS = {1: 5.5, 2: 5.0, 3: 5.0}, {1: 6.5, 2: 4.0, 3: 5.0}
UNLIKE = 6.5  # What it needs if it is nothing like a short decimal.


@dataclass(frozen=True)
class Suspect:
    """A figure that the sentence seems to speak of, though the number is not its value."""

    figure: Figure
    score: float
    near_miss: bool


def one_digit_off(ours: str, theirs: str) -> bool:
    """Or with two neighbouring digits exchanged."""
    if len(ours) != len(theirs):
        return False
    wrong = [place for place, (a, b) in enumerate(zip(ours, theirs)) if a != b]
    return len(wrong) == 1 or (
        len(wrong) == 2 and wrong[1] - wrong[0] == 1 and sorted(ours) == sorted(theirs)
    )


def suspects(tie: Tie, index: Index, around: Neighbourhood, quoted: Iterable[Figure]) -> Iterator[Suspect]:
    mention, block = tie.mention, tie.mention.paragraph.blocks_before
    taken = {one.figure for one in tie.candidates} | {
        other.figures[0] for other in around.beside if other.figures
    }
    near = [*index.above(block), *index.above(block - 1), *index.above(block + 1), *quoted]
    if mention.digits >= 3 and tie.strength < PLAUSIBLE:
        near += nearest(index.named, block, BLOCK_FIGURES)
    style = f".{min(max(mention.numeral.places, 0), 20)}f"
    ours, size = format(mention.value, style), abs(mention.value)
    spread = 4 if mention.whole else 2.5
    for figure in dict.fromkeys(near):
        if figure in taken or figure.new is None or figure.operands or (figure.is_key and mention.digits > 1):
            continue
        is_alike = figure.whole == mention.whole
        if not is_alike and (figure.whole or mention.digits <= 2):
            continue
        value = 100 * figure.new.value if mention.percent and abs(figure.new.value) <= 1 else figure.new.value
        near_miss = one_digit_off(ours, format(value, style))
        if near_miss or (
            is_alike and figure.origin == "printed" and size / spread <= abs(value) <= size * spread
        ):
            score = salience(mention, figure, index) + around.support(figure)
            yield Suspect(
                figure, score + (ONE_DIGIT_OFF[min(round(mention.digits), 3)] if near_miss else 0), near_miss
            )


def is_mislabelled(tie: Tie, suspect: Suspect) -> bool:
    """Whether the sentence points to the suspect, and to none of the figures that have the number's value."""
    for candidate in tie.good:
        figure = candidate.figure
        if (
            figure.is_key
            or figure.origin == "variable"
            or (figure.origin != "printed" and candidate.score > 2)
        ):
            return False
        lead = told_apart(tie.mention, suspect.figure, figure) - told_apart(
            tie.mention, figure, suspect.figure
        )
        is_named = lead >= EARLIER and suspect.score >= candidate.score + 0.5
        is_at_hand = lead >= 0 and tie.mention.digits >= 3 and suspect.score >= candidate.score + FAR_AHEAD
        if not (is_named or (is_at_hand and not figure.operands and not suspect.near_miss)):
            return False
    return True


def wrong_fraction(mention: Mention, index: Index) -> Text | None:
    """If this is the top of a fraction that is half like one that the block above prints."""
    if not mention.fraction or not mention.fraction.startswith("#/"):
        return None
    bottom = int(mention.fraction[2:])
    printed = index.above(mention.paragraph.blocks_before)
    fractions = [(top, int(label[2:])) for top in printed for label in top.labels if label.startswith("#/")]
    if any(top.old.value * bottom == mention.value * below for top, below in fractions):
        return None
    for top, below in fractions:
        is_close = (
            mention.value / 3 <= top.old.value <= mention.value * 3 and bottom / 3 <= below <= bottom * 3
        )
        if is_close and (top.old.value == mention.value or below == bottom):
            ours, theirs = f"{mention.numeral.text}/{bottom}", f"{top.shown}/{below}"
            return say("{written} has no source; the code gives {figure}", written=ours, figure=theirs)
    return None


def without_source(tie: Tie, suspect: Suspect | None, index: Index) -> Text | None:
    """The warning, if the number looks like a result."""
    mention = tie.mention
    is_in_the_code = any(
        one.figure.origin == "constant" and one.figure.old.value == mention.value for one in tie.candidates
    )
    if is_in_the_code and mention.digits >= 2 and tie.strength > -3:
        return None
    if cues.is_mathematics(mention) or (mention.digits < 3 and cues.is_an_operand(mention)):
        return None
    needed = (WHOLE_NEEDS if mention.whole else DECIMAL_NEEDS)[min(int(mention.digits), 3)]
    if suspect and not suspect.near_miss and not mention.whole and mention.digits < 3:
        needed = UNLIKE
    if suspect and suspect.score >= max(needed, tie.score + FAR_AHEAD):
        return say(
            "{written} has no source; the code gives {figure}",
            written=written(mention),
            figure=suspect.figure,
        )
    if (
        not mention.whole
        and mention.digits >= 3
        and tie.strength < -3
        and not index.only_draws(mention.paragraph.blocks_before - 1)
    ):
        return say("{written} has no source in the code or its output", written=written(mention))
    return None


def doubt(tie: Tie, index: Index, around: Neighbourhood, quoted: Iterable[Figure]) -> Verdict:
    mention, suspect = tie.mention, None
    if message := wrong_fraction(mention, index):
        return Verdict(mention, "doubted", message)
    is_traced = tie.strength >= PLAUSIBLE
    if is_traced:
        is_looked_into = mention.digits > 1 or bool(tie.candidates[0].figure.operands)
    else:
        is_looked_into = not cues.may_be_a_year(mention)
    if is_looked_into and not mention.word and not mention.fraction:
        suspect = max(suspects(tie, index, around, quoted), key=lambda one: one.score, default=None)
    if is_traced and suspect and suspect.near_miss and tie.candidates[0].figure.operands:
        is_traced = suspect.score < tie.score + FAR_AHEAD
    if not is_traced:
        message = without_source(tie, suspect, index)
        return Verdict(
            mention, "doubted" if message else "plain", message or say("nothing ties it to a figure")
        )
    figure = tie.candidates[0].figure
    if suspect and mention.digits > 1 and is_mislabelled(tie, suspect):
        message = say(
            "{written} is {figure}, but its sentence seems to speak of {other}",
            written=written(mention),
            figure=figure,
            other=suspect.figure,
        )
        return Verdict(mention, "doubted", message)
    return Verdict(mention, "traced", say("from {figure}", figure=figure))
