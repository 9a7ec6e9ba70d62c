"""Turns values into the events of a trace, and changes the held-out rows when their turn comes."""

import contextlib
import hashlib
import random
import sys
import types
import warnings
from array import array
from collections.abc import Iterator
from typing import Any

from ...run.child.events import Alteration, Event, StepTrait, Trace
from .alter import changes_for, write
from .copies import has_copied_rows
from .fingerprint import PICTURES, fingerprint, is_a, is_pandas
from .row_checksums import cells_in, checksum, checksums, labels_of, row_numbers, size_of

MOST_EVENTS = 20_000
MOST_ROWS = 10_000_000  # Of all the different tables of a run together.
MOST_CELLS = 5_000_000  # Of one table.


def is_inert(value: Any) -> bool:
    """Whether nothing can be learned through the value, as with a module or a picture."""
    is_code = isinstance(value, type | types.ModuleType | types.BuiltinFunctionType)
    return value is None or is_code or type(value).__module__.partition(".")[0] in PICTURES


def is_lazy(value: Any) -> bool:
    """Whether the value only stands for its inputs until it is used, as a generator or a grouping does."""
    is_grouping = type(value).__module__.startswith(("pandas.core.groupby", "pandas.core.window"))
    is_accessor = type(value).__name__.endswith(("Methods", "Properties", "Accessor", "GroupBy", "Rolling"))
    return isinstance(value, Iterator | types.FunctionType | types.MethodType) or is_grouping or is_accessor


def traits_of(value: Any) -> list[StepTrait]:
    if isinstance(value, int | float | str) or is_a(value, "numpy", "generic"):
        return ["single"]
    if not is_a(value, "sklearn.base", "BaseEstimator"):
        return []
    if "cv_results_" in vars(value):
        return ["estimator", "cross-validates"]
    steps = [step[1] for step in value.steps] if is_a(value, "sklearn.pipeline", "Pipeline") else [value]
    if any(getattr(step, "warm_start", False) for step in steps):
        return ["estimator", "resumes"]
    is_robust = "statistics_" in vars(value) and vars(value).get("strategy") in ("median", "most_frequent")
    return ["estimator", "ranks"] if is_robust else ["estimator"]


def generator_states() -> dict[str, list[int]]:
    """The states of the global generators of `random` and, if it is imported, of NumPy."""
    states = {"random": list(random.getstate()[1])}
    if generator := getattr(sys.modules.get("numpy"), "random", None):
        _, key, place, *_ = generator.get_state()
        states["numpy"] = [*key.tolist(), place]
    return states


def set_generator(name: str, state: list[int]) -> None:
    if name == "random":
        random.setstate((random.getstate()[0], tuple(state), None))
    else:
        sys.modules["numpy"].random.set_state(("MT19937", state[:-1], state[-1]))


class Recorder:
    def __init__(self, alterations: list[Alteration], generators: dict[str, Any]) -> None:
        self.generators = generators
        self.trace = Trace()
        self.alterations = {alteration.since: alteration for alteration in alterations}
        self.wanted = {key for alteration in alterations for key in alteration.places}
        self.due: list[Alteration] = []
        self.targets: dict[str, tuple[Event, Any]] = {}
        self.lists: dict[str, int] = {}
        self.rows_kept = 0
        self.states: dict[str, int] = {}  # A checksum for each global generator.
        self.used_generators: dict[str, int] = {}
        self.repeats: dict[str, bool] = {}  # By a table's digest.

    def keep_generators(self) -> None:
        """An altered run starts each global generator where the watched run did, so it needs no seed."""
        first = self.trace.generators
        if "random" in first and ("numpy" in first or "numpy" not in sys.modules):
            return
        for name, state in generator_states().items():
            if name not in first:
                first[name] = self.generators.get(name, state)
                if name in self.generators:
                    set_generator(name, first[name])

    def note_generators(self, was_an_import: bool) -> None:
        """Notes which global generators a statement used. What an import draws does not count."""
        states = {name: checksum(state) for name, state in generator_states().items()}
        for name, state in states.items():
            if state != self.states.get(name, state) and not was_an_import:
                self.used_generators[name] = state
        self.states = states

    def kept(self, numbers: "array[int] | None") -> int | None:
        """Adds the list to the trace, unless an equal one is there, and gives its index."""
        if numbers is None:
            return None
        digest = hashlib.sha256(numbers).hexdigest()
        if digest not in self.lists:
            self.lists[digest] = len(self.trace.lists)
            self.trace.lists.append(numbers)
            self.rows_kept += len(numbers)
        return self.lists[digest]

    def look_at(self, event: Event, value: Any) -> None:
        if not size_of(value):
            event.digest = None if is_lazy(value) else fingerprint(value)
            event.traits += traits_of(value)
            return
        if self.rows_kept > MOST_ROWS or cells_in(value) > MOST_CELLS:
            self.trace.is_cut_short = True
            return
        numbers = row_numbers(value)
        event.traits += ["numbers"] if numbers else []
        event.traits += ["column"] if getattr(value, "ndim", 0) == 1 else []
        event.rows = self.kept(numbers or checksums(value))
        assert event.rows is not None
        columns = repr(list(value.columns)) if is_pandas(value) and value.ndim == 2 else ""
        digest = hashlib.sha256(self.trace.lists[event.rows])
        digest.update(columns.encode())
        event.digest = digest.hexdigest()[:16]
        if not self.alterations:
            event.labels = self.kept(labels_of(value))
            if event.digest not in self.repeats:
                self.repeats[event.digest] = has_copied_rows(value, self.trace.lists[event.rows])
            event.traits += ["repeats"] if self.repeats[event.digest] else []

    def add(self, event: Event, value: Any, is_known: bool = False) -> int:
        """Adds the event and returns its index. With `is_known`, the value is not looked at."""
        if not is_known:
            with contextlib.suppress(Exception):  # What cannot be read stands for its inputs.
                self.look_at(event, value)
        self.trace.events.append(event)
        self.trace.is_cut_short |= len(self.trace.events) > MOST_EVENTS
        if event.key in self.wanted:
            self.targets[event.key] = event, value
        if event.key in self.alterations:
            self.due.append(self.alterations[event.key])
        return len(self.trace.events) - 1

    def alter_if_due(self) -> None:
        """Tables may share their rows, so all the changes are worked out before any is made."""
        while self.due:
            how = self.due.pop()
            targets = [self.targets[key] for key in how.places if key in self.targets]
            current = [
                (event, table) for event, table in targets if self.kept(checksums(table)) == event.rows
            ]
            changes = [(table, changes_for(table, how.places[event.key], how)) for event, table in current]
            with warnings.catch_warnings(action="ignore"):
                for table, change in changes:
                    write(table, change)
            for event, table in current:
                self.look_at(event, table)
