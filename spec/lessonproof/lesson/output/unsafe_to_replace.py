"""Why replacing an output might destroy the author's own text."""

import re
from collections import Counter
from difflib import SequenceMatcher

from ...language.text import Text, say
from ..model.document import Block, Lesson, Region
from ..read.plaintext import OPENS_LIKE_CODE, is_sentence
from .printed_lines import Line, split_lines

ALIKE = 0.7  # The share of its shape that a line of output keeps when its words change.
MAX_TRIED = 200  # Of the printed shapes, to find one that is alike.
FENCE = re.compile(r"^[\s>]*(?:``|~~~|:::|'''|´´|`\s*$)|``\s*$", re.MULTILINE)
STATEMENT = re.compile(r"[A-Za-z_][\w.]*(?:\[.*\])?(?:, *\w+)* [-+*/]?= \S|>>> |#+ \w")
COMMENT = re.compile(r"(?:^|\s)(?:#|//|<-+|←)\s*\S")
LAYOUT = set("#|,.-[]")  # A longer list or a deeper tree has more of these. `#` stands for a figure.
LETTER = re.compile(r"[^\W\d]")


def broken_fence(lesson: Lesson) -> Text | None:
    """After one mistyped fence, any block of the file may end elsewhere than its author meant."""
    for flaw in lesson.flaws:
        if flaw.kind == "fence" and not flaw.region.included:
            return say("the fence on line {line} is not closed as it is opened", line=flaw.region.line)
    return None


def all_could_be_printed(shown: list[Line], printed: list[Line]) -> bool:
    shapes = dict.fromkeys(line.shape for line in printed)
    tried = list(shapes)[:MAX_TRIED]
    return all(
        any(SequenceMatcher(None, shape, other).ratio() >= ALIKE for other in tried)
        for shape in {line.shape for line in shown} - shapes.keys()
    )


def may_be_the_authors(line: Line, is_extra: bool) -> bool:
    """A line of code, or a sentence that stands apart from the output or is one line too many for it."""
    text = line.raw.strip()
    opens_paragraph = line.number > 0 and line.header is None
    if is_sentence(text) and (is_extra or opens_paragraph):
        return True
    return bool(OPENS_LIKE_CODE.match(text) or STATEMENT.match(text))


def adds_to(printed: tuple[str, ...], shown: tuple[str, ...]) -> bool:
    """Whether the shown shape is that of a printed line with a figure, with words or signs put in."""
    rest = iter(shown)
    if "#" not in printed or len(shown) <= len(printed) or not all(token in rest for token in printed):
        return False
    added = Counter(shown) - Counter(printed)
    has_a_label = any(map(LETTER.search, printed))  # Bare figures are part of any longer row.
    return not added.keys() <= LAYOUT and (has_a_label or "#" not in added)


def has_a_remark(shown: list[Line], printed: list[Line]) -> bool:
    shapes = dict.fromkeys(line.shape for line in printed)
    unlike = [line for line in shown if line.shape not in shapes]
    if any(COMMENT.search(line.raw) for line in unlike):
        return not any(COMMENT.search(line.raw) for line in printed)
    # A remark was most likely added to a printed line that the shown output now lacks.
    lacking = Counter(line.shape for line in printed) - Counter(line.shape for line in shown)
    tried = list(dict.fromkeys([*lacking, *shapes]))[:MAX_TRIED]
    return any(adds_to(shape, line.shape) for line in unlike for shape in tried)


def has_added_lines(shown: list[Line], printed: list[Line]) -> bool:
    """Whether more lines lose their words than are new. Lines with figures and without are counted apart."""
    old, new = ({line.shape for line in lines} for lines in (shown, printed))
    lost = set().union(*old).difference(LAYOUT, *new)
    going = Counter("#" in shape for shape in old if not lost.isdisjoint(shape))
    return not going <= Counter("#" in shape for shape in new - old)


def why_not_to_replace(lesson: Lesson, block: Block, shown: Region, printed: str) -> Text | None:
    """Why `printed` must not take the place of the shown output, or None if that is safe."""
    if lesson.notebook:
        return None
    if shown.included:
        return say("it stands in {path}, which other lessons may include too", path=shown.included)
    if cause := broken_fence(lesson):
        return cause
    if "code-like" in block.traits:
        return say("some of it may be prose or code")
    if "first-part" in block.traits or ("elided" in block.traits and "..." not in printed):
        return say("its author cut it short")
    if not printed.strip():
        return say("the code prints nothing")
    if re.search(r"^\s*(?:```|~~~)", printed, re.MULTILINE):
        return say("the code prints a fence")
    # An unnamed fence above an empty line and a sentence looks like a closing one.
    may_close = (
        "doubtful" in block.traits and re.match(r"[ \t]*\n", shown.text) and is_sentence(shown.text.strip())
    )
    if may_close or (FENCE.search(shown.text) and not FENCE.search(printed)):
        return say("one of its fences may be mistyped")
    old, new = split_lines(shown.text), split_lines(printed)
    if has_a_remark(old, new):
        return say("some of it may be prose or code")
    if not (block.apart or "doubtful" in block.traits or has_added_lines(old, new)):
        old = [line for line in old if may_be_the_authors(line, is_extra=len(old) > len(new))]
    if not all_could_be_printed(old, new):
        return say("some of it may be prose or code")
    if "unannounced" in block.traits and old:
        return say('it may be a quotation; if it is this code\'s output, write "Output:" above it')
    return None
