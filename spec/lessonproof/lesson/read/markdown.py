"""The regions of Markdown, with MyST's, Quarto's and MkDocs's additions; also of a notebook's text cell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ...system.syntax import parse
from ..document import Lesson, Region, Trait, as_typed
from .lines import BLANK, Lines, assemble, is_label, refuse_if_long, traits_in

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

PYTHON = {"python", "python3", "py", "ipython", "ipython3", "pycon"}
OUTPUT = {"", "text", "txt", "output", "console", "plain", "plaintext", "stdout", "none", "error", "pytb"}
CODE_DIRECTIVES = {"code", "code-block", "sourcecode", "code-cell"}
NOT_PROSE = {"math", "raw", "mermaid", "toctree", "include", "literalinclude", "eval-rst", "bibliography"}
FRONT_MATTER = re.compile(r"\A---\s*\n(?:[\w-]+:.*\n|[ \t#-].*\n|\n)+?---[ \t]*$", re.MULTILINE)
DIRECTIVE = re.compile(r"\{([a-z][\w-]*)\}\s*(\S*)")
OPTIONS = re.compile(r"---\n(?:.*\n)*?---(?:\n|\Z)|(?::[\w-]+:.*(?:\n|\Z))*")
PROMPT = re.compile(r"^[ \t]*>>> ", re.MULTILINE)
MAGIC = re.compile(r"^\s*[%!]+\w", re.MULTILINE)
MAX_DEPTH = 10


@dataclass(frozen=True)
class Listing:
    """A fenced or indented block. Its body is rows `first` up to `end`."""

    first: int
    end: int
    body: str
    language: str
    margin: str
    options: str = ""
    is_cell: bool = False  # Jupyter runs it: `{code-cell}` or `{python}`.
    fenced: bool = True
    closed: bool = True

    @property
    def is_plain(self) -> bool:
        return self.language in OUTPUT and not self.body.startswith("$ ")


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Plain text does without it.
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.colon_fence import colon_fence_plugin

    return MarkdownIt("commonmark").use(admon_plugin).use(colon_fence_plugin).disable("inline")


def margin_of(row: str, body_row: str) -> str:
    """What the file has before a row of a body. A list's marker stands on its first row only."""
    margin = row.removesuffix(body_row) if row.endswith(body_row) else row[: -len(row.lstrip("> \t"))]
    return re.sub(r"[^>\t]", " ", margin)


def read_fence(
    lines: Lines, first: int, end: int, info: str, content: str, depth: int
) -> Iterator[Region | Listing]:
    """`first` is the row of the opening line, and `end` the row after the closing one."""
    body_end = first + 1 + len(content.removesuffix("\n").split("\n")) if content else first + 1
    closed = body_end < end
    margin = re.split("[`~:]", lines.rows[body_end])[0] if closed else ""
    directive = DIRECTIVE.match(info)
    name = re.split(r"\W", info.strip(" {.").lower())[0]
    options = ""
    if directive and directive[1] not in PYTHON and (found := OPTIONS.match(content)):
        options, content = found[0], content[found.end() :]
    start = first + 1 + options.count("\n")
    if directive and directive[1] in CODE_DIRECTIVES:
        is_cell = directive[1] == "code-cell"
        name = directive[2].lower() or ("python" if is_cell else "")
    else:
        is_cell = bool(re.match(r"\{python\b", info))
    is_division = not directive and lines.rows[first].lstrip("> \t").startswith(":::")
    # A note or a table holds Markdown; a cell in another language, such as Quarto's `{r}`, does not.
    holds_prose = directive and directive[1] not in {
        *CODE_DIRECTIVES,
        *PYTHON,
        *NOT_PROSE,
        "doctest",
        "r",
        "ojs",
    }
    if (is_division or holds_prose) and depth < MAX_DEPTH:
        if (
            directive
            and re.search(r"\d", directive[2] + info[directive.end() :])
            and directive[1] not in ("figure", "image")
        ):
            yield lines.region("prose", first, first + 1)  # The text may start on the opening line.
        yield from read_parts(lines, content, start, depth + 1)
    else:
        yield Listing(
            start, body_end, content.removesuffix("\n"), name, margin, options, is_cell, True, closed
        )


def read_parts(lines: Lines, text: str, shift: int = 0, depth: int = 0) -> Iterator[Region | Listing]:
    """Paragraphs, headings and listings, at any depth. `text` starts at row `shift`."""
    tokens = parser().parse(text)
    in_tab = False
    for place, token in enumerate(tokens):
        first, end = (row + shift for row in token.map or (0, 0))
        if token.type in ("inline", "html_block") and token.map:
            in_tab = token.content.startswith('=== "')
            yield lines.region("heading" if tokens[place - 1].type == "heading_open" else "prose", first, end)
        elif token.type in ("fence", "colon_fence"):
            yield from read_fence(lines, first, end, token.info.strip(), token.content, depth)
        elif token.type == "code_block" and in_tab and depth < MAX_DEPTH:
            yield from read_parts(lines, token.content, first, depth + 1)
        elif token.type == "code_block":
            body = token.content.removesuffix("\n")
            margin = margin_of(lines.rows[first], body.partition("\n")[0])
            yield Listing(first, end, body, "", margin, fenced=False)


def has_prompts(listing: Listing) -> bool:
    """Code that parses has them in a docstring."""
    if not PROMPT.search(listing.body):
        return False
    return listing.language not in PYTHON or isinstance(parse(as_typed(listing.body)), SyntaxError)


def read_prompts(lines: Lines, listing: Listing, traits: set[Trait]) -> Iterator[Region]:
    """Each `>>>` prompt is a block of its own."""
    import doctest  # Slow to load, and seldom needed.

    try:
        examples = doctest.DocTestParser().get_examples(listing.body)
    except ValueError:
        # Running it names the line that does not parse.
        yield lines.region("code", listing.first, listing.end, listing.body, traits)
        return
    for example in examples:
        first = listing.first + example.lineno
        middle = first + example.source.count("\n")
        end = middle + example.want.count("\n")
        shown = example.want.removesuffix("\n").replace(BLANK, "")
        margin = lines.rows[first].partition(">>> ")[0]
        yield lines.region("code", first, middle, example.source.removesuffix("\n"), {*traits, "prompt"})
        yield lines.region("output", middle, end, shown, () if listing.closed else ["unclosed"], margin)


def output_traits(listing: Listing, later: list[Region | Listing]) -> set[Trait]:
    traits: set[Trait] = set()
    goes_on = bool(later) and isinstance(later[0], Listing) and later[0].is_plain
    if not listing.language or goes_on:
        traits.add("doubtful")
    if not listing.closed:
        traits.add("unclosed")
    return traits


def is_note(listing: Listing, later: list[Region | Listing]) -> bool:
    """An indented block is no output if a fence for it follows."""
    following = later[0] if later else None
    return not listing.fenced and isinstance(following, Listing) and following.fenced and following.is_plain


def read_regions(lines: Lines, parts: list[Region | Listing], cells_only: bool) -> Iterator[Region]:
    """With `cells_only`, as in Quarto, a plain `python` fence is an illustration and is not run."""
    waiting: Listing | None = None  # Code whose output has not come yet.
    after_listing = False
    traits: set[Trait] = set()  # From a comment just above.
    for place, part in enumerate(parts):
        later = parts[place + 1 : place + 2]
        if isinstance(part, Region):
            if part.kind == "heading" and not is_label(part.readable):
                waiting = None
            traits = traits_in(" ".join(re.findall("<!--.*?-->", part.text)))
            after_listing = False
            yield part
            continue
        is_awaited = waiting is not None and part.is_plain and not is_note(part, later)
        prints_prompts = is_awaited and waiting is not None and ">>>" in waiting.body
        if has_prompts(part) and not prints_prompts:
            waiting = None
            yield from read_prompts(lines, part, traits)
        elif part.language in PYTHON and (part.is_cell or not cells_only):
            waiting = part
            yield lines.region("code", part.first, part.end, part.body, traits | traits_in(part.options))
        elif part.language in PYTHON:
            waiting = None
        elif is_awaited:
            waiting = None
            yield lines.region(
                "output", part.first, part.end, part.body, traits | output_traits(part, later), part.margin
            )
        elif part.is_plain and not waiting and (after_listing or part.language in ("output", "stdout")):
            yield lines.region("output", part.first, part.end, part.body, traits | {"orphan"})
        elif part.is_plain:
            yield lines.region("prose", part.first, part.end)  # A quotation, whose numbers count as prose.
        after_listing = part.language in PYTHON or is_awaited
        traits = set()


def read_cell(source: str, cell: int) -> Iterator[Region]:
    """In a notebook's text, code is an illustration and is not run."""
    lines = Lines(source, cell)
    for part in read_parts(lines, "\n".join(lines.rows)):
        if isinstance(part, Region):
            yield part
        elif has_prompts(part):
            shown = (one for one in read_prompts(lines, part, set()) if one.kind == "output" and one.text)
            yield from (replace(one, traits=frozenset({"orphan"})) for one in shown)
        elif part.is_plain and not is_code_sample(part.body):
            yield lines.region("prose", part.first, part.end)


def is_code_sample(body: str) -> bool:
    return bool(re.search(r"[=(]", body)) and not isinstance(parse(body), SyntaxError)


def needs_kernel(listing: Listing) -> bool:
    if listing.language not in PYTHON:
        return False
    return listing.is_cell or (
        bool(MAGIC.search(listing.body)) and isinstance(parse(listing.body), SyntaxError)
    )


def read(path: Path, content: bytes, text: str) -> Lesson:
    refuse_if_long(path, len(text))
    lines = Lines(text)
    body = "\n".join(lines.rows)
    front = found[0] if (found := FRONT_MATTER.match(body)) else ""
    parts = list(read_parts(lines, "\n" * front.count("\n") + body[len(front) :]))
    listings = [part for part in parts if isinstance(part, Listing)]
    is_executable = path.suffix.lower() == ".qmd" or "kernelspec:" in front
    cells_only = is_executable and any(listing.is_cell for listing in listings)
    return assemble(path, content, read_regions(lines, parts, cells_only), any(map(needs_kernel, listings)))
