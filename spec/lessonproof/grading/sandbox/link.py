"""The way from a check to the submission in the child: what crosses it, and the record of each call."""

import builtins
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ...language.messages import say
from ...pack.failure import BrokenCheck, MachineFault, Thrown, Unwritten, Watched
from ...system import confinement
from .calls import Call, sketch
from .child import wire
from .child.values import PLAIN, Labelled
from .session import Session
from .stand_in import Items, Pairs, Remote, StandIn, plain_copy


class Missing(Unwritten, AttributeError):
    """So that `hasattr` works on the submission."""


@cache
def native(name: str) -> type[Thrown]:
    """The submission's exception reaches the check under its built-in class, so `pytest.raises` works."""
    kind = getattr(builtins, name, None)
    if isinstance(kind, type) and issubclass(kind, Exception) and not issubclass(kind, ExceptionGroup):
        return type(name, (Thrown, kind), {})
    return Thrown


def hashable(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(hashable, value))
    return frozenset(value) if isinstance(value, set) else value


def decoded(value: Any, inner: Callable[[Any, Any], Any] | None = None) -> Any:
    """An encoded value as plain data, with `...` for an object. `inner` decodes an item, given its key."""
    if not isinstance(value, dict):
        return value
    inner = inner or (lambda item, key: decoded(item))
    if "items" in value:
        items = [
            inner(item, place) if type(item) is dict else item for place, item in enumerate(value["items"])
        ]
        return Labelled(items, list(hashable(value["labels"]))) if "labels" in value else items
    if "members" in value:
        return {hashable(decoded(member)) for member in value["members"]}
    if "pairs" in value:
        keys = [hashable(decoded(key)) if type(key) is dict else key for key in value["pairs"][::2]]
        return {
            key: inner(item, key) if type(item) is dict else item
            for key, item in zip(keys, value["pairs"][1::2])
        }
    return ...


def require_importable(value: Any) -> None:
    """The child could not unpickle what the check's own file defines."""
    owner = value if callable(value) and hasattr(value, "__qualname__") else type(value)
    file = getattr(sys.modules.get(getattr(owner, "__module__", "")), "__file__", None)
    if file and not any(Path(file).is_relative_to(root) for root in confinement.readable()):
        name = owner.__qualname__
        raise BrokenCheck(
            say("{name} is defined by the check, and cannot be passed to a submission", name=name)
        )


def write_back(argument: Any, changed: Any) -> None:
    """So that a check can see that its input was changed."""
    if isinstance(argument, dict | set):
        argument.clear()
        argument.update(changed)
    elif isinstance(argument, tuple):
        for item, after in zip(argument, changed):
            if isinstance(item, list | dict | set):
                write_back(item, after)
    else:
        argument[:] = changed


class Exchange(NamedTuple):
    """A call that gave a result. The values are still encoded."""

    call: Call
    label: str
    value: Any
    changed: dict[int, Any]  # What it left in its arguments, by their places.


class Link:
    """The way to the child. It records each call.

    A pack's checks know the contract and share their inputs, so they take `plain` data, and only a `Watched`
    argument shows a change. A course's checks get data that stays tied to the submission's own values.
    """

    def __init__(self, session: Session, plain: bool) -> None:
        self.session, self.plain = session, plain
        self.module = Implementation(self)
        self.calls: dict[Call, None] = {}  # In order.
        self.exchanges: list[Exchange] = []
        self.objects: dict[int, StandIn] = {}
        self.routines: dict[tuple[int | None, str], StandIn] = {}  # Asked for once, which halves the trips.
        self.used = False
        self.last_call: str | None = None
        self.fault: MachineFault | None = None

    def forget(self) -> None:
        """Lets go of the submission's objects. The record of calls stays."""
        self.session.forget()
        self.objects, self.routines, self.exchanges = {}, {}, []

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
        except Thrown as thrown:
            kind = native(next((name for name in thrown.classes if "Unicode" not in name), ""))
            raise kind(thrown.classes, thrown.cause, label, thrown.where) from None

    def read(self, owner: Remote | None, name: str) -> Any:
        key = owner.handle if owner else None, name
        if key in self.routines:
            return self.routines[key]
        subject, label = (owner.subject, f"{owner.label}.{name}") if owner else (name, name)
        call = Call(owner.origin if owner else None, name, None)
        try:
            reply = self.request(subject, label, wire.Request(*key))
        except Thrown:
            self.record(call)
            raise
        value = self.received(Remote(self, subject, label, call, reply.value))
        if not isinstance(value, StandIn):  # A method is recorded when it is called.
            self.record(call)
            self.exchanges.append(Exchange(call, label, reply.value, {}))
        elif value._remote.kind in (("method",) if owner else ("function", "type")):
            self.routines[key] = value
        return value

    def call(
        self, owner: Remote, name: str | None, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        given = [*arguments, *keywords.values()]
        shown = [*map(sketch, arguments), *(f"{key}={sketch(value)}" for key, value in keywords.items())]
        label = self.last_call = f"{owner.label}{f'.{name}' if name else ''}({', '.join(shown)})"
        call = Call(owner.origin, name, tuple(map(self.noted, given)), tuple(keywords))
        if not name and owner.origin.arguments is None:
            call = replace(call, on=owner.origin.on, name=owner.origin.name)
        self.record(call)
        watch = [place for place, one in enumerate(given) if not self.plain or isinstance(one, Watched)]
        order = wire.Request(owner.handle, name, *call.split(list(map(self.sent, given))), watch)
        reply = self.request(owner.subject, label, order)
        changed = {place: after for place, after in zip(watch, reply.watched) if after is not None}
        for place, after in changed.items():
            write_back(given[place], decoded(after))
            if isinstance(given[place], Items | Pairs):
                given[place]._sent = after
        self.exchanges.append(Exchange(call, label, reply.value, changed))
        return self.received(Remote(self, owner.subject, label, call, reply.value))

    def received(self, remote: Remote) -> Any:
        """`remote.described` is a value as the child encoded it."""

        def inner(item: Any, key: Any) -> Any:
            origin = Call(remote.origin, "__getitem__", (key,))
            return self.received(Remote(self, remote.subject, f"{remote.label}[{key!r}]", origin, item))

        data = decoded(remote.described, inner)
        if data is ...:
            # One stand-in an object, so that `model.fit(rows) is model` holds.
            return self.objects.setdefault(remote.handle, StandIn(remote))
        if self.plain or not isinstance(data, list | dict):
            return data
        return Items(data, remote) if isinstance(data, list) else Pairs(data, remote)

    def unchanged(self, value: Any) -> Remote | None:
        """Its place in the child, if it came from there and the check has not changed it."""
        if isinstance(value, StandIn):
            return value._remote
        if isinstance(value, Items | Pairs) and repr(decoded(value._sent)) == repr(plain_copy(value)):
            return value._remote
        return None

    def sent(self, value: Any) -> Any:
        """What came from the submission goes back as the very object that it was."""
        if type(value) in PLAIN:
            return value
        if remote := self.unchanged(value):
            return wire.Handle(remote.handle)
        if self.plain:
            return list(value) if isinstance(value, list) else value
        if type(value) in (list, Items):
            return list(map(self.sent, value))
        if type(value) is tuple:
            return tuple(map(self.sent, value))
        if type(value) in (dict, Pairs):
            return {key: self.sent(item) for key, item in value.items()}
        require_importable(value)
        return value

    def noted(self, argument: Any) -> Any:
        """An argument as it is now, for the record."""
        if remote := self.unchanged(argument):
            return remote.origin
        return self.sent(argument) if self.plain else plain_copy(argument)

    def settled(self, value: Any) -> Any:
        """The value, with each generator and DataFrame in it read out."""
        if isinstance(value, StandIn):
            remote = value._remote
            reply = self.request(remote.subject, remote.label, wire.Unfold(remote.handle))
            return decoded(reply.value)
        if isinstance(value, Items) and "labels" in value._sent and self.unchanged(value):
            return decoded(value._sent)
        if isinstance(value, dict):
            return {key: self.settled(item) for key, item in value.items()}
        if isinstance(value, list | tuple | Iterator):
            return list(map(self.settled, value))
        return value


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
