"""The setting in which a number's source was confirmed. Only while it stands is the number written unasked.

A label is no identity: it can move to other code, and a sentence can move under another heading.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from pathlib import Path

from msgspec import structs

from ...course.expressions import ADDRESS
from ...course.ledger import Entry
from ...language.labels import number_label, plain
from ...system.cache import digest_of
from ..model.document import Lesson, Region
from ..model.sentences import Mention
from .figures.addresses import Figures
from .figures.code_digests import WORD, code_digests
from .figures.figure import Figure
from .ledger.binding import said_by
from .suggest.context_words import Wording

PLAINLY_BETTER = 0.3  # By so much the words must fit another figure better, to be said to name it.


def words_and_numbers(text: str) -> list[str]:
    return re.findall(r"\w+", plain(text))


def headings_of(lesson: Lesson) -> dict[Region, list[list[str]]]:
    """For each paragraph, the headings that it stands under."""
    headings = {}
    above: dict[int, list[str]] = {}  # By level.
    for region in lesson.prose:
        if region.kind == "heading":
            level = len(region.text) - len(region.text.lstrip("#"))
            above = {one: words for one, words in above.items() if one < level}
        headings[region] = list(above.values())
        if region.kind == "heading":
            above[level] = words_and_numbers(region.visible)
    return headings


def addresses_in(sources: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(address for source in sources for address in ADDRESS.findall(source)))


def rank_among(figure: Figure, others: Sequence[Figure]) -> str:
    """The figure's rank from the greatest down, as in `2 of 5`, or `2-3 of 5` for a tie."""
    first = 1 + sum(one.value > figure.value for one in others)
    last = 1 + sum(one.value >= figure.value for one in others)
    return f"{first}-{last} of {len(others) + 1}" if last > first else f"{first} of {len(others) + 1}"


def ends_held(ranks: str) -> set[tuple[int, str]]:
    """The rankings in which a figure is the greatest or the least, each with that word."""
    held = set()
    for ranking, (first, last, count) in enumerate(re.findall(r"(\d+)(?:-(\d+))? of (\d+)", ranks)):
        held |= {(ranking, "greatest")} if first == "1" else set()
        held |= {(ranking, "least")} if (last or first) == count else set()
    return held


def is_like(one: Figure, other: Figure) -> bool:
    """Whether a reader could rank the two: both are counts, both shares, or both other numbers."""
    return one is not other and (one.whole, abs(one.value) <= 1) == (other.whole, abs(other.value) <= 1)


def old_place(entry: Entry) -> str:
    return str(entry.setting).partition("-")[2]


def speaks_of_a_rank(mention: Mention) -> bool:
    return "extreme" in Wording(mention, ()).cues


class Settings:
    def __init__(self, lesson: Lesson, entries: Mapping[Mention, Entry], figures: Figures) -> None:
        self.entries, self.figures, self.headings = entries, figures, headings_of(lesson)
        folder = lesson.runs_in or lesson.path.parent

        @cache
        def digests(figures: Figures, keeps_lists: bool) -> list[str]:
            return code_digests([stage.code for stage in figures.stages], Path(folder), keeps_lists)

        self.code_digests = digests

    def place(self, mention: Mention) -> str:
        """A digest of the headings above a number, and of its labels in a table."""
        return digest_of(self.headings[mention.region], *map(words_and_numbers, mention.table_labels))[:4]

    @cached_property
    def newly_taken(self) -> set[str]:
        """The places that a confirmed number has moved to."""
        moves = ((old_place(entry), self.place(one)) for one, entry in self.entries.items() if entry.setting)
        return {new for old, new in moves if old != new}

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
        """A digest of the code and words behind the sources. None if none is a figure of the lesson."""
        if not (addresses := addresses_in(sources)):
            return None
        of_figures = [self.of_figure(address, mention) for address in addresses]
        return f"{digest_of(mention.sentence.wording, of_figures)[:8]}-{self.place(mention)}"

    def rankings(self, mention: Mention, address: str) -> list[tuple[Figure, list[Figure]]]:
        """The figure with the others of its column, and with the like ones of its line.

        "The best model's recall" is picked by another column, so such a sentence has every column's ranking.
        """
        figures, figure = self.figures.locate(address)
        cells, line = [], []
        if figure.origin == "printed":
            line = figures.by_row[figure.row]
            cells = line if speaks_of_a_rank(mention) else [figure]
        elif figure.origin == "variable" and speaks_of_a_rank(mention):
            line = [one for one in figures.all if (one.origin, one.block) == ("variable", figure.block)]
        rankings = [
            (cell, [one for one in figures.by_column[cell.column] if one is not cell]) for cell in cells
        ]
        rankings.append((figure, [one for one in line if is_like(one, figure)]))
        return [(cell, others) for cell, others in rankings if others]

    def rank(self, mention: Mention, address: str) -> str:
        return ", ".join(rank_among(*ranking) for ranking in self.rankings(mention, address))

    def stamped(self, mention: Mention, entry: Entry) -> Entry:
        """The entry, confirmed in today's setting."""
        ranks = [self.rank(mention, address) for address in addresses_in(entry.sources)]
        shown = self.figures.as_shown(entry.sources[0]) if entry.sources else None
        says = said_by(entry, mention.sentence.language)
        return structs.replace(
            entry,
            setting=self.digest(mention, entry.sources),
            rank=ranks if any(ranks) else [],
            in_full=shown is not None and (Fraction(shown.value), shown.places) == (says.value, says.places),
        )

    def names_its_row(self, mention: Mention, address: str, moving: Collection[Mention]) -> bool:
        """Whether the sentence names the figure's row. A number that is about to change names nothing."""
        figure = self.figures.at(address)
        others = [one for _, own in self.rankings(mention, address) for one in own]
        wording = Wording(mention, ())
        lost = {number_label(one.value) for one in moving if one is not mention}
        said = {label for label in figure.labels.keys() - lost if wording.repeats(label)}
        return not any(said <= other.labels.keys() for other in others)

    def has_another_rank(
        self, mention: Mention, entry: Entry, is_stale: bool, moving: Collection[Mention]
    ) -> bool:
        """Whether the figure's rank has changed in a way that may make its sentence false.

        That is so if the sentence speaks of a rank, or does not name the figure's row. In the second case, a
        number that is still right is asked about only if it has been overtaken.
        """
        addresses = addresses_in(entry.sources) if entry.setting else []
        for address, old in zip(addresses, entry.rank or [""] * len(addresses)):
            new = self.rank(mention, address)
            if new == old:
                continue
            if speaks_of_a_rank(mention):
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

    def may_mean_another(self, mention: Mention, entry: Entry) -> bool:
        """Whether it swapped places with another number, or its words now name another figure."""
        is_swapped = old_place(entry) != self.place(mention) and old_place(entry) in self.newly_taken
        return is_swapped or self.names_another(mention, entry.sources)

    def names_another(self, mention: Mention, sources: Sequence[str]) -> bool:
        """Whether the words name another figure of the row or the column plainly better than its source."""
        addresses = addresses_in(sources[:1])
        if len(addresses) != 1:
            return False
        figures, figure = self.figures.locate(addresses[0])
        wording, mates = Wording(mention, ()), figures.mates_of(figure)
        best = max((wording.agreement(one.labels) for one in mates if one.value != figure.value), default=0)
        return best > wording.agreement(figure.labels) + PLAINLY_BETTER
