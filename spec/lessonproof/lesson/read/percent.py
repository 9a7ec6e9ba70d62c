"""Scripts in the percent format: `# %%` opens a cell, and a text cell is Markdown in comments."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...language.text import say
from ...system.errors import InputError
from ...system.magics import MAGIC
from ..model.document import Lesson, Region
from .block_marks import traits_of_quarto_tags, traits_of_tags
from .builders.project_files import read_yaml
from .builders.switches import switches_for
from .includes import Includes
from .lines import Lines, assemble, refuse_if_long
from .markdown import read_text_cell
from .markdown_parts import split_front_matter

MARKER = re.compile(r"^[ \t]*#[ \t]*%%%*(?:\s|$)", re.MULTILINE)
# Some authors cut a module into cells too, but give it neither text cells nor a notebook's header.
SIGN_OF_LESSON = re.compile(r"^#[ \t]*%%.*\[(?:markdown|md|raw)\]|^# jupyter:", re.MULTILINE)
OPENING_QUOTES = re.compile(r"""[rR]?(\"\"\"|''')""")
COMMENT_SIGN = re.compile(r"# ?")


def cells_of(rows: list[str], first: int) -> Iterator[tuple[Any, int, int]]:
    """Each cell as jupytext reads it, with its rows below the marker."""
    from jupytext.cell_reader import DoublePercentScriptCellReader

    while first < len(rows):
        reader = DoublePercentScriptCellReader({"extension": ".py", "format_name": "percent"}, "python")
        cell, length = reader.read(rows[first:])
        has_marker = MARKER.match(rows[first]) or reader.alternative_start_code_re.match(rows[first])
        yield cell, first + bool(has_marker), first + max(length, 1)
        first += max(length, 1)


def uncomment(lines: Lines, first: int, end: int) -> None:
    """Leaves the Markdown of a text cell, which stands in comments or in one string."""
    filled = [row for row in range(first, end) if lines.rows[row].strip()]
    if filled and (quotes := OPENING_QUOTES.match(lines.rows[filled[0]])):
        lines.cut_margin(filled[0], quotes.end())
        lines.rows[filled[-1]] = lines.rows[filled[-1]].rstrip().removesuffix(quotes[1])
        return
    for row in filled:
        if sign := COMMENT_SIGN.match(lines.rows[row]):
            lines.cut_margin(row, sign.end())


def code_in(cell: Any, rows: list[str], runs_commands: bool) -> str:
    """Uncomments magics as jupytext does, but not shell words: `# rm old rows` stays a comment."""
    from jupytext.cell_metadata import is_active

    is_frozen = "run_control" in cell.metadata
    if is_active(".ipynb", cell.metadata) and not is_active(".py", cell.metadata) and not is_frozen:
        return str(cell.source)  # It is for the notebook alone, so all of it stands in comments.
    code: list[str] = []
    for written, read in zip(rows, cell.source.split("\n")):
        goes_on = bool(code) and code[-1].endswith("\\")
        is_magic = MAGIC.fullmatch(read) and (
            "%" in read.partition("!")[0] or (runs_commands and "!" in read)
        )
        code.append(read if is_magic or goes_on else written)
    return "\n".join(code)


def header_of(rows: list[str]) -> tuple[str, int]:
    """The YAML in the comments at the top, and the row below it."""
    start = next((place for place, row in enumerate(rows) if not re.match("#!|#.*coding[:=]", row)), 0)
    end = next((place for place in range(start, len(rows)) if not rows[place].startswith("#")), len(rows))
    front, _ = split_front_matter("\n".join(COMMENT_SIGN.sub("", row, 1) for row in rows[start:end]))
    return front, start + front.count("\n") + 2 if front else 0


def read(lesson: Lesson, text: str) -> Lesson:
    path = lesson.path
    refuse_if_long(path, len(text))
    lines, includes = Lines(text), Includes(path)
    if not MARKER.search("\n".join(lines.rows)):
        raise InputError(say("{path}: a script is a lesson only if `# %%` marks its cells", path=path))
    front, below = header_of(lines.rows)
    header = read_yaml(path, front)
    front_matter = [header.at("jupyter"), header]
    try:
        cells = list(cells_of(lines.rows, below))
    except Exception as error:  # jupytext has no error of its own for a marker that it cannot read.
        raise InputError(say("{path}: its cells cannot be read: {cause}", path=path, cause=error)) from error
    regions: list[Region] = []
    for cell, first, end in cells:
        if cell.cell_type != "code":
            uncomment(lines, first, end)
            # Quarto's front matter stands in a text cell.
            yaml, rest = split_front_matter("\n".join(lines.rows[first:end]))
            front_matter.append(read_yaml(path, yaml))
            if cell.cell_type == "markdown":
                regions += read_text_cell(lines, rest, first)
        elif cell.source.strip() and "language" not in cell.metadata:
            source = code_in(cell, lines.rows[first:end], runs_commands="jupyter:" in front)
            traits = traits_of_tags(cell.metadata.get("tags")) | traits_of_quarto_tags(source)
            regions.append(lines.region("code", first, end, source, traits))
    switches = switches_for(lesson, front_matter)
    regions = [includes.loaded(switches.applied(one)) if one.kind == "code" else one for one in regions]
    lesson = replace(
        assemble(lesson, regions),
        kernel=True,
        executable=bool(SIGN_OF_LESSON.search("\n".join(Lines(text).rows))),
        includes=tuple(includes.paths),
        flaws=tuple(includes.flaws),
    )
    return switches.noted_in(lesson)
