"""Compares the output that a lesson shows with what its code printed."""

import ast
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import zip_longest

from ...language.numerals import IN_OUTPUT, Numeral, find_numerals
from ...language.text import shorten
from ..document import STRAIGHT
from ..findings import Severity

ADDRESS = re.compile(r"(?<=\bat )0x[0-9a-fA-F]{4,}")
NUMPY_SCALAR = re.compile(r"\b(?:np|numpy)\.(?:(?:float|u?int|str_)\d*\(([^()]*)\)|(True|False)_)")
TIMING = re.compile(r"CPU times:|Wall time:|The slowest run took|.* per loop\b")
CELL = re.compile(r"[^\s,;]+(?: [^\s,;]+)*")
FULL_PRECISION = 12  # Significant digits; a float printed with this many may drift in the last ones.


@dataclass
class Line:
    raw: str
    offset: int
    header: "Line | None"  # The first line since a blank one.

    @cached_property
    def text(self) -> str:
        tidy = " ".join(unicodedata.normalize("NFC", self.raw).translate(STRAIGHT).split())
        return ADDRESS.sub("0x0", tidy)

    @cached_property
    def numerals(self) -> list[Numeral]:
        return list(find_numerals(self.raw, "code"))

    def describe(self, numeral: Numeral) -> str:
        """The table's row and column. Outside a table, the words before the number name it."""
        cells = list(CELL.finditer(self.raw))
        own = next(cell for cell in cells if cell.end() >= numeral.end)
        label = re.split(r"\s[-+]?[0-9.]+(?:\s|$)", self.raw[own.start() : numeral.start])[-1].strip(" :=->")
        if self.header and not re.search(r"[^\W\d]", label):
            middle = (numeral.start + numeral.end) / 2
            heads = CELL.finditer(self.header.raw)
            head = min(heads, key=lambda head: max(head.start() - middle, middle - head.end()), default=own)
            label = head[0]
        elif own is cells[0]:
            return f"row '{shorten(label or self.text, 40)}'"
        return f"row '{shorten(cells[0][0], 40)}', column '{shorten(label or own[0], 40)}'"


@dataclass
class Difference:
    severity: Severity
    offset: int
    message: str
    wrong: list[int]  # Where the numerals that it makes wrong start.


def split_lines(text: str) -> list[Line]:
    lines: list[Line] = []
    offset, header = 0, None
    for raw in text.split("\n"):
        if raw.strip():
            lines.append(Line(raw, offset, header))
            header = header or lines[-1]
        else:
            header = None
        offset += len(raw) + 1
    return lines


def same_values(first: str, second: str) -> bool:
    """Whether two texts differ only in the order within sets and dicts."""

    def read(text: str) -> object:
        found = re.fullmatch(r"([^{\[(]*)(.*[}\])])(.*?)", text, re.DOTALL)
        return found and (found[1], ast.literal_eval(re.sub(r"^\w*", "", found[2])), found[3])

    try:
        return (
            "{" in first
            and sorted(first.replace("\n", " ")) == sorted(second.replace("\n", " "))
            and bool(read(first) and read(first) == read(second))
        )
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return False


def skeleton(text: str) -> str:
    return IN_OUTPUT.sub(lambda found: "#" if found["numeral"] else found[0], text)


def unwrapped(text: str) -> str:
    return NUMPY_SCALAR.sub(lambda found: found[1] or found[2] or "", text)


def drifted(written: Numeral, printed: Numeral) -> bool:
    digits = max(len(re.sub(r"\D|[eE].*", "", number.text).lstrip("0")) for number in (written, printed))
    close = math.isclose(written.value, printed.value, rel_tol=10**-FULL_PRECISION)
    return digits >= FULL_PRECISION and min(written.places, printed.places) > 0 and close


def compare_line(written: Line | None, printed: Line | None, offset: int) -> Iterator[Difference]:
    starts = [written.offset + numeral.start for numeral in written.numerals] if written else []
    shown, real = (repr(shorten(line.text, 90)) if line else "nothing" for line in (written, printed))
    if written and printed and same_values(written.text, printed.text):
        yield Difference("note", offset, "the same values print in another order", [])
    elif written and printed and skeleton(unwrapped(written.text)) == skeleton(unwrapped(printed.text)):
        if skeleton(written.text) != skeleton(printed.text):
            yield Difference(
                "warning", offset, f"NumPy's spelling of scalars drifted: written {shown}, now {real}", []
            )
        for start, old, new in zip(starts, written.numerals, printed.numerals):
            if old.text != new.text:
                message = f"{written.describe(old)}: written {old.text}, computed {new.text}"
                if drifted(old, new):
                    yield Difference("warning", offset, f"{message} (the last float digits drifted)", [])
                else:
                    yield Difference("error", offset, message, [start])
    else:
        yield Difference("error", offset, f"written {shown}, the code prints {real}", starts)


def compare(written: list[Line], printed: list[Line]) -> Iterator[Difference]:
    """Spacing and blank lines do not count."""
    old, new = [line.text for line in written], [line.text for line in printed]
    if old == new:
        return
    if same_values("\n".join(old), "\n".join(new)):
        yield Difference("note", 0, "the same values print in another order", [])
        return
    changes = [(0, len(old), 0, len(new))]
    if len(old) != len(new):
        changes = [opcode[1:] for opcode in SequenceMatcher(None, old, new).get_opcodes()]
    for i1, i2, j1, j2 in changes:
        nearest = written[min(i2, len(old) - 1)].offset if written else 0
        for shown, real in zip_longest(written[i1:i2], printed[j1:j2]):
            if not (shown and real and shown.text == real.text):
                yield from compare_line(shown, real, shown.offset if shown else nearest)
