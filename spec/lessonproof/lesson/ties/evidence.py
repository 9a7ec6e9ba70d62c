"""What points to a figure besides its value: its labels, its place, and the numbers around."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from math import log

from ..figures.figure import Figure
from ..figures.index import Index, may_be_a_size
from ..wording import cues
from ..wording.mentions import Mention
from .tie import Tie

PRIOR = {"printed": 0.0, "constant": -0.5, "variable": -1.5, "elsewhere": -1.5}
JUST_ABOVE, ABOVE_A_HEADING, NEAR, FURTHER_DOWN = 2.5, 0.7, 0.5, -0.5
SAME_ROW, SAME_COLUMN, OTHER_UNIT = 2.5, 1.0, -4.0
EDITED = 2.0  # Few constants change in one edit, so one that had the number's value stands out.
CROWDED = 40  # Any number is somewhere in a longer output.
NEIGHBOURS = 8  # Numbers before this one that count; half as many after it do.


def nearness(mention: Mention, figure: Figure, index: Index) -> float:
    if cues.speaks_of_another_lesson(mention):
        return 2 if figure.lesson else -1
    if figure.lesson:
        return 0
    blocks_up = mention.paragraph.blocks_before - figure.block
    if blocks_up == 1:
        score = JUST_ABOVE if mention.paragraph.follows_block else ABOVE_A_HEADING
    elif blocks_up in (0, 2):
        score = NEAR
    else:
        score = 0 if blocks_up > 0 else FURTHER_DOWN
    if figure.origin == "printed":
        return score - max(log(len(index.printed[figure.block]) / CROWDED), 0)
    return min(score, 1.5)


def salience(mention: Mention, figure: Figure, index: Index) -> float:
    """How likely the sentence is to speak of the figure, whatever its value."""
    score = nearness(mention, figure, index) + mention.agreement(figure.labels)
    if not (figure.origin == "variable" and may_be_a_size(figure)):  # Prose gives sizes that are not printed.
        score += PRIOR.get(figure.origin, 0)
    if figure.origin == "constant" and figure.moved:
        score += EDITED
    if cues.counts_something_else(mention, figure.labels):
        score += OTHER_UNIT if mention.digits < 3 or cues.may_be_a_year(mention) else OTHER_UNIT / 2
    return score


def in_one_sentence(mention: Mention, other: Mention) -> bool:
    return other.paragraph is mention.paragraph and other.token.sentence == mention.token.sentence


def closeness(mention: Mention, other: Mention) -> float:
    """1 in the same clause, and less further off. A sentence builds on what came before."""
    is_earlier = other.paragraph is mention.paragraph and other.place < mention.place
    if not in_one_sentence(mention, other):
        return 0.65 if is_earlier else 0.4
    clauses_apart = abs(mention.token.clause - other.token.clause)
    return max(1 - 0.07 * clauses_apart, 0.75) if is_earlier or not clauses_apart else 0.6


class Neighbourhood:
    """The ties around one number. Numbers that stand together tend to come from one row or one column."""

    def __init__(self, mention: Mention, earlier: Sequence[Tie], later: Sequence[Tie]) -> None:
        self.ties = [*earlier[-NEIGHBOURS:], *later[: NEIGHBOURS // 2]]
        self.beside = [tie for tie in self.ties if in_one_sentence(mention, tie.mention)]
        self.just_before = [tie for tie in self.beside if tie.mention.place < mention.place and tie.figures]
        self.lines: dict[Hashable, list[tuple[Tie, float]]] = defaultdict(list)
        for tie in self.ties:
            weights: dict[Hashable, float] = defaultdict(float)
            for figure in tie.figures:
                if figure.row:
                    share = closeness(mention, tie.mention) ** 2 / len(tie.figures)
                    weights["row", figure.row] += share
                    weights["column", figure.group] += share
            for line, weight in weights.items():
                self.lines[line].append((tie, weight))

    def support(self, figure: Figure) -> float:
        """A neighbour that may quote the figure itself says nothing of its row."""
        rows = [
            weight for tie, weight in self.lines.get(("row", figure.row), ()) if figure not in tie.figures
        ]
        columns = [
            weight
            for tie, weight in self.lines.get(("column", figure.group), ())
            if figure not in tie.figures or tie not in self.beside
        ]
        first, second, *_ = [*sorted(rows, reverse=True), 0, 0]
        return SAME_ROW * (first + second / 2) + SAME_COLUMN * max(columns, default=0)

    @property
    def last_two(self) -> list[list[Figure]]:
        """The figures of each of the two numerals before it in its sentence."""
        return [tie.figures for tie in self.just_before if not tie.mention.word][-2:]
