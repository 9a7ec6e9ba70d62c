"""Decides what a number should say now. It is rewritten only if all its good sources agree."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from ...language.messages import say
from ...language.text import Message, Text
from ..wording import cues
from ..wording.mentions import LATER, Mention
from ..wording.spelling import bare, spell, written
from .tie import Candidate, Tie

Standing = Literal[
    "traced",  # It has a source, and says what the source does.
    "stale",  # Its source has another value now.
    "unsure",  # It may be stale, and only a person can tell.
    "suspect",  # It may be only a number; if not, it is stale.
    "doubted",  # It looks like a result, and the figures do not bear it out.
    "plain",  # It is only a number.
]
SHOWN_SOURCES = 3
WORTH_A_LOOK = -2.5  # The strength from which a number is named if its source has moved.


@dataclass(frozen=True)
class Verdict:
    mention: Mention
    standing: Standing
    message: Text
    replacement: str | None = None  # For `written(mention)`.
    value: Fraction | None = None  # What the replacement says.


def new_values(mention: Mention, candidate: Candidate) -> list[Fraction]:
    """What the number should say if it quotes this candidate: none or two if that cannot be told."""
    figure, reading = candidate.figure, candidate.reading
    if candidate.updated or not figure.moved:
        return [mention.numeral.value]
    if figure.new is None:
        return []
    if reading.bound:
        return [mention.numeral.value] if reading.holds(mention.value, figure.new) else []
    return reading.values(figure.new)


def obstacle(mention: Mention, candidate: Candidate, value: Fraction) -> Text | None:
    """Why the sentence needs more than another number."""
    figure, signed = candidate.figure, mention.numeral.text[0] in "+-−–"
    if not figure.refreshed:
        return say("the output that it quotes cannot be refreshed")
    if value < 0 and not signed and (figure.operands or candidate.reading.scale < 0):
        return say("its sign has changed")
    if any(mention.repeats(label) > LATER for leaf in figure.leaves for label in leaf.lost_labels):
        return say("the words that are printed with it have changed too")
    if value == 0 and figure.new and abs(figure.new.value) > 1e-9:
        return say("it needs more digits")
    if abs(value) > 2**53:
        return say("it has too many digits")
    return None


def source(mention: Mention, candidate: Candidate) -> Message:
    values = new_values(mention, candidate)
    if not values and candidate.figure.new is None:
        return say("a figure that the code no longer gives ({name})", name=candidate.figure)
    if not values:
        return say("another bound, from {figure}", figure=candidate.figure)
    shown = " / ".join(bare(mention, value) for value in values)
    if str(candidate.figure).startswith(f"{shown} [") and not candidate.figure.operands:
        return str(candidate.figure)
    return say("{value}, from {figure}", value=shown, figure=candidate.figure)


def sources(mention: Mention, candidates: list[Candidate]) -> Message:
    """The best candidate for each outcome."""
    best: dict[tuple[Fraction, ...], Candidate] = {}
    for candidate in candidates:
        best.setdefault(tuple(new_values(mention, candidate)), candidate)
    listed, *others = (source(mention, candidate) for candidate in list(best.values())[:SHOWN_SOURCES])
    for other in others:
        listed = say("{first}; or {second}", first=listed, second=other)
    return listed


def follow(tie: Tie) -> Verdict | None:
    """The verdict on a number whose sources have moved; None if they have not."""
    mention, good = tie.mention, tie.good
    outcomes = [new_values(mention, candidate) for candidate in good]
    kept = [values == [mention.numeral.value] for values in outcomes]
    # A round number tells less than another, but it is no less likely to be stale.
    allowance = 1.5 if mention.digits % 1 and not any(kept[:1]) and not cues.other_unit(mention) else 0
    if all(kept) or tie.strength + allowance < WORTH_A_LOOK:
        return None
    facts = {"written": written(mention), "sources": sources(mention, good)}
    if tie.strength < 0:
        if mention.digits < 2 and (kept[0] or tie.strength + 2 * allowance < -1.5):
            return None
        return Verdict(
            mention, "suspect", say("{written} may be stale: if it is a result, it is now {sources}", **facts)
        )
    values = {value for outcome in outcomes for value in outcome}
    if len(values) != 1 or not all(outcomes):
        return Verdict(
            mention,
            "unsure",
            say("{written} may be stale, and is left as it is: it is now {sources}", **facts),
        )
    (value,) = values
    cause = next(filter(None, (obstacle(mention, candidate, value) for candidate in good)), None)
    forms = spell(mention, value)
    if not cause and len(forms) != 1:
        cause = (
            say("it could be {forms}", forms=" / ".join(forms)) if forms else say("its wording is unclear")
        )
    if cause:
        message = say(
            "{written} is stale, and is left as it is because {cause}: it is now {sources}",
            cause=cause,
            **facts,
        )
        return Verdict(mention, "unsure", message)
    return Verdict(mention, "stale", say("{written} is stale: it is now {sources}", **facts), forms[0], value)
