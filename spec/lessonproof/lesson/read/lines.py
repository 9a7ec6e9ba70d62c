"""What the formats share: regions of whole lines, pairing code with output, and patching by offsets."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ...language.text import say
from ...system.errors import InputError
from ..model.document import Block, Lesson, Refresh, Region, RegionKind, Rewrite, Trait, as_typed
from .block_marks import traits_of_code

MAX_CHARACTERS = 1_000_000
LINE_END = re.compile(r"\r\n|\r|\n")
BLANK = "<BLANKLINE>"
OUTPUT_LABEL = re.compile(r"[\s>#*_]*(?:output|result|çıktı|sonuç)[\s:*_]*", re.IGNORECASE)
# As Python and IPython open one. A syntax error has no "Traceback" line.
TRACEBACK = re.compile(
    r"(?:\A|\n)(?:(?:-{20,}\n)?(?:\w+ +)?Traceback \(most recent call last\)"
    r'| *(?:File "[^"\n]*"|Cell In\[\d+\]), line \d+$(?=(?s:.*)^\w+Error\b))',
    re.MULTILINE,
)
EXCEPTION = re.compile(r"^(?:\w+\.)*([^\W\d]\w*)(?::|$)((?s:.*))", re.MULTILINE)
Splice = tuple[int, int, str]


class Lines:
    """A file's or a cell's text as rows, which remember where they start."""

    def __init__(self, text: str, cell: int | None = None, included: Path | None = None) -> None:
        self.rows = LINE_END.split(text)
        self.starts = [0, *(found.end() for found in LINE_END.finditer(text)), len(text)]
        self.cell, self.included = cell, included

    def cut_margin(self, row: int, width: int) -> None:
        self.rows[row] = self.rows[row][width:]
        self.starts[row] += width

    def region(
        self,
        kind: RegionKind,
        first: int,
        end: int,
        text: str | None = None,
        traits: Iterable[Trait] = (),
        indent: str = "",
    ) -> Region:
        """Makes a region of the rows from `first` up to `end`. Give `text` if the rows have a margin."""
        if text is None:
            text = "\n".join(self.rows[first:end])
        if kind == "code":
            traits = {*traits, *traits_of_code(text)}
        offsets = tuple(self.starts[first : end + 1])
        return Region(kind, text, first + 1, self.cell, offsets, frozenset(traits), indent, self.included)


def is_label(text: str) -> bool:
    return bool(OUTPUT_LABEL.fullmatch(as_typed(text)))


def refuse_if_long(path: Path, characters: int) -> None:
    if characters > MAX_CHARACTERS:
        limit = f"{MAX_CHARACTERS:,}"
        raise InputError(say("{path}: longer than the limit of {limit} characters", path=path, limit=limit))


def require_python(path: Path, language: object) -> None:
    if language and not str(language).lower().startswith(("python", "ipython")):
        raise InputError(
            say("{path}: not a Python notebook: its language is {name}", path=path, name=language)
        )


def with_output(block: Block, shown: Region, apart: bool) -> tuple[Block, Region]:
    """Attaches output to a block. A traceback at its end becomes the block's stored exception."""
    raises = None
    openings = list(TRACEBACK.finditer(shown.text))
    if openings and (stored := EXCEPTION.search(shown.text, openings[-1].end())):
        text = shown.text[: openings[0].start()]
        rows = text.count("\n") + 1 if openings[0].start() else 0
        shown = replace(shown, text=text, offsets=shown.offsets[: rows + 1])
        raises = stored[1], stored[2].strip()
    if re.search(r"^\s*(?:\.\.\.|…)\s*$", shown.text, re.MULTILINE):
        shown = replace(shown, traits=shown.traits | {"elided"})
    return Block(block.code, shown, raises, apart), shown


def assemble(lesson: Lesson, found: Iterable[Region]) -> Lesson:
    """Pairs each output with the code before it, and puts the regions and blocks into the lesson."""
    regions: list[Region] = []
    blocks: list[Block] = []
    apart, last = False, 0
    for region in found:
        if region.kind == "code":
            if "inline" not in region.traits:
                apart, last = False, len(blocks)
            blocks.append(Block(region))
        elif "continued" in region.traits:
            raised, region = with_output(blocks[last], region, apart)
            blocks[last] = replace(blocks[last], raises=raised.raises)
        elif region.kind == "output" and "orphan" not in region.traits:
            blocks[last], region = with_output(blocks[last], region, apart)
        elif region.readable.strip("> \n") and not is_label(region.readable):
            apart = True
        regions.append(region)
    return replace(lesson, regions=tuple(regions), blocks=tuple(blocks))


def line_end_of(text: str) -> str:
    found = LINE_END.search(text)
    return found[0] if found else "\n"


def spliced(text: str, splices: Iterable[Splice]) -> str:
    pieces, position = [], 0
    for start, end, new in sorted(splices):
        pieces += [text[position:start], new]
        position = end
    return "".join([*pieces, text[position:]])


def tidy(row: str) -> str:
    return unicodedata.normalize("NFC", row).rstrip()


def output_splice(text: str, refresh: Refresh) -> Splice:
    """A row that stays keeps its own bytes, and a new one gets the margin and line end of its neighbours."""
    shown = refresh.block.shown
    assert shown, "only shown output is refreshed"
    start, end = shown.offsets[0], shown.offsets[-1]
    old = [text[first:last] for first, last in zip(shown.offsets, shown.offsets[1:])]
    newline = line_end_of(text[max(start - 2, 0) : end + 2])
    kept = {tidy(row): row for row in old if row.endswith(("\n", "\r"))}
    blank = BLANK if "prompt" in refresh.block.traits else ""
    rows = []
    for printed in refresh.text.strip("\n").split("\n"):
        row = (shown.indent + (printed.rstrip() or blank)).rstrip()
        rows.append(kept.get(tidy(row), row + newline))
    new = "".join(rows)
    if old and not old[-1].endswith(("\n", "\r")):
        new = new.rstrip("\r\n")
    return start, end, new


def patch(text: str, rewrites: Sequence[Rewrite], refreshes: Sequence[Refresh]) -> str:
    splices = [output_splice(text, refresh) for refresh in refreshes]
    for rewrite in rewrites:
        region = rewrite.region
        splices.append((region.offset_of(rewrite.start), region.offset_of(rewrite.end), rewrite.text))
    return spliced(text, splices)
