"""Output as a reader sees it: a stream as on a terminal, and a rich display by its text."""

import json
import re
from collections.abc import Iterable
from html.parser import HTMLParser
from itertools import zip_longest

from msgspec.structs import replace

from ...system.ipynb import Output

CONTROL = re.compile(r"(\r|\x08|\x1b\[[0-9;?]*[A-Za-z])")
# A plain text that only names the object; what the reader sees is in a richer form.
OPAQUE = re.compile(r"<(?:Figure .*|[\w.]+(?: object)?(?: at 0x\w+)?)>|")
DRAWN = re.compile(r"image/|video/|audio/|.*(?:widget|javascript|plotly|vega|bokeh)")
EMBEDDED = re.compile(r"<(?:script|iframe|img|video|audio|svg)\b")
GLUED = "application/papermill.record/"  # Before each form of a value that MyST-NB keeps for the prose.
RICH = ("text/markdown", "text/html", "text/latex", "application/json")


def terminal_line(line: str) -> str:
    shown, column = "", 0
    for piece in CONTROL.split(line):
        if piece == "\r":
            column = 0
        elif piece == "\b":
            column = max(column - 1, 0)
        elif piece.startswith("\x1b[") and piece.endswith("K"):
            shown = "" if piece == "\x1b[2K" else shown[:column]
        elif not CONTROL.fullmatch(piece):
            shown = shown[:column].ljust(column) + piece + shown[column + len(piece) :]
            column += len(piece)
    return shown


def as_on_terminal(text: str) -> str:
    return "\n".join(map(terminal_line, text.split("\n")))


class HtmlText(HTMLParser):
    """A line for each row or paragraph, in cells."""

    UNSEEN = ("style", "script", "svg", "button")
    BREAKS = ("tr", "p", "div", "br", "li", "h1", "h2", "h3", "h4", "h5", "h6", "caption", "table")

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[str]] = [[]]
        self.unseen = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in self.UNSEEN:
            self.unseen += 1
        elif tag in self.BREAKS:
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")

    def handle_endtag(self, tag: str) -> None:
        if tag in self.UNSEEN:
            self.unseen = max(self.unseen - 1, 0)
        elif tag in self.BREAKS:
            self.rows.append([])

    def handle_data(self, data: str) -> None:
        if self.unseen:
            return
        if self.rows[-1]:
            self.rows[-1][-1] += data
        elif data.strip():
            self.rows[-1].append(data)


def html_text(html: str) -> str:
    """A table keeps its columns aligned, so that a figure can be named by its column."""
    parser = HtmlText()
    parser.feed(html)
    parser.close()
    rows = [[" ".join(cell.split()) for cell in row] for row in parser.rows if "".join(row).strip()]
    tabular = [row for row in rows if len(row) > 1]
    widths = [max(map(len, column)) for column in zip_longest(*tabular, fillvalue="")]
    lines = ("  ".join(map(str.rjust, row, widths)) if len(row) > 1 else row[0] for row in rows)
    return "\n".join(lines)


def form(output: Output, kind: str) -> str:
    value = output.data.get(kind, "")
    if kind == "application/json":
        return json.dumps(value, ensure_ascii=False)
    return "".join(map(str, value)) if isinstance(value, list) else str(value)


def rich_text(output: Output) -> str | None:
    """The text of the richest form that has any."""
    kind = next((kind for kind in RICH if kind in output.data), None)
    if kind != "text/html":
        return form(output, kind) if kind else None
    html = form(output, kind)
    is_diagram = "sk-top-container" in html  # An estimator's diagram lists every default of its version.
    if is_diagram or (EMBEDDED.search(html) and "<table" not in html):
        return None
    return html_text(html)


def display_text(output: Output) -> str | None:
    """The text that a reader sees, or None for a picture or an output that is no display."""
    output = replace(output, data={kind.removeprefix(GLUED): value for kind, value in output.data.items()})
    is_formula = "text/latex" in output.data  # SymPy adds a picture of it, for readers with no LaTeX.
    if not output.data or (any(DRAWN.match(kind) for kind in output.data) and not is_formula):
        return None
    plain = form(output, "text/plain")
    if not OPAQUE.fullmatch(plain):
        return as_on_terminal(plain)
    if output.data.keys() - {"text/plain"}:
        return rich_text(output)
    return None if plain.startswith(("<Figure ", "<IPython.")) else plain


def is_picture(output: Output) -> bool:
    return bool(output.data) and display_text(output) is None


def is_widget(output: Output) -> bool:
    return any("jupyter.widget" in kind for kind in output.data)


def stream_text(outputs: Iterable[Output], name: str) -> str:
    return as_on_terminal("".join("".join(output.text) for output in outputs if output.name == name))


def text_of(outputs: Iterable[Output]) -> str:
    """What was printed, then what was displayed: a kernel does not keep the two in step."""
    outputs = list(outputs)
    pieces = [stream_text(outputs, "stdout").rstrip("\n"), *map(display_text, outputs)]
    return "\n".join(filter(None, pieces))
