"""Follows a change to the held-out rows through a lesson's values, to where it is a leak.

Some held-out rows are left as they are, as witnesses. So a table that is computed row by row moves only in
the changed rows. Any other value that moves sums up held-out rows: it is a score if it read those alone, and
learned if it read them among others. What is learned, or chosen by a score, leaks once it reaches the
training rows or is used in scoring the held-out ones.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal, get_args

from ..run.child.events import At
from .graph import Value, ancestors, lineage
from .movement import Movement
from .splits import FEWEST_KEPT, path_to

TaintKind = Literal["applied", "learned", "chosen", "adjusted", "score"]  # The gravest first.
GRAVITY = get_args(TaintKind)


@dataclass(frozen=True)
class Taint:
    """How a value depends on the held-out rows.

    Its kind is `score` if it sums up those rows alone, `learned` if it sums them up with others, and `chosen`
    if a score picked it. Held-out rows are `applied` once a leak is used on them, and `adjusted` once their
    own summary is.
    """

    kind: TaintKind
    origin: Value  # The first value that summed them up.
    is_firm: bool = False  # It counts even where the value comes out the same, as a choice may.
    chooses: bool = False


class Flow:
    """Finds the leaks in one altered run. Values up to the event `since` are the data, and are not judged."""

    def __init__(self, runs: Movement, since: int, of_validation: Movement | None = None) -> None:
        self.runs, self.split, self.since, self.of_validation = runs, runs.split, since, of_validation
        self.taints: dict[Value, Taint] = {}
        self.leaks: dict[Value, Taint] = {}  # By origin.
        for value in runs.values:
            if value.index > since and (taint := self.taint_of(value)):
                self.taints[value] = taint
            if self.drops_outliers(value):
                self.blame(self.gravest([one for one in value.parents if one not in value.sources]))
            is_training_set = value in runs.cuts and value.members <= self.split.train
            if value is runs.upset:
                cut_from = [source for cut in runs.cuts for source in cut.sources]
                self.blame(self.gravest([*(value.sources or value.tables), *cut_from]))
            elif value in runs.moved_rows and (is_training_set or value in self.split.inputs):
                self.blame(self.taints.get(value))

    def gravest(self, values: Collection[Value]) -> Taint | None:
        taints = [self.taints[value] for value in values if value in self.taints]
        return min(taints, key=lambda taint: (GRAVITY.index(taint.kind), taint.origin.index), default=None)

    def blame(self, taint: Taint | None) -> None:
        if not taint or taint.kind not in ("applied", "learned", "chosen"):
            return
        is_a_search = taint.origin.has("cross-validates")
        if (self.mixes_sets(taint.origin) and not is_a_search) or not self.split.is_beside_a_test:
            self.leaks.setdefault(taint.origin, taint)

    def mixes_sets(self, origin: Value) -> bool:
        """Whether it sums up held-out rows among others."""
        return any(map(self.runs.is_whole, [origin, *origin.parents]))

    def learned_for_the_test(self) -> At | None:
        """For a validation set: the line that learns from it something that is used on the test set."""
        test = self.split.sets["test"].members - self.split.held
        users = (
            value
            for value in self.runs.values
            if not value.has("ends") and any(one.members and one.members <= test for one in value.tables)
        )
        for model in (parent for user in users for parent in user.parents):
            taint = self.taints.get(model)
            if taint is None or taint.kind != "learned":
                continue
            later = (one for one in lineage(model) if one.index > taint.origin.index and one in self.taints)
            is_fitted_anew = any(table.members <= self.split.train for one in later for table in one.tables)
            if taint.origin.has("cross-validates") and is_fitted_anew:
                continue  # The search has only chosen its settings.
            if self.mixes_sets(taint.origin) or taint.origin.has("estimator"):
                return self.line_of(taint)
        return None

    def drops_outliers(self, value: Value) -> bool:
        """Whether the value comes from a filter before the split that keeps most rows."""
        is_filter = value.has("filters") or (value.has("looks-up") and len(value.tables) > 1)
        if not (is_filter and value.sources and value in self.runs.path):
            return False
        keeps_most = FEWEST_KEPT < len(value.rows) / len(value.sources[0].rows) <= 1
        return keeps_most and value.members >= self.split.rows

    def searches_all_rows(self, value: Value) -> bool:
        """Whether a held-out row is held against the whole table, as in a search for its neighbours."""
        runs = self.runs
        if runs.held.isdisjoint(value.tables) and runs.of_held_row.isdisjoint(value.parents):
            return False
        sizes = {len(table.rows) for table in value.tables if runs.is_whole(table)}
        if not sizes or (value.has("again") and not value.has("ends")):
            return False
        is_nearest = value.has("picks") and value.is_of_a_row
        return is_nearest or (len(value.rows) in sizes and not value.has("looks-up"))

    def taint_of(self, value: Value) -> Taint | None:
        if self.runs.is_as_before(value) and not value.has("picks"):
            return self.taints.get(value.parents[0])
        if value not in self.runs.moved_rows:
            inherited = self.gravest(value.parents)
            self.blame_if_scored(value, inherited)
            return self.of_summary(value, inherited)
        inherited = self.gravest(value.sources or value.parents)
        return self.of_held(value, inherited) if value in self.runs.held else self.of_table(value, inherited)

    def of_table(self, value: Value, inherited: Taint | None) -> Taint | None:
        """The taint of a table that holds other rows than the held-out ones."""
        moves_training = not self.runs.moved_rows[value].isdisjoint(self.split.train)
        if moves_training and not value.sources:
            return replace(inherited, kind="learned") if inherited else Taint("learned", value)
        if self.runs.is_whole(value) and self.searches_all_rows(value):
            return Taint("learned", value, is_firm=True)
        if inherited is None or inherited.kind == "score":
            return None
        is_carried = moves_training or inherited.is_firm or value.has("compares")
        return replace(inherited, kind="learned") if is_carried else None

    def of_held(self, value: Value, inherited: Taint | None) -> Taint | None:
        """The taint of a table of held-out rows alone."""
        runs = self.runs
        if inherited is None or inherited.kind == "score":
            moves_witness = runs.moved_rows[value] - self.split.changed and not value.sources
            return Taint("adjusted", inherited.origin if inherited else value) if moves_witness else None
        if inherited.kind == "adjusted":
            summaries = [
                one for one in value.parents if one not in runs.moved_rows and one not in self.taints
            ]
            if value.sources or runs.trained.isdisjoint(summaries):
                return inherited  # No model has been given them yet.
        takes_columns = value.event.operand is not None and not value.sources
        if inherited.kind == "chosen" and value.has("looks-up") and not takes_columns:
            return None  # A look at the rows of the worst class.
        return replace(inherited, kind="applied")

    def blame_if_scored(self, value: Value, inherited: Taint | None) -> None:
        """Blames a leak that is used to score held-out rows. In a loop only the first round counts."""
        runs = self.runs
        is_measured = runs.has_moved(value) or (value.has("single") and len(value.parents) > 1)
        if inherited is None or value.has("ends") or not is_measured:
            return
        if (
            inherited.kind != "applied"
            and runs.held.isdisjoint(value.parents)
            and value not in runs.of_held_row
        ):
            return
        if inherited.kind == "adjusted" and any(
            one.has("estimator") for one in runs.trained & {*value.parents}
        ):
            self.blame(replace(inherited, kind="applied"))
        elif not (inherited.kind == "chosen" and value.has("looks-up")):
            self.blame(inherited)

    def of_summary(self, value: Value, inherited: Taint | None) -> Taint | None:
        """The taint of a value that is no table of the split's rows: a number, a model or a choice."""
        runs, is_moved = self.runs, self.runs.has_moved(value)
        is_model = is_moved and value.has("estimator")
        may_stay = value.has("picks") or value.has("ranks")
        if inherited and inherited.kind == "learned" and (is_model or may_stay or value.has("compares")):
            return replace(inherited, is_firm=True)
        if inherited and inherited.kind in ("applied", "learned", "chosen"):
            return inherited if inherited.kind != "applied" and (is_moved or inherited.is_firm) else None
        if value.has("picks") and self.searches_all_rows(value):
            return Taint("learned", value, is_firm=True)
        origin = inherited.origin if inherited else value
        if is_model:
            return Taint("learned", origin, is_firm=True)
        if inherited or not runs.held.isdisjoint(value.parents):
            is_score = is_moved or inherited is not None
            if (is_score or not value.is_of_a_row) and (choice := self.choice(value, origin)):
                return choice
            return Taint("score", origin) if is_score else None
        if value.sources and not value.members:
            return None  # Its rows repeat too much to say whose they are.
        if any(map(runs.is_whole, value.parents)) and (is_moved or value.has("ranks")):
            return Taint("learned", value, is_firm=may_stay)
        return None

    def choice(self, value: Value, origin: Value) -> Taint | None:
        """The taint of a choice among models by their test scores. Other sets are there to choose by."""
        runs, split = self.runs, self.split
        if (
            not value.has("picks")
            or value not in runs.trained
            or split.part != "test"
            or split.made.has("looped")
        ):
            return None
        if any(one.index == value.event.operand and one not in self.taints for one in runs.held):
            return None
        has_others = self.has_other_scores(value)  # Then a choice that stays the same may have gone by those.
        if has_others and not runs.has_moved(value):
            return None
        return Taint("chosen", origin, is_firm=not has_others, chooses=True)

    def has_other_scores(self, pick: Value) -> bool:
        """Whether the choice also reads validation scores, apart from those that tuned a scored model."""
        held = self.runs.held

        def step(value: Value) -> list[Value]:
            if value in held:
                return []
            is_test_score = value is not pick and not value.has("ends") and not held.isdisjoint(value.parents)
            return [one for one in value.parents if one.rows] if is_test_score else value.parents

        read, validation = ancestors([pick], step), self.split.sets.get("validation")
        if any(one.has("cross-validates") for one in read):
            return True
        if validation is None or not any(one.members == validation.members for one in read):
            return False
        # A dict of all the sets is read whole, though the code may use only one of them.
        scores = (one for one in read if not one.shares_rows_with(validation))
        return self.of_validation is None or any(map(self.of_validation.has_moved, scores))

    def line_of(self, taint: Taint) -> At:
        """The line to blame: the one that names the whole table, outside any helper that it is passed to."""
        runs, made, value = self.runs, self.split.made, taint.origin
        by_number = [
            one for one in runs.of_held_row if runs.held.isdisjoint(one.tables) and runs.held & {*one.parents}
        ]
        feeds_held = path_to(runs.held | {table for one in by_number for table in one.tables})
        while True:
            reads = value.reads[::-1] if value.has("ends") else value.reads  # Not the loop's heading.
            whole = [read for read in reads if runs.is_whole(read[0])]
            held = [read for read in reads if read[0] in runs.held]
            if not (whole or held):
                return value.event.at
            reads = (held or whole) if taint.chooses else (whole or held)
            table, at, is_argument = max(reads, key=lambda read: (read[0].has("numbers"), read[0].index))
            calls = value.event.callers
            outside = shared_calls(calls, made.event.callers)
            depth = max(shared_calls(calls, table.event.callers), outside)
            is_made_for_it = table.index > made.index and runs.is_whole(table) and table not in feeds_held
            if table.is_root or not (depth > outside or is_made_for_it):
                return calls[depth] if is_argument and depth < len(calls) else at
            value = table


def shared_calls(one: list[At], other: list[At]) -> int:
    differing = (depth for depth, pair in enumerate(zip(one, other)) if pair[0] != pair[1])
    return next(differing, min(len(one), len(other)))
