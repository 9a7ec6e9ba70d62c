"""Every figure that a lesson's prose could quote, with the value that it had and the one that it has."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ...language.labels import labels_in
from ...language.text import shorten
from .constants import Constant, Signatures, find_constants
from .printed import Labels, Printed, pair_outputs, read_output

Origin = Literal["printed", "constant", "variable", "elsewhere", "derived", "role"]
Named = Sequence[tuple[str, float]]  # Expressions of the code, with their values.
LARGEST = 1e300


@dataclass(frozen=True)
class Stage:
    """One block, as it was when the prose was written and as it is."""

    old_code: str
    old_output: str
    code: str
    output: str
    unrounded: Named = ()  # What it gave to be printed.
    variables: Named = ()
    refreshed: bool = True  # False if a fix must leave its stale output as it is.


@dataclass(frozen=True, slots=True)
class Amount:
    value: float
    slack: float = 0  # How far rounding may have moved it.


@dataclass(frozen=True, eq=False, slots=True)
class Figure:
    name: str
    origin: Origin
    old: Amount
    new: Amount | None  # None if the code no longer gives it.
    block: int = 0
    labels: Labels = field(default_factory=dict)
    moved: bool = False
    whole: bool = False
    percent: bool = False  # Printed as a percentage; its amounts are shares all the same.
    is_key: bool = False  # It names its row of a table.
    row: Hashable = None
    group: Hashable = None  # Its column of a table, or its list.
    place: int = 0  # Among the numbers that its block now prints.
    variable: str | None = None  # An expression of the code that has its value.
    lost_labels: frozenset[str] = frozenset()  # Words that were printed beside it, and are not any more.
    refreshed: bool = True
    lesson: str | None = None  # The other lesson that prints it.
    formula: str = ""  # How it is derived from its operands: "{} - {}".
    operands: tuple["Figure", ...] = ()
    shown: str = ""  # As it is printed now.

    @property
    def leaves(self) -> list["Figure"]:
        """The figures that it is derived from in the end, or else itself."""
        return [leaf for operand in self.operands for leaf in operand.leaves] or [self]

    def __str__(self) -> str:
        """Its value and labels, as in `0.75 [test accuracy]`, or the arithmetic that gives it."""
        if self.operands:
            return self.formula.format(*(f"({one})" if one.operands else one for one in self.operands))
        value = self.shown or (f"{self.new.value:.10g}" if self.new else "?")
        name = ", ".join(filter(None, [shorten(self.name, 50), self.lesson]))
        return f"{value} [{name}]" if name else value


def as_amount(printed: Printed) -> Amount:
    numeral, scale = printed.numeral, 100 if printed.percent else 1
    slack = 0.5 * 10.0**-numeral.places if numeral.places else 0.5 * printed.percent
    return Amount(float(numeral.value / scale), slack / scale)


def is_count(printed: Printed) -> bool:
    """pandas prints a count among fractions as 12.000000."""
    numeral = printed.numeral
    padded = numeral.places >= 6 and numeral.value > 1 and numeral.value.denominator == 1
    return (numeral.places == 0 or padded) and not printed.percent


class Behind:
    """Finds the values of the code that a printed number may be the rounding of."""

    def __init__(self, named: Named) -> None:
        self.named = sorted(named, key=lambda pair: pair[1])
        self.values = [value for _, value in self.named]

    def within(self, amount: Amount) -> Named:
        reach = amount.slack * (1 + 1e-9)
        first = bisect_left(self.values, amount.value - reach)
        return self.named[first : bisect_right(self.values, amount.value + reach)]


def unrounded(printed: Amount, sources: Named) -> Amount:
    """The narrowest amount that holds each value which the printed one may be the rounding of."""
    if not sources:
        return printed
    low, high = sources[0][1], sources[-1][1]
    return Amount((low + high) / 2, (high - low) / 2)


def printed_figures(stage: Stage, block: int) -> Iterator[Figure]:
    now = [one for one in read_output(stage.output) if abs(one.numeral.value) < LARGEST]
    same = stage.old_output == stage.output
    then = now if same else [one for one in read_output(stage.old_output) if abs(one.numeral.value) < LARGEST]
    pairs = {one.place: one for one in now} if same else pair_outputs(then, now)
    paired = {one.place for one in pairs.values()}
    given, variables = Behind(stage.unrounded), Behind(stage.variables)
    for old, new in [
        *((one, pairs.get(one.place)) for one in then),
        *((None, n) for n in now if n.place not in paired),
    ]:
        shown = old or new
        assert shown
        labels, amount, names = shown.labels, None, []
        if new:
            sources, held = given.within(as_amount(new)), variables.within(as_amount(new))
            if new.percent and not sources:  # The code may have multiplied the share itself.
                hundredfold = Amount(100 * as_amount(new).value, 100 * as_amount(new).slack)
                sources = [(source, value / 100) for source, value in given.within(hundredfold)]
            distinctive = abs(as_amount(new).value) > 200 * as_amount(new).slack
            amount = unrounded(as_amount(new), sources or (held if distinctive else ()))
            names = [name for name, value in held if value == amount.value]
            if len({source for source, _ in sources}) == 1:
                labels = dict.fromkeys(labels_in(sources[0][0]), 0.7) | labels
        moved = bool(old) and (new is None or shown.numeral.value != new.numeral.value)
        yield Figure(
            shown.name,
            "printed",
            as_amount(shown),
            amount,
            block,
            labels,
            moved=moved,
            whole=is_count(shown),
            is_key=shown.key is shown.numeral,
            percent=shown.percent,
            row=(block, shown.line),
            group=(block, shown.group),
            place=new.place if new else 0,
            variable=names[0] if len(names) == 1 else None,
            lost_labels=frozenset(shown.labels.keys() - new.labels.keys() if new else ()),
            refreshed=stage.refreshed,
            shown=new.numeral.text + "%" * new.percent if new else "",
        )


def constant_figures(stage: Stage, block: int, signatures: Signatures) -> Iterator[Figure]:
    now = find_constants(stage.code, signatures)
    then = now if stage.old_code == stage.code else find_constants(stage.old_code, signatures)
    before: dict[str, list[float]] = defaultdict(list)
    after: dict[str, list[float]] = defaultdict(list)
    for constants, by_name in ((then, before), (now, after)):
        for constant in constants:
            by_name[constant.name].append(constant.value)
    changes: dict[tuple[Constant, float], None] = {}
    for name, values in after.items():
        olds = before[name] if name and len(before[name]) == len(values) else values
        changes.update(dict.fromkeys((Constant(name, old), new) for old, new in zip(olds, values)))
    for old, value in changes:
        labels = dict.fromkeys(labels_in(old.name.replace("random_state", "seed")), 1.0)
        whole, moved = isinstance(old.value, int), old.value != value
        yield Figure(old.name, "constant", Amount(old.value), Amount(value), block, labels, moved, whole)


def variable_figures(stage: Stage, block: int, printed: list[Figure]) -> Iterator[Figure]:
    """What a variable held before is unknown, so it can only bear out a number that is right now."""
    shown = {figure.new.value for figure in printed if figure.new and figure.moved}
    shown_names = {figure.variable for figure in printed}
    for name, value in stage.variables:
        if value not in shown and name not in shown_names:
            labels, amount = dict.fromkeys(labels_in(name), 0.8), Amount(value)
            whole = isinstance(value, int)
            yield Figure(
                name,
                "variable",
                amount,
                amount,
                block,
                labels,
                whole=whole,
                variable=name,
                refreshed=stage.refreshed,
            )


def find_figures(stages: Sequence[Stage]) -> list[Figure]:
    figures: list[Figure] = []
    signatures: Signatures = {}
    for block, stage in enumerate(stages):
        printed = list(printed_figures(stage, block))
        figures += [
            *printed,
            *constant_figures(stage, block, signatures),
            *variable_figures(stage, block, printed),
        ]
    return figures
