"""The way from a check to the submission in the child: what crosses it, and the record of each call."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ...course.failure import Accident, BrokenCheck, Failure, MachineFault, Thrown, Unwritten, Watched
from ...language.text import say
from ...system import confinement
from .accidents import line_at, no_longer_callable, returned_nothing
from .calls import Call, as_table, sketch
from .child import wire
from .child.attributes import at_end_of, has_attributes
from .child.values import PLAIN, encoded, is_a
from .decoding import cell_of, decoded, flat_row, rebuilt
from .session import Session
from .stand_in import Fields, Items, Pairs, Remote, StandIn, plain_copy, stand_in_for, tied


class Missing(Unwritten, AttributeError):
    """It is an AttributeError too, so that `hasattr` works on the submission."""


def require_importable(value: Any) -> None:
    """Raises for a function or class that the check defines, as the child could not unpickle it."""
    owner = value if callable(value) and hasattr(value, "__qualname__") else type(value)
    file = getattr(sys.modules.get(getattr(owner, "__module__", "")), "__file__", None)
    if file and not any(Path(file).is_relative_to(root) for root in confinement.readable()):
        name = owner.__qualname__
        raise BrokenCheck(
            say("{name} is defined by the check, and cannot be passed to a submission", name=name)
        )


def write_back(argument: Any, changed: Any) -> None:
    """Makes the same change to the check's own argument that the submission made to its copy."""
    if isinstance(argument, StandIn):
        return
    if isinstance(argument, dict | set):
        argument.clear()
        argument.update(changed)
    elif isinstance(argument, tuple):
        for item, after in zip(argument, changed):
            write_back(item, after)
    elif is_a(argument, "pandas", "DataFrame") or is_a(argument, "pandas", "Series"):
        argument.__init__(changed)  # Its rows, columns and index may all be others.
    elif isinstance(argument, list) or (
        is_a(argument, "numpy", "ndarray") and argument.shape == changed.shape
    ):
        argument[:] = changed


class Exchange(NamedTuple):
    """A call that gave a result. The values are still encoded."""

    call: Call
    label: str
    value: Any
    changed: dict[int, Any]  # What it left in its arguments, by their places.
    result: Any  # As the check got it.
    where: str = ""  # Of a function that returned None.


class Received(NamedTuple):
    """Data that came from the child. `remote` has its place there and its contents when it last crossed."""

    value: Any
    remote: Remote


class Link:
    """The way to the child. It records each call.

    A pack's checks know the contract and share their inputs, so they take `plain` data, and only a `Watched`
    argument shows a change. A course's checks get arrays and tables as they are, or `as_lists`.
    """

    def __init__(self, session: Session, plain: bool, as_lists: bool = False) -> None:
        self.session, self.plain, self.as_lists = session, plain, as_lists
        self.module = Implementation(self)
        self.calls: dict[Call, None] = {}  # In order.
        self.exchanges: list[Exchange] = []
        self.objects: dict[int, StandIn] = {}
        self.routines: dict[tuple[int | None, str], StandIn] = {}  # Asked for once, which halves the trips.
        self.methods: set[tuple[str, str]] = set()  # Known so far, by the class and the name.
        self.sources: dict[int, Received] = {}  # By the identity of the value.
        self.settled_values: dict[int, Any] = {}  # What the check has returned, and its parts.
        self.thrown: Thrown | None = None  # By the last call that raised.
        self.used = False
        self.last_call: str | None = None
        self.fault: MachineFault | None = None

    def forget(self) -> None:
        """Lets go of the submission's objects. The record of calls stays."""
        self.session.forget()
        self.objects, self.routines, self.exchanges, self.sources = {}, {}, [], {}
        self.methods.clear()

    def record(self, call: Call) -> None:
        for earlier in call.needs:
            self.record(earlier)
        self.calls.setdefault(call)

    def request(self, subject: str, label: str, order: wire.Request | wire.Unfold) -> wire.Returned:
        self.used = True
        try:
            return self.session.request(subject, label, order)
        except MachineFault as fault:
            self.fault = fault
            raise
        except Failure as failure:
            failure.subject = subject
            raise

    def read(self, owner: Remote | None, name: str) -> Any:
        key = owner.handle if owner else None, name
        if key in self.routines:
            return self.routines[key]
        if owner and self.plain and (owner.kind, name) in self.methods:  # A pack's checks only call it.
            return lambda *arguments, **keywords: self.call(owner, name, arguments, keywords)
        subject, label = (owner.subject, f"{owner.label}.{name}") if owner else (name, name)
        call = Call(owner.origin if owner else None, name, None)
        try:
            reply = self.request(subject, label, wire.Request(*key))
        except Thrown:
            self.record(call)
            raise
        value = self.received(Remote(self, subject, label, call, reply.value))
        if owner is None and not callable(value) and self.session.exam.is_callable(name):
            accident = no_longer_callable(name, self.session.program.units)
            accident.subject = name
            raise accident
        if not isinstance(value, StandIn):  # A method is recorded when it is called.
            self.record(call)
            self.exchanges.append(Exchange(call, label, reply.value, {}, value))
        elif value._remote.kind in (("method",) if owner else ("function", "type")):
            self.routines[key] = value
            if owner:
                self.methods.add((owner.kind, name))
        return value

    def call(
        self, owner: Remote, name: str | None, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        given = [*arguments, *keywords.values()]
        shown = [*map(sketch, arguments), *(f"{key}={sketch(value)}" for key, value in keywords.items())]
        label = f"{owner.label}{f'.{name}' if name else ''}({', '.join(shown)})"
        label = f"clone({owner.label})" if name == "__sklearn_clone__" else label
        call = Call(owner.origin, name, tuple(map(self.noted, given)), tuple(keywords))
        if not name and owner.origin.arguments is None:
            call = replace(call, on=owner.origin.on, name=owner.origin.name)
        self.record(call)
        self.last_call = self.last_call if (call.name or "").startswith("__sklearn") else label
        watch = [place for place, one in enumerate(given) if not self.plain or isinstance(one, Watched)]
        order = wire.Request(owner.handle, name, *call.split(list(map(self.sent, given))), watch)
        try:
            reply = self.request(owner.subject, label, order)
        except Thrown as thrown:
            thrown.details["given_table"] = table_among([call])
            self.thrown = thrown if not isinstance(thrown, StopIteration) else self.thrown
            raise
        changed = {place: after for place, after in zip(watch, reply.watched) if after is not None}
        for place, after in changed.items():
            write_back(given[place], self.received(Remote(self, owner.subject, label, call, after)))
            if source := self.sources.get(id(given[place])):
                # If the check had changed it, the child got a copy, which now has a handle of its own.
                self.sources[id(given[place])] = Received(
                    given[place], replace(source.remote, described=after)
                )
        for lent, attributes in [(at_end_of(route, given), set_on) for route, set_on in reply.attributes]:
            for key, after in attributes.items() if has_attributes(lent) else ():
                vars(lent)[key] = self.received(Remote(self, owner.subject, f"{label}: {key}", call, after))
        if reply.argument in watch and not self.plain and type(reply.value) is dict:
            result = given[reply.argument]  # So that `result is rows` tells the truth.
        else:
            result = self.received(Remote(self, owner.subject, label, call, reply.value))
        where = line_at(self.session.program.units, reply.where) if reply.where else ""
        self.exchanges.append(Exchange(call, label, reply.value, changed, result, where))
        return result

    def received(self, remote: Remote) -> Any:
        """`remote.described` is a value as the child encoded it."""
        described = remote.described

        def inner(item: Any, key: Any) -> Any:
            if self.plain and (row := flat_row(item)):
                return row
            origin = Call(remote.origin, "__getitem__", (key,))
            return self.received(Remote(self, remote.subject, f"{remote.label}[{key!r}]", origin, item))

        if type(described) is not dict or "handle" not in described:
            return decoded(described) if self.plain or self.as_lists else cell_of(described)
        value = self.library_value(described)
        if value is None:
            value = decoded(described, inner)
            if value is ...:  # One stand-in an object, so that `model.fit(rows) is model` holds.
                if remote.handle not in self.objects:
                    self.objects[remote.handle] = stand_in_for(remote)
                return self.objects[remote.handle]
            if self.plain or isinstance(value, set):
                return value
            value = tied(value, remote)
        self.sources[id(value)] = Received(value, remote)
        return value

    def library_value(self, described: dict[str, Any]) -> Any:
        """The array or table itself. None if it is to be plain data, or cannot be made."""
        if "layout" in described and not self.plain and not (self.as_lists and "items" in described):
            with contextlib.suppress(Exception):
                return rebuilt(described)
        return None

    def unchanged(self, value: Any) -> Remote | None:
        """Where the value lies in the child, if it came from there and the check has not changed it."""
        if isinstance(value, StandIn):
            return value._remote
        if not (source := self.sources.get(id(value))):
            return None
        then = self.library_value(source.remote.described)
        if then is None:
            is_same = repr(decoded(source.remote.described)) == repr(decoded(encoded(value)))
        else:
            is_same = repr(encoded(then)) == repr(encoded(value))
        return source.remote if is_same else None

    def sent(self, value: Any) -> Any:
        """What came from the submission goes back as the very object that it was."""
        if type(value) in PLAIN:
            return value
        if remote := self.unchanged(value):
            return wire.Handle(remote.handle)
        if self.plain:
            return list(value) if isinstance(value, list) else value
        if type(value) is list or isinstance(value, Items):
            return list(map(self.sent, value))
        if type(value) is tuple or isinstance(value, Fields):
            return tuple(map(self.sent, value))
        if type(value) is dict or isinstance(value, Pairs):
            return {key: self.sent(item) for key, item in value.items()}
        require_importable(value)
        return value

    def noted(self, argument: Any) -> Any:
        """A copy of an argument as it is now, for the record of calls."""
        if remote := self.unchanged(argument):
            return remote.origin
        return self.sent(argument) if self.plain else plain_copy(argument)

    def settled(self, value: Any) -> Any:
        """The value, with each generator in it read out."""
        if id(value) not in self.sources or self.unchanged(value):
            self.settled_values[id(value)] = value
        if isinstance(value, StandIn):
            remote = value._remote
            reply = self.request(remote.subject, remote.label, wire.Unfold(remote.handle))
            return as_received(reply.value)
        if isinstance(value, dict):
            return {key: self.settled(item) for key, item in value.items()}
        if isinstance(value, list | tuple | Iterator):
            return list(map(self.settled, value))
        return value

    @property
    def uncompared(self) -> set[str | None]:
        """The functions and methods whose results the check did not return just as it got them."""
        others = {one.call.name for one in self.exchanges if id(one.result) not in self.settled_values}
        return others | {"__next__"}

    @property
    def gave_arrays(self) -> bool:
        return any({"layout", "items"} <= one.remote.described.keys() for one in self.sources.values())

    def accident_behind(self, error: BaseException) -> Accident | None:
        """What the submission did that made a check's own code, or a library's, raise this error."""
        if self.thrown and str(self.thrown.cause) in str(error):  # scikit-learn wraps what a `fit` raises.
            return self.thrown
        silent = [one for one in self.exchanges if one.where]
        return nothing_from(silent[-1]) if silent and "None" in str(error) else None


def as_received(described: Any) -> Any:
    """Decodes a value that holds no objects of the child."""
    if type(described) is dict and "layout" in described:
        with contextlib.suppress(Exception):
            return rebuilt(described)
    return decoded(described, lambda item, _: as_received(item))


def nothing_from(exchange: Exchange) -> Accident:
    accident = returned_nothing(str(exchange.call.name), exchange.label, exchange.where)
    accident.subject = str(exchange.call.root.name)
    return accident


def table_among(calls: list[Call]) -> str:
    """The DataFrame that the calls were given, as text. Of several, we cannot tell which one matters."""
    given = (one for call in calls for one in call.arguments or ())
    tables = {as_table(one) for one in given if is_a(one, "pandas", "DataFrame")}
    return tables.pop() if len(tables) == 1 else ""


class Implementation:
    """The submission's module."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def __repr__(self) -> str:
        return "implementation"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        try:
            return self._link.read(None, name)
        except Unwritten:
            raise Missing(name) from None
