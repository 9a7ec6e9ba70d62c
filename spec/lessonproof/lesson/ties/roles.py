"""The prose may mean a role and not a row: "the best score", or the score at the k that was chosen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...language.labels import idea, number_label
from ..figures.figure import Figure
from ..figures.index import Index
from ..wording import cues
from ..wording.mentions import EARLIER, Mention
from .evidence import Neighbourhood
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
    mention: Mention, candidate: Candidate, around: Neighbourhood, index: Index
) -> Iterator[tuple[Figure, bool]]:
    """Another figure is now the highest or lowest, and the number may mean that and not its row."""
    figure = candidate.figure
    heir = index.new_extreme(figure)
    if heir is None:
        return
    own = [label for label in figure.labels.keys() - heir.labels.keys() if mention.repeats(label) >= EARLIER]
    if any(label[0] != "#" for label in own):
        return
    quoted = [[one.instead_of or one.figure for one in tie.good] for tie in around.beside]
    fellows = {next((one for one in each if one.group == figure.group), figure) for each in quoted} - {figure}
    if len(fellows) > 1 and not own:
        return  # The sentence lists the rows.
    is_range = {figure, *fellows} == set(index.extremes(figure)) and cues.RANGE.search(mention.sentence)
    if not own and (is_range or cues.EXTREME.search(mention.clause(mention.before))):
        yield heir, True
        return
    # "At k = 5 it is 0.84" speaks of a row. "It bottoms out at 0.84, at k = 5" may not.
    is_led_by_its_key = any(idea(token.word) in own for token in mention.before)
    mates = (
        other for tie in around.ties for other in tie.figures if other is not figure and not other.is_key
    )
    is_of_a_row = figure.labels != heir.labels and (
        is_led_by_its_key or any(other.row == figure.row for other in mates)
    )
    if cues.EXTREME.search(mention.sentence) or not is_of_a_row:
        yield heir, False


def by_row(
    mention: Mention, candidate: Candidate, around: Neighbourhood, index: Index
) -> Iterator[tuple[Figure, bool]]:
    """In "the best tree has 30 leaves and scores 0.86", the leaves may follow the score to another row."""
    figure = candidate.figure
    if not figure.row or figure.is_key or not cues.EXTREME.search(mention.sentence):
        return
    quoted = (one.instead_of or one.figure for tie in around.beside for one in tie.good)
    for mate in (one for one in quoted if one.row == figure.row and one is not figure):
        if best := index.new_extreme(mate):
            yield from ((other, False) for other in index.group_of(figure) if other.row == best.row)


def stand_ins(tie: Tie, around: Neighbourhood, index: Index) -> Iterator[Candidate]:
    """A role is sure only if the figure that had it is."""
    is_alone = len({candidate.figure.new for candidate in tie.good}) == 1
    for candidate in (one for one in tie.good if not one.updated):
        heirs = list(by_key(candidate, around.beside, index))
        heirs = heirs or list(by_rank(tie.mention, candidate, around, index))
        for heir, surely in heirs or by_row(tie.mention, candidate, around, index):
            yield succeeded(candidate, heir, surely and is_alone)
