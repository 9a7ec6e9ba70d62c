"""Patterns of file names, as in `.gitignore`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wcmatch import glob

FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
# Any other backslash makes the character after it a plain one.
WINDOWS_SEPARATOR = re.compile(r"\\(?![\[\]!#? ])")


class Pattern(NamedTuple):
    glob: str  # Of a whole path.
    takes_back: bool
    is_for_folders: bool


def read_pattern(line: str) -> Pattern:
    text = WINDOWS_SEPARATOR.sub("/", line.strip().removeprefix("!"))
    is_anchored = "/" in text.rstrip("/")
    whole = text.removeprefix("./").strip("/")
    return Pattern(whole if is_anchored else f"**/{whole}", line.startswith("!"), text.endswith("/"))


class Patterns:
    def __init__(self, lines: Sequence[str]) -> None:
        self.patterns = list(map(read_pattern, lines))

    def last_word_on(self, name: str, is_folder: bool) -> bool | None:
        """Whether the last pattern that fits this path matches it or takes it back. None if none fits."""
        for pattern in reversed(self.patterns):
            if (is_folder or not pattern.is_for_folders) and glob.globmatch(name, pattern.glob, flags=FLAGS):
                return not pattern.takes_back
        return None

    def words_on(self, name: str) -> list[bool]:
        """What the patterns say of each of the file's folders, from the top, and then of the file."""
        words = [self.last_word_on(name[: slash.start()], True) for slash in re.finditer("/", name)]
        return [word for word in (*words, self.last_word_on(name, False)) if word is not None]

    def match(self, name: str) -> bool:
        """As in git, `!` cannot take back a file whose folder matches."""
        return any(self.words_on(name))

    def is_taken_back_in_vain(self, name: str) -> bool:
        words = self.words_on(name)
        return any(words) and not words[-1]
