"""Jupyter notebooks. A patch goes to its place in the JSON text, so every other byte stays."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

from ...system.files import decode
from ...system.ipynb import Cell, Output, joined, parse_notebook
from ..model.displays import display_text, is_picture, is_widget, rich_text, text_of
from ..model.document import Block, Lesson, Refresh, Region, Rewrite
from .block_marks import traits_of_tags
from .builders.project_files import Setting, read_yaml
from .builders.switches import Switches, switches_for
from .includes import Includes
from .lines import Lines, Splice, line_end_of, refuse_if_long, require_python, spliced
from .markdown import read_text_cell
from .markdown_parts import split_front_matter

BETWEEN = re.compile(r"[\s,:]*")
CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)
DECODER = json.JSONDecoder()


def own_settings(path: Path, text: str, cells: list[Cell]) -> list[Setting]:
    """MyST reads them in the notebook's metadata, and both MyST and Quarto in its first cell."""
    opening = joined(cells[0].source) if cells and cells[0].cell_type != "code" else ""
    return [Setting(path, json.loads(text).get("metadata")), read_yaml(path, split_front_matter(opening)[0])]


def read_code(cell: Cell, number: int, switches: Switches, includes: Includes) -> Block:
    lines = Lines("".join(cell.source), number)
    code = lines.region("code", 0, len(lines.rows), traits=traits_of_tags(cell.metadata.get("tags")))
    written = switches.applied(code)
    code = includes.loaded(written)
    shown = None
    if code is not written and not cell.outputs:  # What the cell has run is `%load`, and not this code.
        code = replace(code, traits=code.traits | {"volatile"})
    elif cell.outputs or cell.execution_count is not None:
        shown = Region("output", text_of(cell.outputs), 1, number)
    raises = next(((output.ename, output.evalue) for output in cell.outputs if output.ename), None)
    return Block(code, shown, raises, stored=tuple(cell.outputs))


def read(lesson: Lesson, text: str) -> Lesson:
    path = lesson.path
    notebook = parse_notebook(lesson.content, path)
    require_python(path, notebook.metadata.language)
    characters = sum(len(joined(cell.source)) for cell in notebook.cells)
    refuse_if_long(path, characters)
    regions: list[Region] = []
    blocks = []
    switches, includes = switches_for(lesson, own_settings(path, text, notebook.cells)), Includes(path)
    for number, cell in enumerate(notebook.cells, start=1):
        if cell.cell_type == "markdown":
            lines = Lines("".join(cell.source), number)
            markdown = "\n".join(lines.rows)
            regions += read_text_cell(lines, split_front_matter(markdown)[1] if number == 1 else markdown)
        elif cell.cell_type == "code":
            blocks.append(read_code(cell, number, switches, includes))
            regions += filter(None, [blocks[-1].code, blocks[-1].shown])
    refuse_if_long(path, characters + sum(len(block.shown.text) for block in blocks if block.shown))
    lesson = replace(
        lesson,
        regions=tuple(regions),
        blocks=tuple(blocks),
        notebook=True,
        kernel=True,
        stored_with=notebook.metadata.language_info.version,
        executable=True,
        includes=tuple(includes.paths),
        flaws=tuple(includes.flaws),
    )
    return switches.noted_in(lesson)


@dataclass(frozen=True)
class Node:
    """A JSON value, and where it stands in the text."""

    text: str
    start: int
    end: int

    @property
    def raw(self) -> str:
        return self.text[self.start : self.end]

    @cached_property
    def items(self) -> list["Node"]:
        """The items of an array, or the keys and values of an object in turn."""
        items, position = [], self.start + 1
        while (gap := BETWEEN.match(self.text, position)) and gap.end() < self.end - 1:
            _, position = DECODER.raw_decode(self.text, gap.end())
            items.append(Node(self.text, gap.end(), position))
        return items

    def __getitem__(self, key: str) -> "Node":
        return {json.loads(name.raw): value for name, value in zip(self.items[::2], self.items[1::2])}[key]


@dataclass(frozen=True)
class Style:
    """How the notebook was saved."""

    indent: str | None
    newline: str
    ascii_only: bool

    def dumps(self, value: object, margin: str = "") -> str:
        text = json.dumps(value, indent=self.indent, ensure_ascii=self.ascii_only, sort_keys=True)
        return text.replace("\n", self.newline + margin)


def style_of(text: str) -> Style:
    indent = re.match(r'\s*\{\s*?[\r\n]([ \t]*)"', text)
    return Style(indent[1] if indent else None, line_end_of(text), text.isascii() and "\\u" in text)


def rewrite_splice(source: Node, rewrite: Rewrite, style: Style) -> Splice:
    strings = source.items if source.raw.startswith("[") else [source]
    characters = [
        found for one in strings for found in CHARACTER.finditer(one.text, one.start + 1, one.end - 1)
    ]
    first, end = rewrite.region.offset_of(rewrite.start), rewrite.region.offset_of(rewrite.end)
    stop = characters[end - 1].end()
    start = characters[first].start() if first < end else stop
    return start, stop, style.dumps(rewrite.text)[1:-1]


def kind_of(output: Output) -> str:
    if is_widget(output):
        return "widget"
    if output.data:
        return "picture" if is_picture(output) else "display"
    return output.name or output.output_type


def stretches(outputs: Sequence[Output]) -> list[tuple[str, list[int]]]:
    """The kind of each output, with its places in the list. The chunks of one stream count as one."""
    found = []
    for kind, group in groupby(range(len(outputs)), key=lambda place: kind_of(outputs[place])):
        if kind in ("stdout", "stderr"):
            found.append((kind, list(group)))
        else:
            found += [(kind, [place]) for place in group]
    return found


def as_stored(outputs: list[Output], execution_count: int | None) -> dict[str, Any]:
    """The outputs as one entry of a notebook's JSON."""
    first = outputs[0]
    if first.name:
        text = "".join("".join(output.text) for output in outputs).replace("\r\n", "\n")
        return {"name": first.name, "output_type": "stream", "text": text.splitlines(True)}
    data = {
        kind: value.splitlines(True)
        if kind.startswith(("text/", "image/svg")) and isinstance(value, str)
        else value
        for kind, value in first.data.items()
    }
    stored: dict[str, Any] = {"data": data, "metadata": first.metadata, "output_type": first.output_type}
    if first.output_type == "execute_result":
        stored["execution_count"] = execution_count
    return stored


def reads_alike(old: list[Output], new: list[Output]) -> bool:
    if old[0].name:
        return text_of(old) == text_of(new)
    if is_picture(old[0]):
        return old[0].data == new[0].data
    return display_text(old[0]) == display_text(new[0]) and rich_text(old[0]) in (None, rich_text(new[0]))


def merged(stored: Sequence[Output], fresh: Sequence[Output]) -> Iterator[int | list[Output]]:
    """The places of stored outputs that stay, and the fresh outputs between them.

    Text is replaced, and so are pictures if the cell has some and still draws some. Errors, stderr and
    widgets, whose state lies outside the cell, stay in their order.
    """
    old, new = stretches(stored), stretches(fresh)
    replaced = {"stdout", "display"} | ({"picture"} & dict(old).keys() & dict(new).keys())
    matcher = SequenceMatcher(None, [kind for kind, _ in old], [kind for kind, _ in new], autojunk=False)
    for verdict, old_first, old_end, new_first, new_end in matcher.get_opcodes():
        before, after = old[old_first:old_end], new[new_first:new_end]
        if verdict == "equal":
            for (kind, kept), (_, places) in zip(before, after):
                outputs = [fresh[place] for place in places]
                if kind in replaced and not reads_alike([stored[place] for place in kept], outputs):
                    yield outputs
                else:
                    yield from kept
            continue
        for kind, places in after:
            if kind in replaced:
                yield [fresh[place] for place in places]
        for kind, kept in before:
            if kind not in replaced:
                yield from kept


def refresh_splice(cell: Node, refresh: Refresh, style: Style) -> Splice:
    members = json.loads(cell.raw)
    margin = (style.indent or "") * 4  # The notebook, its cells, a cell, its outputs.
    items = [
        cell["outputs"].items[item].raw
        if isinstance(item, int)
        else style.dumps(as_stored(item, members.get("execution_count")), margin)
        for item in merged(refresh.block.stored, refresh.outputs)
    ]
    if style.indent is None or not items:
        array = "[" + ", ".join(items) + "]"
    else:
        rows = ",".join(style.newline + margin + item for item in items)
        array = "[" + rows + style.newline + style.indent * 3 + "]"
    if "outputs" not in members:
        return cell.start + 1, cell.start + 1, f'"outputs": {array}, '
    return cell["outputs"].start, cell["outputs"].end, array


@lru_cache(maxsize=1)
def cells_in(text: str) -> list[Node]:
    return Node(text, text.index("{"), text.rindex("}") + 1)["cells"].items


def patch(text: str, rewrites: Sequence[Rewrite], refreshes: Sequence[Refresh]) -> str:
    style = style_of(text)
    cells = cells_in(text)

    def cell_of(region: Region) -> Node:
        return cells[(region.cell or 0) - 1]

    splices = [rewrite_splice(cell_of(one.region)["source"], one, style) for one in rewrites]
    splices += [refresh_splice(cell_of(one.block.code), one, style) for one in refreshes]
    return spliced(text, splices)


def line_in_file(lesson: Lesson, region: Region, line: int) -> int:
    """Where a line of a cell stands in the JSON text. For output, that is where the cell's outputs start."""
    text = decode(lesson.content, lesson.path)
    cell = cells_in(text)[(region.cell or 0) - 1]
    place, key = cell, "outputs" if region.kind == "output" and "orphan" not in region.traits else "source"
    if key in json.loads(cell.raw):
        place = cell[key]
    if key == "source" and place.raw.startswith("[") and line <= len(place.items):
        place = place.items[line - 1]
    return text.count("\n", 0, place.start) + 1
