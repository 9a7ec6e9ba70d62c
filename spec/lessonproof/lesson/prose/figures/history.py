"""What each figure was when the prose was written: in the stored output, or at a revision of git.

The pairing is a guess, so it only ever leads to questions.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from operator import ne

from ....system.grouping import grouped
from .addresses import Figures, name_key, words_of
from .figure import Figure, Stage

FEWEST_STEADY = 2
SAME_CODE = 0.5  # The share of its words that a block keeps through an edit.


@dataclass(frozen=True)
class History:
    present: Figures
    earlier: Sequence[Stage]
    before: dict[Figure, Figure] = field(default_factory=dict)  # Only for those that have changed.
    gone: frozenset[Figure] = frozenset()
    knows_code: bool = False  # Without git, what the variables and constants were is unknown.

    def then(self, figure: Figure) -> Figure:
        return self.before.get(figure, figure)

    def has_moved(self, figure: Figure) -> bool:
        return figure in self.before or figure in self.gone

    @cached_property
    def moved_blocks(self) -> set[int]:
        """The blocks in which a figure has changed. One that is just no longer printed does not count."""
        return {figure.block for figure in self.before}

    @cached_property
    def suggests_more(self) -> bool:
        """Whether the code or its data has changed. One wrong digit among steady figures is a typo."""
        moved = [(new.text, old.text) for new, old in self.before.items() if new.origin in ("printed", "key")]
        steady = sum(one.origin == "printed" and one not in self.before for one in self.present.all)
        is_a_typo = len(moved) == 1 and digits_apart(*moved[0]) == 1 and steady >= FEWEST_STEADY
        return bool(self.before) and (self.knows_code or not is_a_typo)

    def may_have_moved(self, figure: Figure) -> bool:
        """Whether the figure may have changed unseen: its old value is unknown, and others did change."""
        is_known = figure.is_shown or (self.knows_code and figure.text)
        return self.suggests_more and not is_known


def digits_apart(one: str, other: str) -> int:
    """In how many characters two numerals differ. Two that have changed places count as one."""
    if len(one) != len(other):
        return len(one)
    return 1 if one != other and sorted(one) == sorted(other) else sum(map(ne, one, other))


def aligned(earlier: Sequence[Stage], stages: Sequence[Stage]) -> list[Stage]:
    """For each of today's blocks, its earlier version. A new block stands for itself."""
    pairs: dict[int, Stage] = {}
    matcher = SequenceMatcher(None, [stage.code for stage in earlier], [stage.code for stage in stages])
    for _, old_start, old_end, start, end in matcher.get_opcodes():
        olds = list(earlier[old_start:old_end])
        if len(olds) == end - start:
            pairs.update(zip(range(start, end), olds))
            continue
        for place in range(start, end):
            words = stages[place].code.split()
            shares = [SequenceMatcher(None, old.code.split(), words).quick_ratio() for old in olds[:20]]
            if max(shares, default=0) >= SAME_CODE:
                best = shares.index(max(shares))
                pairs[place] = olds[best]
                del olds[: best + 1]
    return [pairs.get(place, stage) for place, stage in enumerate(stages)]


def kind_of(figure: Figure) -> Hashable:
    return figure.origin if figure.is_shown else "code"


def named(figure: Figure) -> Hashable:
    return kind_of(figure), name_key(figure), figure.beside


def by_place(figure: Figure) -> Hashable:
    """A printed figure's row, which finds it again after its label has changed."""
    return (figure.origin in ("printed", "key") and figure.row) or figure


# From the surest sign that two figures are one to the weakest.
SIGNS: list[Callable[[Figure], Hashable]] = [
    lambda one: (one.block, named(one), words_of(one.name), words_of(one.under), one.text or one.value),
    lambda one: (one.block, named(one), words_of(one.name), words_of(one.under)),
    lambda one: (one.block, named(one)),
    lambda one: (one.block, kind_of(one), one.is_shown or one.name, one.text or one.value),
    lambda one: named(one) if one.name else one,
    by_place,
]


def differs(old: Figure, new: Figure) -> bool:
    """Whether the value has changed, as far as the printed digits can tell."""
    if new.is_shown_in_full:
        return old.value != new.value
    return abs(old.value - new.value) > (old.slack + new.slack) * (1 + 1e-9) + 1e-12 * abs(new.value) or (
        len(old.text) == len(new.text) and old.text != new.text
    )


def history_of(present: Figures, earlier: Sequence[Stage], knows_code: bool) -> History:
    """`earlier` has one stage for each block of the present."""
    if [(one.code, one.output) for one in earlier] == [(one.code, one.output) for one in present.stages]:
        return History(present, earlier, knows_code=knows_code)
    olds, news = Figures(earlier).all, present.all
    pairs: dict[Figure, Figure] = {}
    for sign in SIGNS:
        free = grouped(news, sign)
        for mark, group in grouped(olds, sign).items():
            if len(group) == len(free.get(mark, ())):
                pairs.update(zip(free[mark], group))
        taken = set(pairs.values())
        olds, news = [one for one in olds if one not in taken], [one for one in news if one not in pairs]
    before = {new: old for new, old in pairs.items() if differs(old, new)}
    gone = frozenset(one for one in olds if one.origin == "printed" or (not one.is_shown and one.name))
    return History(present, earlier, before, gone, knows_code)
