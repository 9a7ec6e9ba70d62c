"""A lesson as positioned regions, whatever its file format."""

import re
import unicodedata
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from ..system.syntax import parse

LINE_END = re.compile(r"\r\n|\r|\n")
STRAIGHT = str.maketrans("‘’“”\xa0", "''\"\" ")
SECTION = r"[1-9][0-9]?(?:\.[0-9]{1,2})*(?![0-9]|[.,][0-9])"
LABEL = (
    rf"\b(?:Figure|Table|Section|Chapter|Lesson|Exercise|Python|Şekil|Bölüm|Alıştırma) {SECTION}"
    rf"|\b(?:Step|Tablo|Ders|Adım) {SECTION}(?=[.:)’'])"  # These words also stand before a quantity.
)
# Not prose: list and section numbers, labels, link targets, addresses, footnote marks, tags and entities.
MARKUP = re.compile(
    rf"\A[\s>#*•-]*(?:[0-9]{{1,2}}[.)])+(?=\s)|\A#+ (?=[0-9]+\.){SECTION}"
    rf"|{LABEL}|{unicodedata.normalize('NFD', LABEL)}"
    r"|\]\([^)\s]*\)|https?://\S+|\[\^\w+\]|<!--.*?-->|</?[a-zA-Z][^<>\n]*>|&#?\w+;",
    re.DOTALL,
)
TRACEBACK = re.compile(
    r"(?:\A|\n)Traceback \(most recent call last\):.*\n(?:\W.*\n)*(?:\w+\.)*(\w+):? ?((?s:.*))"
)


@dataclass(eq=False)
class Span:
    kind: Literal["heading", "prose", "code", "output"]
    text: str
    line: int
    cell: int | None = None
    indent: str = ""  # What the file has before each line of an output block.
    blank: str = ""  # What it has for an empty line of one.

    @cached_property
    def breaks(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]

    @cached_property
    def readable(self) -> str:
        """The text with its markup blanked, so that positions stay."""
        return MARKUP.sub(lambda found: " " * len(found[0]), self.text)

    def line_at(self, offset: int) -> int:
        return self.line + bisect_left(self.breaks, offset)


@dataclass(eq=False)
class Block:
    """Code, and what the lesson shows as its result."""

    code: Span
    shown: Span | None = None
    raises: tuple[str, str] | None = None  # A stored exception: type and message.
    pictures: int = 0
    apart: bool = False  # Prose stands between the code and its output.


@dataclass
class Lesson:
    path: Path
    content: bytes
    spans: list[Span] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    notebook: bool = False
    fenced: bool = False
    needs_shell: bool = False
    stored_with: str | None = None

    @property
    def prose(self) -> list[Span]:
        return [span for span in self.spans if span.kind in ("heading", "prose")]

    @property
    def title(self) -> str:
        return " ".join(self.prose[0].text.strip("# \n=").split()) if self.prose else ""

    def add(self, span: Span) -> None:
        """Output belongs to the code before it."""
        if span.kind == "code":
            self.blocks.append(Block(span))
        elif span.kind == "output":
            block = self.blocks[-1]
            block.shown, block.apart = span, self.spans[-1] is not block.code
            if not self.notebook and (stored := TRACEBACK.search(span.text)):
                span.text, block.raises = span.text[: stored.start()], (stored[1], stored[2].strip())
        self.spans.append(span)


def as_typed(code: str) -> str:
    """Undo what an editor does to code: decomposed accents and, if they break it, curly quotes."""
    composed = unicodedata.normalize("NFC", code)
    straight = composed.translate(STRAIGHT)
    if straight != composed and isinstance(parse(composed), SyntaxError):
        return composed if isinstance(parse(straight), SyntaxError) else straight
    return composed
