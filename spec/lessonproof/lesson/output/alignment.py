"""Pairs the words and figures of two printings of one output, so that each can be judged by itself."""

import re
from collections.abc import Iterator

from .printed_lines import shape

Span = tuple[int, int]
LINE = re.compile(r"\S(?:.*\S)?")
FIELD = re.compile(r"[^\s\[\](){},;|=/]+")


def look_alike(one: str, other: str) -> bool:
    """Whether they differ only in their digits. A whole number is not like a decimal."""
    return shape(one) == shape(other) and one.count(".") == other.count(".")


def aligned_by(
    pattern: re.Pattern[str], texts: tuple[str, str], within: tuple[Span, Span]
) -> Iterator[tuple[Span, Span, bool]]:
    """Pieces pair up in order if they are equally many, and else as far as their shapes agree from each end.

    What is left between is the last pair, and the only one whose flag is false.
    """
    first, second = (list(pattern.finditer(text, *span)) for text, span in zip(texts, within))
    if len(first) == len(second):
        yield from ((one.span(), other.span(), True) for one, other in zip(first, second))
        return
    (start, end), (other_start, other_end) = within
    head = 0
    for one, other in zip(first, second):
        if not look_alike(one[0], other[0]):
            break
        yield one.span(), other.span(), True
        head, start, other_start = head + 1, one.end(), other.end()
    for one, other in zip(reversed(first[head:]), reversed(second[head:])):
        if not look_alike(one[0], other[0]):
            break
        yield one.span(), other.span(), True
        end, other_end = one.start(), other.start()
    yield (start, end), (other_start, other_end), False


def aligned(first: str, second: str) -> Iterator[tuple[Span, Span]]:
    """Each field of one text with that of the other; or whole stretches, where they do not pair up."""
    texts = first, second
    for line, other_line, is_paired in aligned_by(LINE, texts, ((0, len(first)), (0, len(second)))):
        if is_paired:
            yield from ((one, other) for one, other, _ in aligned_by(FIELD, texts, (line, other_line)))
        else:
            yield line, other_line
