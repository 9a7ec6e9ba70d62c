"""The regions of a Markdown lesson, or of a notebook's text cell."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from ..document import Span

CODE = {"python", "python3", "py", "ipython", "ipython3", "pycon"}
OUTPUT = {"", "text", "txt", "output", "console", "plain", "plaintext", "stdout"}
FRONT_MATTER = re.compile(r"\A---\s*\n(?:[\w-]+:.*\n|[ \t-].*\n)+?---[ \t]*$", re.MULTILINE)
BLANK = "<BLANKLINE>"
PARSER = MarkdownIt("commonmark").disable("inline")


def read_session(body: str, line: int, indent: str) -> list[Span]:
    """Each `>>>` prompt is a block of its own."""
    import doctest  # Slow to load, and seldom needed.

    try:
        examples = doctest.DocTestParser().get_examples(body)
    except ValueError:
        return [Span("code", body, line)]  # Running it names the line that does not parse.
    spans = []
    for example in examples:
        first, shown = line + example.lineno, example.want.removesuffix("\n").replace(BLANK, "")
        last, margin = first + example.source.count("\n"), indent + " " * example.indent
        spans += [Span("code", example.source.removesuffix("\n"), first)]
        spans += [Span("output", shown, last, indent=margin, blank=BLANK)]
    return spans


def read_markdown(lines: list[str], cell: int | None = None) -> Iterator[Span]:
    """In a notebook, fenced code is an illustration and is not run."""
    text = FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), "\n".join(lines))
    tokens = PARSER.parse(text)
    awaited = False
    for place, token in enumerate(tokens):
        first, end = token.map or (0, 0)
        source = "\n".join(lines[first:end])
        if token.type in ("inline", "html_block"):
            heading = tokens[place - 1].type == "heading_open"
            awaited &= not heading
            yield Span("heading" if heading else "prose", source, first + 1, cell)
        elif token.type in ("fence", "code_block") and cell is None:
            name = re.split(r"[^\w]", token.info.strip(" {.").lower())[0]
            body, fenced = token.content.removesuffix("\n"), token.type == "fence"
            indent = lines[first].partition(token.markup)[0] if fenced else " " * 4
            if name in CODE and body.lstrip().startswith(">>>"):
                awaited = False
                yield from read_session(body, first + 2, indent)
            elif name in CODE:
                awaited = True
                yield Span("code", body, first + 2)
            elif name in OUTPUT and not body.startswith("$ "):
                # With no code before it, a block is a quotation whose numbers count as prose.
                if awaited:
                    yield Span("output", body, first + 1 + fenced, indent=indent)
                else:
                    yield Span("prose", source, first + 1)
                awaited = False
