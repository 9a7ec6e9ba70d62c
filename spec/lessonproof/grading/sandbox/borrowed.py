"""A submission as a course's own checks see it: as nearly as can be like a module that they imported.

A pack's checks know the contract, and get plain data through `remote`. These may call any name, by keyword
too, and hand the submission's own values back to it.
"""

import builtins
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...pack.failure import Failure, MachineFault, Thrown, Unwritten
from ...system import confinement
from .child import wire
from .child.values import HANDLE, PLAIN
from .remote import sketch
from .session import Session

# Raised by the submission, these reach the check under their own class, so that `pytest.raises` works.
NATIVE = {
    name: type(name, (Failure, getattr(builtins, name)), {})
    for name in (
        "ArithmeticError",
        "AssertionError",
        "AttributeError",
        "IndexError",
        "KeyError",
        "LookupError",
        "OverflowError",
        "RuntimeError",
        "TypeError",
        "ValueError",
        "ZeroDivisionError",
    )
}


class Missing(Unwritten, AttributeError):
    """So that `hasattr` works on the submission."""


class Unsendable(Exception):
    """A fault of the check."""


class Items(list[Any]):
    """A list, a tuple or an array: which of them a student returns is no matter of right and wrong."""

    lent: dict[str, Any]

    def __eq__(self, other: object) -> bool:
        return super().__eq__(list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class Pairs(dict[Any, Any]):
    lent: dict[str, Any]


def hashable(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(hashable, value))
    return frozenset(value) if isinstance(value, set) else value


def require_importable(value: Any) -> None:
    """The child could not unpickle what the check's own file defines."""
    owner = value if callable(value) and hasattr(value, "__qualname__") else type(value)
    file = getattr(sys.modules.get(getattr(owner, "__module__", "")), "__file__", None)
    if file and not any(Path(file).is_relative_to(root) for root in confinement.readable()):
        raise Unsendable(
            f"{owner.__qualname__} is defined by the check, and cannot be passed to a submission"
        )


class Borrower:
    """The way to the child, for one check."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.objects: dict[int, Borrowed] = {}
        self.used = False
        self.last_call: str | None = None
        self.fault: MachineFault | None = None

    def use(self, subject: str, label: str, order: wire.Use) -> wire.Returned:
        self.used = True
        try:
            return self.session.request(subject, label, order)
        except MachineFault as fault:
            self.fault = fault
            raise
        except Thrown as thrown:
            if name := next((name for name in thrown.classes if name in NATIVE), None):
                raise NATIVE[name](thrown.cause, **thrown.details) from None
            raise

    def received(self, lent: Any, subject: str, label: str) -> Any:
        def inner(value: Any) -> Any:
            return self.received(value, subject, label)

        if not isinstance(lent, dict):
            return lent
        data: Items | Pairs
        if "members" in lent:
            return {hashable(inner(member)) for member in lent["members"]}
        if "items" in lent:
            data = Items(map(inner, lent["items"]))
        elif "pairs" in lent:
            data = Pairs((hashable(inner(key)), inner(item)) for key, item in lent["pairs"])
        else:
            # One stand-in an object, so that `model.fit(rows) is model` holds.
            new = Borrowed(self, subject, label, lent[HANDLE], lent["type"])
            return self.objects.setdefault(lent[HANDLE], new)
        data.lent = lent
        return data

    def sent(self, value: Any) -> Any:
        """What came from the submission, and was not changed since, goes back as the very object it was."""
        if isinstance(value, Borrowed):
            return {HANDLE: value._handle}
        if isinstance(value, Items | Pairs) and value == self.received(value.lent, "", ""):
            return {HANDLE: value.lent[HANDLE]}
        if type(value) in (list, Items):
            return list(map(self.sent, value))
        if type(value) is tuple:
            return tuple(map(self.sent, value))
        if type(value) in (dict, Pairs):
            return {key: self.sent(item) for key, item in value.items()}
        if type(value) not in PLAIN:
            require_importable(value)
        return value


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
    if isinstance(argument, Items | Pairs):
        argument.lent = changed.lent


class Borrowed:
    """An object that stays in the child. Its own attributes start with `_`; all others are the object's."""

    __test__ = False  # Or pytest would ask the child.

    def __init__(self, borrower: Borrower, subject: str, label: str, handle: int, kind: str) -> None:
        self._borrower, self._subject, self._label = borrower, subject, label
        self._handle, self._kind = handle, kind

    def __repr__(self) -> str:
        return self._label if self._kind in ("function", "method", "type") else f"<{self._kind}>"

    def __bool__(self) -> bool:
        return True

    def _use(self, label: str, name: str | None, arguments: Any = None, keywords: Any = None) -> Any:
        borrower, given = self._borrower, [*(arguments or ()), *(keywords or {}).values()]
        order = wire.Use(self._handle, name, borrower.sent(arguments), borrower.sent(keywords or {}))
        reply = borrower.use(self._subject, label, order)
        for argument, changed in zip(given, reply.watched):
            if changed is not None:
                write_back(argument, borrower.received(changed, self._subject, label))
        return borrower.received(reply.value, self._subject, label)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        shown = [*map(sketch, arguments), *(f"{key}={sketch(value)}" for key, value in keywords.items())]
        label = f"{self._label}({', '.join(shown)})"
        self._borrower.last_call = label = re.sub(r"\s*\n\s*", " ", label)  # An array's repr has lines.
        return self._use(label, None, arguments, keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._use(f"{self._label}.{name}", name)

    def __getitem__(self, key: Any) -> Any:
        return self._use(f"{self._label}[{key!r}]", "__getitem__", [key])

    def __len__(self) -> int:
        return int(self._use(f"len({self._label})", "__len__", []))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """For a DataFrame. Only NumPy calls this, so it is there."""
        return sys.modules["numpy"].array(self._use(self._label, "__array__", []), dtype)

    def __iter__(self) -> Iterator[Any]:
        yield from self._use(f"list({self._label})", "__iter__")


class BorrowedModule:
    def __init__(self, borrower: Borrower) -> None:
        self._borrower = borrower

    def __repr__(self) -> str:
        return "implementation"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        try:
            reply = self._borrower.use(name, name, wire.Use(None, name, None, {}))
        except Unwritten:
            raise Missing(name) from None
        return self._borrower.received(reply.value, name, name)
