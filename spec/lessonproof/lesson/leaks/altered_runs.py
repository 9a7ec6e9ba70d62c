"""Plans the altered runs of the leak check: for each split, one with its held-out rows changed.

It starts no run. Each step that needs some yields their plans, and is sent the runs.
"""

from collections.abc import Collection, Generator, Iterator
from dataclasses import dataclass, field, replace
from itertools import compress, takewhile
from typing import Literal, TypeVar

from ...course.observe import Observe
from ...language.text import Text, say
from ..run.child.events import Alteration, At, Trace
from ..run.child.messages import TracePlan, WatchedRun
from ..run.runs import Run
from .flow import Flow
from .graph import Graph, Row, Value, lineage, numbered
from .movement import Movement
from .splits import Split, cuts_of, find_splits, named_sets, path_to, split_of, validation_split

T = TypeVar("T")
Tracing = Generator[list[TracePlan], list[Run], T]  # Work that asks for traced runs, and ends in a T.

MOST_SPLITS = 4
MOST_ATTEMPTS = 4
WITNESSES = 4  # One held-out row in so many stays as it is.


@dataclass(frozen=True)
class Leak:
    at: At
    part: str
    name: str  # The first variable that changes because of it, if any.
    kind: Literal["learning", "choosing", "overlap", "held-out overlap", "copies"]
    near: tuple[At, ...] = ()  # Other lines of the same step, where it may be marked as meant.


@dataclass
class SplitTrial:
    """What came of changing one held-out set."""

    split: Split
    flows: list[Flow] = field(default_factory=list)  # One for each attempt.
    seen: WatchedRun | None = None  # The altered run in which the sets held the same rows as before.
    obstacle: Text | None = None  # Why nothing, or not all, could be seen.
    has_failed: bool = False  # Its last run was refused, or did not reach its end.

    @property
    def flow(self) -> Flow | None:
        return self.flows[-1] if self.seen else None

    def leaks(self) -> Iterator[Leak]:
        for flow in self.flows:
            for origin, taint in flow.leaks.items():
                named = (one for one, its in flow.taints.items() if its.origin is origin and one.variable)
                first = next((one for one in named if not one.event.callers), None)
                name = first.variable if first and first not in flow.runs.moved_rows else ""
                at, near = flow.line_of(taint), (origin.event.at, *origin.event.callers)
                yield Leak(at, self.split.part, name, "choosing" if taint.chooses else "learning", near)


def makes_data(value: Value) -> bool:
    """Whether the step reads or draws data, or defines labels. Rows are changed after the last such step."""
    if value.sources or value.has("numbers") or value.sums == value.sums[:1] * len(value.sums):
        return False
    scores = [table for table in value.tables if table.variable and table.has("column")]
    cuts_a_score = value.has("compares") and any(
        one.has("draws") for table in scores for one in lineage(table)
    )
    defines_labels = value.has("labels") and len(set(value.sums)) == 2
    return value.is_root or value.has("draws") or cuts_a_score or defines_labels


class LeakSearch:
    def __init__(self, watched: WatchedRun, graph: Graph, plan: TracePlan, observe: Observe | None) -> None:
        self.watched, self.graph, self.observe = watched, graph, observe
        self.plan = replace(plan, first_rows=[], sends_rows=False, notes_cuts=False, notes_seeds=False)
        self.plan = replace(self.plan, generators=watched.trace.generators)
        self.sets = named_sets(graph, observe.variables) if observe else {}
        self.splits = self.ledger_splits(observe) if observe else find_splits(graph)
        self.reach = observe.before_split if observe else "all"
        self.trials: list[SplitTrial] = []
        self.control: Run | None = None
        # The events that differ in the control too, and what is made from them, which may agree by luck.
        self.unsteady: set[str] = set()

    def try_splits(self) -> Tracing[None]:
        """Tries each split. Their first altered runs go side by side."""
        splits = self.splits[:MOST_SPLITS]
        if not self.observe:
            splits += [inner for split in splits if (inner := validation_split(self.graph, split))]
        for split in splits:
            split.changed = self.free_to_change(split, -(-len(split.order) // WITNESSES))
        starts = list(map(self.start, splits))
        runs = yield [self.attempt(split, after, is_gentle=False) for split, after in zip(splits, starts)]
        for split, after, run in reversed(list(zip(splits, starts, runs))):  # The validation set first.
            self.trials.insert(0, (yield from self.trial(split, after, run)))

    def flow_of(self, split: Split, altered: Trace, after: Value, unsteady: Collection[str] = ()) -> Flow:
        tried = (one for one in self.trials if one.split.is_beside_a_test and one.split.sets == split.sets)
        of_validation = next((one.flow.runs for one in tried if one.flow), None)
        return Flow(Movement(self.graph, split, altered, unsteady), after.index, of_validation)

    def ledger_splits(self, observe: Observe) -> list[Split]:
        """The sets to alter: the test set, and each other one that the ledger says something about."""
        parts = []
        for part in self.sets:
            is_watched = any(part not in one.sources or one.needs == part for one in observe.learned)
            if is_watched or part == "test" or (observe.record and part in observe.record.depends):
                parts.append(part)
        return [
            split_of(self.graph, part, self.sets) for part in sorted(parts, key=lambda part: part != "test")
        ]

    def may_blame(self, split: Split) -> bool:
        """Whether learning from this set is a leak by itself. Beside a test set, the ledger decides that."""
        return split.part == "test" or "test" not in self.sets

    def run_control(self) -> Tracing[None]:
        """A run with nothing changed. It is needed only when something is about to be blamed."""
        if self.control:
            return
        (self.control,) = yield [self.plan]
        again = self.control.watched
        digests = {event.key: event.digest for event in again.trace.events} if again else {}
        found: set[Value] = set()
        for value in self.graph.values:
            if digests.get(value.event.key) != value.event.digest or not found.isdisjoint(value.parents):
                found.add(value)
        self.unsteady = {value.event.key for value in found}

    def free_to_change(self, split: Split, witnesses: int) -> frozenset[Row]:
        """The held-out rows to change.

        The first `witnesses` stay as they are, so that a step that looks back in time does not move them. So
        does the first row of any table, as only a loop's first round is traced.
        """
        firsts = {
            value.rows[0] for value in self.graph.values if value.rows and len(value.rows) > len(split.order)
        }
        return frozenset(split.order[witnesses:]) - firsts

    def start(self, split: Split) -> Value:
        if self.reach == "nothing":
            return split.made
        path = path_to(cuts_of(self.graph, split))
        early = [
            value
            for value in path
            if value.index <= split.made.index and not value.members.isdisjoint(split.held)
        ]
        table = [one for one in early if self.observe and one.event.name == self.observe.table]
        first = min(table or early, key=lambda one: one.index)
        return max([first, *filter(makes_data, early)], key=lambda one: one.index)

    def alteration(
        self, after: Value, changed: frozenset[Row], is_gentle: bool, first: int = 0
    ) -> Alteration:
        """Changes the rows in each table that holds them and is still used, but not in a mask."""
        values, end = self.graph.values, self.graph.values.index(after) + 1
        while end < len(values) and values[end].event.at == after.event.at:
            if not (values[end].variable or values[end].event.key.endswith("]")):
                break
            end += 1
        live = {one.event.name: one for one in values[:end] if one.variable}.values()
        used = {parent for value in values[end:] for parent in value.parents}
        masks = {
            one for value in values if value.sources and value.has("looks-up") for one in value.tables[1:]
        }
        places = {
            value.event.key: list(compress(range(len(value.rows)), map(changed.__contains__, value.rows)))
            for value in values[:end]
            if (value in used or value in live) and value not in masks and not value.has("numbers")
            if value.index >= first and not changed.isdisjoint(value.members)
        }
        return Alteration(values[end - 1].event.key, places, is_gentle)

    def repeats(self, after: Value) -> Iterator[tuple[Value, int]]:
        """The places where a later section makes the same table again, each with its first event.

        A ledger speaks of what its names hold in the end, so those rows are changed too.
        """
        for value in self.graph.values if self.observe else ():
            if (value.event.name, value.event.digest) == (after.event.name, after.event.digest):
                first = min(one.index for one in path_to([value]))
                if first > after.index and after not in lineage(value):
                    yield value, first

    def attempt(self, split: Split, after: Value, is_gentle: bool) -> TracePlan:
        alterations = [self.alteration(after, split.changed, is_gentle)]
        if self.reach == "measures" and after is not split.made:
            alterations = [
                replace(alterations[0], spares_labels=True),
                self.alteration(split.made, split.changed, True),
            ]
        alterations += [
            self.alteration(one, split.changed, is_gentle, first) for one, first in self.repeats(after)
        ]
        return replace(self.plan, alterations=alterations)

    def trial(self, split: Split, after: Value, run: Run) -> Tracing[SplitTrial]:
        """Rows are changed early, as a leak may come before the split; and later if that upsets the split."""
        trial, is_gentle = SplitTrial(split), False
        for attempt in range(1, MOST_ATTEMPTS + 1):
            if attempt > 1:
                (run,) = yield [self.attempt(split, after, is_gentle)]
            seen, is_last = run.watched, after.index >= split.made.index
            trial.has_failed = seen is None or bool(seen.trace.fault)
            if seen is None or seen.trace.fault:
                cause = seen.trace.fault if seen else run.failure
                trial.obstacle = run.refused or say("with the held-out rows changed, {cause}", cause=cause)
                if run.stopped or (is_gentle and is_last):
                    break
                after, is_gentle = split.made if is_gentle else after, True
                continue
            flow = at_first = self.flow_of(split, seen.trace, after)
            is_blamed = bool(flow.leaks) and self.may_blame(split)
            if is_blamed or (flow.runs.upset and (is_last or trial.flows)):
                yield from self.run_control()
                flow = self.flow_of(split, seen.trace, after, self.unsteady)
            trial.flows.append(flow)
            if (upset := flow.runs.upset) is None:
                if flow.runs.unchanged_rows_may_hide_a_leak and not flow.leaks and attempt < MOST_ATTEMPTS:
                    split.changed = self.free_to_change(split, witnesses=0)
                    continue
                trial.obstacle = self.blind_spot(trial, flow.runs, after)
                trial.seen = seen if flow.runs.has_taken else None
                if at_first.leaks and not flow.leaks and not self.observe:
                    trial.obstacle = say("what it learns differs from run to run; give it a seed")
                break
            trial.obstacle = say("the sets hold other rows in each run; give the data and the split a seed")
            if is_last or upset.event.key in flow.runs.unsteady or flow.leaks:
                break
            after = self.past(upset, split) if attempt < MOST_ATTEMPTS - 1 else split.made
        return trial

    def past(self, upset: Value, split: Split) -> Value:
        """The last value of the statement that upset the sets, or the split if that is part of it."""
        if pair := numbered(upset):
            upset = pair[0]  # The row numbers were drawn earlier, and a leak may lie between.
        elif not upset.members >= split.rows:
            return split.made
        following = self.graph.values[self.graph.values.index(upset) :]
        return list(takewhile(lambda one: one.event.at == upset.event.at, following))[-1]

    def blind_spot(self, trial: SplitTrial, runs: Movement, after: Value) -> Text | None:
        if not runs.has_taken:
            return say("the held-out rows could not be changed")
        if trial.obstacle and len(trial.flows) == 1 and after is trial.split.made and self.reach != "nothing":
            return say("{cause}, so nothing before the split was seen", cause=trial.obstacle)
        if runs.carries_a_model:
            return say("a model goes on learning from one fold to the next; make a new one in each")
        for root in (value for value in runs.path if value.is_root):
            computed = [one for one in lineage(root) if not one.is_root and not one.sources and one.rows]
            if any(len(one.rows) > len(root.rows) and not one.has("draws") for one in computed):
                return say("its rows could not be followed back to the table that they were made from")
        return None
