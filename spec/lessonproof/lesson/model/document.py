"""A lesson as positioned regions, whatever its file format, and the edits that can be made to it."""

import re
import unicodedata
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from ...course.course import NO_COURSE, Course
from ...language.text import Text, say
from ...system.ipynb import Output
from ...system.syntax import parse

STRAIGHT = str.maketrans("‘’“”\xa0", "''\"\" ")
SECTION = r"[1-9][0-9]?(?:\.[0-9]{1,2})*(?![0-9]|[.,][0-9])"
LABEL = (
    rf"\b(?:Figure|Table|Section|Chapter|Lesson|Exercise|Python|Şekil|Bölüm|Alıştırma) {SECTION}"
    rf"|\b(?:Step|Tablo|Ders|Adım) {SECTION}(?=[.:)’'])"  # These words also stand before a quantity.
)
# Only what is surely a tag: in "k<n gives 0.9, k>n less" the number is prose.
ATTRIBUTE = (
    r"""(?:width|height|size|colspan|rowspan|border|src|href)=[^\s"'<>]+"""
    r"""|[a-zA-Z][a-zA-Z:-]*(?:\s*=\s*(?:"[^"]*"|'[^']*'))?"""
)
TAG = rf"</?[a-zA-Z][a-zA-Z0-9-]*(?:\s+(?:{ATTRIBUTE}))*\s*/?>"
ATTRIBUTES = r"(?<![\w}^_\\])\{:? ?(?:[#.][a-zA-Z][\w-]*|[a-z][\w-]+=)[^{}\n]*\}|\{\{<.*?>\}\}"  # {width=85%}
# Not prose: list and section numbers, labels, link targets, addresses, footnote marks, tags and entities.
MARKUP = re.compile(
    rf"\A[\s>#*•-]*(?:[0-9]{{1,2}}[.)])+(?=\s)|\A#+ (?=[0-9]+\.){SECTION}"
    rf"|{LABEL}|{unicodedata.normalize('NFD', LABEL)}"
    r"|\]\([^)\s]*(?: +\"[^\"]*\")?\)|\]\[[^\]]*\]|(?m:^ {0,3}\[[^\]^]+\]: +\S+$)"
    r"|https?://\S+|\[\^\w+\]|<!--.*?-->|<style\b.*?</style>|<script\b.*?</script>"
    rf"|{TAG}|&#?\w+;|{ATTRIBUTES}",
    re.DOTALL,
)
# With the name of its role, as in {eval}`scores[15]`.
INLINE_CODE = re.compile(r"(?:\{[\w:-]+\})?(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", re.DOTALL)

RegionKind = Literal["heading", "prose", "code", "output"]
Trait = Literal[
    "skip",  # Code that is not to be run.
    "raises",  # Code that is meant to raise something.
    "lenient",  # With "raises": it need not.
    "strict",  # Code that may not raise, though the other cells of its lesson may.
    "exercise",  # Code that the reader is to complete, so the output may be only its goal.
    "wanted",  # Code that is to be run, though the other cells of its lesson are not.
    "inline",  # An expression in a sentence.
    "volatile",  # Output that is not to be compared.
    "prompt",  # Code after `>>>`.
    "elided",  # Output in which `...` stands for what was left out.
    "approximate",  # Output whose floats need only be close.
    "rounded",  # Output whose floats are cut short.
    "any-spacing",  # Output whose lines may break anywhere.
    "any-message",  # Code whose exception may say anything.
    "doubtful",  # Output that may be the author's own text.
    "unannounced",  # Output after prose that does not say so. It may be a quotation.
    "code-like",  # Output that may be code which later code needs.
    "first-part",  # Output that goes on in another block, after a picture.
    "continued",  # A traceback in a block of its own, below what the code printed first.
    "orphan",  # Output of no code that we run.
]


def blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


@dataclass(frozen=True, eq=False)
class Region:
    """Whole lines of a file, or of a notebook's cell. `text` has plain line ends."""

    kind: RegionKind
    text: str
    line: int
    cell: int | None = None
    offsets: tuple[int, ...] = ()  # In the file or cell: where each line starts, then where the last ends.
    traits: frozenset[Trait] = frozenset()
    indent: str = ""  # What the file has before each line of an output.
    included: Path | None = None  # The other file that it stands in, and whose lines it counts. Never edited.

    @cached_property
    def breaks(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]

    @cached_property
    def visible(self) -> str:
        """The text with its markup blanked, so that positions stay."""
        return MARKUP.sub(blank, self.text)

    @cached_property
    def readable(self) -> str:
        """With its inline code blanked too."""
        return INLINE_CODE.sub(blank, self.visible)

    def line_at(self, position: int) -> int:
        return self.line + bisect_left(self.breaks, position)

    def start_of(self, line: int) -> int:
        """Where one of its lines starts, counted from 1. A line past its end stands for the last."""
        return self.breaks[: line - 1][-1] + 1 if line > 1 and self.breaks else 0

    def place_of(self, line: int) -> Text:
        """Names one of its lines for a reader."""
        place = say("line {line}", line=line)
        if self.included:
            return place.changed(lambda words: f"{self.included}, {words}")
        return say("cell {cell}, line {line}", cell=self.cell, line=line) if self.cell else place

    def offset_of(self, position: int) -> int:
        """Turns a position in this region's text into one in its file or cell."""
        row = bisect_left(self.breaks, position)
        row_start = self.breaks[row - 1] + 1 if row else 0
        return self.offsets[row] + position - row_start


@dataclass(frozen=True, eq=False)
class Block:
    """Code, and what the lesson shows as its result."""

    code: Region
    shown: Region | None = None
    raises: tuple[str, str] | None = None  # A stored exception: type and message.
    apart: bool = False  # Prose stands between the code and its output.
    stored: tuple[Output, ...] = ()  # A notebook cell's outputs.

    @property
    def traits(self) -> frozenset[Trait]:
        return self.code.traits | self.shown.traits if self.shown else self.code.traits


@dataclass(frozen=True)
class Flaw:
    """Something in the file that could not be read as its author meant it."""

    kind: Literal["fence", "include", "doctest-flag", "not-run"]
    severity: Literal["error", "warning"]
    message: Text
    region: Region


@dataclass(frozen=True)
class Lesson:
    path: Path
    content: bytes
    course: Course = NO_COURSE
    regions: tuple[Region, ...] = ()
    blocks: tuple[Block, ...] = ()
    notebook: bool = False
    kernel: bool = False  # Its author runs it in Jupyter.
    stored_with: str | None = None  # The version of Python.
    executable: bool = False  # Its format is one that is run to build the page, or to make its output.
    turned_off_by: Path | None = None  # The file that says that its code is not to be run.
    runs_in: Path | None = None  # The folder in which its code is run, if that is not its own.
    environment: tuple[tuple[str, str], ...] = ()  # The variables that its project sets.
    includes: tuple[Path, ...] = ()  # The files that it takes text or code from.
    flaws: tuple[Flaw, ...] = ()

    @property
    def prose(self) -> list[Region]:
        return [region for region in self.regions if region.kind in ("heading", "prose")]

    @property
    def title(self) -> str:
        return " ".join(self.prose[0].text.strip("# \n=").split()) if self.prose else ""

    @property
    def stores_output(self) -> bool:
        return any(block.shown for block in self.blocks)


@dataclass(frozen=True)
class Rewrite:
    """New text for `region.text[start:end]`, in prose."""

    region: Region
    start: int
    end: int
    text: str


@dataclass(frozen=True, eq=False)
class Refresh:
    """New output for a block: as text, and as a notebook stores it."""

    block: Block
    text: str
    outputs: tuple[Output, ...]


@lru_cache(maxsize=1024)
def as_typed(code: str) -> str:
    """Undo what an editor does to code: decomposed accents and, if they break it, curly quotes."""
    composed = unicodedata.normalize("NFC", code)
    straight = composed.translate(STRAIGHT)
    if straight != composed and isinstance(parse(composed), SyntaxError):
        return composed if isinstance(parse(straight), SyntaxError) else straight
    return composed
