"""A submission as an object: calling its names calls the code in the child process."""

from dataclasses import dataclass
from typing import Any

from ...pack.failure import Watched
from .child import wire
from .child.values import HANDLE
from .session import Session


@dataclass(frozen=True, eq=False)
class Call:
    """One use of the submission, as data that can be replayed."""

    on: "Call | None"  # The call that returned the object; None for the module.
    name: str | None  # None calls the object itself.
    arguments: tuple[Any, ...] | None  # None reads an attribute.

    @property
    def root(self) -> "Call":
        return self.on.root if self.on else self


@dataclass(frozen=True)
class Target:
    """A name of the module, an object that the submission returned, or a method of such an object."""

    subject: str
    label: str
    name: str | None
    handle: int | None = None
    made_by: Call | None = None
    kind: str | None = None


def sketch(argument: Any) -> str:
    """An argument in a few characters. A pack's own list type may know a better way."""
    if type(argument) in (list, Watched) and len(repr(argument[:13])) > 150:
        return f"[… {len(argument)} …]"
    return repr(argument)


class Remote:
    """Its own attributes start with an underscore, as all others are the submission's."""

    def __init__(self, session: Session, calls: list[Call], target: Target) -> None:
        self._session, self._calls, self._target = session, calls, target

    def __repr__(self) -> str:
        return f"<{self._target.kind or self._target.name}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Remote):
            return False
        return (self._target.handle, self._target.name) == (other._target.handle, other._target.name)

    def __call__(self, *arguments: Any) -> Any:
        target = self._target
        label = f"{target.label}({', '.join(map(sketch, arguments))})"
        watch = [place for place, argument in enumerate(arguments) if isinstance(argument, Watched)]
        bare = [list(argument) if isinstance(argument, list) else argument for argument in arguments]
        call = Call(target.made_by, target.name, tuple(bare))
        self._calls.append(call)
        reply = self._session.request(
            target.subject, label, wire.Request(target.handle, target.name, bare, watch)
        )
        for place, after in zip(watch, reply.watched):
            arguments[place][:] = after
        return self._revive(reply.value, label, call)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        target = self._target
        label = f"{target.label}.{name}"
        if name in self._session.exam.subjects[target.subject].methods:
            method = Target(target.subject, label, name, target.handle, target.made_by)
            return Remote(self._session, self._calls, method)
        call = Call(target.made_by, name, None)
        self._calls.append(call)
        reply = self._session.request(target.subject, label, wire.Request(target.handle, name, None, []))
        return self._revive(reply.value, label, call)

    def _revive(self, value: Any, label: str, call: Call) -> Any:
        if not (isinstance(value, dict) and HANDLE in value):
            return value
        target = Target(self._target.subject, label, None, value[HANDLE], call, value.get("type"))
        return Remote(self._session, self._calls, target)


class Implementation:
    def __init__(self, session: Session, calls: list[Call]) -> None:
        """Each use of the submission is added to `calls`."""
        self._session, self._calls = session, calls

    def __getattr__(self, name: str) -> Remote:
        if name not in self._session.exam.subjects:
            raise AttributeError(name)
        return Remote(self._session, self._calls, Target(name, name, name))
