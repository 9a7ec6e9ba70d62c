"""A lesson's text as HTML, with each number wrapped in its mark. The author's own HTML stays text."""

from collections.abc import Sequence
from functools import cache
from itertools import chain, zip_longest

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

SLOT = (
    "\ue000"  # Stands for a number while the Markdown round it is read. Like a digit, it is no punctuation.
)
SYNTAX = ("backticks", "blockquote", "emphasis", "escape", "fence", "image", "link", "list", "table")

Insert = tuple[int, int, Markup]  # HTML for the text from one position up to another.


@cache
def markdown() -> MarkdownIt:
    """A parser that writes no links or pictures, so that the page loads nothing from elsewhere."""
    parser = MarkdownIt("zero").enable(SYNTAX)
    parser.add_render_rule("link_open", lambda *_: "")
    parser.add_render_rule("link_close", lambda *_: "")
    parser.add_render_rule("image", lambda _, tokens, at, *__: str(escape(f"[{tokens[at].content}]")))
    parser.add_render_rule("fence", lambda _, tokens, at, *__: f"<pre>{escape(tokens[at].content)}</pre>")
    return parser


def between(text: str, inserts: Sequence[Insert]) -> list[str]:
    starts = [0, *(end for _, end, _ in inserts)]
    ends = [*(start for start, _, _ in inserts), len(text)]
    return [text[start:end] for start, end in zip(starts, ends)]


def joined(pieces: Sequence[str], inserts: Sequence[Insert]) -> Markup:
    pairs = zip_longest(pieces, (html for _, _, html in inserts), fillvalue="")
    return Markup().join(chain.from_iterable(pairs))


def as_written(text: str, inserts: Sequence[Insert]) -> Markup:
    return joined(between(text, inserts), inserts)


def from_markdown(text: str, inserts: Sequence[Insert], inline: bool = False) -> Markup | None:
    """The text as HTML, or None if a number would be lost, as in a cell that has no column."""
    if SLOT in text:
        return None
    source = SLOT.join(between(text, inserts))
    html = markdown().renderInline(source) if inline else markdown().render(source)
    pieces = [Markup(piece) for piece in html.split(SLOT)]
    return joined(pieces, inserts) if len(pieces) == len(inserts) + 1 else None
