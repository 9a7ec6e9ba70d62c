"""A trace as a graph of values, in which each row of each table is known by where it first stood.

Tables may have millions of rows. So tables with the same rows share one `Rows`, and rows are gone through
by the builtins, and only once a quick test has left that necessary.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress
from operator import eq

from ..run.child.events import At, Event, Trace
from .set_names import role_in

# A row is known by its place in the table where it first stood. Such tables of one size share their rows,
# so that the fifth row of `X` is the fifth of `y`, unless their names say that they are different sets.
Row = int
IN_DOUBT: Row = 0  # For a row that equals several rows of its source, and so could be any of them.
FEWEST_ROWS = 13  # Of a table that is taken for data though nothing is cut from it by name.
LONGEST_WINDOW = 60
LAST_CUTS = 6


class Rows(tuple[Row, ...]):
    @cached_property
    def members(self) -> frozenset[Row]:
        return frozenset(filter(None, self))

    @cached_property
    def doubts(self) -> int:
        return self.count(IN_DOUBT)

    def at(self, places: Iterable[int]) -> "Rows":
        return Rows(map(self.__getitem__, places))


@dataclass(eq=False)
class Value:
    """One event of the trace, linked to the values that it was made from."""

    index: int
    event: Event
    reads: list[tuple["Value", At, bool]]  # Each with its line, and whether it was an argument there.
    sums: "array[int]"  # Of a table: a checksum of each row.
    labels: "array[int]"
    rows: Rows = Rows()
    sources: list["Value"] = field(default_factory=list)  # The tables that it only takes rows from.
    is_of_a_row: bool = False  # It read one row of a table, as the body of a loop does.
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

    @property
    def members(self) -> frozenset[Row]:
        return self.rows.members

    def shares_rows_with(self, other: "Value") -> bool:
        return not self.members.isdisjoint(other.members)

    @property
    def has_copies(self) -> bool:
        return len(self.members) < len(self.rows) - self.rows.doubts

    @cached_property
    def greatest(self) -> int:
        """The greatest number, in a list of row numbers."""
        return max(self.sums)

    @cached_property
    def is_ascending(self) -> bool:
        return self.sums.tolist() == sorted(self.sums)

    @property
    def variable(self) -> str:
        return self.event.name.partition("[")[0].strip()


Taken = tuple[Rows, list[Value]]  # The rows that a table takes, and the tables that it takes them from.


def ancestors(values: Iterable[Value], step: Callable[[Value], list[Value]]) -> set[Value]:
    """The values, and all that `step` leads to from them."""
    found, pending = set(), list(values)
    while pending:
        if (value := pending.pop()) not in found:
            found.add(value)
            pending += step(value)
    return found


def lineage(value: Value) -> set[Value]:
    return ancestors([value], lambda one: one.parents)


def labelled_sums(value: Value) -> Sequence[int]:
    """Each row's label and checksum as one number."""
    pairs = array("I", bytes(8 * len(value.labels)))
    if value.labels:
        pairs[0::2], pairs[1::2] = value.labels, value.sums
    return array("Q", pairs.tobytes())


def rows_by_key(keys: Sequence[int], rows: Rows) -> dict[int, Row]:
    found = dict(zip(keys, rows))
    if len(found) < len(keys):
        found |= {key: IN_DOUBT for key, row in zip(keys, rows) if found[key] != row}
    return found


def looked_up(value: Value, keys: Callable[[Value], Sequence[int]]) -> Taken | None:
    """Finds each of its rows, by its key, in the tables that it read. None if one is not there."""
    wanted = keys(value)
    rows: list[Row | None] = [None] * len(wanted)
    sources: list[Value] = []
    for table in sorted(value.tables, key=lambda table: -len(table.rows)):
        if None not in rows:
            break
        given = list(map(rows_by_key(keys(table), table.rows).get, wanted))
        merged = [new if old is None else old for old, new in zip(rows, given)] if sources else given
        if merged != rows:
            sources.append(table)
        rows = merged
    return None if not rows or None in rows else (Rows(rows), sources)  # type: ignore[arg-type]


def has_new_rows(value: Value) -> bool:
    """A quick test of whether its first or last row stands in none of the tables that it read."""
    tables = [table.sums.tobytes() for table in value.tables]
    ends = value.sums[:1].tobytes(), value.sums[-1:].tobytes()
    return any(all(row not in table for table in tables) for row in ends)


def joined(value: Value) -> Taken | None:
    """Its rows, if it is just the tables that it read, one after another."""
    if sum((table.sums for table in value.tables), array("I")) != value.sums:
        return None
    return Rows(chain.from_iterable(table.rows for table in value.tables)), value.tables


def selection(value: Value, alike: Value | None, cuts: list[Value]) -> Taken | None:
    """Its rows and their sources, if it only takes rows from what it read and computes no new ones."""
    if any(table.sums == value.sums for table in value.tables):
        return None
    if found := joined(value):
        return found
    may_be_found = not has_new_rows(value)
    found = looked_up(value, labelled_sums) if may_be_found else None
    is_labelled = found is not None
    if may_be_found and not found:
        found = looked_up(value, lambda one: one.sums)
    if found is None:
        return looked_up(value, lambda one: one.labels) if value.has("looks-up") and not alike else None
    rows, sources = found
    is_shuffle = len(rows) == len(sources[0].rows) and sorted(value.sums) == sorted(sources[0].sums)
    is_doubtful = 2 * rows.doubts > len(rows)
    # Labels repeat too much to be looked up. They go with the rows that were cut just before them.
    for cut in reversed(cuts[-LAST_CUTS:]) if rows.doubts else ():
        if is_cut_alike(value, sources[0], cut.rows):
            return cut.rows, sources[:1]
    if is_shuffle and not rows.members:
        return None  # These are labels that were dealt out at random.
    if alike and not is_shuffle and not (is_labelled and (len(sources) == 1 or alike not in sources)):
        # Gaps that are filled and cells that are mapped take values from a table too, but keep their rows.
        kept = sum(map(eq, value.sums, alike.sums))
        if len(sources) > 1 or len(sources[0].rows) < len(rows) or 4 * kept > len(rows) or is_doubtful:
            return None
    return None if is_doubtful and not is_shuffle and numbered(value) else found


def is_cut_alike(value: Value, source: Value, rows: Rows) -> bool:
    """Whether it holds just these rows of its source."""
    sums = dict(zip(source.rows, source.sums))
    theirs, own = map(sums.get, filter(None, rows)), compress(value.sums, rows)
    return 2 * rows.doubts < len(rows) and all(map(eq, theirs, own))


def numbered(value: Value) -> tuple[Value, Value] | None:
    """A list of row numbers that it read, with the table whose rows they count."""
    for numbers in (parent for parent in value.parents if parent.has("numbers")):
        is_grid = numbers.is_ascending and not role_in(numbers.event.name)
        tables = [table for table in value.tables if len(table.rows) > numbers.greatest]
        if tables and (value.has("looks-up") or value.has("looped") or not is_grid):
            return numbers, max(tables, key=lambda table: len(table.rows))
    return None


def other_names(numbers: Value) -> list[Value]:
    """For a loop's variable that holds row numbers: the earlier variable that holds the same list."""
    earlier = numbers.parents[:1] if numbers.has("again") and numbers.has("looped") else []
    return [one for one in earlier if one.sums is numbers.sums and not one.rows]


def computed_rows(value: Value, alike: Value | None) -> Rows | None:
    size, pair = len(value.sums), numbered(value)
    if pair and len(pair[0].sums) == size and not value.has("again"):
        return pair[1].rows.at(pair[0].sums)
    if alike:
        return alike.rows
    for table in () if value.has("filters") else value.tables:
        if 0 < len(table.rows) - size <= min(LONGEST_WINDOW, size // 4):  # Windows that end at each row.
            return Rows(table.rows[-size:])
    return None


def roles_to_come(trace: Trace) -> list[set[str]]:
    """For each event, the sets that the tables of its size which are made from it are named as."""
    sizes = [None if event.rows is None else len(trace.lists[event.rows]) for event in trace.events]
    roles: list[set[str]] = [set() for _ in trace.events]
    for index, event in reversed(list(enumerate(trace.events))):
        if sizes[index] and (role := role_in(event.name)):
            roles[index] = {role}
        for parent, _, _ in event.reads if roles[index] and sizes[index] else ():
            if sizes[parent] == sizes[index]:
                roles[parent] |= roles[index]
    return roles


class Graph:
    def __init__(self, trace: Trace) -> None:
        self.lists = trace.lists
        self.values: list[Value] = []
        self.cuts: dict[int, list[Value]] = defaultdict(list)  # The selections of each size.
        self.first_tables: list[Rows] = []  # The rows of the tables that are new.
        self.sets_of_size: dict[int, dict[str | None, Rows]] = defaultdict(dict)  # The same, by role.
        self.roles = roles_to_come(trace)
        self.known: dict[Rows, Rows] = {}
        for event in trace.events:
            self.add(event)
        self.values = [value for value in self.values if value.event.digest]

    def numbers(self, place: int | None) -> "array[int]":
        return array("I") if place is None else self.lists[place]

    def shared(self, rows: Rows) -> Rows:
        return self.known.setdefault(rows, rows)

    def new_rows(self, value: Value) -> Rows:
        """Identities for a new table's rows. Tables of one size share them, unless named as two sets."""
        size, roles = len(value.sums), self.roles[value.index]
        is_a_set = len(roles) == 1 and all(len(one.rows) <= size for one in lineage(value))
        role = min(roles) if is_a_set else None
        known = self.sets_of_size[size]
        if role not in known and len(known) == 1:
            known[role] = known[None]
        elif role not in known:
            start = IN_DOUBT + 1 + sum(map(len, self.first_tables))
            self.first_tables.append(self.shared(Rows(range(start, start + size))))
            known[role] = self.first_tables[-1]
            known.setdefault(None, known[role])
        return known[role]

    def first_tables_of(self, rows: Rows) -> list[Rows]:
        return [table for table in self.first_tables if not table.members.isdisjoint(rows.members)]

    def all_rows(self, value: Value) -> frozenset[Row]:
        """All the rows of the tables that the value's rows came from."""
        tables = self.first_tables_of(value.rows)
        return tables[0].members if len(tables) == 1 else frozenset().union(*tables)

    def same_size(self, value: Value) -> Value | None:
        """The table of the same size that it was computed from, row by row."""
        size, roles = len(value.sums), self.roles[value.index]
        fresh = [id(rows) for rows in self.sets_of_size[size].values()]

        def distance(table: Value) -> tuple[bool, bool, bool]:
            """Prefers a table with the same cells, then one of the same set, then one that is not new."""
            is_another_set = len(roles) == 1 and roles.isdisjoint(self.roles[table.index])
            return table.sums != value.sums, is_another_set, id(table.rows) in fresh

        return min((table for table in value.tables if len(table.rows) == size), key=distance, default=None)

    def is_assembled(self, rows: Rows, sources: list[Value]) -> bool:
        """Whether groups of rows were generated and then stacked, which makes a new table."""
        if len(sources) < 2 or any(role_in(source.event.name) for source in sources):
            return False
        if any(one in lineage(other) for one in sources for other in sources if one is not other):
            return False
        content = {pair for source in sources for pair in zip(source.rows, source.sums) if pair[0]}
        return len(self.first_tables_of(rows)) > 1 or len(content) > len({row for row, _ in content})

    def takes_levels(self, value: Value, sources: list[Value], alike: Value | None) -> bool:
        """Whether it only gives each row a value from a short list, and so copies no rows of data.

        `centres[labels]` and `choice(towns, 400)` do. Oversampling draws from a part of a table.
        """
        levels = sources[0]
        if len(sources) > 1 or len(levels.rows) >= len(value.sums) or levels.members != self.all_rows(levels):
            return False
        return alike is not None or value.has("draws") or len(levels.rows) < FEWEST_ROWS

    def reads_of(self, event: Event) -> Iterator[tuple[Value, At, bool]]:
        """The values that an event read. A generator, which has no digest, stands for its inputs."""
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
            rows = value.rows if is_cut else self.shared(table.rows.at(numbers.sums))
            for same in ancestors([numbers], other_names):
                same.rows = rows

    def place_rows(self, value: Value) -> None:
        event, size, alike = value.event, len(value.sums), self.same_size(value)
        places = self.numbers(event.places)
        operand = None if event.operand is None else self.values[event.operand]
        found = None
        if operand and operand in value.tables and len(places) == size:
            if (rows := self.shared(operand.rows.at(places))) is operand.rows:
                value.rows = rows
                return
            found = rows, [operand]
        found = found or selection(value, alike, self.cuts[size])
        if found and self.takes_levels(value, found[1], alike):
            found = None
        if found and not self.is_assembled(*found):
            value.rows, value.sources = self.shared(found[0]), found[1]
            for cut in self.cuts[size][-2:]:  # The rows may repeat, and their targets not.
                if cut.rows.doubts > value.rows.doubts and is_cut_alike(cut, cut.sources[0], value.rows):
                    cut.rows = value.rows
            self.cuts[size].append(value)
        elif not found and (computed := computed_rows(value, alike)):
            value.rows = computed if alike and computed is alike.rows else self.shared(computed)
        else:
            value.rows, value.is_root = self.new_rows(value), True
