"""A run whose held-out rows were changed, beside the watched run: which values moved, and in which rows."""

from array import array
from collections.abc import Collection
from itertools import compress

from ..run.child.events import Trace
from .graph import Graph, Row, Value, ancestors, lineage
from .splits import Split, cuts_of, path_to


def differences(one: "array[int]", other: "array[int]") -> "array[int]":
    """An array that is 0 where the two agree. One XOR of two huge integers is far quicker than a loop."""
    bits = int.from_bytes(one.tobytes()) ^ int.from_bytes(other.tobytes())
    return array("I", bits.to_bytes(one.itemsize * len(one)))


def earlier_version(value: Value) -> list[Value]:
    """What its variable or object held before."""
    return value.parents[:1] if value.has("again") else []


class Movement:
    """`unsteady` has the keys of the events that differ even between two unchanged runs."""

    def __init__(self, graph: Graph, split: Split, altered: Trace, unsteady: Collection[str] = ()) -> None:
        self.graph, self.split, self.altered, self.unsteady = graph, split, altered, unsteady
        self.others = {event.key: event for event in altered.events}
        self.cuts = cuts_of(graph, split)
        # Sets that are lists of row numbers cut their tables only later, so those tables are named too.
        tables = (one for cut in self.cuts for one in (cut, *cut.sources))
        self.path = path_to([one for one in tables if one.index <= split.made.index])
        # For each table that holds the same rows in both runs: those whose cells differ.
        self.moved_rows: dict[Value, frozenset[Row]] = {}
        self.held: set[Value] = set()  # The tables of held-out rows alone.
        self.of_held_row: set[Value] = set()  # Made from one held-out row, as in the body of a loop.
        self.trained: set[Value] = set()  # Made from the training rows.
        # The first set, or table before it, that holds other rows. Nothing later is compared.
        self.upset: Value | None = None
        self.values: list[Value] = []
        for value in graph.values:
            self.compare(value)
            if value in self.path and value not in self.moved_rows:
                self.upset = value
                break

    @property
    def has_taken(self) -> bool:
        return any(self.moved_rows.values())

    @property
    def unchanged_rows_may_hide_a_leak(self) -> bool:
        """Whether a step before the split carries the change into held-out rows that were left unchanged.

        Those rows may then stop it from reaching the training rows. One moved row does not count, as a label
        that is tomorrow's value moves that many.
        """
        witnesses = self.split.held - self.split.changed
        tables = (one for one in self.path if self.is_whole(one))
        return any(len(self.moved_rows[one] & witnesses) > 1 for one in tables)

    @property
    def carries_a_model(self) -> bool:
        """Whether a model made before the loop keeps what it learns from one fold to the next.

        Only the first fold is traced, so such a leak would not show. It is no leak when walking forward in
        time, where the first fold leaves rows out.
        """
        split = self.split
        has_turns = any(one.has("looped") and one.has("numbers") for one in lineage(split.made))
        if not has_turns or split.rows != self.graph.all_rows(split.made):
            return False
        fits = (one for one in self.trained if one.has("resumes") and one.has("looped") and one.has("again"))
        return any(not one.has("looped") for one in ancestors(fits, earlier_version))

    def has_moved(self, value: Value) -> bool:
        other = self.others.get(value.event.key, value.event)
        return other.digest != value.event.digest and value.event.key not in self.unsteady

    def is_as_before(self, value: Value) -> bool:
        """Whether the value is, in both runs, what its variable or object held already."""
        if not (value.has("again") and value.parents):
            return False
        pair = value.parents[0].event, value.event
        others = [self.others.get(event.key, event).digest for event in pair]
        return pair[0].digest == pair[1].digest and others[0] == others[1]

    def is_whole(self, value: Value) -> bool:
        """Whether it is a table that holds changed held-out rows together with other rows."""
        is_table = value in self.moved_rows and value not in self.held
        return is_table and not self.split.changed.isdisjoint(value.members)

    def rows_that_moved(self, value: Value) -> frozenset[Row] | None:
        """The rows whose cells differ. None if it has no rows of the split, or other rows in each run."""
        split, other = self.split, self.others.get(value.event.key)
        if value.members.isdisjoint(split.rows):
            return None
        if value.event.key in self.unsteady or (other is None and value in self.path):
            return None
        if other is None or not self.has_moved(value):
            return frozenset()
        sums = array("I") if other.rows is None else self.altered.lists[other.rows]
        if len(sums) != len(value.sums) or value.has("numbers"):
            return None
        differs = differences(value.sums, sums)
        # Sets of one size are told apart by which of them explains the change.
        for table in () if value.sources else (value, *value.tables):
            if len(table.rows) == len(sums) and split.changed.issuperset(compress(table.rows, differs)):
                value.rows = table.rows
                break
        moved = frozenset(filter(None, compress(value.rows, differs)))
        in_sources = [self.moved_rows.get(source, ()) for source in value.sources]
        return None if value.sources and moved.difference(split.changed, *in_sources) else moved

    def compare(self, value: Value) -> None:
        self.values.append(value)
        split, moved = self.split, self.rows_that_moved(value)
        reads_held = not self.held.isdisjoint(value.parents)
        if (moved is not None and value.members <= split.train) or not self.trained.isdisjoint(value.parents):
            self.trained.add(value)
        if moved is not None:
            self.moved_rows[value] = moved
            # A few rows of the whole table may all be held out by chance.
            is_meant = reads_held or 2 * len(value.members) > len(split.held)
            if is_meant and split.part != "folds" and value.members <= split.held:
                self.held.add(value)
        elif not value.has("ends") and not (value.has("picks") and split.is_beside_a_test):
            takes_one = value.is_of_a_row or (value.has("looks-up") and not value.sums)
            if (takes_one and reads_held) or not self.of_held_row.isdisjoint(value.parents):
                self.of_held_row.add(value)
