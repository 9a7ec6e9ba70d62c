"""Uses of a submission, as data that can be replayed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...pack.failure import Watched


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
    def needs(self) -> Iterator["Call"]:
        """The earlier calls whose results it uses."""
        return (one for one in (self.on, *(self.arguments or ())) if isinstance(one, Call))

    def split(self, values: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        """A value for each argument: those that go by position, and those that go by name."""
        count = len(values) - len(self.keywords)
        return values[:count], dict(zip(self.keywords, values[count:]))


def sketch(argument: Any) -> str:
    """An argument in a few characters. A pack's own list type may know a better way."""
    if type(argument) in (list, Watched) and len(repr(argument[:13])) > 150:
        return f"[… {len(argument)} …]"
    return " ".join(line.strip() for line in repr(argument).splitlines())  # An array's repr has lines.
