"""A submission as an object: calling its names calls the code in the child process."""

from typing import TYPE_CHECKING, Any

from ...pack.failure import Watched
from .child.values import HANDLE

if TYPE_CHECKING:
    from .session import Session


def sketch(argument: Any) -> str:
    """An argument in a few characters. A pack's own list type may know a better way."""
    if type(argument) in (list, Watched) and len(repr(argument[:13])) > 150:
        return f"[… {len(argument)} …]"
    return repr(argument)


class Remote:
    """A contract name, a method, or an object that the submission returned."""

    def __init__(
        self, session: "Session", subject: str, label: str, handle: int | None, name: str | None
    ) -> None:
        self._session, self._subject, self._label, self._handle, self._name = (
            session,
            subject,
            label,
            handle,
            name,
        )
        self._type = name

    def __repr__(self) -> str:
        return f"<{self._type}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Remote) and (self._handle, self._name) == (other._handle, other._name)

    def __call__(self, *arguments: Any) -> Any:
        label = f"{self._label}({', '.join(map(sketch, arguments))})"
        watch = [place for place, argument in enumerate(arguments) if isinstance(argument, Watched)]
        bare = [list(argument) if isinstance(argument, list) else argument for argument in arguments]
        reply = self._session.request(self._subject, label, self._handle, self._name, bare, watch)
        for place, after in zip(watch, reply["watched"]):
            arguments[place][:] = after
        return self._revive(reply["value"], label)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        label = f"{self._label}.{name}"
        if name in self._session.pack.subjects[self._subject].methods:
            return Remote(self._session, self._subject, label, self._handle, name)
        return self._revive(
            self._session.request(self._subject, label, self._handle, name, None, [])["value"], label
        )

    def _revive(self, value: Any, label: str) -> Any:
        if isinstance(value, dict) and HANDLE in value:
            remote = Remote(self._session, self._subject, label, value[HANDLE], None)
            remote._type = value["type"]
            return remote
        return value


class Implementation:
    def __init__(self, session: "Session") -> None:
        self._session = session

    def __getattr__(self, name: str) -> Remote:
        if name not in self._session.pack.subjects:
            raise AttributeError(name)
        return Remote(self._session, name, name, None, name)
