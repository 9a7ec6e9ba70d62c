"""Every number that a lesson's prose could quote: printed, held in a variable, or written in the code."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ....language.labels import labels_in, number_label
from ....language.numerals import find_numerals
from ....system.grouping import grouped
from .constants import Signatures, find_constants
from .printed import Printed, read_output

Origin = Literal["printed", "key", "greatest", "least", "total", "rows", "variable", "constant"]
NamedValues = Sequence[tuple[str, float]]  # Expressions of the code, with their values.
MOST_COLUMNS = 8  # Of a wider table, only a column's own extremes are figures.


@dataclass(frozen=True)
class Stage:
    """A block's code and output."""

    code: str
    output: str
    unrounded: NamedValues = ()  # The values that it printed, before rounding, in order.
    variables: NamedValues = ()
    is_settled: bool = True  # False if it did not run, or shows other output that a fix will not replace.
    is_random: bool = False  # It stores no output, and prints another in each run.


@dataclass(frozen=True, eq=False)
class Figure:
    origin: Origin
    name: str  # The words that it is printed with, or what the code calls it.
    value: float  # Before any rounding, where that is known. A percentage is a share.
    block: int
    slack: float = 0  # How far rounding may have moved the value.
    text: str = ""  # As it is printed, or written in the code.
    whole: bool = False
    row: Hashable = None
    column: Hashable = None
    place: tuple[int, int] | None = None  # Of one that is printed: its line in the output, and its start.
    is_in_a_header: bool = False
    # These tell it from figures of the same name.
    under: str = ""  # The line of words above it.
    code: str = ""  # The expression that was printed.
    item: int | None = None  # In a list.
    beside: str | None = None  # For "greatest" and "least": the column that is read in that row.
    # For "greatest" and "least": the cell that is read, and the extreme cell.
    cells: tuple["Figure", ...] = ()

    @property
    def is_shown(self) -> bool:
        """Whether it is read off the output, so that stored output tells what it was."""
        return self.origin not in ("variable", "constant")

    @property
    def is_shown_in_full(self) -> bool:
        """Whether no digit was rounded away in printing it, as with a threshold of 0.25."""
        return bool(self.text) and not self.slack and self.text == repr(self.value)

    @cached_property
    def labels(self) -> dict[str, float]:
        """The words that a sentence may repeat, each with how surely it names the figure."""
        name = f"{self.name} {self.beside or ''}".replace("random_state", "seed")
        labels = dict.fromkeys(labels_in(self.under), 0.5) | dict.fromkeys(labels_in(self.code), 0.7)
        labels |= dict.fromkeys(labels_in(name.replace("50%", "median")), 1.0)
        keys = find_numerals(name, "code") if self.origin != "key" else ()
        return labels | {number_label(float(key.value)): 1.0 for key in keys}

    def __str__(self) -> str:
        value = self.text or f"{self.value:.6g}"
        name = self.name or self.code
        if self.origin in ("greatest", "least", "total", "rows"):
            name = f"{self.beside or ''} {self.origin} {name}".strip()
        return f"{value} [{name}]" if name else value


class Unrounded:
    """Finds the value behind each printed number. The order of printing tells equal ones apart."""

    def __init__(self, named: NamedValues) -> None:
        self.named, self.next = named, 0
        self.order = sorted(range(len(named)), key=lambda place: named[place][1])
        self.values = [named[place][1] for place in self.order]

    def behind(self, value: float, slack: float) -> tuple[str, float | None]:
        """The expression and the unrounded value behind a printed number. Each is empty unless it is sure."""
        reach = slack * (1 + 1e-9)
        fits = self.order[bisect_left(self.values, value - reach) : bisect_right(self.values, value + reach)]
        if self.next in fits:
            fits = [self.next]
        if len(fits) == 1:
            self.next = fits[0] + 1
        codes, values = ({self.named[place][side] for place in fits} for side in (0, 1))
        return (str(*codes) if len(codes) == 1 else ""), (float(*values) if len(values) == 1 else None)


def printed_figure(printed: Printed, block: int, unrounded: Unrounded) -> Figure:
    numeral = printed.numeral
    value, slack = float(numeral.value), 0.5 * 10.0**-numeral.places
    is_padded = numeral.places >= 6 and value > 1 and value.is_integer()  # pandas prints a count so.
    whole = (numeral.places == 0 or is_padded) and not printed.percent
    code, exact = unrounded.behind(value, slack)
    if printed.percent:
        value, slack, exact = value / 100, slack / 100, exact and exact / 100
        if exact is None:
            code, exact = unrounded.behind(value, slack)
    return Figure(
        "key" if printed.key else "printed",
        printed.key or printed.name,
        value if exact is None else exact,
        block,
        slack=0 if whole or exact is not None else slack,
        text=numeral.text + "%" * printed.percent,
        whole=whole,
        row=(block, printed.line),
        column=(block, printed.column),
        place=(printed.line, numeral.start),
        is_in_a_header=printed.header == printed.line,
        under=printed.under,
        code=code,
    )


def printed_figures(stage: Stage, block: int) -> Iterator[tuple[Printed, Figure]]:
    unrounded = Unrounded(stage.unrounded)
    pairs = [(one, printed_figure(one, block, unrounded)) for one in read_output(stage.output)]
    lists = defaultdict(list)
    for printed, figure in pairs:
        if not printed.key and (printed.in_brackets or figure.code):
            lists[figure.name, figure.code, printed.in_brackets or printed.line].append(figure)
    items = {figure: item for own in lists.values() if len(own) > 1 for item, figure in enumerate(own)}
    for printed, figure in pairs:
        yield printed, replace(figure, item=items[figure]) if figure in items else figure


def summary_of(origin: Origin, name: str, value: float, cells: Sequence[Figure]) -> Figure:
    first = cells[0]
    return Figure(
        origin,
        name,
        value,
        first.block,
        slack=sum(cell.slack for cell in cells) if origin == "total" else 0,
        whole=origin == "rows" or all(cell.whole for cell in cells),
        under=first.under,
        code=first.code if all(cell.code == first.code for cell in cells) else "",
    )


def table_figures(pairs: Sequence[tuple[Printed, Figure]]) -> Iterator[Figure]:
    """What a reader sees in a table without its being printed: sums, the count of rows, the best row."""
    figures = [figure for _, figure in pairs]
    columns, rows = grouped(figures, lambda one: one.column), grouped(figures, lambda one: one.row)
    titles = {figure: printed.title for printed, figure in pairs}
    row_names = {figure.row: printed.row for printed, figure in pairs}
    for row, own in rows.items():
        counts = [cell for cell in own if cell.whole and cell.origin != "key"]
        if len(counts) > 1 and row_names[row]:
            yield summary_of("total", row_names[row], sum(cell.value for cell in counts), counts)
    for own in columns.values():
        cells = [cell for cell in own if cell.origin != "key"]
        if len(cells) < 2:
            continue
        title = titles[cells[0]] if len({titles[cell] for cell in cells}) == 1 else ""
        yield summary_of("rows", title, len(cells), cells)
        total = summary_of("total", title, sum(cell.value for cell in cells), cells)
        yield total
        extremes: dict[Origin, Figure] = {
            "greatest": max(cells, key=lambda cell: cell.value),
            "least": min(cells, key=lambda cell: cell.value),
        }
        for origin, extreme in extremes.items():
            mates = [cell for cell in rows[extreme.row] if cell.column != extreme.column and titles[cell]]
            is_table = len(mates) < MOST_COLUMNS and cells[0].row != cells[1].row
            for cell in (extreme, *(mates if is_table else ())):
                beside = None if cell is extreme else titles[cell]
                role = replace(cell, origin=origin, name=title, code=total.code, item=None)
                yield replace(role, beside=beside, cells=(cell, extreme))


def code_figures(stage: Stage, block: int, signatures: Signatures) -> Iterator[Figure]:
    """The block's variables and constants. After `n = 400` there is only one figure, the variable."""
    written = dict.fromkeys(find_constants(stage.code, signatures))
    held = dict.fromkeys(stage.variables)
    for name, value in written | held:
        origin: Origin = "variable" if (name, value) in held else "constant"
        text = str(value) if (name, value) in written else ""
        yield Figure(origin, name, value, block, text=text, whole=isinstance(value, int))


def find_figures(stages: Sequence[Stage]) -> list[Figure]:
    figures: list[Figure] = []
    signatures: Signatures = {}
    for block, stage in enumerate(stages):
        pairs = list(printed_figures(stage, block))
        figures += [figure for _, figure in pairs]
        figures += [*table_figures(pairs), *code_figures(stage, block, signatures)]
    return figures
