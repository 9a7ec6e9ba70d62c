"""Hears from the rewritten code, and notes for each value which earlier ones it was made from."""

import functools
import inspect
import io
import sys
import threading
import types
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ...run.child.events import At, Event, Read, StepTrait
from .recorder import Recorder, is_inert
from .rewrite import Rewriter, Site, Use
from .row_checksums import parts_of, places_of, size_of

DEEPEST_CALL = 4
MOST_SETS = 3  # So many rounds are traced of a loop that goes through the sets.


@dataclass(eq=False)
class Slot:
    """An object, with the latest event of each of its parts. Names of one object share its slot."""

    value: Any
    events: list[int] = field(default_factory=list)
    parts: list[Any] = field(default_factory=list)
    is_item: bool = False
    unfitted: list[int] | None = None  # Its events before its first `fit`, as each fit forgets the last.

    def __post_init__(self) -> None:
        if isinstance(self.value, io.IOBase):
            self.value = None  # A file is flushed when the lesson lets go of it.


@dataclass
class Scope:
    """The top level, or one traced call."""

    function: int | None = None
    callers: list[At] = field(default_factory=list)
    own_names: list[str | int] = field(default_factory=list)
    # By variable, and by the site of an expression.
    slots: dict[str | int, Slot] = field(default_factory=dict)
    arguments: set[str] = field(default_factory=set)
    statement: int = 0
    key: str = ""
    returned: list[Slot] = field(default_factory=list)  # By the calls since the last expression ended.
    entered: set[int] = field(default_factory=set)  # The functions that its statement has called.
    loops: list[int] = field(default_factory=list)
    sets_seen: Counter[int] = field(default_factory=Counter)  # By loop.


class Open(set[int]):
    """The loops and functions whose next round or call is traced. A worker process gets none."""

    def __reduce__(self) -> Any:
        return set, ()


def guarded(method: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a hook, so that it returns the value that it was given and never fails the lesson."""

    @functools.wraps(method)
    def hook(self: "Tracer", number: int, value: Any = None) -> Any:
        trace = self.recorder.trace
        if trace.fault or trace.is_cut_short or self.is_busy or threading.get_ident() != self.thread:
            return value
        self.is_busy = True  # Looking at a value may run code of the lesson's.
        try:
            answer = method(self, number, self.rewriter.sites[number], value, sys._getframe(1))
            self.recorder.alter_if_due()
        except Exception as error:
            answer, trace.fault = None, f"{type(error).__name__}: {error}"
        finally:
            self.is_busy = False
        return value if answer is None else answer

    return hook


def global_names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from global_names(constant)


class Tracer:
    def __init__(self, namespace: dict[str, Any], rewriter: Rewriter, recorder: Recorder) -> None:
        self.namespace, self.rewriter, self.recorder = namespace, rewriter, recorder
        self.events = recorder.trace.events
        self.scopes, self.open = [Scope()], Open()
        self.counts: Counter[str] = Counter()
        self.thread, self.is_busy = threading.get_ident(), False
        self.subscript: Any = None

    def __reduce__(self) -> Any:
        return object, ()

    def __getitem__(self, key: Any) -> Any:
        self.subscript = key
        return key

    @property
    def scope(self) -> Scope:
        return self.scopes[-1]

    def home(self, name: str | int) -> Scope:
        """The scope that the variable belongs to."""
        return self.scope if isinstance(name, int) or name in self.scope.own_names else self.scopes[0]

    def slot(self, name: str | int, frame: types.FrameType) -> Slot | None:
        if name in frame.f_code.co_freevars:
            return next((one.slots[name] for one in reversed(self.scopes) if name in one.slots), None)
        return self.home(name).slots.get(name)

    def reads(self, uses: list[Use], frame: types.FrameType) -> list[Read]:
        """The events behind these uses. To use a function of the lesson is to use its globals too."""
        found: dict[int, Read] = {}
        pending = [(name, self.slot(name, frame), at) for name, at in uses]
        seen = {name for name, _ in uses}
        for name, slot, at in pending:
            for event in slot.events if slot else ():
                found.setdefault(event, (event, at, name in self.scope.arguments))
            function = slot.value if slot else self.namespace.get(name)  # type: ignore[arg-type]
            if isinstance(function, types.FunctionType):
                function = inspect.unwrap(function)
            if isinstance(function, types.FunctionType) and function.__globals__ is self.namespace:
                inner = [one for one in dict.fromkeys(global_names(function.__code__)) if one not in seen]
                seen.update(inner)
                pending += [(one, self.scopes[0].slots.get(one), at) for one in inner]
        return list(found.values())

    def draft(self, number: int, reads: list[Read], name: str = "", *traits: StepTrait) -> Event:
        site, key = self.rewriter.sites[number], f"{self.scope.key}{number}{name}"
        self.counts[key] += 1
        all_traits = [*site.traits, *traits]
        if any(scope.loops for scope in self.scopes):
            all_traits.append("looped")
        return Event(f"{key}#{self.counts[key]}", site.at, self.scope.callers, reads, all_traits, name)

    def record(self, slot: Slot, draft: Event, known: Mapping[int, int]) -> Slot:
        """Adds an event for each part of the slot's value. `known` has those of the unchanged parts."""
        earlier, slot.events, slot.parts = slot.events, [], []
        parts = list(parts_of(slot.value))
        for place, (path, part) in enumerate(parts):
            event = replace(draft, key=draft.key + path, name=draft.name + path, traits=list(draft.traits))
            if id(part) in known:
                same = self.events[known[id(part)]]
                event.digest, event.rows, event.labels = same.digest, same.rows, same.labels
                kinds = [one for one in same.traits if one in ("numbers", "single", "estimator", "column")]
                event.reads, event.traits = (
                    [(known[id(part)], draft.at, False)],
                    [*draft.traits, "again", *kinds],
                )
            elif is_inert(part) or not (
                draft.reads or earlier or size_of(part) or (draft.name and not draft.callers)
            ):
                continue
            elif len(earlier) == len(parts):
                event.reads = [(earlier[place], draft.at, False), *draft.reads]
                event.traits.append("again")
            slot.events.append(self.recorder.add(event, part, id(part) in known))
            slot.parts.append(part)
        return slot

    def objects_in(self, slots: list[Slot]) -> dict[int, int]:
        pairs = (pair for slot in slots for pair in zip(slot.parts, slot.events))
        return {id(part): event for part, event in pairs if self.events[event].digest}

    def used(self, uses: list[Use], frame: types.FrameType) -> list[Slot]:
        return [slot for name, _ in uses if (slot := self.slot(name, frame))]

    def item(self, number: int, reads: list[Read], value: Any) -> Slot:
        """The slot of a single row. It stands for its whole table, as one row says little by itself."""
        return Slot(
            value, [self.recorder.add(self.draft(number, reads, "", "item"), value, True)], is_item=True
        )

    def revise(self, number: int, name: str | int, reads: list[Read], frame: types.FrameType) -> None:
        slot = self.slot(name, frame)
        if slot and slot.is_item:
            slot.events += self.item(number, reads, slot.value).events
        elif slot and not is_inert(slot.value):
            self.record(slot, self.draft(number, reads, name if isinstance(name, str) else " "), {})

    @guarded
    def note(self, number: int, site: Site, value: Any, frame: types.FrameType) -> None:
        """Hook: an expression has been evaluated."""
        returned, self.scope.returned = self.scope.returned, []
        for name in site.changes:
            if (model := self.slot(name, frame)) and site.call != "partial_fit" and len(model.events) <= 1:
                model.events = model.unfitted = model.events if model.unfitted is None else model.unfitted
            self.revise(number, name, self.reads(site.uses, frame), frame)
        operands = [slot for name in site.operands if (slot := self.slot(name, frame))]
        # What the lesson's own function returns, or `fit` does, has its events already.
        whole = [*(returned[-1:] if len(returned) == 1 else ()), *(operands[:1] if site.changes else ())]
        same = next((one for one in whole if one.value is value and one.events), None)
        if same and site.call not in ("", "max", "min", "sum"):
            self.scope.slots[number] = same
            return
        reads = self.reads(site.uses, frame) + [
            (one, site.at, False) for slot in returned for one in slot.events
        ]
        draft = self.draft(number, reads)
        if site.call in ("max", "min") and isinstance(value, tuple):
            draft.traits.append("picks")
        operand = next((slot for slot in operands if len(slot.events) == 1), None)
        draft.operand = operand.events[0] if operand else None
        if site.is_subscript and operand and size_of(operand.value) and size_of(value):
            draft.places = self.recorder.kept(places_of(operand.value, self.subscript))
        known = {} if site.call or not site.uses else self.objects_in(self.used(site.uses[:1], frame))
        self.scope.slots[number] = self.record(Slot(value), draft, known if len(known) > 1 else {})

    def bind(
        self, number: int, site: Site, frame: types.FrameType, of_loop: Mapping[int, int] | None = None
    ) -> None:
        """Records the variables that a site sets. `of_loop` has the events of what a loop's heading names."""
        used, reads, values = self.used(site.uses, frame), self.reads(site.uses, frame), frame.f_locals
        known = {**(of_loop or {}), **self.objects_in([slot for slot in used if slot.value is not None])}
        for name in site.binds:
            value = values.get(name, self.namespace.get(name))
            slot = next((one for one in used if one.value is value and one.events), None)
            draft = self.draft(number, reads, name)
            if slot and slot.is_item:
                pass
            elif slot and name in [use for use, _ in site.uses] and len(site.uses) > 1:
                self.record(slot, draft, {})  # The statement changed the object, as `+=` does.
            elif of_loop is not None and id(value) not in known and not is_large(value):
                slot = self.item(number, reads, value)
            else:
                slot = self.record(slot or Slot(value), draft, known)
            self.home(name).slots[name] = slot

    @guarded
    def start(self, number: int, site: Site, value: Any, frame: types.FrameType) -> None:
        self.begin(number)

    def begin(self, number: int) -> None:
        scope = self.scope
        scope.statement, scope.returned, scope.entered = number, [], set()
        self.drop_temporaries()
        self.open.update(self.rewriter.functions)

    def drop_temporaries(self) -> None:
        self.scope.slots = {name: slot for name, slot in self.scope.slots.items() if isinstance(name, str)}

    @guarded
    def end(self, number: int, site: Site, value: Any, frame: types.FrameType) -> None:
        """Hook: a simple statement has run."""
        for name in dict.fromkeys(site.changes):
            self.revise(number, name, self.reads(site.uses, frame), frame)
        self.bind(number, site, frame)
        self.drop_temporaries()
        for name in site.deletes:
            self.home(name).slots.pop(name, None)

    @guarded
    def give(self, number: int, site: Site, value: Any, frame: types.FrameType) -> None:
        """Hook: a traced function returns."""
        used = self.used(site.uses, frame)
        slot = next((one for one in used if one.value is value), None)
        draft = self.draft(number, self.reads(site.uses, frame))
        self.scopes[-2].returned.append(slot or self.record(Slot(value), draft, self.objects_in(used)))

    @guarded
    def loop(self, number: int, site: Site, value: Any, frame: types.FrameType) -> None:
        self.begin(number)
        self.open.add(number)
        self.scope.sets_seen[number] = 0

    @guarded
    def round(self, number: int, site: Site, value: Any, frame: types.FrameType) -> bool:
        self.open.discard(number)
        self.scope.loops.append(number)
        mentioned = self.objects_in(self.used([(name, site.at) for name in site.mentions], frame))
        values = [frame.f_locals.get(name, self.namespace.get(name)) for name in site.binds]
        if any(id(value) in mentioned and is_large(value) for value in values):
            self.scope.sets_seen[number] += 1
            self.open.update([number] if self.scope.sets_seen[number] < MOST_SETS else [])
        self.bind(number, site, frame, mentioned)
        return True

    @guarded
    def settle(self, number: int, site: Site, value: Any, frame: types.FrameType) -> None:
        """Hook: a loop or branch has ended. It may have set variables in rounds that were not traced."""
        self.open.discard(number)
        self.pause(number)
        self.scope.loops = [one for one in self.scope.loops if one < number]
        outcomes = [(one, self.rewriter.sites[one]) for one in site.outcomes]
        for outcome, name, reads in [
            (one, its.binds[0], self.reads(its.uses, frame)) for one, its in outcomes
        ]:
            value, slot = frame.f_locals.get(name, self.namespace.get(name)), self.slot(name, frame)
            if slot and slot.is_item:
                self.home(name).slots.pop(name, None)
                if len(slot.events) > 1:  # A row was changed, and so was each list that holds such rows.
                    tables = {
                        id(one): key
                        for key, one in self.scope.slots.items()
                        if holds_rows_like(one.value, value)
                    }
                    for key in tables.values():
                        self.revise(outcome, key, reads, frame)
                continue
            if not (slot and slot.value is value):
                slot = Slot(value, list(slot.events) if slot else [])
            self.home(name).slots[name] = self.record(slot, self.draft(outcome, reads, name), {})

    @guarded
    def enter(self, number: int, site: Site, value: Any, frame: types.FrameType) -> bool:
        self.open.discard(number)
        caller, statement = self.scope, self.rewriter.sites[self.scope.statement]
        if len(self.scopes) > DEEPEST_CALL or any(scope.function == number for scope in self.scopes):
            return False
        for scope in self.scopes:
            scope.entered.add(number)
        offered = [one for key, one in caller.slots.items() if isinstance(key, int)]
        offered += [one for key in statement.mentions if (one := self.home(key).slots.get(key))]
        tables = [
            (one, statement.at, False)
            for slot in offered
            for one in slot.events
            if self.events[one].rows is not None
        ]
        key = f"{self.draft(caller.statement, [], f'>{number}').key}/"
        self.scopes.append(
            Scope(number, [*caller.callers, statement.at], site.changes, key=key, arguments=set(site.binds))
        )
        for name in site.binds:
            value = frame.f_locals.get(name)
            slot = next((one for one in offered if one.value is value), None)
            if slot is None and is_large(value):
                slot = self.record(Slot(value), self.draft(number, tables, name), self.objects_in(offered))
            elif slot is None:  # An item of what the caller goes through.
                is_row = tables and not isinstance(value, int | str | None)
                slot = self.item(number, tables, value) if is_row else Slot(value)
            self.scope.slots[name] = slot
        return True

    def rest(self) -> None:
        """Between blocks nothing is traced, and no loop is left open by an error."""
        self.open.clear()
        self.scope.loops = []

    def leave(self, number: int) -> None:
        """Hook: a traced call has ended. What it called is not traced again in this statement."""
        ended = self.scopes.pop()
        self.open.update(self.rewriter.functions)
        self.open.difference_update(ended.loops, self.scope.entered)

    def pause(self, number: int) -> None:
        """Hook: a traced round of a loop has ended."""
        self.open.difference_update(self.rewriter.functions)


def is_large(value: Any) -> bool:
    """Whether the value holds more items than one row of a table would."""
    return any(size_of(part) > 12 for _, part in parts_of(value))


def holds_rows_like(table: Any, row: Any) -> bool:
    return (
        type(table) is list
        and bool(table)
        and type(table[0]) is type(row)
        and not isinstance(row, int | float | str | tuple)
    )
