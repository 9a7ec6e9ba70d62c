"""Figures that a writer works out from others: differences, sums, ratios, shares and counts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from re import Pattern

from ..figures.figure import Amount, Figure
from ..figures.index import SMALLEST_SET
from . import cues
from .mentions import Mention

NEVER = 99


@dataclass(frozen=True, eq=False)
class Operation:
    formula: str
    compute: Callable[[float, float], float]
    cue: Pattern[str] | None
    cost: float  # How unlikely it is where its cue is said,
    silent_cost: float  # and where it is not.


DIFFERENCE = Operation("{0} - {1}", lambda a, b: a - b, cues.DIFFERENCE, 1.5, 3.5)
SUM = Operation("{0} + {1}", lambda a, b: a + b, cues.SUM, 1.5, 4)
RATIO = Operation("{0} / {1}", lambda a, b: a / b, cues.RATIO, 1.5, NEVER)
SHARE = Operation("{0} / {1}", lambda a, b: a / b, None, 2, 2)
SHARE_OF_BOTH = Operation("{0} / ({0} + {1})", lambda a, b: a / (a + b), None, 4, 4)
REST = Operation("1 - {0} / {1}", lambda a, b: 1 - a / b, cues.CHANGE, 2, 4.5)
GROWTH = Operation("{0} / {1} - 1", lambda a, b: a / b - 1, cues.CHANGE, 2, NEVER)
COUNT = Operation("{0} * {1}", lambda a, b: a * b, None, 2, 2)
COUNT_OF_REST = Operation("(1 - {0}) * {1}", lambda a, b: (1 - a) * b, cues.MISSES, 1, 4)
COMPLEMENT = Operation("1 - {0}", lambda a, _: 1 - a, None, 2.5, 2.5)


def operations(first: Figure, second: Figure, mention: Mention) -> Iterator[Operation]:
    """Those that make sense of these two, for a number of this kind."""
    a, b = first.old.value, second.old.value
    if first is second:
        if 0 < a < 1 and not mention.whole:
            yield COMPLEMENT
    elif first.whole == second.whole:
        apart = not (first.operands or second.operands) or not {*first.leaves} & {*second.leaves}
        if apart and (mention.whole == first.whole or cues.is_rough(mention)):
            if a > b or mention.value < 0:
                yield DIFFERENCE
            if a >= b > 0:
                yield SUM
        if a > b > 0:
            yield GROWTH if mention.percent else RATIO
        elif 0 < a < b and not mention.whole and (first.whole or mention.percent):
            yield REST
            if first.whole or first.group == second.group:
                yield SHARE
        if first.whole and a > 0 and b > 0 and not mention.whole:
            yield SHARE_OF_BOTH
    elif mention.whole and 0 < a < 1 and second.whole and b >= SMALLEST_SET:
        yield from (COUNT, COUNT_OF_REST)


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
    return Amount(value, slack) if abs(value) + slack < 1e300 else None


def derive(operation: Operation, first: Figure, second: Figure) -> Figure | None:
    old, new = carry(operation, first.old, second.old), carry(operation, first.new, second.new)
    if old is None:
        return None
    counts = operation in (COUNT, COUNT_OF_REST)
    if counts and new and abs(new.value - round(new.value)) > new.slack + 1e-6:
        return None  # It is not a share of that set.
    operands = (first,) if first is second else (first, second)
    return Figure(
        "",
        "derived",
        old,
        new,
        max(first.block, second.block),
        moved=first.moved or second.moved,
        whole=counts or (first.whole and operation in (DIFFERENCE, SUM)),
        refreshed=first.refreshed and second.refreshed,
        formula=operation.formula,
        operands=operands,
    )


def derivations(
    mention: Mention, operands: Sequence[Figure], is_near: Callable[[float], bool]
) -> Iterator[tuple[Figure, float]]:
    """Each figure derived from two of the operands whose value is near the number's, with its cost."""
    costs: dict[Operation, float] = {}
    for first, second in product(operands, repeat=2):
        for operation in operations(first, second, mention):
            value = operation.compute(first.old.value, second.old.value)
            if is_near(value) and (figure := derive(operation, first, second)):
                if operation not in costs:
                    cued = operation.cue and cues.says(mention, operation.cue)
                    costs[operation] = operation.cost if cued else operation.silent_cost
                if costs[operation] < NEVER:
                    yield figure, costs[operation]
