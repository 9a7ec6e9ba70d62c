"""Ranks the figures that each number may quote.

A score is a sum of evidence, on a scale where a label right beside the number is worth 3.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from math import log

from ...language.labels import number_label
from ..figures.figure import Amount, Figure
from ..figures.index import SMALLEST_SET, Index, nearest
from . import cues
from .derived import SUM, derivations, derive
from .mentions import EARLIER, IN_CLAUSE, Mention
from .readings import Reading, cost_of, readings_of

MARGIN = 2.0  # A candidate that is less far behind the best is as good.
CREDIBLE = 7.0  # What a number's digits and its best score must come to, or it is only a number.
PRIOR = {"printed": 0.0, "constant": -0.5, "variable": -1.5, "elsewhere": -1.5, "role": 0.0}
SAME_ROW, SAME_COLUMN, QUOTED_BEFORE, QUOTED_TWICE, ALREADY_UPDATED = 2.3, 1.0, 1.9, -3.0, -3.5
# The limits keep the work for one number the same in a lesson of any length.
NEIGHBOURS, OPERANDS, BLOCK_FIGURES, REMEMBERED = 8, 16, 120, 40


@dataclass(frozen=True, slots=True)
class Candidate:
    figure: Figure
    reading: Reading
    score: float
    updated: bool = False  # The number has the figure's new value, not its old one.
    instead_of: Figure | None = None  # The figure whose role it has taken over.


@dataclass(frozen=True, eq=False)
class Tie:
    mention: Mention
    candidates: Sequence[Candidate]  # The best comes first.

    @cached_property
    def strength(self) -> float:
        """Above zero, the best candidate is more than a chance match."""
        if not self.candidates:
            return -CREDIBLE
        mention, figure, score = self.mention, self.candidates[0].figure, self.candidates[0].score
        evidence = 2 * min(mention.digits, 4) + (not mention.whole)
        # However many digits agree, something in the sentence or its place must point to the figure.
        needed = 2.0 if figure.operands and "/" not in figure.formula else 0.9
        strength = min(evidence + score - CREDIBLE, score - needed)
        if evidence <= 2 and not figure.operands and not named(mention, figure, IN_CLAUSE):
            return min(strength, -1)  # A small whole number needs its label.
        if figure.lesson and not named(mention, figure, EARLIER):
            return min(strength, -0.5)  # So does a figure of another lesson.
        return strength

    @cached_property
    def good(self) -> list[Candidate]:
        margin = MARGIN + (self.mention.digits < 2)
        return [one for one in self.candidates if one.score > self.candidates[0].score - margin]

    @cached_property
    def figures(self) -> list[Figure]:
        """Those that it credibly quotes."""
        return [one.figure for one in self.good] if self.strength >= 0 else []


def named(mention: Mention, figure: Figure, plainly: float) -> bool:
    return any(
        mention.repeats(label) >= plainly for label in figure.labels if label[0] != "#" or "/" in label
    )


def nearness(mention: Mention, figure: Figure, index: Index) -> float:
    paragraph = mention.paragraph
    if cues.ELSEWHERE.search(mention.sentence):
        return 2 if figure.origin == "elsewhere" else -1
    if figure.origin == "elsewhere":
        return 0
    blocks_up = paragraph.blocks_before - figure.block
    score = {1: 2.5 if paragraph.follows_block else 0.7, 2: 0.5, 0: 0.5}.get(
        blocks_up, 0 if blocks_up > 0 else -0.5
    )
    if figure.origin == "printed":  # Any number is somewhere in a long output.
        return score - max(log(len(index.printed[figure.block]) / 40), 0)
    return min(score, 1.5)


def salience(mention: Mention, figure: Figure, index: Index) -> float:
    """How likely the sentence is to speak of the figure, whatever its value."""
    score = PRIOR[figure.origin] + nearness(mention, figure, index) + mention.agreement(figure.labels)
    if figure.origin == "variable" and "rows" in figure.labels and figure.old.value >= SMALLEST_SET:
        score -= PRIOR["variable"]  # Prose gives the size of a set without its being printed.
    if mention.whole and mention.digits < 3 and cues.counts_something_else(mention, figure.labels):
        score -= 6
    return score


def direct(mention: Mention, readings: list[Reading], index: Index) -> list[Candidate]:
    found: dict[Figure, Candidate] = {}
    for reading in readings:
        value, step = mention.value / reading.scale, reading.step / abs(reading.scale)
        for figure in index.near(value, step, mention.paragraph.blocks_before):
            if figure not in found and (candidate := match(mention, reading, figure)):
                found[figure] = replace(candidate, score=candidate.score + salience(mention, figure, index))
    return ranked(found.values())


def match(mention: Mention, reading: Reading, figure: Figure) -> Candidate | None:
    if (cost := cost_of(mention, reading, figure, figure.old)) is not None:
        return Candidate(figure, reading, -cost)
    if figure.new is None or (cost := cost_of(mention, reading, figure, figure.new)) is None:
        return None
    return Candidate(figure, reading, ALREADY_UPDATED * figure.moved - cost, updated=figure.moved)


def ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.score)


def in_one_sentence(mention: Mention, other: Mention) -> bool:
    return other.paragraph is mention.paragraph and other.token.sentence == mention.token.sentence


def closeness(mention: Mention, other: Mention) -> float:
    """1 in the same clause, and less further off. A sentence builds on what came before."""
    if not in_one_sentence(mention, other):
        return 0.65 if other.paragraph is mention.paragraph and other.place < mention.place else 0.4
    if other.token.clause == mention.token.clause:
        return 1
    return (
        max(1 - 0.07 * (mention.token.clause - other.token.clause), 0.75)
        if other.place < mention.place
        else 0.6
    )


def support(mention: Mention, figure: Figure, neighbours: Sequence[Tie]) -> float:
    """Numbers that stand together tend to come from one row or one column."""
    rows, columns = [0.0, 0.0], [0.0]
    for tie in neighbours if figure.row else ():
        others = tie.figures
        if others and (figure not in others or not in_one_sentence(mention, tie.mention)):
            weight = closeness(mention, tie.mention) ** 2 / len(others)
            rows.append(weight * sum(other.row == figure.row and other is not figure for other in others))
            columns.append(weight * sum(other.group == figure.group for other in others))
    first, second, *_ = sorted(rows, reverse=True)
    return SAME_ROW * (first + second / 2) + SAME_COLUMN * max(columns)


def stand_ins(tie: Tie, neighbours: Sequence[Tie], index: Index) -> Iterator[Candidate]:
    """The prose may mean a role and not a row: "the best score", or the score at the k that was chosen."""
    mention = tie.mention
    beside = [other for other in neighbours if in_one_sentence(mention, other.mention)]
    for candidate in tie.good:
        figure = candidate.figure
        for key, surely in new_keys(figure, beside):
            if heir := next((other for other in index.group_of(figure) if key in other.labels), None):
                yield succeeded(candidate, heir, surely)
        heir = index.new_extreme(figure)
        if not heir or any(
            mention.repeats(own) >= EARLIER for own in figure.labels.keys() - heir.labels.keys()
        ):
            continue
        fellows = {one.instead_of or one.figure for other in beside for one in other.good}
        fellows = {other for other in fellows if other.group == figure.group}
        spans = {figure, *fellows} == set(index.extremes(figure))
        if len(fellows) > 1:
            continue  # The sentence lists the rows.
        if cues.EXTREME.search(mention.clause(mention.before)) or (
            spans and cues.RANGE.search(mention.sentence)
        ):
            yield succeeded(candidate, heir, surely=True)
        elif cues.EXTREME.search(mention.sentence) or figure.labels == heir.labels:
            yield succeeded(candidate, heir, surely=False)


def new_keys(figure: Figure, beside: Sequence[Tie]) -> Iterator[tuple[str, bool]]:
    """If a number that names the figure's row has moved, the row that it names now, and how surely."""
    for tie in beside:
        for key in tie.figures:
            if key.moved and key.new and number_label(key.old.value) in figure.labels:
                yield number_label(key.new.value), all(other.moved for other in tie.figures)


def succeeded(candidate: Candidate, heir: Figure, surely: bool) -> Candidate:
    """As a figure that had the candidate's value, and has the heir's."""
    figure = replace(heir, origin="role", old=candidate.figure.old, moved=True)
    score = candidate.score + (MARGIN + 1.01 if surely else -0.01)
    return replace(candidate, figure=figure, score=score, instead_of=candidate.figure)


class Ranker:
    """Reads a lesson from the top, and remembers what it has quoted."""

    def __init__(self, index: Index, elsewhere: Callable[[], Index] | None) -> None:
        self.index = index
        self.elsewhere = elsewhere
        self.quoted: set[tuple[Amount, Amount | None]] = set()  # A figure that is printed twice is one.
        self.by_label: dict[str, deque[Figure]] = defaultdict(lambda: deque(maxlen=NEIGHBOURS))
        self.worked_out: dict[tuple[float, bool], list[Candidate]] = {}
        self.sizes: dict[float, Figure] = {}
        self.ties: list[Tie] = []

    def has_quoted(self, figure: Figure) -> bool:
        return (figure.old, figure.new) in self.quoted

    def last_quoted(self, mention: Mention) -> list[Figure]:
        """The figures of the two numerals before it in its sentence."""
        beside = [tie for tie in self.ties[-NEIGHBOURS:] if in_one_sentence(mention, tie.mention)]
        return [tie.figures[0] for tie in beside if tie.figures and not tie.mention.word][-2:]

    def operands(self, mention: Mention, neighbours: Sequence[Tie]) -> dict[Figure, float]:
        """The figures that a number may be worked out from, each with how much it is in view."""
        block = mention.paragraph.blocks_before
        above = self.index.printed.get(block - 1, [])[-BLOCK_FIGURES:]
        words = (
            word
            for alike in mention.context.values()
            for word, weight in alike.items()
            if weight >= IN_CLAUSE
        )
        named_again = [figure for word in words for figure in self.by_label.get(word[:5], ())]
        view = {}
        for figure in dict.fromkeys([*above, *named_again]):
            if not figure.is_key:
                score = salience(mention, figure, self.index) + QUOTED_BEFORE * self.has_quoted(figure)
                view[figure] = min(0.55 * (score + support(mention, figure, neighbours)), 3.7)
        for tie in neighbours:
            weight = 4 if in_one_sentence(mention, tie.mention) else 4 * closeness(mention, tie.mention)
            for candidate in tie.good[:4] if tie.strength >= -2 or tie.mention.value >= SMALLEST_SET else ():
                behind = (
                    tie.candidates[0].score - candidate.score - min(tie.strength, 0) * candidate.figure.moved
                )
                if not candidate.updated and not candidate.figure.is_key:
                    view[candidate.figure] = max(view.get(candidate.figure, 0), weight - behind)
        view = dict(sorted(view.items(), key=lambda item: -item[1])[:OPERANDS])
        sizes = [*nearest(self.index.sizes, block, 4), *list(self.sizes.values())[-4:]]
        for figure in {figure.old.value: figure for figure in sizes}.values():
            view[figure] = max(view.get(figure, 0), 3)
        counts = self.last_quoted(mention)
        if len(counts) == 2 and all(figure.whole for figure in counts) and (both := derive(SUM, *counts)):
            view[both] = 3.5
        return view

    def derived(
        self, mention: Mention, readings: list[Reading], neighbours: Sequence[Tie]
    ) -> Iterator[Candidate]:
        if mention.whole and mention.digits < 3 and cues.counts_something_else(mention, {}):
            return
        view = self.operands(mention, neighbours)
        last_two = set(self.last_quoted(mention))
        readings = [reading for reading in readings if reading.scale > 0 and reading.cost < 3]
        windows = [(mention.value / one.scale, 3.5 * one.step / one.scale) for one in readings]

        def is_near(value: float) -> bool:
            return any(abs(value - middle) <= reach for middle, reach in windows)

        for figure, cost in derivations(mention, list(view), is_near):
            first, second = figure.operands[0], figure.operands[-1]
            score = 1 + (view[first] + view[second]) / 2 - cost
            if first is not second and first.row and second.row:
                in_line = first.row == second.row or first.group == second.group
                score += (1 if cost <= 2 else 0.3) if in_line else -0.5 * (first.whole == second.whole)
            if figure.whole and not first.whole and first in last_two and figure.old.slack < 0.05:
                score += 3  # That a share of a set comes out as a whole number is itself no accident.
            if {first, second} == last_two and cost > 2:
                score += 1.2
            for reading in readings:
                if (candidate := match(mention, reading, figure)) and not candidate.updated:
                    yield replace(candidate, score=candidate.score + score)
                    break

    def recalled(self, mention: Mention, figure: Figure) -> float:
        """A lesson comes back to the figures that it has quoted, but seldom within a sentence."""
        for tie in self.ties[-NEIGHBOURS:]:
            if tie.figures[:1] == [figure] and in_one_sentence(mention, tie.mention):
                return QUOTED_TWICE
        return QUOTED_BEFORE * (self.has_quoted(figure) and mention.digits > 1)

    def tie(self, alone: Tie, readings: list[Reading], neighbours: Sequence[Tie]) -> Tie:
        mention = alone.mention
        candidates = [
            replace(
                one,
                score=one.score
                + support(mention, one.figure, neighbours)
                + self.recalled(mention, one.figure),
            )
            for one in alone.candidates
        ]
        best = max((one.score for one in candidates), default=0)
        if best < 10 - 1.5 * min(mention.digits, 4):
            # Some arithmetic gives almost any number, so it yields to a figure that is there to be quoted.
            handicap = 1.5 * (Tie(mention, ranked(candidates)).strength >= -1)
            candidates += [
                replace(one, score=one.score - handicap)
                for one in self.derived(mention, readings, neighbours)
            ]
        if self.elsewhere and mention.digits >= 2 and (best < 2 or cues.ELSEWHERE.search(mention.sentence)):
            candidates += direct(mention, readings, self.elsewhere())
        for one in self.worked_out.get((mention.value, mention.percent), []) if mention.digits > 1 else ():
            if one.figure.operands:
                candidates.append(replace(one, score=min(one.score, 3)))
            else:
                candidates += [
                    replace(one, score=own.score) for own in candidates if own.figure is one.instead_of
                ]
        candidates += stand_ins(Tie(mention, ranked(candidates)), neighbours, self.index)
        return Tie(mention, ranked(candidates))

    def remember(self, tie: Tie) -> None:
        for candidate in tie.good[:4] if tie.figures else ():
            figure = candidate.instead_of or candidate.figure
            self.quoted.add((figure.old, figure.new))
            for label in figure.labels if figure.origin == "printed" else ():
                if figure not in self.by_label[label[:5]]:
                    self.by_label[label[:5]].append(figure)
        if tie.figures:
            own = [
                one for one in tie.good[:4] if one.figure.operands or (one.instead_of and one is tie.good[0])
            ]
            self.worked_out[tie.mention.value, tie.mention.percent] = own
        best = tie.candidates[0].figure if tie.candidates else None
        if (
            best
            and best.whole
            and best.old.value >= 5 * SMALLEST_SET
            and not best.moved
            and not best.operands
        ):
            self.sizes.pop(best.old.value, None)
            self.sizes[best.old.value] = best
        self.ties.append(tie)

    def read(self, mentions: Sequence[Mention]) -> None:
        """Ties the numbers of one paragraph: each by itself, and then again with its neighbours in view."""
        readings = [readings_of(mention) for mention in mentions]
        alone = [Tie(mention, direct(mention, own, self.index)) for mention, own in zip(mentions, readings)]
        for place, first in enumerate(alone):
            neighbours = [*self.ties[-NEIGHBOURS:], *alone[place + 1 : place + 1 + NEIGHBOURS // 2]]
            self.remember(self.tie(first, readings[place], neighbours))


def tie_mentions(
    mentions: Sequence[Mention], index: Index, elsewhere: Callable[[], Index] | None
) -> list[Tie]:
    ranker = Ranker(index, elsewhere)
    for _, own in groupby(mentions, key=lambda mention: id(mention.paragraph)):
        ranker.read([mention for mention in own if not cues.names_something(mention)])
    return ranker.ties
