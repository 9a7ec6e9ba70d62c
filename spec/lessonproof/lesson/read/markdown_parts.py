"""The syntax of Markdown, MyST, Quarto, MkDocs and kramdown: paragraphs and listings, at any depth."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from ...language.text import say
from ..model.document import Flaw, Region
from .block_marks import OPTION_LINES
from .lines import Lines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

PYTHON = {"python", "python3", "py", "ipython", "ipython3", "pycon"}
OUTPUT = {"", "text", "txt", "output", "console", "plain", "plaintext", "stdout", "none", "error", "pytb"}
CODE_DIRECTIVES = {"code", "code-block", "sourcecode", "code-cell"}
# Any other directive, such as a note or a table, holds Markdown.
NOT_PROSE = {
    *CODE_DIRECTIVES,
    *PYTHON,
    *("math", "glue:math", "raw", "raw-cell", "mermaid", "toctree", "eval-rst", "bibliography"),
    *("include", "literalinclude", "eval", "doctest"),
    *("r", "ojs", "julia", "bash", "sh", "sql", "dot"),  # Quarto's cells in other languages.
}
FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\n((?:[ \t]*\n|#.*\n)*[\"']?[\w-]+[\"']? *:.*\n(?:.*\n)*?)(?:---|\.\.\.)[ \t]*$",
    re.MULTILINE,
)
DIRECTIVE = re.compile(r"\{([a-z][\w:-]*)\}\s*(.*)")
MYST_OPTIONS = re.compile(r"---\n(?:.*\n)*?---(?:\n|\Z)|(?::[\w-]+:.*(?:\n|\Z))*")
QUARTO_CELL = re.compile(r"^[ \t]*```+ *\{python\b", re.MULTILINE)
SHORTCODE = re.compile(r"""\s*\{\{< *include +["']?([^"'>]+?)["']? *>\}\}\s*""")
ATTRIBUTES = re.compile(r"[\s>]*\{:([^}]*)\}\s*")  # kramdown's, below the block that they are for.
MAX_DEPTH = 10


@dataclass(frozen=True)
class Listing:
    """A fenced or indented block. Its body is rows `first` up to `end`."""

    lines: Lines
    first: int
    end: int
    body: str
    language: str
    margin: str = ""
    info: str = ""  # What follows the opening fence.
    options: str = ""
    is_cell: bool = False  # Jupyter runs it: `{code-cell}` or `{python}`.
    fenced: bool = True
    division: str = ""  # The class of the innermost `:::` division round it.
    is_nested: bool = False  # In a list, a quotation or a directive.
    is_in_html: bool = False
    is_idle: bool = False  # A cell that its builder does not run, because of where it stands.

    @property
    def is_quartos(self) -> bool:
        return self.is_cell and self.info.startswith("{python")

    @property
    def is_plain(self) -> bool:
        return self.language in OUTPUT and not self.body.startswith("$ ")


@dataclass(frozen=True)
class Include:
    """MyST's directive, or Quarto's shortcode."""

    region: Region
    name: str
    is_shortcode: bool
    options: str = ""


Part = Region | Listing | Include | Flaw


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Plain text does without it.
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.colon_fence import colon_fence_plugin

    return MarkdownIt("commonmark").use(admon_plugin).use(colon_fence_plugin).disable("inline")


def split_front_matter(text: str) -> tuple[str, str]:
    """Returns the YAML at the top, and the text with empty lines in its place."""
    found = FRONT_MATTER.match(text)
    if not found:
        return "", text
    return found[1], "\n" * found[0].count("\n") + text[found.end() :]


def margin_of(row: str, body_row: str) -> str:
    """What the file has before a row of a body. A list's marker stands on its first row only."""
    margin = row.removesuffix(body_row) if row.endswith(body_row) else row[: -len(row.lstrip("> \t"))]
    return re.sub(r"[^>\t]", " ", margin)


def language_below(lines: Lines, row: int) -> str | None:
    """The language that the Carpentries name below a block: `{: .language-python}`, `{: .output}`."""
    attributes = ATTRIBUTES.fullmatch(lines.rows[row]) if row < len(lines.rows) else None
    found = re.search(r"\.(?:language-)?([\w-]+)", attributes[1]) if attributes else None
    return found[1].lower() if found else None


def fence_flaw(
    lines: Lines, token: "Token", first: int, closing: str | None, holds_prose: bool
) -> Flaw | None:
    """A mistyped fence takes in the text up to the next one, and the fences after that change roles."""
    opening = lines.region("prose", first, first + 1)
    if inner := re.search(rf"^ {{0,3}}{token.markup}", token.content, re.MULTILINE):
        if holds_prose:
            return None  # What it takes in is still read, and the inner fence is found to be open.
        line = first + 2 + token.content.count("\n", 0, inner.start())
        message = say("this fence is not closed before the next one opens, on line {line}", line=line)
        return Flaw("fence", "error", message, opening)
    if closing is None:
        return Flaw("fence", "warning", say("this fence is never closed"), opening)
    if token.markup + token.markup[0] in closing:
        return Flaw("fence", "warning", say("this fence is closed by a longer one"), opening)
    return None


def read_fence(lines: Lines, token: "Token", first: int, end: int, depth: int) -> Iterator[Part]:
    """`first` is the row of the opening line, and `end` the row after the closing one."""
    info, content = token.info.strip(), token.content
    body_end = first + 1 + len(content.removesuffix("\n").split("\n")) if content else first + 1
    closing = lines.rows[body_end] if body_end < end else None
    directive, argument = found.groups() if (found := DIRECTIVE.match(info)) else ("", "")
    is_colons = token.type == "colon_fence"
    holds_prose = directive not in NOT_PROSE if directive else is_colons
    # Divisions may nest between colons of one length.
    if not (is_colons and holds_prose) and (flaw := fence_flaw(lines, token, first, closing, holds_prose)):
        yield flaw
    is_quarto_cell = bool(re.match(r"\{python\b", info))
    pattern = OPTION_LINES if is_quarto_cell else MYST_OPTIONS if directive else None
    options = found[0] if pattern and (found := pattern.match(content)) else ""
    content, start = content[len(options) :], first + 1 + options.count("\n")
    if directive == "include":
        yield Include(lines.region("prose", first, first + 1), argument, False, options)
    elif directive == "eval":
        yield lines.region("code", first, first + 1, argument, ["inline", "volatile"])
    elif holds_prose and depth < MAX_DEPTH:
        if re.search(r"\d", argument) and not re.match("figure|image|glue|eval", directive):
            yield lines.region("prose", first, first + 1)  # The text may start on the opening line.
        for part in read_parts(lines, content, start, depth + 1):
            yield replace(part, division=info) if isinstance(part, Listing) and not part.division else part
    else:
        is_cell = is_quarto_cell or directive == "code-cell"
        if directive in CODE_DIRECTIVES:
            language = argument.lower().partition(" ")[0] or ("python" if is_cell else "")
        elif info.startswith("{{"):
            language = "markdown"  # How Quarto shows a cell without running it.
        else:
            language = re.split(r"\W", info.strip(" {.").lower())[0] or language_below(lines, end) or ""
        margin = re.split("[`~:]", closing)[0] if closing else ""
        body = content.removesuffix("\n")
        is_nested = bool(depth or token.level)
        yield Listing(
            lines, start, body_end, body, language, margin, info, options, is_cell, is_nested=is_nested
        )


def read_paragraph(lines: Lines, first: int, end: int) -> Iterator[Region | Include]:
    """Splits a paragraph at the rows that are no text: kramdown's attributes and Quarto's includes."""
    start = first
    for row in range(first, end):
        shortcode = SHORTCODE.fullmatch(lines.rows[row])
        if not shortcode and not ATTRIBUTES.fullmatch(lines.rows[row]):
            continue
        if start < row:
            yield lines.region("prose", start, row)
        if shortcode:
            yield Include(lines.region("prose", row, row + 1), shortcode[1], True)
        start = row + 1
    if start < end:
        yield lines.region("prose", start, end)


def cells_in_html(lines: Lines, html: str, first: int, depth: int) -> Iterator[Listing]:
    """Quarto looks for its cells line by line, so it runs even those in an HTML comment."""
    if opening := QUARTO_CELL.search(html):
        first += html.count("\n", 0, opening.start())
        for part in read_parts(lines, html[opening.start() :], first, depth + 1):
            if isinstance(part, Listing) and part.is_quartos:
                yield replace(part, is_in_html=True)


def read_parts(lines: Lines, text: str, shift: int = 0, depth: int = 0) -> Iterator[Part]:
    """`text` starts at row `shift`."""
    tokens = parser().parse(text)
    in_tab = False
    for place, token in enumerate(tokens):
        first, end = (row + shift for row in token.map or (0, 0))
        if token.type == "inline" and tokens[place - 1].type == "heading_open":
            in_tab = False
            yield lines.region("heading", first, end)
        elif token.type in ("inline", "html_block") and token.map:
            in_tab = token.content.startswith('=== "')
            yield from read_paragraph(lines, first, end)
            if token.type == "html_block" and depth < MAX_DEPTH:
                yield from cells_in_html(lines, token.content, first, depth)
        elif token.type in ("fence", "colon_fence"):
            yield from read_fence(lines, token, first, end, depth)
        elif token.type == "code_block" and in_tab and depth < MAX_DEPTH:
            yield from read_parts(lines, token.content, first, depth + 1)
        elif token.type == "code_block":
            body = token.content.removesuffix("\n")
            margin = margin_of(lines.rows[first], body.partition("\n")[0])
            yield Listing(lines, first, end, body, language_below(lines, end) or "", margin, fenced=False)
