"""What a fix has rewritten, old beside new. It is read from the two versions of the lesson."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from markupsafe import Markup

from ..lesson.model.document import Lesson, Region
from ..lesson.prose.figures.printed import read_output


@dataclass(frozen=True)
class Rewritten:
    region: Region  # In the fixed lesson.
    line: int
    old: Markup
    new: Markup
    header: str = ""  # Of the printed table whose rows changed.


def marked(ours: str, theirs: str, tag: Markup) -> Markup:
    """`ours`, with `tag` round each word that differs from `theirs`, or round all if they do not pair up."""
    words, others = (re.split(r"([.,;]?(?:\s+|$))", text.strip()) for text in (ours, theirs))
    if len(words) != len(others):
        return tag.format(ours) if ours else Markup()
    indent = ours[: len(ours) - len(ours.lstrip())]
    return indent + Markup().join(
        word if word == other or not word.strip() else tag.format(word) for word, other in zip(words, others)
    )


def stretches(old: Region, new: Region) -> Iterator[tuple[int, str, str]]:
    """The changed pieces, each with its line: a whole paragraph, or the lines of an output that differ."""
    if new.kind != "output":
        yield new.line, old.text, new.text
        return
    before, after = old.text.split("\n"), new.text.split("\n")
    for action, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if action != "equal":
            yield new.line + new_start, "\n".join(before[start:end]), "\n".join(after[new_start:new_end])


def header_over(region: Region, line: int) -> str:
    """The header of the printed table that the line is a row of, if there is one."""
    row = line - region.line
    printed = read_output(region.text) if region.kind == "output" else []
    header = next((one.header for one in printed if one.line == row and one.header != row), None)
    return "" if header is None else region.text.split("\n")[header]


def changes_between(old: Lesson, new: Lesson) -> Iterator[Rewritten]:
    """A fix keeps the order and the kinds of a lesson's regions."""
    for before, after in zip(old.regions, new.regions):
        if before.text != after.text and not after.included:
            for line, was, now in stretches(before, after):
                header = header_over(after, line)
                removed, added = Markup("<del>{}</del>"), Markup("<ins>{}</ins>")
                yield Rewritten(after, line, marked(was, now, removed), marked(now, was, added), header)
