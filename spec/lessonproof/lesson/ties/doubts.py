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
from .tie import ALREADY_UPDATED, Candidate, Tie, told_apart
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
        if mention.percent and not figure.percent and abs(figure.new.value) > 1 and mention.digits < 3:
            continue
        near_miss = one_digit_off(ours, format(value, style))
        if near_miss or (
            is_alike and figure.origin == "printed" and size / spread <= abs(value) <= size * spread
        ):
            score = salience(mention, figure, index) + around.support(figure)
            yield Suspect(
                figure, score + (ONE_DIGIT_OFF[min(round(mention.digits), 3)] if near_miss else 0), near_miss
            )


def decimals(figure: Figure) -> int:
    """As it is printed. All floats that are printed in full are alike."""
    return min(len(figure.shown.rstrip("%").partition(".")[2]), 10)


def yields_to(mention: Mention, candidate: Candidate, suspect: Suspect) -> bool:
    """Whether the sentence points to the suspect, and not to a figure that has the number's value."""
    figure, other = candidate.figure, suspect.figure
    is_a_setting = figure.origin == "constant" and figure.old.value == mention.value and mention.digits >= 3
    if figure.is_key or figure.origin == "variable" or is_a_setting:
        return False
    lead = told_apart(mention, other, figure) - told_apart(mention, figure, other)
    is_ahead = lead >= EARLIER and suspect.score >= candidate.score + 0.5
    if figure.origin != "printed":
        return is_ahead and candidate.score <= 2
    if (
        figure.labels
        and figure.labels.keys() < other.labels.keys()
        and figure.block == other.block
        and figure.whole
    ):
        return False  # In a confusion matrix, the diagonal's labels are among those of every other cell.
    if is_ahead:
        return True
    # With no label to go by, a figure from far away yields to a like one in the block above.
    is_comparable = bool(other.labels) or decimals(other) == mention.numeral.places
    is_at_hand = is_comparable and mention.digits >= 3 and not suspect.near_miss
    return is_at_hand and lead >= 0 and suspect.score >= candidate.score + FAR_AHEAD


def is_pasted(tie: Tie, around: Neighbourhood, suspect: Suspect) -> bool:
    """As in "a slope of 1.126 and an intercept of 1.126", where the code prints that figure once."""
    mention = tie.mention
    if mention.whole or mention.digits < 3 or suspect.score < FAR_AHEAD:
        return False
    is_twice = any(other.mention.numeral.text == mention.numeral.text for other in around.beside)
    printed = {candidate.figure for candidate in tie.candidates if candidate.figure.origin == "printed"}
    return is_twice and len(printed) == 1 and not cues.is_an_operand(mention)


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


def stands_among_results(mention: Mention, around: Neighbourhood) -> bool:
    """A number that is not round, in a paragraph that quotes the block above it."""
    is_round = mention.digits < 2 or (mention.numeral.places == 0 and mention.value % 5 == 0)
    if (
        is_round
        or mention.word
        or mention.fraction
        or cues.may_be_a_year(mention)
        or cues.other_unit(mention)
    ):
        return False
    above = mention.paragraph.blocks_before - 1
    near = (
        tie for tie in around.ties if tie.mention.paragraph is mention.paragraph and tie.mention.digits >= 2
    )
    quoting = [
        tie for tie in near if any(one.origin == "printed" and one.block == above for one in tie.figures)
    ]
    return len(quoting) >= 2 or any(tie in around.beside for tie in quoting)


def without_source(tie: Tie, suspect: Suspect | None, index: Index, around: Neighbourhood) -> Text | None:
    """The warning, if the number looks like a result."""
    mention = tie.mention
    is_in_the_code = any(
        one.figure.origin == "constant" and one.figure.old.value == mention.value for one in tie.candidates
    )
    if is_in_the_code and mention.digits >= 2 and tie.strength > -3:
        return None
    if cues.is_mathematics(mention) or (mention.digits < 3 and cues.is_an_operand(mention)):
        return None
    if cues.multiplier(mention) > 1 and not (suspect and suspect.near_miss and not mention.whole):
        return None  # "8 billion people" is seldom a result.
    needed = (WHOLE_NEEDS if mention.whole else DECIMAL_NEEDS)[min(int(mention.digits), 3)]
    if suspect and not suspect.near_miss and not mention.whole and mention.digits < 3:
        needed = UNLIKE
    if suspect and suspect.score >= max(needed, tie.score + FAR_AHEAD):
        return say(
            "{written} has no source; the code gives {figure}",
            written=written(mention),
            figure=suspect.figure,
        )
    is_precise = not mention.whole and mention.digits >= 3
    is_read_off = index.only_draws(mention.paragraph.blocks_before - 1)
    if (is_precise or stands_among_results(mention, around)) and tie.strength < -3 and not is_read_off:
        return say("{written} has no source in the code or its output", written=written(mention))
    return None


def doubt(tie: Tie, index: Index, around: Neighbourhood, quoted: Iterable[Figure]) -> Verdict:
    mention, suspect = tie.mention, None
    if message := wrong_fraction(mention, index):
        return Verdict(mention, "doubted", message)
    is_updated = bool(tie.candidates) and tie.candidates[0].updated
    is_traced = tie.strength >= PLAUSIBLE + (ALREADY_UPDATED if is_updated else 0)
    if is_traced:
        is_looked_into = mention.digits > 1 or bool(tie.candidates[0].figure.operands)
    else:
        is_looked_into = not cues.may_be_a_year(mention)
    if is_looked_into and not mention.word and not mention.fraction:
        suspect = max(suspects(tie, index, around, quoted), key=lambda one: one.score, default=None)
    if is_traced and suspect and suspect.near_miss and tie.candidates[0].figure.operands:
        is_traced = suspect.score < tie.score + FAR_AHEAD
    if not is_traced:
        message = without_source(tie, suspect, index, around)
        return Verdict(
            mention, "doubted" if message else "plain", message or say("nothing ties it to a figure")
        )
    figure = tie.candidates[0].figure
    if (
        suspect
        and mention.digits > 1
        and not cues.bound(mention)
        and all(yields_to(mention, one, suspect) for one in tie.good)
    ):
        message = say(
            "{written} is {figure}, but its sentence seems to speak of {other}",
            written=written(mention),
            figure=figure,
            other=suspect.figure,
        )
        return Verdict(mention, "doubted", message)
    if suspect and is_pasted(tie, around, suspect):
        message = say(
            "{written} stands twice in its sentence; should one be {other}?",
            written=written(mention),
            other=suspect.figure,
        )
        return Verdict(mention, "doubted", message)
    return Verdict(mention, "traced", say("from {figure}", figure=figure))
