"""A submission's values as checks see them: nearly like those of a module that they had imported."""

import copy
import importlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from .calls import Call
from .child.values import PLAIN

ARRAYS = ("ndarray", "matrix", "Series")
ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or")


class Way(Protocol):
    """To the child."""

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


def plain_copy(value: Any) -> Any:
    """A copy that no later call can change, with `...` for an object of the submission's."""
    if type(value) in PLAIN:
        return value
    if isinstance(value, StandIn):
        return ...
    if type(value) in (list, Items):
        return list(map(plain_copy, value))
    if type(value) is tuple:
        return tuple(map(plain_copy, value))
    if type(value) in (dict, Pairs):
        return {key: plain_copy(item) for key, item in value.items()}
    return copy.deepcopy(value)


class StandIn:
    """An object that stays in the child. Its own attributes start with `_`; all others are the object's."""

    __test__ = False  # Or pytest would ask the child.

    def __init__(self, remote: Remote) -> None:
        self._remote = remote

    def __repr__(self) -> str:
        return f"<{self._remote.kind}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StandIn) and self._remote.handle == other._remote.handle

    def __hash__(self) -> int:
        return self._remote.handle

    def __bool__(self) -> bool:
        return True

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._remote.link.call(self._remote, None, arguments, keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._remote.link.read(self._remote, name)

    def __getitem__(self, key: Any) -> Any:
        return self._remote.use("__getitem__", key)

    def __len__(self) -> int:
        return int(self._remote.use("__len__"))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """For a DataFrame. Only NumPy calls this, so it is there."""
        return sys.modules["numpy"].array(plain_copy(self._remote.use("__array__")), dtype)

    def __iter__(self) -> Iterator[Any]:
        iterator = self._remote.use("__iter__")
        while True:
            try:
                yield next(iterator)
            except StopIteration:
                return

    def __next__(self) -> Any:
        return self._remote.use("__next__")


class Tied:
    """Data that came from the child. What a list or a dict lacks is asked of the value that it came from."""

    def __init__(self, data: Any, remote: Remote) -> None:
        super().__init__(data)  # type: ignore[call-arg]
        self._remote, self._sent = remote, remote.described
        vars(self).update(zip(remote.described.get("fields", ()), data))  # One may be named `count`.

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and name not in ("_asdict", "_fields", "_replace"):
            raise AttributeError(name)
        if name == "dtype" and self._remote.kind in ARRAYS:
            return importlib.import_module("numpy").asarray(self).dtype
        return self._remote.link.read(self._remote, name)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is plain data."""
        return plain_copy, (plain_copy(self),)


class Pairs(Tied, dict[Any, Any]):
    def __missing__(self, key: Any) -> Any:
        if self._remote.kind == "dict":
            raise KeyError(key)
        return self._remote.use("__getitem__", key)  # A Counter has an answer.


class Comparison(int):
    """Whether an array equals a list as a whole. Its methods are those of the comparison item by item."""

    by_item: Callable[[], Any]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.by_item(), name)

    def __repr__(self) -> str:
        return repr(bool(self))


class Items(Tied, list[Any]):
    """A list, a tuple or an array: which of them a student returns is no matter of right and wrong."""

    def _compared(self, holds: bool, name: str, other: object) -> Any:
        if self._remote.kind not in ARRAYS:
            return holds
        comparison = Comparison(holds)
        comparison.by_item = lambda: self._remote.use(name, other)
        return comparison

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, list | tuple | int | float | str):
            return NotImplemented
        return self._compared(isinstance(other, list | tuple) and list(self) == list(other), "__eq__", other)

    def __ne__(self, other: object) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else self._compared(not equal, "__ne__", other)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice) and self._remote.kind in ARRAYS or not isinstance(key, int | slice):
            return self._remote.use("__getitem__", key)
        return super().__getitem__(key)


def array_operator(name: str) -> Callable[..., Any]:
    """An array does its own arithmetic. But with a list, `+` and `<` mean what they do for lists."""

    def operate(self: Items, *others: Any) -> Any:
        of_lists = hasattr(list, name) and any(isinstance(other, list) for other in others)
        if self._remote.kind in ARRAYS and not of_lists and (name, *map(type, others)) != ("__radd__", list):
            return self._remote.use(name, *others)
        return getattr(list, name)(self, *others) if hasattr(list, name) else NotImplemented

    return operate


for operator in (*ARITHMETIC, *(f"r{name}" for name in ARITHMETIC), "lt", "le", "gt", "ge", "neg", "abs"):
    setattr(Items, f"__{operator}__", array_operator(f"__{operator}__"))
