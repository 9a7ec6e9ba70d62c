"""Errors that carry a message for the reader."""

from __future__ import annotations

TYPE_CHECKING = False  # `--help` must not pay for importing typing.
if TYPE_CHECKING:
    from typing import Any


class Explained(Exception):
    """An error whose one argument says what went wrong, as a `Text` or a string."""

    @property
    def cause(self) -> Any:
        return self.args[0]


class InputError(Explained):
    """A bad call or a file that cannot be used."""
