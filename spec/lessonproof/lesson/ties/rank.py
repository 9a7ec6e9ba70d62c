"""Reads a lesson from the top, and ranks the figures that each number may quote."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ..figures.figure import Amount, Figure
from ..figures.index import SMALLEST_SET, Index, nearest
from ..wording import cues
from ..wording.mentions import EARLIER, IN_CLAUSE, Mention
from .derived import DIFFERENCE, SUM, derive, derived_candidates
from .evidence import NEIGHBOURS, Neighbourhood, closeness, salience
from .readings import Reading, readings_of
from .roles import stand_ins
from .tie import MARGIN, Candidate, Tie, match, told_apart

QUOTED_BEFORE = 1.9
ONLY_ARITHMETIC = -1.5  # Some arithmetic gives almost any number, so it yields to a figure that is there.
# How much an operand is in view: at most if it is only printed; as a set's size; if the sentence quotes it.
PRINTED, A_SIZE, QUOTED = 3.7, 3.0, 4.0
# With these limits, the work for one number is the same in a lesson of any length.
OPERANDS, SIZES, RIVALS = 16, 4, 4


def direct(mention: Mention, readings: Sequence[Reading], index: Index) -> list[Candidate]:
    found: dict[Figure, Candidate] = {}
    for reading in readings:
        value, step = mention.value / reading.scale, reading.step / abs(reading.scale)
        for figure in index.near(value, step, mention.paragraph.blocks_before):
            if figure not in found and (candidate := match(mention, reading, figure)):
                found[figure] = candidate.plus(salience(mention, figure, index))
    return list(found.values())


def contenders(tie: Tie) -> Iterator[Candidate]:
    """Candidates that are as good as the best, however far its neighbours have carried it."""
    if not tie.candidates:
        return
    mention, best = tie.mention, tie.candidates[0].figure
    for candidate in tie.candidates[1:]:
        figure = candidate.figure
        is_a_setting = tie.is_bare and figure.origin == "constant" and figure.old.value == mention.value
        is_in_line = figure.group is not None and figure.group == best.group and not candidate.updated
        is_better_named = is_in_line and told_apart(mention, figure, best) >= max(
            EARLIER, told_apart(mention, best, figure)
        )
        if is_a_setting or is_better_named:
            yield replace(candidate, score=tie.score - MARGIN / 2)


def is_echoed(tie: Tie, around: Neighbourhood) -> bool:
    """A sentence that has one decimal twice speaks of two figures, so one source cannot serve both."""
    mention = tie.mention
    if mention.whole or not tie.candidates:
        return False
    best = tie.candidates[0]
    for other in around.beside:
        if other.candidates and other.candidates[0].figure is best.figure:
            is_shorter = mention.digits < min(other.mention.digits, 3)
            is_cut_short = is_shorter and other.candidates[0].reading.scale == best.reading.scale
            if other.mention.numeral.text == mention.numeral.text or (
                is_cut_short and not cues.is_rough(mention)
            ):
                return True
    return False


class Memory:
    """What the lesson has quoted so far."""

    def __init__(self) -> None:
        self.values: set[tuple[Amount, Amount | None]] = set()  # A figure that is printed twice is one.
        self.by_label: dict[str, deque[Figure]] = defaultdict(lambda: deque(maxlen=NEIGHBOURS))
        self.worked_out: dict[tuple[float, bool], list[Candidate]] = {}
        self.texts: set[str] = set()
        self.sizes: deque[Figure] = deque(maxlen=SIZES)

    def add(self, tie: Tie) -> None:
        if not tie.candidates:
            return
        best = tie.candidates[0].figure
        is_size = best.whole and best.old.value >= 5 * SMALLEST_SET and not (best.moved or best.operands)
        if is_size and all(size.old != best.old for size in self.sizes):
            self.sizes.append(best)
        if not tie.figures:
            return
        self.texts.add(tie.mention.numeral.text)
        for candidate in tie.good[:RIVALS]:
            figure = candidate.instead_of or candidate.figure
            self.values.add((figure.old, figure.new))
            for label in figure.labels if figure.origin == "printed" else ():
                if figure not in self.by_label[label[:5]]:
                    self.by_label[label[:5]].append(figure)
        derived = [candidate for candidate in tie.good[:RIVALS] if candidate.figure.operands]
        role = [candidate for candidate in tie.good[:1] if candidate.instead_of]
        self.worked_out[tie.mention.value, tie.mention.percent] = derived + role

    def bonus(self, figure: Figure) -> float:
        return QUOTED_BEFORE if (figure.old, figure.new) in self.values else 0

    def named_again(self, mention: Mention) -> Iterator[Figure]:
        for alike in mention.context.values():
            for word, weight in alike.items():
                if weight >= IN_CLAUSE:
                    yield from self.by_label.get(word[:5], ())

    def repeats(self, mention: Mention, candidates: Sequence[Candidate]) -> Iterator[Candidate]:
        """A summary repeats a derived number without its operands, and a role without its words."""
        for earlier in self.worked_out.get((mention.value, mention.percent), ()):
            if earlier.figure.operands:
                yield replace(earlier, score=min(earlier.score, 3))
            for candidate in candidates:
                if candidate.figure is earlier.instead_of:
                    yield replace(earlier, score=candidate.score)


class Ranker:
    def __init__(self, index: Index, elsewhere: Callable[[], Index] | None) -> None:
        self.index, self.elsewhere, self.memory = index, elsewhere, Memory()
        self.ties: list[Tie] = []

    def operands(self, mention: Mention, around: Neighbourhood) -> dict[Figure, float]:
        """The figures that a number may be worked out from, each with how much it is in view."""
        block, view = mention.paragraph.blocks_before, dict[Figure, float]()
        # Only what the paragraph quotes could make a number of one digit more than a chance match.
        unquoted = [*self.index.above(block), *self.memory.named_again(mention)] if mention.digits > 1 else []
        for figure in dict.fromkeys(unquoted):
            score = salience(mention, figure, self.index) + self.memory.bonus(figure) + around.support(figure)
            view[figure] = min(0.55 * score, PRINTED)
        for tie in around.ties:
            if tie.strength < -2 and tie.mention.value < SMALLEST_SET:
                continue
            weight = QUOTED if tie in around.beside else QUOTED * closeness(mention, tie.mention)
            for candidate in (one for one in tie.good[:RIVALS] if not one.updated):
                # A derived number is as doubtful as its operands.
                doubt = tie.score - candidate.score + (max(-tie.strength, 0) if candidate.figure.moved else 0)
                view[candidate.figure] = max(view.get(candidate.figure, 0), weight - doubt)
        ranked = sorted((figure for figure in view if not figure.is_key), key=lambda figure: -view[figure])
        view = {figure: view[figure] for figure in ranked[:OPERANDS]}
        sizes = [*nearest(self.index.sizes, block, SIZES), *self.memory.sizes]
        for figure in {size.old: size for size in sizes}.values():
            view[figure] = max(view.get(figure, 0), A_SIZE)
        counts = [own[0] for own in around.last_two if own[0].whole and len({one.new for one in own}) == 1]
        if len(counts) == 2 and (both := derive(SUM, *counts)):
            view[both] = (A_SIZE + QUOTED) / 2
        return view

    def in_context(self, mention: Mention, candidate: Candidate, around: Neighbourhood) -> Candidate:
        """A lesson comes back to what it has quoted. A short number must come in the same form."""
        figure = candidate.figure
        is_again = mention.digits >= 3 or (mention.digits > 1 and mention.numeral.text in self.memory.texts)
        recalled = self.memory.bonus(figure) if is_again and not candidate.updated else 0
        return candidate.plus(around.support(figure) + recalled)

    def derived(self, quoted: Tie, readings: Sequence[Reading], around: Neighbourhood) -> list[Candidate]:
        mention = quoted.mention
        # In "keeps 15 of the 30 and drops 15", one of the two is the rest, and either may be.
        is_twice = mention.whole and any(
            tie.mention.numeral.text == mention.numeral.text for tie in around.beside
        )
        if quoted.score >= 10 - 1.5 * min(mention.digits, 4) and not (is_twice or quoted.is_bare):
            return []
        if mention.digits < 3 and cues.counts_something_else(mention, {}):
            return []
        found = list(derived_candidates(mention, readings, self.operands(mention, around), around.last_two))
        if is_twice and quoted.candidates:
            best = quoted.candidates[0].figure
            rests = [
                one
                for one in found
                if one.figure.formula == DIFFERENCE.formula and one.figure.operands[1] is best
            ]
            return found + [replace(one, score=quoted.score - MARGIN / 2) for one in rests]
        return [one.plus(ONLY_ARITHMETIC if quoted.strength >= -1 else 0) for one in found]

    def tie(self, alone: Tie, readings: Sequence[Reading], around: Neighbourhood) -> Tie:
        mention = alone.mention
        quoted = Tie.ranked(mention, (self.in_context(mention, one, around) for one in alone.candidates))
        candidates = [*quoted.candidates, *self.derived(quoted, readings, around)]
        if mention.digits > 1:
            candidates += self.memory.repeats(mention, quoted.candidates)
        if (
            self.elsewhere
            and mention.digits >= 2
            and (quoted.score < 2 or cues.speaks_of_another_lesson(mention))
        ):
            candidates += direct(mention, readings, self.elsewhere())
        candidates += contenders(Tie.ranked(mention, candidates))
        candidates += stand_ins(Tie.ranked(mention, candidates), around, self.index)
        tie = Tie.ranked(mention, candidates)
        return replace(tie, is_echoed=True) if is_echoed(tie, around) else tie

    def read(self, mentions: Sequence[Mention]) -> None:
        """Ties the numbers of one paragraph: each by itself, and then again with its neighbours in view."""
        readings = [readings_of(mention) for mention in mentions]
        alone = [Tie.ranked(one, direct(one, own, self.index)) for one, own in zip(mentions, readings)]
        for place, mention in enumerate(mentions):
            around = Neighbourhood(mention, self.ties, alone[place + 1 : place + NEIGHBOURS])
            self.ties.append(self.tie(alone[place], readings[place], around))
            self.memory.add(self.ties[-1])


def tie_mentions(
    mentions: Sequence[Mention], index: Index, elsewhere: Callable[[], Index] | None
) -> list[Tie]:
    ranker = Ranker(index, elsewhere)
    for _, own in groupby(mentions, key=lambda mention: mention.paragraph):
        ranker.read([mention for mention in own if not cues.names_something(mention)])
    return ranker.ties
