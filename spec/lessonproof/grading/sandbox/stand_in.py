"""A submission's objects as checks see them: like those of a module that they had imported."""

import copy
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any, Protocol

from .calls import Call
from .child.values import PLAIN, SPECIAL_METHODS, Opaque
from .child.wire import Handle

# Of the names with two underscores, these are the object's own. The others are Python's, about the stand-in.
PASSED_ON = ("__name__", "__sklearn_tags__")
# A class of one of these could change what the grader or a check does with the value.
NO_LIBRARIES = ("submission", "__main__", "builtins", "lessonproof", "_pytest", "hypothesis", "unittest")


class Way(Protocol):
    """The link to the child, as far as a stand-in needs it."""

    def read(self, owner: "Remote", name: str) -> Any: ...

    def call(
        self, owner: "Remote", name: str | None, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any: ...


@dataclass(frozen=True)
class Remote:
    """Where a value of the submission's lies, and how a check came by it."""

    link: Way
    subject: str
    label: str
    origin: Call
    described: dict[str, Any]

    @property
    def handle(self) -> int:
        return int(self.described["handle"])

    @property
    def kind(self) -> str:
        return str(self.described["type"])

    def use(self, name: str, *arguments: Any) -> Any:
        """Calls one of its special methods."""
        return self.link.call(self, name, arguments, {})


def known_classes(ancestry: Iterable[str]) -> tuple[type, ...]:
    """The object's nearest classes that this process has imported. A check cannot ask about others."""
    found: list[type] = []
    for module, _, name in (one.partition(":") for one in ancestry):
        home = sys.modules.get(module) if not module.startswith(NO_LIBRARIES) else None
        kind = reduce(lambda owner, part: getattr(owner, "__dict__", {}).get(part), name.split("."), home)
        if isinstance(kind, type) and not any(kind in one.__mro__ for one in found):
            found.append(kind)
    return tuple(found)


@cache
def likeness(name: str, bases: tuple[type, ...]) -> type | None:
    """A class of this name that `isinstance` takes as it would take the submission's. It has no instances."""
    if len(bases) == 1 and bases[0].__name__ == name:
        return bases[0]
    try:
        return type(name, bases, {}) if bases else None
    except Exception:
        return None


class StandIn(Opaque):
    """An object that stays in the child."""

    __test__ = False  # Or pytest would ask the child.
    _remote: Remote

    def __init__(self, remote: Remote) -> None:
        self._remote = remote

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        bases = known_classes(self._remote.described.get("classes", ()))
        return likeness(self._remote.kind, bases) or type(self)

    def __repr__(self) -> str:
        return f"<{self._remote.kind}>"

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_pytest")) and name not in PASSED_ON:
            raise AttributeError(name)
        return self._remote.link.read(self._remote, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):  # A library's own note on the object.
            vars(self)[name] = value
        else:
            self._remote.use("__setattr__", name, value)

    def __instancecheck__(self, value: Any) -> bool:
        return bool(self._remote.use("__instancecheck__", value))

    def __reduce_ex__(self, _: Any) -> Any:
        """It may be an attribute of an object that a check passes on."""
        return Handle(self._remote.handle).__reduce__()

    def __deepcopy__(self, _: Any) -> Any:
        return self._remote.use("__deepcopy__")

    def __sklearn_clone__(self) -> Any:
        return self._remote.use("__sklearn_clone__")

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self._remote.use("__sklearn_is_fitted__"))


def special_method(name: str) -> Callable[..., Any]:
    def method(self: StandIn, *arguments: Any, **keywords: Any) -> Any:
        remote = self._remote
        if name == "__array__":  # Only NumPy calls this, so it is there.
            return sys.modules["numpy"].asarray(remote.use(name), *arguments[:1])
        return remote.link.call(remote, None if name == "__call__" else name, arguments, keywords)

    return method


@cache
def class_for(base: type, name: str, methods: tuple[str, ...] = ()) -> type:
    """It has the name of the submission's class, and those of the special methods that that class has."""
    members = {method: special_method(method) for method in methods if method in SPECIAL_METHODS}
    return type(name if name.isidentifier() else "object", (base,), members)


def stand_in_for(remote: Remote) -> Any:
    return class_for(StandIn, remote.kind, tuple(remote.described.get("methods", ())))(remote)


def plain_copy(value: Any) -> Any:
    """A copy that no later call can change, with `...` for an object of the submission's."""
    if type(value) in PLAIN:
        return value
    if isinstance(value, StandIn):
        return ...
    if type(value) is list or isinstance(value, Items):
        return list(map(plain_copy, value))
    if type(value) is tuple or isinstance(value, Fields):
        return tuple(map(plain_copy, value))
    if type(value) is dict or isinstance(value, Pairs):
        return {key: plain_copy(item) for key, item in value.items()}
    return copy.deepcopy(value)


class Tied:
    """Data that came from the child. What it lacks is asked of the value that it came from."""

    _remote: Remote

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and name not in ("_asdict", "_fields", "_replace"):
            raise AttributeError(name)
        return self._remote.link.read(self._remote, name)

    def __reduce_ex__(self, _: Any) -> tuple[Any, ...]:
        """A copy is plain data."""
        return plain_copy, (plain_copy(self),)


class Pairs(Tied, dict[Any, Any]):
    def __missing__(self, key: Any) -> Any:
        return self._remote.use("__getitem__", key)  # A Counter has an answer.


def has_equal_items(own: Any, other: object) -> Any:
    """Whether a student returns a list or a tuple is no matter of right and wrong."""
    return list(own) == list(other) if isinstance(other, list | tuple) else NotImplemented


def has_other_items(own: Any, other: object) -> Any:
    return list(own) != list(other) if isinstance(other, list | tuple) else NotImplemented


class Items(Tied, list[Any]):
    __eq__, __ne__ = has_equal_items, has_other_items


class Fields(Tied, tuple[Any, ...]):
    __eq__, __ne__, __hash__ = has_equal_items, has_other_items, tuple.__hash__


def tied(data: list[Any] | dict[Any, Any], remote: Remote) -> Any:
    if remote.kind == "dict":
        return data
    is_a_tuple = "builtins:tuple" in remote.described.get("classes", ())
    value = class_for(Pairs if isinstance(data, dict) else Fields if is_a_tuple else Items, remote.kind)(data)
    vars(value).update(zip(remote.described.get("fields", ()), data), _remote=remote)  # One may be `count`.
    return value
