"""Follows a lesson's held-out rows: finds them in its own run, and changes them in an altered one."""

import ast
import builtins
import contextlib
import zlib
from collections.abc import Callable, Iterable
from typing import Any

from ..wire import Located, Plan, Statement, Value
from .alter import Alterer
from .fingerprint import fingerprint
from .history import History, Trail, Version, picked
from .sets import find_sets
from .statements import split_targets
from .strata import STRATA, Strata, with_strata_hook
from .tables import Columns, columns_of, plain, size_of


def checksums(columns: Columns) -> list[int]:
    return [zlib.crc32(repr(row).encode(errors="replace")) for row in zip(*columns.values())]


def table_of(trails: Iterable[Trail]) -> str | None:
    """The oldest table with several columns. Single columns before it are what it was made of."""
    tables = sorted((one for trail in trails for one in trail.tables), key=lambda one: one.step)
    wide = [version for version in tables if len(version.columns) > 1]
    return next((version.name for version in wide or tables), None)


class Follower:
    def __init__(self, namespace: dict[str, Any], plan: Plan, announce: Callable[[Located], None]) -> None:
        self.namespace, self.plan, self.announce = namespace, plan, announce
        self.variables = {name for names in plan.splits.values() for name in names}
        self.alterer = Alterer(namespace, plan.alter, self.variables) if plan.alter else None
        self.history = None if plan.alter else History()
        self.strata = Strata(plan.alter.strata if plan.alter else None)
        setattr(builtins, STRATA, self.strata)
        self.split_calls: dict[int, list[str]] = {}
        self.located: Located | None = None
        self.rows: dict[str, list[int]] = {}
        self.values: dict[int, dict[str, Value]] = {}
        self.touched: set[str] = set()

    def prepare(self, step: int, statement: ast.stmt) -> None:
        if names := split_targets(statement):
            self.split_calls[step] = names
            with_strata_hook(statement, step)

    def after(self, step: int, statement: Statement) -> None:
        read = [name for part in statement.parts for name in part.reads]
        bound = [name for part in statement.parts for name in part.binds]
        touched = {name: self.namespace[name] for name in (*read, *bound) if name in self.namespace}
        if self.alterer:
            self.alterer.after(step)
            self.note_rows(self.alterer.alteration.numbered)
        if self.history:
            # A function may set a variable that the statement does not mention.
            named = {name: self.namespace.get(name) for name in self.variables - self.history.first.keys()}
            self.history.note(step, touched | named, [*read, self.plan.table or ""])
            if self.variables and self.variables <= self.history.first.keys():
                self.locate_named(self.history)
        if self.plan.follows_names:
            self.touched.update(touched)
            self.note_values(step, touched)

    def note_rows(self, numbered: str | None) -> None:
        """Those of each set as it first appears, to tell whether the change has reached them."""
        for part, (name, *_) in self.plan.splits.items():
            if part in self.rows or (numbered and not self.variables <= self.namespace.keys()):
                continue
            columns = columns_of(self.namespace.get(name))
            if columns and numbered:
                columns = picked(columns_of(self.namespace[numbered]), *columns.values())
            if columns:
                self.rows[part] = checksums(columns)

    def note_values(self, step: int, names: Iterable[str]) -> None:
        self.values[step] = {}
        for name in names:
            with contextlib.suppress(Exception):  # What cannot be pickled cannot be followed.
                value = self.namespace[name]
                self.values[step][name] = Value(fingerprint(value), size_of(value), plain(value) is not None)

    def locate_named(self, history: History) -> None:
        splits = self.plan.splits.items()
        found = {part: names for part, names in splits if all(name in history.first for name in names)}
        self.locate(history, {part: [history.first[name] for name in names] for part, names in found.items()})

    def locate(self, history: History, sets: dict[str, list[Version]]) -> None:
        splits = {part: [version.name for version in versions] for part, versions in sets.items()}
        firsts = {part: versions[0] for part, versions in sets.items()}
        are_numbers = bool(sets) and all(first.is_numbering for first in firsts.values())
        step = max((first.step for first in firsts.values()), default=0)
        if are_numbers:
            size = sum(first.size for first in firsts.values())
            sets = {part: history.numbered_by(first, size, step) or [first] for part, first in firsts.items()}
        trails = {part: Trail(versions) for part, versions in sets.items()}
        table = self.plan.table or table_of(trails.values())
        self.rows = {part: checksums(versions[0].columns) for part, versions in sets.items()}
        self.located = Located(
            table,
            splits,
            targets={
                part: trail.targets(table)
                for part, trail in trails.items()
                if part in self.plan.held_out or (self.plan.finds_sets and part != "train")
            },
            outside=[
                part for part, trail in trails.items() if all(one.name != table for one in trail.places)
            ],
            rows=self.rows,
            strata=self.strata.until(step),
            numbered=next((one.name for one in next(iter(sets.values()))[0].sources), None)
            if are_numbers
            else None,
        )
        self.history = None
        self.announce(self.located)

    def finish(self, step: int, evaluate: Callable[[str], Any]) -> None:
        """A name may also change through another that shares its rows, so all are looked at once more."""
        if self.plan.follows_names:
            self.note_values(step, sorted(self.touched))
        formulas = {source: evaluate(source) for source in self.variables if not source.isidentifier()}
        for part, (source, *_) in self.plan.splits.items():
            if source in formulas:
                self.rows[part] = checksums(columns_of(formulas[source]))
        if self.history and self.plan.finds_sets:
            self.locate(self.history, find_sets(self.history, self.split_calls))
        elif self.history:
            self.history.note(step, formulas, [self.plan.table or ""])
            self.locate_named(self.history)
