"""All that a number may mean, each with the features that the ranker weighs."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from ....language.numerals import LARGEST
from ....system.grouping import grouped
from ...model.sentences import Mention
from ..figures.figure import Figure
from ..figures.history import History, digits_apart
from .context_words import EARLIER, IN_CLAUSE, TIME, Wording
from .index import MOST_ALIKE, Index, fit_of, is_a_size, is_set_in_code, nearest
from .readings import Operation, Reading, operations_on, readings_of

Features = dict[str, float]
# With these limits, the work for one number is the same in a lesson of any length.
MOST_NEAR, MOST_OPERANDS, NEIGHBOURS = 120, 14, 6
PLAINLY_SAID = 0.3  # How surely a neighbour must quote a figure for a near miss to be worked out from it.


@dataclass(frozen=True, eq=False)
class Candidate:
    """One thing that a number may mean. With no figures it is "no result", or a result of unknown source."""

    features: Features
    figures: tuple[Figure, ...] = ()
    reading: Reading = Reading(1, 0)
    operation: Operation | None = None
    lesson: str = ""  # The other lesson that prints its figure.

    @property
    def is_unknown(self) -> bool:
        return "unknown" in self.features

    @property
    def fits(self) -> bool:
        """Whether the number equals it, either now or before the change."""
        return "fits" in self.features

    @property
    def value(self) -> float | None:
        """What the number should say now, unless the arithmetic fails."""
        first, last = self.figures[0].value, self.figures[-1].value
        value = self.operation.compute(first, last) if self.operation else first
        return self.reading.says(value) if abs(value) < LARGEST else None


def digits_off(mention: Mention, value: float) -> int:
    style = f".{min(max(mention.numeral.places, 0), 20)}f"
    return digits_apart(format(mention.value, style), format(value, style))


class Number:
    """A mention with what is known of it before any ranking."""

    def __init__(self, wording: Wording, index: Index) -> None:
        self.wording, self.mention, self.index = wording, wording.mention, index
        self.readings = readings_of(wording)
        self.fitting: dict[Figure, Reading] = {}
        for reading in self.readings:
            for figure in index.fitting(self.mention, reading):
                self.fitting.setdefault(figure, reading)
        self.neighbours: list[tuple[Number, float]] = []  # Each with how close it stands.
        self.quoted_before: dict[Figure, None] = {}  # A set would be in another order in each run.
        # The share of the other numerals there that quote a figure.
        self.lesson_share = self.paragraph_share = 0.0
        self.repeats = 0  # How often the prose has this number elsewhere. A typo seldom comes twice.
        self.seen: dict[Figure, Features] = {}

    @cached_property
    def quotes(self) -> dict[Figure, float]:
        """The figures that the number equals, each with the chance that it is the one that is meant."""
        weights = {
            figure: math.exp(3 * self.agreement(figure) + 2 * self.is_above(figure))
            for figure, reading in self.fitting.items()
            if figure.origin in ("printed", "key", "total") and not reading.oddity
        }
        total = sum(weights.values()) + 10 ** (2.5 - self.mention.digits)
        return {figure: weight / total for figure, weight in weights.items()}

    @cached_property
    def around(self) -> dict[Hashable, float]:
        """How plainly the numbers around it quote each figure, row and column."""
        found: dict[Hashable, float] = defaultdict(float)
        for other, closeness in self.neighbours:
            for figure, weight in other.quotes.items():
                marks = [figure, ("row", figure.row), ("column", figure.column), ("block", figure.block)]
                if figure in self.quotes or figure.origin == "total":
                    marks = [figure]  # A number that may be this very figure says nothing of its row.
                for mark in marks:
                    found[mark] = max(found[mark], closeness * weight)
        return dict(found)

    @cached_property
    def just_before(self) -> set[Figure]:
        """What the number before it in its sentence may quote. A list often keeps the order of the output."""
        earlier = [
            other
            for other, _ in self.neighbours
            if other.mention.sentence is self.mention.sentence and other.mention.place < self.mention.place
        ]
        return {figure for other in earlier[-1:] for figure, weight in other.quotes.items() if weight > 0.2}

    def is_above(self, figure: Figure) -> bool:
        return self.mention.sentence.blocks_before - figure.block == 1

    def agreement(self, figure: Figure) -> float:
        return self.wording.agreement(figure.labels)

    def salience(self, figure: Figure) -> Features:
        """The features that point to a figure whatever its value: its labels, its place, its neighbours."""
        if figure in self.seen:
            return self.seen[figure]
        sentence, around, cues = self.mention.sentence, self.around, self.wording.cues
        blocks_up, agreement = sentence.blocks_before - figure.block, self.agreement(figure)
        cell, extreme = figure.cells or (figure, None)
        features = {
            "literal" if figure.origin == "variable" and figure.text else figure.origin: 1,
            "label": agreement,
            "no label repeated": bool(figure.labels) and not agreement,
            "block above": self.is_above(figure),
            "block above, no heading between": self.is_above(figure) and sentence.follows_block,
            "block below": blocks_up <= 0 and figure.is_shown,
            "neighbour's row": around.get(("row", cell.row), 0),
            "neighbour's column": around.get(("column", cell.column), 0),
            "neighbour's block": around.get(("block", figure.block), 0),
            "printed after the number before": self.index.previous.get(cell) in self.just_before,
            "quoted before": cell in self.quoted_before,
            "crowded": math.log1p(len(self.index.by_block[figure.block]) / 10) * figure.is_shown,
        }
        if extreme:
            del features[figure.origin]
            features["role" if cell is extreme else "role's row"] = 1
            features["role, as it says"] = "extreme" in cues
            features["role's extreme is quoted"] = around.get(extreme, 0)
        self.seen[figure] = features
        return features

    def outshone(self, figure: Figure) -> float:
        """By how much the sentence names another figure of its row or column better."""
        others = [
            *self.index.by_row[figure.row][:MOST_ALIKE],
            *self.index.by_column[figure.column][:MOST_ALIKE],
        ]
        best = max((self.salience(other)["label"] for other in others), default=0)
        return max(best - self.salience(figure)["label"], 0)

    def named_in_full(self, figure: Figure) -> int:
        """1 or 2 if the sentence repeats every word of the figure's name, and it has at least two. Else 0."""
        labels = [label for label, weight in figure.labels.items() if weight == 1 and label[0] != "="]
        is_named = figure.origin == "printed" and all(
            self.wording.repeats(label) >= EARLIER for label in labels
        )
        return min(len(labels), 3) - 1 if is_named and labels else 0

    @cached_property
    def names_a_figure(self) -> int:
        """How fully the sentence names some figure that no number near this one has quoted."""
        return max((self.named_in_full(one) for one in self.in_view if one not in self.around), default=0)

    def swap(self, figure: Figure) -> Features:
        """The features of a mix-up with another figure of its row or column, as the other set's score."""
        mates = [one for one in self.quotes if one.row == figure.row or one.column == figure.column]
        if not mates or figure.origin != "printed":
            return {}
        mate = max(mates, key=self.quotes.__getitem__)

        def named(one: Figure, other: Figure) -> float:
            return max(map(self.wording.repeats, one.labels.keys() - other.labels.keys()), default=0)

        return {
            "swap": 1,
            "swap, by digit": min(self.mention.digits, 4),
            "swap, the figure is named": named(figure, mate),
            "swap, the mate is named": named(mate, figure),
            "swap, a neighbour says the mate": self.around.get(mate, 0),
            "swap, the mate is quoted before": mate in self.quoted_before,
            "swap, of many": math.log(
                len(self.index.by_row[mate.row]) + len(self.index.by_column[mate.column])
            ),
        }

    def quoting(self, figure: Figure, reading: Reading) -> Candidate:
        mention, old = self.mention, self.index.history.then(figure)
        was_fit = fit_of(mention, reading, old)
        digits = min(mention.digits, 4)
        is_exact = abs(old.value * reading.scale - mention.value) <= old.slack * abs(reading.scale) + 1e-9
        is_as_printed = old.slack * abs(reading.scale) >= reading.step * 0.49 or not old.slack
        features = self.salience(figure) | {
            "fits": 1,
            "fits, by digit": digits,
            "fits only now": not was_fit,
            "fits and has moved": was_fit and old is not figure,
            "fits exactly": is_exact and is_as_printed,
            "whole for a fraction": mention.whole and not figure.whole and not self.wording.is_rough,
            "fraction for a whole": figure.whole and not mention.whole,
            "fits the code, by digit": digits * (not figure.is_shown),
            "outshone": self.outshone(figure),
            "neighbour says the same": self.around.get(figure, 0),
            reading.oddity: 1,
        }
        return Candidate(features, (figure,), reading)

    def missing(self, figure: Figure) -> Candidate | None:
        """The candidate for a figure that the sentence may speak of, though the number is not its value."""
        mention, history = self.mention, self.index.history
        old = history.then(figure)
        reading = self.readings[0]
        if mention.percent and abs(old.value) > 1.5 and not figure.text.endswith("%"):
            reading = self.readings[1] if not mention.word else reading
        value = reading.says(old.value)
        ratio = abs(math.log((abs(value) + reading.step) / (abs(mention.value) + reading.step)))
        is_hidden, off = history.may_have_moved(figure), digits_off(mention, value)
        if figure in history.gone or figure.whole != mention.whole and not mention.percent and off > 1:
            return None
        is_the_seed = is_hidden and "seed" in figure.labels and self.wording.names_the_seed
        if (ratio > 2.5 and not is_the_seed) or (figure.whole and mention.percent):
            return None
        features = self.salience(figure) | {
            "misses": 1,
            "misses, by ratio": min(ratio, 2.5),
            "misses the seed": is_the_seed,
            "misses one digit": off == 1,
            "misses one digit, by digit": (off == 1) * min(mention.digits, 4),
            "misses, by label": self.salience(figure)["label"],
            "misses, and may have moved unseen": is_hidden,
            "misses the code": not figure.is_shown,
            "misses a named setting": (is_hidden and bool(figure.text)) * self.salience(figure)["label"],
            "neighbour says that": self.around.get(figure, 0),
            "misses, outshone": self.outshone(figure),
            "misses, named in full": self.named_in_full(figure),
        }
        features |= self.swap(figure)
        return Candidate(features, (figure,), reading)

    @cached_property
    def in_view(self) -> list[Figure]:
        """The figures that it may be meant for or worked out from, whatever their values."""
        block, index = self.mention.sentence.blocks_before, self.index
        named = [
            figure
            for alike in self.wording.context.values()
            for word, weight in alike.items()
            if weight >= IN_CLAUSE
            for figure in nearest(index.by_label.get(word[:4], ()), self.mention, MOST_ALIKE)
        ]
        quoted = [figure for other, _ in self.neighbours for figure in other.quotes]
        near = [*index.by_block[block - 1][-MOST_NEAR:], *index.by_block[block - 2][-MOST_ALIKE:]]
        return list(dict.fromkeys([*quoted, *named, *near, *self.quoted_before]))

    def operands(self) -> dict[Figure, float]:
        """The figures that the number may be worked out from, each with how surely a neighbour quotes it."""
        said: dict[Figure, float] = defaultdict(float)
        for other, closeness in self.neighbours:
            for figure, reading in other.fitting.items():
                is_a_setting = not figure.is_shown and figure.name and not reading.oddity
                sure = other.quotes.get(figure, 0.5 * bool(is_a_setting and other.mention.digits > 1))
                said[figure] = max(said[figure], closeness * sure)

        def prominence(figure: Figure) -> float:
            seen = self.salience(figure)
            near = seen["block above"] + seen["neighbour's row"] + seen["neighbour's column"]
            return 3 * said[figure] + seen["label"] + near / 2 + seen["quoted before"] / 2

        pool = [
            one
            for one in dict.fromkeys([*self.in_view, *said])
            if one.origin in ("printed", "variable") or said[one]
        ]
        chosen = sorted(pool, key=prominence, reverse=True)[:MOST_OPERANDS]
        sizes = {one.value: one for one in reversed(nearest(self.index.sizes, self.mention, MOST_ALIKE))}
        return {figure: said[figure] for figure in (*chosen, *list(sizes.values())[-4:])}

    def worked_out(self) -> Iterator[Candidate]:
        mention, history, operands = self.mention, self.index.history, self.operands()
        readings = [one for one in self.readings if one.scale > 0 and one.oddity != "percent as printed"]
        for first, second in product(operands, repeat=2):
            old, other = history.then(first), history.then(second)
            for operation in operations_on(old, other, self.wording):
                value = operation.compute(old.value, other.value)
                for reading in readings:
                    is_said = min(operands[first], operands[second]) > PLAINLY_SAID and not reading.oddity
                    if is_said and abs(value) < LARGEST and digits_off(mention, value * reading.scale) == 1:
                        features = {
                            "arithmetic misses one digit": 1,
                            "arithmetic misses, by digit": min(mention.digits, 4),
                        }
                        features |= self.arithmetic(operation, first, second)
                        yield Candidate(features, tuple(dict.fromkeys((first, second))), reading, operation)
                    if not abs(value * reading.scale - mention.value) < 3 * reading.step:
                        continue
                    slack = operation.slack(old, other)
                    if slack * reading.scale < 2.5 * reading.step and reading.fits(
                        mention.value, value, slack
                    ):
                        is_exact = abs(reading.says(value) - mention.value) <= slack * reading.scale + 1e-9
                        features = self.arithmetic(operation, first, second) | {
                            "fits": 1,
                            "arithmetic, by digit": min(mention.digits, 4),
                            "operands are said": operands[first] + operands[second],
                            "both operands are said": min(operands[first], operands[second]),
                            "comes out whole": mention.whole and is_exact,
                            "rounded to whole": mention.whole and not is_exact and not self.wording.is_rough,
                            "arithmetic, " + reading.oddity: bool(reading.oddity),
                        }
                        yield Candidate(features, tuple(dict.fromkeys((first, second))), reading, operation)

    def arithmetic(self, operation: Operation, first: Figure, second: Figure) -> Features:
        seen = [self.salience(first), self.salience(second)]
        is_pair = first is not second and first.row is not None
        return {
            operation.name: 1,
            "arithmetic, as it says": operation.cue in self.wording.cues,
            "operands' labels": sum(one["label"] for one in seen) / 2,
            "operands above": sum(one["block above"] for one in seen) / 2,
            "operands quoted before": sum(one["quoted before"] for one in seen) / 2,
            "operands in a neighbour's row": sum(one["neighbour's row"] for one in seen) / 2,
            "operands not printed": sum(not one.is_shown for one in (first, second)) / 2,
            "operand is a size": is_a_size(second) and second.whole,
            "operands in one row": is_pair and first.row == second.row,
            "operands in one column": is_pair and first.column == second.column,
            "operands share a label": first is not second
            and not first.labels.keys().isdisjoint(second.labels),
        }

    def no_result(self) -> Candidate:
        mention, wording = self.mention, self.wording
        is_in_code = any(one.origin == "constant" and not how.oddity for one, how in self.fitting.items())
        is_joined = re.search(r"[0-9][.:]\Z|[^\W\d]-\Z", mention.text_before) or re.match(
            r"[.:][0-9]", mention.text_after
        )
        years = [one for one in mention.sentence.mentions if is_a_year(one)]
        return Candidate(
            {
                "no result": 1,
                "no result, by digit": min(mention.digits, 4),
                "no result, whole": mention.whole,
                "no result, round": mention.digits % 1 > 0
                or mention.numeral.text[-1] == "5"
                and mention.digits < 3,
                "no result, in words": mention.word is not None,
                "no result, a year": mention in years,
                "no result, beside a year": bool(years) and mention not in years,
                "no result, a level": mention.percent
                and mention.value in (90, 95, 99)
                and "level" in wording.cues,
                "no result, a time": wording.is_a_time,
                "no result, an aside": "aside" in wording.cues,
                "no result, in the code": is_in_code,
                "no result, part of a name": bool(is_joined),
                "no result, in a row of numbers": wording.is_in_a_row,
                "no result, said again": min(self.repeats, 3) * (mention.whole and not self.quotes),
                "no result, before any code": not mention.sentence.blocks_before,
                "no result, among results": self.company,
                "no result, though a figure is named": self.names_a_figure,
                "no result, in a lesson of results": self.lesson_share,
                "no result, in a paragraph of results": self.paragraph_share,
                "no result, in a formula": mention.region.text.count("$", 0, mention.numeral.start) % 2,
                "no result, below output": bool(self.index.by_block[mention.sentence.blocks_before - 1])
                and mention.sentence.follows_block,
            }
        )

    @cached_property
    def company(self) -> float:
        """How surely a number near it quotes a figure."""
        return max(
            (closeness * sum(other.quotes.values()) for other, closeness in self.neighbours), default=0
        )

    def unknown(self) -> Candidate:
        return Candidate(
            {
                "unknown": 1,
                "unknown, roughly": self.wording.is_rough,
                "unknown, among results": self.company,
                "unknown, in a lesson of results": self.lesson_share,
                "unknown, in a paragraph of results": self.paragraph_share,
            }
        )

    def candidates(self) -> list[Candidate]:
        found = [self.no_result(), self.unknown()]
        found += [self.quoting(figure, reading) for figure, reading in self.fitting.items()]
        found += filter(None, (self.missing(one) for one in self.in_view if one not in self.fitting))
        if self.mention.word or is_a_date_or_time(self.mention):  # Some variable holds any such number.
            unnamed = {one for one in self.fitting if not one.is_shown and not self.agreement(one)}
            unnamed = {one for one in unnamed if not is_set_in_code(one)}
            found = [one for one in found if unnamed.isdisjoint(one.figures)]
        return found if is_a_date_or_time(self.mention) else [*found, *self.worked_out()]


def is_a_year(mention: Mention) -> bool:
    return mention.whole and not mention.numeral.grouped and 1400 <= mention.value <= 2100


def is_a_date_or_time(mention: Mention) -> bool:
    """Whether it is a year, or as in "7 minutes". Some arithmetic gives any, so none is tried."""
    return is_a_year(mention) or (mention.digits < 2 and TIME.match(mention.words(1, 1)) is not None)


def closeness(mention: Mention, other: Mention) -> float:
    """How near two numbers stand: 1 in one clause, less further off, and more for an earlier one."""
    if other.sentence is mention.sentence:
        tokens = mention.sentence.tokens
        return max(1 - 0.1 * abs(tokens[mention.place].clause - tokens[other.place].clause), 0.7)
    if other.region is mention.region:
        return 0.6 if other.numeral.start < mention.numeral.start else 0.4
    return 0.3 if other.sentence.blocks_before == mention.sentence.blocks_before else 0


def shares_that_quote(numbers: Sequence[Number]) -> list[float]:
    """For each number, the share of the others that quote a figure. With few it is near a half."""
    counts = [not one.mention.word and one.mention.digits >= 2 for one in numbers]
    quotes = [counts_too * sum(one.quotes.values()) for one, counts_too in zip(numbers, counts)]
    all_counts, all_quotes = sum(counts), sum(quotes)
    return [(all_quotes - own + 0.5) / (all_counts - count + 1) for own, count in zip(quotes, counts)]


def numbers_of(wordings: Sequence[Wording], history: History) -> list[Number]:
    index = Index(history)
    numbers = [Number(wording, index) for wording in wordings]
    quoted: list[Figure] = []
    for place, number in enumerate(numbers):
        near = [
            *numbers[max(place - NEIGHBOURS, 0) : place],
            *numbers[place + 1 : place + NEIGHBOURS // 2 + 1],
        ]
        number.neighbours = [(other, closeness(number.mention, other.mention)) for other in near]
        number.quoted_before = dict.fromkeys(quoted[-MOST_ALIKE * 2 :])
        quoted += [figure for figure, weight in number.quotes.items() if weight > 0.3]
    for own in grouped(numbers, lambda number: number.mention.region).values():
        for number, share in zip(own, shares_that_quote(own)):
            number.paragraph_share = share
    counts = Counter(number.mention.value for number in numbers)
    for number, share in zip(numbers, shares_that_quote(numbers)):
        number.lesson_share, number.repeats = share, counts[number.mention.value] - 1
    return numbers
