"""Figures that a writer works out from others: differences, sums, ratios, shares and counts."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from re import Pattern

from ..figures.figure import LARGEST, Amount, Figure
from ..figures.index import SMALLEST_SET
from ..wording import cues
from ..wording.mentions import Mention
from .readings import Reading
from .tie import Candidate, match

LIKELY = 2.0  # The cost up to which a sentence has as good as named the operation.
IN_LINE, JUST_QUOTED, COMES_OUT_WHOLE = 1.0, 1.2, 3.0


@dataclass(frozen=True, eq=False)
class Operation:
    formula: str
    compute: Callable[[float, float], float]
    cost: float | None  # How unlikely it is; None if it needs its cue.
    cue: Pattern[str] | None = None
    cued_cost: float = 0


DIFFERENCE = Operation("{0} - {1}", lambda a, b: a - b, 3.5, cues.DIFFERENCE, 1.5)
SUM = Operation("{0} + {1}", lambda a, b: a + b, 4, cues.SUM, 1.5)
RATIO = Operation("{0} / {1}", lambda a, b: a / b, None, cues.RATIO, 1.5)
GROWTH = Operation("{0} / {1} - 1", lambda a, b: a / b - 1, None, cues.CHANGE, 2)
SHARE = Operation("{0} / {1}", lambda a, b: a / b, 2)
SHARE_OF_BOTH = Operation("{0} / ({0} + {1})", lambda a, b: a / (a + b), 4)
REST = Operation("1 - {0} / {1}", lambda a, b: 1 - a / b, 4.5, cues.CHANGE, 2)
COMPLEMENT = Operation("1 - {0}", lambda a, _: 1 - a, 2.5)
ROOT = Operation("{0} ** 0.5", lambda a, _: math.sqrt(abs(a)), None, cues.ROOT, 1.5)
COUNT = Operation("{0} * {1}", lambda a, b: a * b, 2)
COUNT_OF_REST = Operation("(1 - {0}) * {1}", lambda a, b: (1 - a) * b, 4, cues.MISSES, 1)


def pairs_for(
    mention: Mention, operands: Sequence[Figure]
) -> Iterator[tuple[Operation, list[tuple[Figure, Figure]]]]:
    """Each operation with the pairs that it makes sense of, for a number of this kind."""
    counts = [figure for figure in operands if figure.whole]
    measures = [figure for figure in operands if not figure.whole]
    shares = [figure for figure in measures if 0 < figure.old.value < 1]
    of_counts, of_measures = (
        [(a, b) for a, b in product(alike, repeat=2) if a is not b and a.old.value >= b.old.value]
        for alike in (counts, measures)
    )
    if cues.is_rough(mention):
        additive = of_counts + of_measures
    else:
        additive = of_counts if mention.whole else of_measures
    from_a_whole = (
        []
        if mention.whole
        else [(a, b) for a, b in product(counts, measures) if a.old.value > b.old.value > 1]
    )
    unequal = [(a, b) for a, b in additive if a.old.value > b.old.value] + from_a_whole
    yield DIFFERENCE, [(b, a) for a, b in unequal] if mention.value < 0 else unequal
    yield SUM, [(a, b) for a, b in additive if b.old.value > 0]
    falling = [(a, b) for a, b in of_counts + of_measures if a.old.value > b.old.value > 0]
    yield GROWTH if mention.percent else RATIO, falling
    if mention.whole:
        sets = list(product(shares, [figure for figure in counts if figure.old.value >= SMALLEST_SET]))
        yield from ((COUNT, sets), (COUNT_OF_REST, sets))
        return
    parts = [(b, a) for a, b in falling if a.whole or mention.percent]
    yield REST, parts
    yield SHARE, [(a, b) for a, b in parts if a.whole or a.group == b.group]
    yield SHARE_OF_BOTH, [pair for a, b in of_counts if b.old.value > 0 for pair in ((a, b), (b, a))]
    yield ROOT, [(measure, measure) for measure in measures if measure.old.value > 0]
    yield COMPLEMENT, [(share, share) for share in shares]


def carry(operation: Operation, first: Amount | None, second: Amount | None) -> Amount | None:
    """The result, and how far the rounding of the operands may move it."""
    if first is None or second is None:
        return None
    try:
        value = operation.compute(first.value, second.value)
        corners = product((-first.slack, first.slack), (-second.slack, second.slack))
        slack = max(abs(operation.compute(first.value + a, second.value + b) - value) for a, b in corners)
    except ZeroDivisionError:
        return None
    return Amount(value, slack) if abs(value) + slack < LARGEST else None


def derive(operation: Operation, first: Figure, second: Figure) -> Figure | None:
    adds = operation in (DIFFERENCE, SUM)
    if adds and {*first.leaves} & {*second.leaves}:
        return None  # It would only undo itself, as (a + b) - b does.
    old, new = carry(operation, first.old, second.old), carry(operation, first.new, second.new)
    counts = operation in (COUNT, COUNT_OF_REST)
    if old is None or (counts and new and abs(new.value - round(new.value)) > new.slack + 1e-6):
        return None  # It is no share of that set.
    return Figure(
        "",
        "derived",
        old,
        new,
        max(first.block, second.block),
        moved=first.moved or second.moved,
        whole=counts or (adds and first.whole and second.whole),
        refreshed=first.refreshed and second.refreshed,
        formula=operation.formula,
        operands=(first,) if first is second else (first, second),
    )


def plausibility(
    figure: Figure, cost: float, view: Mapping[Figure, float], last_two: Sequence[Sequence[Figure]]
) -> float:
    first, second = figure.operands[0], figure.operands[-1]
    just_quoted = [figure for figures in last_two for figure in figures]
    score = 1 + (view[first] + view[second]) / 2 - cost
    if first is not second and first.row and second.row:
        if first.row == second.row or first.group == second.group:
            score += IN_LINE if cost <= LIKELY else IN_LINE / 3
        elif first.whole == second.whole:
            score -= IN_LINE / 2
    if cost > LIKELY and first is not second and first in just_quoted and second in just_quoted:
        score += JUST_QUOTED
    if figure.whole and not first.whole and first in just_quoted and figure.old.slack < 0.05:
        score += COMES_OUT_WHOLE  # That a share of a set is a whole number is itself no accident.
    return score


def derived_candidates(
    mention: Mention,
    readings: Sequence[Reading],
    view: Mapping[Figure, float],
    last_two: Sequence[Sequence[Figure]],
) -> Iterator[Candidate]:
    """`view` has the possible operands, each with how plainly the paragraph has it in view."""
    readings = [reading for reading in readings if reading.scale > 0 and reading.cost < 3]
    for operation, pairs in pairs_for(mention, list(view)):
        cost = operation.cued_cost if operation.cue and cues.says(mention, operation.cue) else operation.cost
        if cost is None:
            continue
        values = [operation.compute(first.old.value, second.old.value) for first, second in pairs]
        found = set()
        for reading in readings:
            target, reach = mention.value / reading.scale, 3 * reading.step / reading.scale
            near = [pair for pair, value in zip(pairs, values) if abs(value - target) <= reach]
            for pair in near:
                figure = None if pair in found else derive(operation, *pair)
                candidate = figure and match(mention, reading, figure)
                if figure and candidate and not candidate.updated:
                    found.add(pair)
                    yield candidate.plus(plausibility(figure, cost, view, last_two))
