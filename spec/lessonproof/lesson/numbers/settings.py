"""The setting in which a number's source was confirmed. Only while it stands is the number written unasked.

A label is no identity: it can move to other code, and a sentence can move under another heading.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace as changed

from ...language.labels import number_label, plain
from ...pack.expressions import ADDRESS
from ...pack.ledger import Entry
from ...system.cache import digest_of
from ..document import Lesson, Region
from ..sentences import Mention
from .figures.addresses import Figures
from .figures.code_digests import WORD, code_digests
from .figures.figure import Figure
from .ledger.binding import said_by
from .suggest.wording import Wording

PLAINLY_BETTER = 0.3  # By so much the words must fit another figure better, to be said to name it.


def words_and_numbers(text: str) -> list[str]:
    return re.findall(r"\w+", plain(text))


def headings_of(lesson: Lesson) -> dict[Region, list[str]]:
    headings: dict[Region, list[str]] = {}
    words: list[str] = []
    for region in lesson.prose:
        headings[region] = [] if region.kind == "heading" else words
        if region.kind == "heading":
            words = words_and_numbers(region.visible)
    return headings


def addresses_in(sources: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(address for source in sources for address in ADDRESS.findall(source)))


def ends_held(rank: str) -> set[str]:
    """Whether a figure of this rank is the greatest of its column, the least, both or neither."""
    *places, count = re.findall(r"\d+", rank) or [""]
    return {end for end, place in (("greatest", "1"), ("least", count)) if place in places}


class Settings:
    def __init__(self, lesson: Lesson, figures: Figures) -> None:
        self.figures, self.headings = figures, headings_of(lesson)
        folder = lesson.runs_in or lesson.path.parent

        @cache
        def digests(figures: Figures, keeps_lists: bool) -> list[str]:
            return code_digests([stage.code for stage in figures.stages], Path(folder), keeps_lists)

        self.code_digests = digests

    def of_figure(self, address: str, mention: Mention) -> list[object]:
        figures, figure = self.figures.locate(address)
        is_by_place = figure.item is not None or not figure.name
        keys = {number_label(one.value) for one in mention.sentence.mentions if one is not mention}
        return [
            self.code_digests(figures, is_by_place)[figure.block],
            WORD.findall(figures.stages[figure.block].output) if is_by_place else None,
            figure.cells[1].name if figure.cells else None,  # The row that is the greatest or the least.
            sorted(keys & figure.labels.keys()),  # The numbers of the sentence that name its row.
        ]

    def digest(self, mention: Mention, sources: Sequence[str]) -> str | None:
        """None if no source is a figure of the lesson."""
        if not (addresses := addresses_in(sources)):
            return None
        around = self.headings.get(mention.region), *map(words_and_numbers, mention.table_labels)
        of_figures = [self.of_figure(address, mention) for address in addresses]
        return digest_of(mention.sentence.wording, around, of_figures)[:8]

    def column_of(self, address: str) -> tuple[Figure, list[Figure]]:
        """The figure, and the others of its column."""
        figures, figure = self.figures.locate(address)
        column = figures.by_column[figure.column] if figure.origin == "printed" else []
        return figure, [one for one in column if one is not figure]

    def rank(self, address: str) -> str:
        """From the greatest down, as in `2 of 5`, or `2-3 of 5` for a tie. Empty if it stands alone."""
        figure, others = self.column_of(address)
        first = 1 + sum(one.value > figure.value for one in others)
        last = 1 + sum(one.value >= figure.value for one in others)
        return f"{first}{f'-{last}' * (last > first)} of {len(others) + 1}" if others else ""

    def stamped(self, mention: Mention, entry: Entry) -> Entry:
        """The entry, confirmed in today's setting."""
        ranks = list(map(self.rank, addresses_in(entry.sources)))
        shown = self.figures.as_shown(entry.sources[0]) if entry.sources else None
        says = said_by(entry, mention.sentence.language)
        return changed(
            entry,
            setting=self.digest(mention, entry.sources),
            rank=ranks if any(ranks) else [],
            in_full=shown is not None and (Fraction(shown.value), shown.places) == (says.value, says.places),
        )

    def names_its_row(self, mention: Mention, address: str, moving: Collection[Mention]) -> bool:
        """A number of the sentence that is itself about to change names no row."""
        figure, others = self.column_of(address)
        wording, lost = (
            Wording(mention, ()),
            {number_label(one.value) for one in moving if one is not mention},
        )
        said = {label for label in figure.labels.keys() - lost if wording.repeats(label)}
        return not any(said <= other.labels.keys() for other in others)

    def has_another_rank(
        self, mention: Mention, entry: Entry, is_stale: bool, moving: Collection[Mention]
    ) -> bool:
        """It matters where the sentence speaks of a rank, or knows the row by nothing else.

        In the second case, a number that is still right is asked about only if it has been overtaken.
        """
        addresses = addresses_in(entry.sources) if entry.setting else []
        for address, old in zip(addresses, entry.rank or [""] * len(addresses)):
            new = self.rank(address)
            if new == old:
                continue
            if "extreme" in Wording(mention, ()).cues:
                return True
            is_overtaken = not ends_held(old) <= ends_held(new)
            if (is_stale or is_overtaken) and not self.names_its_row(mention, address, moving):
                return True
        return False

    @cached_property
    def label_counts(self) -> Counter[str]:
        return Counter(
            label for figure in self.figures.all if figure.origin == "printed" for label in figure.labels
        )

    def fit_of_words(self, mention: Mention, source: str) -> float:
        """How well the sentence names the source's figures. A label that few figures have tells most."""
        wording = Wording(mention, ())
        labels = (label for address in addresses_in([source]) for label in self.figures.at(address).labels)
        return sum(wording.repeats(label) / max(self.label_counts[label], 1) for label in labels)

    def names_another(self, mention: Mention, sources: Sequence[str]) -> bool:
        """Whether the words name another figure of the row or the column plainly better than its source."""
        addresses = addresses_in(sources[:1])
        if len(addresses) != 1:
            return False
        figures, figure = self.figures.locate(addresses[0])
        wording, mates = Wording(mention, ()), figures.mates_of(figure)
        best = max((wording.agreement(one.labels) for one in mates if one.value != figure.value), default=0)
        return best > wording.agreement(figure.labels) + PLAINLY_BETTER
