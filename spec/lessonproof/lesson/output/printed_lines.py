"""Output as lines of words and numerals, so that spacing does not count."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from ...language.numerals import IN_OUTPUT, Numeral, find_numerals
from ...language.text import Text, say, shorten
from ..model.document import STRAIGHT

ADDRESS = re.compile(r"(?<=\bat )0x[0-9a-fA-F]{4,}")
TOKEN = re.compile(r"\w+(?:\.\w+)*|\S")
CELL = re.compile(r"[^\s,;]+(?: [^\s,;]+)*")


def tidy(text: str) -> str:
    return ADDRESS.sub("0x0", " ".join(unicodedata.normalize("NFC", text).translate(STRAIGHT).split()))


def tokens(text: str) -> tuple[str, ...]:
    return tuple(TOKEN.findall(tidy(text)))


def shape(text: str) -> tuple[str, ...]:
    """The tokens, with `#` for each numeral."""
    return tokens(IN_OUTPUT.sub(lambda found: "#" if found["numeral"] else found[0], tidy(text)))


@dataclass(frozen=True)
class Line:
    raw: str
    position: int  # In the output's text.
    number: int  # From 0, blank lines included.
    header: "Line | None"  # The first line since a blank one.

    @cached_property
    def text(self) -> str:
        return tidy(self.raw)

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        return tokens(self.raw)

    @cached_property
    def shape(self) -> tuple[str, ...]:
        return shape(self.raw)

    @cached_property
    def numerals(self) -> list[Numeral]:
        return list(find_numerals(self.raw, "code"))

    def describe(self, numeral: Numeral) -> Text:
        """Names a numeral by its table's row and column, or else by the words before it."""
        cells = list(CELL.finditer(self.raw))
        own = next(cell for cell in cells if cell.end() >= numeral.end)
        label = re.split(r"\s[-+]?[0-9.]+(?:\s|$)", self.raw[own.start() : numeral.start])[-1].strip(" :=->")
        if self.header and not re.search(r"[^\W\d]", label):
            middle = (numeral.start + numeral.end) / 2
            heads = CELL.finditer(self.header.raw)
            head = min(heads, key=lambda head: max(head.start() - middle, middle - head.end()), default=own)
            label = head[0]
        elif own is cells[0]:
            return say("row '{row}'", row=shorten(label or self.text, 40))
        return say(
            "row '{row}', column '{column}'",
            row=shorten(cells[0][0], 40),
            column=shorten(label or own[0], 40),
        )


def split_lines(text: str) -> list[Line]:
    """The lines of an output that are not blank."""
    lines: list[Line] = []
    position, header = 0, None
    for number, raw in enumerate(text.split("\n")):
        if raw.strip():
            lines.append(Line(raw, position, number, header))
            header = header or lines[-1]
        else:
            header = None
        position += len(raw) + 1
    return lines
