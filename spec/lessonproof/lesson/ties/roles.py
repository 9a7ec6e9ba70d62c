"""The prose may mean a role and not a row: "the best score", or the score at the k that was chosen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...language.labels import number_label
from ..figures.figure import Figure
from ..figures.index import Index
from ..wording import cues
from ..wording.mentions import EARLIER, Mention
from .tie import MARGIN, Candidate, Tie


def succeeded(candidate: Candidate, heir: Figure, surely: bool) -> Candidate:
    """A figure that had the candidate's value and has the heir's. It wins outright, or is as good."""
    figure = replace(heir, origin="role", old=candidate.figure.old, moved=True)
    lead = 2 * MARGIN if surely else -0.01
    return replace(candidate, figure=figure, instead_of=candidate.figure).plus(lead)


def by_key(candidate: Candidate, beside: Sequence[Tie], index: Index) -> Iterator[tuple[Figure, bool]]:
    """A result that named the figure's row, as "best k" does, now names another."""
    figure = candidate.figure
    own = index.key_of(figure)
    for tie in beside if own else ():
        for key in tie.figures:
            if (
                own
                and key.moved
                and key.new
                and key.old.value == own.old.value
                and key.labels.keys() & own.labels.keys()
            ):
                label = number_label(key.new.value)
                if heir := next((other for other in index.group_of(figure) if label in other.labels), None):
                    yield heir, all(other.moved for other in tie.figures)


def by_rank(
    mention: Mention, candidate: Candidate, beside: Sequence[Tie], index: Index
) -> Iterator[tuple[Figure, bool]]:
    """Another figure is now the highest or lowest, and the sentence does not name this one's row."""
    figure = candidate.figure
    heir = index.new_extreme(figure)
    if heir is None:
        return
    if any(mention.repeats(label) >= EARLIER for label in figure.labels.keys() - heir.labels.keys()):
        return
    quoted = {other.instead_of or other.figure for tie in beside for other in tie.good}
    fellows = {other for other in quoted if other.group == figure.group}
    if len(fellows) > 1:
        return  # The sentence lists the rows.
    is_range = {figure, *fellows} == set(index.extremes(figure)) and cues.RANGE.search(mention.sentence)
    if is_range or cues.EXTREME.search(mention.clause(mention.before)):
        yield heir, True
    elif cues.EXTREME.search(mention.sentence) or figure.labels == heir.labels:
        yield heir, False


def stand_ins(tie: Tie, beside: Sequence[Tie], index: Index) -> Iterator[Candidate]:
    """A role is sure only if the figure that had it is."""
    is_alone = len({candidate.figure.new for candidate in tie.good}) == 1
    for candidate in tie.good:
        if not candidate.updated:
            for heir, surely in (
                *by_key(candidate, beside, index),
                *by_rank(tie.mention, candidate, beside, index),
            ):
                yield succeeded(candidate, heir, surely and is_alone)
