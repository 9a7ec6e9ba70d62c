"""Figures that differ from run to run. They are neither right nor stale, and are never fixed."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..model.document import Block, Lesson
from ..run.runs import Result, Run
from .alignment import FIELD, Span, aligned
from .library_spellings import blanked
from .printed_lines import Line, split_lines, tokens
from .text_differences import same_values
from .unsteady_causes import NO_SEED, PAST_THE_SEED, THE_CLOCK, Cause, causes_by_block

TIMING = re.compile(r"CPU times:|Wall time:|The slowest run took|.* per loop\b")
# Runs on one machine may agree on these by chance, and a run on another will not.
DURATION = re.compile(
    r"(?<![\w.])\d+(?:\.\d+)?(?:e-\d+)? ?(?:[nµμum]?s|secs?|seconds?|sn|saniye)\b|\b\d+:\d\d:\d\d\S*"
    r"|\b(?:datetime|timedelta)\([^()]*\)"
)
BRACKETED = re.compile(r"\[[^\[\]]*\]")
RANDOM = (NO_SEED, PAST_THE_SEED)


def causes_of(lesson: Lesson) -> list[frozenset[Cause]]:
    return causes_by_block(tuple("" if "skip" in one.traits else one.code.text for one in lesson.blocks))


def may_vary(lesson: Lesson) -> bool:
    """Whether two runs could well agree by chance, as two tosses of a coin do."""
    return any(cause.what is NO_SEED for causes in causes_of(lesson) for cause in causes)


def may_be_random(lesson: Lesson, index: int) -> bool:
    return any(cause.what in RANDOM for cause in causes_of(lesson)[index])


def likely_cause(lesson: Lesson, index: int) -> Cause | None:
    """The likeliest cause that reaches the block, or else a random step in any block above it."""
    causes = causes_of(lesson)
    above = (cause for own in causes[:index] for cause in own if cause.what in RANDOM)
    return min(causes[index] or above, default=None)


def without_lines(text: str, lines: list[Line]) -> str:
    return blanked(text, [(line.position, line.position + len(line.raw)) for line in lines])


def timings(block: Block, text: str) -> list[Line]:
    """The lines of `%time` and `%timeit`, which are expected to vary."""
    if "%time" not in block.code.text:
        return []
    return [line for line in split_lines(text) if TIMING.match(line.raw)]


def without_timings(block: Block, text: str) -> str:
    return without_lines(text, timings(block, text))


def dates_in(text: str) -> Iterator[Span]:
    """Where the text has today's date. Two runs on one day agree on it, and tomorrow's will not."""
    today = datetime.date.today()
    numbers = {today.year, today.month, today.day}
    names = re.compile(f"{today:%a|%b}", re.IGNORECASE)
    for line in split_lines(text):
        whole = list(
            re.finditer(
                r"(?<![\d.])\d{1,4}(?!\d|\.\d+(?![\d.]))|(?<=\d\.)\d+(?=\.\d)|(?<=\.\d\d\.)\d{4}", line.raw
            )
        )
        if {today.year, today.day} <= {int(found[0]) for found in whole}:
            parts = [*(found for found in whole if int(found[0]) in numbers), *names.finditer(line.raw)]
            yield (
                line.position + min(one.start() for one in parts),
                line.position + max(one.end() for one in parts),
            )


def differences(text: str, other: str) -> Iterator[Span]:
    if tokens(text) == tokens(other) or same_values(text, other):
        return
    for (start, end), (other_start, other_end) in aligned(text, other):
        if tokens(text[start:end]) != tokens(other[other_start:other_end]):
            yield start, max(end, start + 1)  # The other may have more here.


def mask_of(text: str, spans: Iterable[Span]) -> bytearray:
    mask = bytearray(len(text) + 1)
    for start, end in spans:
        mask[start:end] = b"\1" * (end - start)
    return mask


def with_peers(text: str, spans: set[Span]) -> set[Span]:
    """Widens the varying spans to whole lists and columns, as a few random figures agree by chance."""
    varies = mask_of(text, spans)
    lists = (found.span() for found in BRACKETED.finditer(text) if any(varies[found.start() : found.end()]))
    columns = defaultdict(list)
    for line in split_lines(text):
        for place, field in enumerate(FIELD.finditer(text, line.position, line.position + len(line.raw))):
            columns[line.shape, place].append(field.span())
    varying = (cells for cells in columns.values() if sum(any(varies[start:end]) for start, end in cells) > 1)
    return spans.union(lists, *varying)


def unsteady_spans(lesson: Lesson, index: int, first: Result, others: list[Result]) -> frozenset[Span]:
    block = lesson.blocks[index]
    if "volatile" in block.traits:
        return frozenset()
    text = without_timings(block, first.text)
    spans = {span for other in others for span in differences(text, without_timings(block, other.text))}
    sources = {cause.what for cause in causes_of(lesson)[index]}
    if spans and (NO_SEED in sources or THE_CLOCK not in sources):
        spans = with_peers(text, spans)
    if THE_CLOCK in sources:
        spans |= {*dates_in(text), *(found.span() for found in DURATION.finditer(text))}
    return frozenset(spans)


def steady_tokens(lesson: Lesson, index: int, result: Result) -> tuple[str, ...]:
    """The block's output, without what is known to differ in each run."""
    block = lesson.blocks[index]
    if "volatile" in block.traits:
        return ()
    text = without_timings(block, result.text)
    return tokens(blanked(text, [found.span() for found in DURATION.finditer(text)]))


def with_unsteady(lesson: Lesson, run: Run, repeats: list[Run]) -> Run:
    """Marks what varies in each block's output. A repeat that crashed in a block is not counted there."""
    results = []
    for index, result in enumerate(run.results):
        reached = [repeat.results[index] for repeat in repeats if index < len(repeat.results)]
        others = [other for other in reached if bool(other.raised) == bool(result.raised)]
        results.append(replace(result, unsteady=unsteady_spans(lesson, index, result, others)))
    return replace(run, results=tuple(results))


def steady_parts(written: str, printed: str, unsteady: frozenset[Span]) -> tuple[str, str]:
    """Both texts, with what varies blanked in the printed one, and its counterpart in the written one."""
    varies = mask_of(printed, unsteady)
    pairs = [
        (old, new) for old, new in aligned(written, printed) if any(varies[new[0] : max(new[1], new[0] + 1)])
    ]
    return blanked(written, [old for old, _ in pairs]), blanked(printed, [new for _, new in pairs])
