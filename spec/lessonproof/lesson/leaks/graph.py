"""A trace as a graph of values, in which each row of each table is known by where it first stood."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import eq

from ..run.events import At, Event, Trace
from .roles import role_in

Row = tuple[int, int]  # The size of the first table that held it, and its place. So `X` and `y` agree.
Rows = list[Row | None]  # None where equal rows leave it in doubt.
LONGEST_WINDOW = 60
LAST_CUTS = 6


@dataclass(eq=False)
class Value:
    index: int
    event: Event
    reads: list[tuple["Value", At, bool]]  # Each with its line, and whether it was an argument there.
    sums: Sequence[int] = ()  # Of a table: a checksum of each row.
    labels: Sequence[int] = ()
    rows: Rows = field(default_factory=list)
    sources: list["Value"] = field(default_factory=list)  # The tables that it only takes rows from.
    is_of_a_row: bool = False  # It read one item of a table, as the body of a loop does.
    is_root: bool = False  # Its rows are new.

    def has(self, trait: str) -> bool:
        return trait in self.event.traits

    @cached_property
    def parents(self) -> list["Value"]:
        return list(dict.fromkeys(parent for parent, _, _ in self.reads))

    @property
    def tables(self) -> list["Value"]:
        """The tables of data among its parents."""
        return [parent for parent in self.parents if parent.rows and not parent.has("numbers")]

    @cached_property
    def members(self) -> frozenset[Row]:
        return frozenset(filter(None, self.rows))

    @property
    def has_copies(self) -> bool:
        return len(self.members) < len(self.rows) - self.rows.count(None)

    @property
    def is_fresh(self) -> bool:
        """Its rows stand as they were made."""
        return self.rows[0] == (len(self.rows), 0) and self.rows[-1] == (len(self.rows), len(self.rows) - 1)

    @property
    def variable(self) -> str:
        return self.event.name.partition("[")[0].strip()


def ancestors(values: Iterable[Value], step: Callable[[Value], list[Value]]) -> set[Value]:
    """The values themselves too."""
    found, pending = set(), list(values)
    while pending:
        if (value := pending.pop()) not in found:
            found.add(value)
            pending += step(value)
    return found


def lineage(value: Value) -> set[Value]:
    return ancestors([value], lambda one: one.parents)


def looked_up(value: Value, keys: Callable[[Value], Iterable[Hashable]]) -> tuple[Rows, list[Value]] | None:
    """Its rows, if each has the key of a row that it read; and the tables which gave them."""
    wanted = list(keys(value))
    known: dict[Hashable, Row | None] = {}
    sources = []
    for table in sorted(value.tables, key=lambda table: -len(table.rows)):
        own: dict[Hashable, Row | None] = {}
        for key, row in zip(keys(table), table.rows):
            own[key] = row if own.get(key, row) == row else None
        if any(key in own and key not in known for key in wanted):
            sources.append(table)
            known = own | known
    if not wanted or any(key not in known for key in wanted):
        return None
    return [known[key] for key in wanted], sources


def joined(value: Value) -> tuple[Rows, list[Value]] | None:
    """Its rows, if it is the tables that it read, one after another."""
    if [one for table in value.tables for one in table.sums] != list(value.sums):
        return None
    return [row for table in value.tables for row in table.rows], value.tables


def selection(value: Value, cuts: list[Value]) -> tuple[Rows, list[Value]] | None:
    """Its rows and their sources, if it only takes rows from what it read."""
    alike = same_size(value)
    if any(table.sums == value.sums for table in value.tables):
        return None
    if found := joined(value):
        return found
    found = looked_up(value, lambda one: zip(one.labels, one.sums))
    is_labelled = found is not None
    found = found or looked_up(value, lambda one: one.sums)
    if found is None:
        return looked_up(value, lambda one: one.labels) if value.has("looks-up") and not alike else None
    rows, sources = found
    is_shuffle = sorted(value.sums) == sorted(sources[0].sums)
    is_doubtful = 2 * rows.count(None) > len(rows)
    # Labels repeat too much to be looked up. They go with the rows that were cut just before them.
    for cut in reversed(cuts[-LAST_CUTS:]) if None in rows else ():
        if is_cut_alike(value, sources[0], cut.rows):
            return cut.rows, sources[:1]
    if alike and not is_shuffle and not (is_labelled and len(sources) == 1):
        # Gaps that are filled and cells that are mapped take values from a table too, but keep their rows.
        kept = sum(map(eq, value.sums, alike.sums))
        if len(sources) > 1 or len(sources[0].rows) < len(rows) or 4 * kept > len(rows) or is_doubtful:
            return None
    return None if is_doubtful and not is_shuffle and numbered(value) else found


def is_cut_alike(value: Value, source: Value, rows: Rows) -> bool:
    """Whether it holds just these rows of its source."""
    sums = dict(zip(source.rows, source.sums))
    pairs = [(sums.get(row), own) for row, own in zip(rows, value.sums) if row]
    return 2 * len(pairs) > len(rows) and all(theirs == own for theirs, own in pairs)


def same_size(value: Value) -> Value | None:
    """The table that it was computed from, row by row. Fresh noise says nothing of the order."""
    tables = [table for table in value.tables if len(table.rows) == len(value.sums)]
    return min(tables, key=lambda table: (table.sums != value.sums, table.is_fresh), default=None)


def numbered(value: Value) -> tuple[Value, Value] | None:
    """A list of row numbers that it read, with the table whose rows they count."""
    for numbers in (parent for parent in value.parents if parent.has("numbers")):
        is_grid = list(numbers.sums) == sorted(numbers.sums) and not role_in(numbers.event.name)
        tables = [table for table in value.tables if len(table.rows) > max(numbers.sums)]
        if tables and (value.has("looks-up") or value.has("looped") or not is_grid):
            return numbers, max(tables, key=lambda table: len(table.rows))
    return None


def is_assembled(rows: Rows, sources: list[Value]) -> bool:
    """Classes that were made up apart and then stacked are a new table. Copies and named sets are not."""
    if len(sources) < 2 or any(role_in(source.event.name) for source in sources):
        return False
    if any(one in lineage(other) for one in sources for other in sources if one is not other):
        return False
    content = {pair for source in sources for pair in zip(source.rows, source.sums) if pair[0]}
    known = set(filter(None, rows))
    return len({size for size, _ in known}) > 1 or len(content) > len({row for row, _ in content})


def computed_rows(value: Value) -> Rows | None:
    size, pair = len(value.sums), numbered(value)
    if pair and len(pair[0].sums) == size and not value.has("again"):
        return [pair[1].rows[number] for number in pair[0].sums]
    if table := same_size(value):
        return table.rows
    for table in () if value.has("filters") else value.tables:
        if 0 < len(table.rows) - size <= min(LONGEST_WINDOW, size // 4):  # Windows that end at each row.
            return table.rows[-size:]
    return None


class Graph:
    def __init__(self, trace: Trace) -> None:
        self.lists = [array("I", bytes.fromhex(text)) for text in trace.lists]
        self.values: list[Value] = []
        self.cuts: dict[int, list[Value]] = defaultdict(list)  # The selections of each size.
        for event in trace.events:
            self.add(event)
        self.values = [value for value in self.values if value.event.digest]

    def numbers(self, place: int | None) -> Sequence[int]:
        return () if place is None else self.lists[place]

    def reads_of(self, event: Event) -> Iterator[tuple[Value, At, bool]]:
        """What could not be looked at stands for what it read."""
        for index, at, is_argument in event.reads:
            parent = self.values[index]
            if parent.event.digest:
                yield parent, at, is_argument
            else:
                yield from ((one, line, is_argument or was) for one, line, was in parent.reads)

    def add(self, event: Event) -> None:
        reads = list(dict.fromkeys(self.reads_of(event)))
        value = Value(len(self.values), event, reads, self.numbers(event.rows), self.numbers(event.labels))
        lazy = [self.values[index] for index, _, _ in event.reads if not self.values[index].event.digest]
        value.is_of_a_row = value.has("item") or any(one.is_of_a_row for one in lazy)
        self.values.append(value)
        if value.sums and not value.has("numbers"):
            self.place_rows(value)
        if (pair := numbered(value)) and not pair[0].rows:
            numbers, table = pair
            is_cut = value.sources and len(value.rows) == len(numbers.sums)
            numbers.rows = value.rows if is_cut else [table.rows[number] for number in numbers.sums]

    def place_rows(self, value: Value) -> None:
        event, size = value.event, len(value.sums)
        places, operand = (
            self.numbers(event.places),
            None if event.operand is None else self.values[event.operand],
        )
        found = None
        if operand and operand in value.tables and len(places) == size:
            rows = [operand.rows[place] for place in places]
            if rows == operand.rows:
                value.rows = rows
                return
            found = rows, [operand]
        found = found or selection(value, self.cuts[size])
        if found and not is_assembled(*found):
            value.rows, value.sources = found
            for cut in self.cuts[size][-2:]:  # The rows may repeat, and their targets not.
                if cut.rows.count(None) > value.rows.count(None) and is_cut_alike(
                    cut, cut.sources[0], value.rows
                ):
                    cut.rows = value.rows
            self.cuts[size].append(value)
        elif not found and (computed := computed_rows(value)):
            value.rows = computed
        else:
            value.rows, value.is_root = [(size, place) for place in range(size)], True
