"""Chooses the language of messages. It imports little, so that `--help` stays quick."""

from __future__ import annotations

import locale
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal


def reader_language(chosen: Literal["en", "tr"] | None) -> Literal["en", "tr"]:
    """The language that was asked for, or else the locale's."""
    if chosen:
        return chosen
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    current = next(filter(None, settings), None) or locale.getlocale()[0] or ""
    return "tr" if current.lower().startswith(("tr", "turkish")) else "en"
