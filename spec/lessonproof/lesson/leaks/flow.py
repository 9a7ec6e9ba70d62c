"""Compares a run whose held-out rows were changed with the lesson's own, and follows the change.

Some held-out rows are left as they are, as witnesses. So a table that is computed row by row moves only in
the changed rows. Any other value that moves sums up held-out rows: it is a score if it read those alone, and
learned if it read them among others. What is learned, or chosen by a score, leaks once it reaches the
training rows or is used in scoring the held-out ones.
"""

from array import array
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from ..run.events import At, Trace
from .graph import Graph, Row, Value, ancestors, lineage
from .splits import Split

Kind = Literal["applied", "learned", "chosen", "adjusted", "score"]
KINDS: tuple[Kind, ...] = ("applied", "learned", "chosen", "adjusted", "score")  # The gravest first.
MOST_DROPPED = 0.3  # The share of rows that a filter of outliers may drop.


@dataclass(frozen=True)
class Taint:
    """Held-out rows are `applied` if a leak was used on them, and `adjusted` if their own summary was."""

    kind: Kind
    origin: Value  # The first value that summed them up.
    is_firm: bool = False  # It counts even where the value comes out the same, as a choice may.
    chooses: bool = False


def path_to(values: Collection[Value]) -> set[Value]:
    """The tables that their rows came through."""

    def step(value: Value) -> list[Value]:
        if value.has("numbers"):
            return []
        return value.sources or [table for table in value.tables if table.members & value.members]

    return ancestors(values, step)


def cuts_of(graph: Graph, split: Split) -> list[Value]:
    """Its sets, and whatever else first takes just their rows from a table, as the labels do."""
    wanted = [one.members for one in split.sets.values()]
    first: dict[tuple[Value, frozenset[Row]], Value] = {}
    for value in graph.values:
        if value.sources and value.members in wanted and value.members < value.sources[0].members:
            first.setdefault((value.sources[0], value.members), value)
    return [*split.sets.values(), *split.inputs, *first.values()]


class Flow:
    def __init__(
        self,
        graph: Graph,
        split: Split,
        changed: frozenset[Row],
        since: int,
        altered: Trace,
        unsteady: Collection[str] = (),
    ) -> None:
        self.graph, self.split, self.changed, self.altered = graph, split, changed, altered
        self.others = {event.key: event for event in altered.events}
        self.since, self.unsteady = since, unsteady
        self.cuts = cuts_of(graph, split)
        self.path = path_to([cut for cut in self.cuts if cut.index <= split.made.index])
        self.moved_rows: dict[Value, set[Row]] = {}  # Of each value that is still a table of the same rows.
        self.held: set[Value] = set()
        self.of_held_row: set[Value] = set()  # Made from one held-out row, as in the body of a loop.
        self.trained: set[Value] = set()  # Made from the training rows.
        self.taints: dict[Value, Taint] = {}
        self.leaks: dict[Value, Taint] = {}  # By origin.
        self.upset: Value | None = None  # Where other rows went to the sets. Nothing after it is compared.
        for value in graph.values:
            self.visit(value)
            if self.upset:
                break

    def has_moved(self, value: Value) -> bool:
        other = self.others.get(value.event.key)
        return (
            other is not None and other.digest != value.event.digest and value.event.key not in self.unsteady
        )

    @property
    def has_taken(self) -> bool:
        return any(self.moved_rows.values())

    def compare_rows(self, value: Value) -> set[Row] | None:
        """The rows that moved. None if it holds no rows of the split, or other ones in each run."""
        other = self.others.get(value.event.key)
        if value.members.isdisjoint(self.split.held) and value.members.isdisjoint(self.split.train):
            return None
        if not self.has_moved(value):
            return None if value.event.key in self.unsteady or (not other and value in self.path) else set()
        sums = (
            array("I", bytes.fromhex(self.altered.lists[other.rows]))
            if other and other.rows is not None
            else ()
        )
        if len(sums) != len(value.sums) or value.has("numbers"):
            return None
        places = [place for place, pair in enumerate(zip(value.sums, sums)) if pair[0] != pair[1]]
        if value.sources:
            allowed = self.changed.union(*(self.moved_rows.get(source, ()) for source in value.sources))
            moved = {row for place in places if (row := value.rows[place])}
            return moved if moved <= allowed else None
        # Sets of one size are told apart by which of them explains the change.
        for table in (value, *value.tables):
            if len(table.rows) == len(sums) and all(table.rows[place] in self.changed for place in places):
                value.rows = table.rows
                break
        return {row for place in places if (row := value.rows[place])}

    def gravest(self, values: Collection[Value]) -> Taint | None:
        taints = [self.taints[value] for value in values if value in self.taints]
        return min(taints, key=lambda taint: (KINDS.index(taint.kind), taint.origin.index), default=None)

    def is_whole(self, value: Value) -> bool:
        """It holds changed rows among others."""
        return (
            value in self.moved_rows and value not in self.held and not self.changed.isdisjoint(value.members)
        )

    def visit(self, value: Value) -> None:
        moved = self.compare_rows(value)
        if moved is not None:
            self.moved_rows[value] = moved
            # A few rows of the whole table may all be held out by chance.
            is_meant = 2 * len(value.members) > len(self.split.held) or not self.held.isdisjoint(
                value.parents
            )
            if (
                self.split.part != "folds"
                and is_meant
                and self.split.held.issuperset(filter(None, value.rows))
            ):
                self.held.add(value)
        if (moved is not None and value.members <= self.split.train) or self.trained.intersection(
            value.parents
        ):
            self.trained.add(value)
        if moved is None and not value.has("ends") and self.reads_held_row(value):
            self.of_held_row.add(value)
        if taint := self.taint_of(value, moved) if value.index > self.since else None:
            self.taints[value] = taint
        is_input = value in self.split.inputs or (value in self.cuts and value.members <= self.split.train)
        if value in self.path and self.drops_by_summary(value):
            self.blame(self.gravest([one for one in value.parents if one not in value.sources]))
        if value in self.path and moved is None:
            self.upset = value
            self.blame(self.gravest(value.sources or value.tables))
        elif is_input and moved is not None:
            self.blame(taint)

    def reads_held_row(self, value: Value) -> bool:
        is_one = value.is_of_a_row or (value.has("looks-up") and not value.sums)
        return (is_one and not self.held.isdisjoint(value.parents)) or not self.of_held_row.isdisjoint(
            value.parents
        )

    def drops_by_summary(self, value: Value) -> bool:
        """As a filter of outliers does, before the split."""
        kept = len(value.rows) / len(value.sources[0].rows) if value.sources else 0
        is_filter = value.has("filters") or (value.has("looks-up") and len(value.tables) > 1)
        return (
            is_filter and 1 - MOST_DROPPED < kept <= 1 and value.members >= self.split.held | self.split.train
        )

    def blame(self, taint: Taint | None) -> None:
        if taint and taint.kind in ("applied", "learned", "chosen"):
            self.leaks.setdefault(taint.origin, taint)

    def taint_of(self, value: Value, moved: set[Row] | None) -> Taint | None:
        if value.has("again") and not value.has("picks") and self.is_as_before(value):
            return self.taints.get(value.parents[0])
        inherited = self.gravest(value.sources if moved is not None and value.sources else value.parents)
        if moved is None:
            return self.taint_of_summary(value, inherited)
        if value in self.held:
            return self.taint_of_held(value, inherited, moved)
        if not (moved.isdisjoint(self.split.train) or value.sources):
            return self.learned(value, inherited)
        if self.is_whole(value) and self.measures_against_all(value):
            return Taint("learned", value, is_firm=True)
        is_carried = inherited and (
            inherited.is_firm or value.has("compares") or not moved.isdisjoint(self.split.train)
        )
        return (
            replace(inherited, kind="learned")
            if inherited and is_carried and inherited.kind != "score"
            else None
        )

    def is_as_before(self, value: Value) -> bool:
        if not value.parents:
            return False
        pair = value.parents[0].event, value.event
        others = [self.others.get(event.key, event).digest for event in pair]
        return pair[0].digest == pair[1].digest and others[0] == others[1]

    def measures_against_all(self, value: Value) -> bool:
        """As when the neighbours of a held-out row are sought among all the rows."""
        if value.has("again") and not value.has("ends"):
            return False
        wholes = [one for one in value.tables if self.is_whole(one) and not one.members <= self.split.held]
        is_search = value.has("picks") and value.is_of_a_row
        is_compared = any(table in self.held for table in value.tables) or not self.of_held_row.isdisjoint(
            value.parents
        )
        return is_compared and any(
            is_search or (len(one.rows) == len(value.rows) and not value.has("looks-up")) for one in wholes
        )

    def learned(self, value: Value, inherited: Taint | None) -> Taint:
        return replace(inherited, kind="learned") if inherited else Taint("learned", value)

    def taint_of_held(self, value: Value, inherited: Taint | None, moved: set[Row]) -> Taint | None:
        if inherited and inherited.kind in ("applied", "learned"):
            return replace(inherited, kind="applied")
        if inherited and inherited.kind == "chosen":
            takes_columns = value.event.operand is not None and not value.sources
            return replace(inherited, kind="applied") if takes_columns or not value.has("looks-up") else None
        if inherited and inherited.kind == "adjusted":
            has_model = any(
                one in self.trained and one not in self.moved_rows and one not in self.taints
                for one in value.parents
            )
            return replace(inherited, kind="applied") if has_model and not value.sources else inherited
        if moved - self.changed and not value.sources:
            return Taint("adjusted", inherited.origin if inherited else value)
        return None

    def taint_of_summary(self, value: Value, inherited: Taint | None) -> Taint | None:
        reads_held = not self.held.isdisjoint(value.parents)
        is_moved, kind = self.has_moved(value), inherited.kind if inherited else None
        is_measured = is_moved or (value.has("single") and len(value.parents) > 1)
        if (
            is_measured
            and not value.has("ends")
            and (kind == "applied" or reads_held or value in self.of_held_row)
        ):
            has_model = any(one in self.trained and one.has("estimator") for one in value.parents)
            if inherited and kind == "adjusted" and has_model:
                self.blame(replace(inherited, kind="applied"))
            elif not (kind == "chosen" and value.has("looks-up")):
                self.blame(inherited)
        if inherited and kind == "learned":
            is_firm = value.has("estimator") and is_moved
            is_firm |= value.has("picks") or value.has("ranks") or value.has("compares")
            return (
                replace(inherited, is_firm=True)
                if is_firm
                else inherited
                if is_moved or inherited.is_firm
                else None
            )
        if kind in ("applied", "chosen"):
            return inherited if inherited and kind == "chosen" and (is_moved or inherited.is_firm) else None
        origin = inherited.origin if inherited else value
        if self.measures_against_all(value) and value.has("picks"):
            return Taint("learned", value, is_firm=True)
        if is_moved and value.has("estimator"):
            return Taint("learned", origin, is_firm=True)
        if reads_held or inherited:
            if self.is_choice(value) and (is_moved or inherited or not value.is_of_a_row):
                return (
                    Taint("chosen", origin, is_firm=not self.has_other_scores(value), chooses=True)
                    if is_moved or not self.has_other_scores(value)
                    else Taint("score", origin)
                )
            return Taint("score", origin) if is_moved or inherited else None
        if value.sources and not value.members:
            return None  # Its rows repeat too much to say whose they are.
        if any(map(self.is_whole, value.parents)) and (is_moved or value.has("ranks")):
            return Taint("learned", value, is_firm=value.has("ranks") or value.has("picks"))
        return None

    def is_choice(self, value: Value) -> bool:
        """A pick among models, and not among rows. Folds and a validation set are there to choose by."""
        if not value.has("picks") or value not in self.trained or self.split.part != "test":
            return False
        operands = [parent for parent in value.parents if parent.index == value.event.operand]
        return not self.split.made.has("looped") and all(
            one not in self.held or one in self.taints for one in operands
        )

    def has_other_scores(self, value: Value) -> bool:
        """Then a choice that stays the same may have gone by those."""
        validation = self.split.sets.get("validation")
        return any(
            one.has("cross-validates") or (validation and one.members == validation.members)
            for one in lineage(value)
        )

    def line_of(self, taint: Taint) -> At:
        """The line that lets the rows in: it names their table, outside any helper that is given it."""
        feeds_held = path_to(self.held | {table for one in self.of_held_row for table in one.tables})
        value, home = taint.origin, self.split.made.event.callers
        while True:
            whole = [read for read in value.reads if self.is_whole(read[0])]
            held = [read for read in value.reads if read[0] in self.held]
            reads = (held or whole) if taint.chooses else (whole or held)
            if not reads:
                return value.event.at
            reads = (
                reads[::-1] if value.has("ends") else reads
            )  # Its first read stands at the loop's heading.
            table, at, is_argument = max(reads, key=lambda read: (read[0].has("numbers"), read[0].index))
            calls = value.event.callers
            depth = max(shared_calls(calls, table.event.callers), shared_calls(calls, home))
            is_in_helper = depth > shared_calls(calls, home)
            is_made_for_it = (
                table.index > self.split.made.index and self.is_whole(table) and table not in feeds_held
            )
            if not (is_in_helper or is_made_for_it) or table.is_root:
                return calls[depth] if is_argument and depth < len(calls) else at
            value = table


def shared_calls(one: list[At], other: list[At]) -> int:
    return next(
        (depth for depth, pair in enumerate(zip(one, other)) if pair[0] != pair[1]), min(len(one), len(other))
    )
