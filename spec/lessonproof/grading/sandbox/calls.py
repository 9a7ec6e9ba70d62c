"""Uses of a submission, as data that can be replayed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...course.failure import Watched
from .child.values import is_a

SPELLED_OUT = ("__iter__", "__next__", "__len__", "__getitem__")


@dataclass(frozen=True, eq=False)
class Call:
    """An argument that is itself a `Call` stands for the result of that call."""

    on: "Call | None"  # The call that returned the object; None for the module.
    name: str | None  # None calls the object itself.
    arguments: tuple[Any, ...] | None  # None reads an attribute.
    keywords: tuple[str, ...] = ()  # The names of the last arguments.

    @property
    def root(self) -> "Call":
        return self.on.root if self.on else self

    @property
    def is_indirect(self) -> bool:
        """Whether Python or a library made it, or made the object that it is on."""
        is_special = (self.name or "").startswith("_") and self.name not in SPELLED_OUT
        return is_special or (self.on is not None and self.on.is_indirect)

    @property
    def needs(self) -> Iterator["Call"]:
        """The earlier calls whose results it uses."""
        return (one for one in (self.on, *(self.arguments or ())) if isinstance(one, Call))

    def split(self, values: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        """A value for each argument: those that go by position, and those that go by name."""
        count = len(values) - len(self.keywords)
        return values[:count], dict(zip(self.keywords, values[count:]))


def sketch(argument: Any) -> str:
    """An argument in a few characters. A pack's own list type may know a better way."""
    if is_a(argument, "pandas", "DataFrame"):
        return f"<DataFrame {argument.shape[0]}×{argument.shape[1]}>"
    if is_a(argument, "pandas", "Series"):
        return f"Series({sketch(argument.tolist())})"
    if type(argument) in (list, Watched) and len(repr(argument[:13])) > 150:
        return f"[… {len(argument)} …]"
    return " ".join(line.strip() for line in repr(argument).splitlines())  # An array's repr has lines.


def as_table(table: Any) -> str:
    return str(table.to_string(max_rows=12, max_cols=10, max_colwidth=24))
