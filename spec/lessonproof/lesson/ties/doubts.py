"""What can be said of a number without knowing what the code printed before."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...language.messages import say
from ...language.suffixes import patterns_of, readings, resuffix, said_last
from ...language.text import Text
from ...language.words import fold
from ..figures.figure import Figure
from ..figures.index import Index, nearest
from . import cues
from .mentions import EARLIER, Mention
from .rank import BLOCK_FIGURES, Tie, in_one_sentence, salience, support
from .spelling import is_partitive, written
from .verdicts import Verdict

PLAUSIBLE = -1.5  # The strength from which a candidate is taken for the source, if nothing is rewritten.
ONE_DIGIT_OFF = {1: 0.0, 2: 1.5, 3: 4.0}  # What a near miss is worth, by how many digits the number has.
# The score that a figure needs before the number is taken for a wrong quotation of it, by its digits.
WHOLE_NEEDS, DECIMAL_NEEDS = {1: 5.5, 2: 5.0, 3: 5.0}, {1: 6.5, 2: 3.5, 3: 0.0}


@dataclass(frozen=True)
class Suspect:
    """A figure that the sentence seems to speak of, though the number is not its value."""

    figure: Figure
    score: float
    near_miss: bool


def one_digit_off(mention: Mention, value: float) -> bool:
    """Or with two neighbouring digits exchanged."""
    places = min(max(mention.numeral.places, 0), 20)
    ours, theirs = f"{mention.value:.{places}f}", f"{value:.{places}f}"
    wrong = [place for place, (a, b) in enumerate(zip(ours, theirs)) if a != b]
    exchanged = len(wrong) == 2 and wrong[1] - wrong[0] == 1 and sorted(ours) == sorted(theirs)
    return len(ours) == len(theirs) and (len(wrong) == 1 or exchanged)


def suspects(
    tie: Tie, index: Index, neighbours: Sequence[Tie], quoted: Sequence[Figure]
) -> Iterator[Suspect]:
    mention = tie.mention
    block = mention.paragraph.blocks_before
    taken = {candidate.figure for candidate in tie.candidates}
    for other in neighbours:
        if in_one_sentence(mention, other.mention):
            taken.update(other.figures[:1])
    near = [figure for above in (1, 2, 0) for figure in index.printed.get(block - above, [])[-BLOCK_FIGURES:]]
    near += [figure for figure in nearest(index.named, block, BLOCK_FIGURES) if mention.digits >= 3]
    for figure in dict.fromkeys([*near, *quoted]):
        if figure in taken or figure.new is None or figure.operands:
            continue
        value = figure.new.value * (100 if mention.percent and abs(figure.new.value) <= 1 else 1)
        near_miss = one_digit_off(mention, value) and (mention.digits > 2 or figure.whole == mention.whole)
        alike = figure.whole == mention.whole and abs(value) / 4 <= abs(mention.value) <= abs(value) * 4
        if near_miss or (alike and figure.origin == "printed"):
            score = salience(mention, figure, index) + support(mention, figure, neighbours)
            yield Suspect(figure, score + near_miss * ONE_DIGIT_OFF[min(round(mention.digits), 3)], near_miss)


def mislabelled(tie: Tie, suspect: Suspect) -> bool:
    """Whether the sentence names the suspect, and not the figure that has the number's value."""
    mention, theirs = tie.mention, suspect.figure.labels
    for candidate in tie.good:
        ours = candidate.figure.labels
        if candidate.figure.origin != "printed" and (
            candidate.score > 2 or candidate.figure.origin == "variable"
        ):
            return False
        for_us = max(
            (mention.repeats(label) * ours[label] for label in ours.keys() - theirs.keys()), default=0
        )
        for_them = max(
            (mention.repeats(label) * theirs[label] for label in theirs.keys() - ours.keys()), default=0
        )
        if for_them < for_us + EARLIER or suspect.score < candidate.score + 0.5:
            return False
    return True


def wrong_fraction(tie: Tie, index: Index) -> Figure | None:
    """A fraction that the block above prints, if this is the top of one that it does not."""
    mention = tie.mention
    if not mention.fraction or mention.fraction[1] != "/" or cues.names_something(mention):
        return None
    bottom = int(mention.fraction[2:])
    printed = index.printed.get(mention.paragraph.blocks_before - 1, [])
    tops = [(one, int(label[2:])) for one in printed for label in one.labels if label.startswith("#/")]
    if any(one.new and one.new.value * bottom == mention.value * below for one, below in tops):
        return None
    return next((one for one, below in tops if one.old.value == mention.value or below == bottom), None)


def doubt(tie: Tie, index: Index, neighbours: Sequence[Tie], quoted: Sequence[Figure]) -> Verdict:
    mention, text = tie.mention, written(tie.mention)
    traced = tie.strength >= PLAUSIBLE
    if mention.word or mention.fraction or (cues.may_be_a_year(mention) and not traced):
        found = []
    else:
        found = sorted(suspects(tie, index, neighbours, quoted), key=lambda suspect: -suspect.score)
    if top := wrong_fraction(tie, index):
        below = next(label[1:] for label in top.labels if label.startswith("#/"))
        fraction = mention.numeral.text + (mention.fraction or "")[1:]
        message = say(
            "{written} has no source; the code gives {figure}", written=fraction, figure=top.shown + below
        )
        return Verdict(mention, "doubted", message)
    if traced and found and found[0].near_miss and tie.candidates[0].figure.operands:
        traced = found[0].score < tie.candidates[0].score + 3
    if traced:
        figure = tie.candidates[0].figure
        if found and mention.digits > 1 and mislabelled(tie, found[0]):
            message = say(
                "{written} is {figure}, but its sentence seems to speak of {other}",
                written=text,
                figure=figure,
                other=found[0].figure,
            )
            return Verdict(mention, "doubted", message)
        return Verdict(mention, "traced", say("from {figure}", figure=figure))
    needed = (WHOLE_NEEDS if mention.whole else DECIMAL_NEEDS)[min(int(mention.digits), 3)]
    chance = tie.candidates[0].score + 3 if tie.candidates else 0
    if found and found[0].score >= max(needed, chance, 5 - 1.5 * (mention.digits < 3)):
        message = say(
            "{written} has no source; the code gives {figure}", written=text, figure=found[0].figure
        )
        return Verdict(mention, "doubted", message)
    if not needed and not tie.candidates or not needed and tie.strength < -3:
        return Verdict(
            mention, "doubted", say("{written} has no source in the code or its output", written=text)
        )
    return Verdict(mention, "plain", say("nothing ties it to a figure"))


def misfit_suffix(mention: Mention) -> Text | None:
    """A Turkish suffix that belongs to another number."""
    if mention.language != "tr" or not mention.ending or mention.fraction:
        return None
    suffix, word = fold(mention.ending[1], "tr"), said_last(mention.numeral.text)
    as_half = mention.numeral.text.endswith(",5") and suffix in readings("buçuk")
    if as_half or suffix in readings(word) or not patterns_of(suffix, word):
        return None
    forms = " / ".join(resuffix(suffix, word, word, is_partitive(mention)))
    return say(
        "the suffix of {written} does not fit: the number ends in “{word}”, which takes {forms}",
        written=written(mention),
        word=word,
        forms=forms,
    )
