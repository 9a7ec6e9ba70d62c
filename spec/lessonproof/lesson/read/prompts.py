"""Sessions at Python's `>>>` prompt, with the flags of doctest, pytest and pytest-doctestplus."""

import re
from collections.abc import Iterator

from ...language.text import say
from ...system.syntax import parse
from ..model.document import Flaw, Region, Trait, as_typed
from .lines import BLANK
from .markdown_parts import PYTHON, Listing

PROMPT = re.compile(r"^[ \t]*>>> ", re.MULTILINE)
FLAGS_COMMENT = re.compile(r"#\s*doctest:\s*([^\n'\"]*)$", re.MULTILINE)
FLAGS: dict[str, Trait] = {
    "SKIP": "skip",
    "REMOTE_DATA": "skip",
    "IGNORE_OUTPUT": "volatile",
    "IGNORE_OUTPUT_3": "volatile",
    "ELLIPSIS": "elided",
    "FLOAT_CMP": "approximate",
    "NORMALIZE_WHITESPACE": "any-spacing",
    "NUMBER": "rounded",
    "IGNORE_EXCEPTION_DETAIL": "any-message",
}
# These are about doctest's own report, or about spelling and warnings, which fail no lesson.
IDLE_FLAGS = re.compile(
    r"DONT_ACCEPT_(?:TRUE_FOR_1|BLANKLINE)|REPORT_(?:[UCN]DIFF|ONLY_FIRST_FAILURE)"
    r"|FAIL_FAST|FIX|ALLOW_(?:UNICODE|BYTES)|(?:IGNORE|SHOW)_WARNINGS"
)
MASK = "doctest\0:"  # doctest refuses a whole session for one flag that it does not know.


def has_prompts(listing: Listing) -> bool:
    """Code that parses has them in a docstring."""
    if not PROMPT.search(listing.body):
        return False
    return listing.language not in PYTHON or isinstance(parse(as_typed(listing.body)), SyntaxError)


def read_flags(source: str) -> tuple[set[Trait], list[str]]:
    """What the flags ask for, and those that are unknown. As in pytest, `ELLIPSIS` is on from the start."""
    traits: set[Trait] = {"elided"}
    unknown = []
    for flag in " ".join(FLAGS_COMMENT.findall(source)).replace(",", " ").split():
        sign, name = flag[0], flag[1:]
        if sign == "+" and name in FLAGS:
            traits.add(FLAGS[name])
        elif sign == "-" and name in FLAGS:
            traits.discard(FLAGS[name])
        elif sign not in "+-" or not IDLE_FLAGS.fullmatch(name):
            unknown.append(flag)
    return traits, unknown


def read_prompts(listing: Listing, marked: set[Trait]) -> Iterator[Region | Flaw]:
    """Each prompt is a block of its own."""
    import doctest  # Slow to load, and seldom needed.

    lines = listing.lines
    try:
        examples = doctest.DocTestParser().get_examples(listing.body.replace("doctest:", MASK))
    except ValueError:
        # Running it names the line that does not parse.
        yield lines.region("code", listing.first, listing.end, listing.body, marked)
        return
    for example in examples:
        source, want = (text.replace(MASK, "doctest:") for text in (example.source, example.want))
        first = listing.first + example.lineno
        middle = first + source.count("\n")
        traits, unknown = read_flags(source)
        if "..." not in want:
            traits.discard("elided")
        code = lines.region("code", first, middle, source.removesuffix("\n"), {*marked, *traits, "prompt"})
        for flag in unknown:
            yield Flaw("doctest-flag", "error", say("`{flag}` is no flag of doctest", flag=flag), code)
        yield code
        shown = want.removesuffix("\n").replace(BLANK, "")
        margin = lines.rows[first].partition(">>> ")[0]
        yield lines.region("output", middle, middle + want.count("\n"), shown, (), margin)
