"""The sentences that compare figures, and whether each still holds when the figures are another run's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from ..figures.figure import Amount, Figure
from ..figures.index import Index
from ..ties.comparisons import turned_round
from ..ties.rank import Tie

Sentence = Sequence[Tie]


class Outcome:
    """The lesson's printed figures, each with another value, or None if it has none."""

    def __init__(self, values: Mapping[Figure, Amount | None]) -> None:
        self.figures = {
            figure: replace(figure, new=new, moved=new != figure.new) for figure, new in values.items()
        }
        self.index = Index(list(self.figures.values()))

    def renewed(self, figure: Figure) -> Figure:
        if not figure.operands:
            return self.figures.get(figure, figure)
        # A share of a whole compares nothing, though its operands have an order.
        is_share = "/" in figure.formula and figure.operands[0].whole and abs(figure.old.value) <= 1
        operands = figure.operands if is_share else tuple(map(self.renewed, figure.operands))
        return replace(figure, new=None, operands=operands)

    def holds(self, sentence: Sentence) -> bool | None:
        leaves = (leaf for tie in sentence for figure in tie.figures[:1] for leaf in figure.leaves)
        if any(self.renewed(leaf).new is None for leaf in leaves):
            return None
        ties = [
            Tie(tie.mention, [replace(one, figure=self.renewed(one.figure)) for one in tie.good])
            for tie in sentence
        ]
        return turned_round(ties, self.index) is None


def upside_down(figures: Sequence[Figure]) -> Outcome:
    """Every order is reversed and every tie broken, so that each comparison fails."""
    values: dict[Figure, Amount | None] = {}
    for place, figure in enumerate(figures):
        values[figure] = Amount((1 + place * 1e-6) / (figure.old.value or 1e-9))
    return Outcome(values)


def comparisons(
    ties: Sequence[Tie], figures: Sequence[Figure], outcomes: Sequence[Outcome]
) -> Iterator[tuple[Sentence, list[bool | None]]]:
    probe = upside_down(figures)
    for _, group in groupby(ties, key=lambda tie: (id(tie.mention.paragraph), tie.mention.token.sentence)):
        sentence = list(group)
        results = [outcome.holds(sentence) for outcome in outcomes]
        if False in results or probe.holds(sentence) is False:
            yield sentence, results
