"""One block's shown output against its result: what is compared, what is stale, what may be replaced."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from ...language.messages import say
from ...language.numerals import find_numerals
from ...language.text import Text
from ..displays import display_text, is_picture, rich_text, stream_text
from ..document import Block, Lesson, Refresh, Region
from ..findings import Mark, Step, Task, finding_at
from ..run.runner import Result
from .compare import Comparison, Difference, compare, starts_of
from .lines import Line, split_lines, tidy
from .spelling import blanked
from .steadiness import likely_cause, timings

ALIKE = 0.7  # The share of its shape that a line of output keeps when its words change.


def without_lines(text: str, lines: list[Line]) -> str:
    return blanked(text, [(line.position, line.position + len(line.raw)) for line in lines])


def logged_lines(lesson: Lesson, shown: Region, result: Result) -> list[Line]:
    """A text lesson shows stderr among its output, as a terminal does."""
    if lesson.notebook:
        return []
    logged = {line.shape for line in split_lines(stream_text(result.outputs, "stderr"))}
    logged -= {line.shape for line in split_lines(result.text)}
    return [line for line in split_lines(shown.text) if line.shape in logged]


def matches_with_gaps(written: str, printed: str) -> bool:
    import doctest

    gapped = tidy(written.replace("…", "..."))
    return "..." not in printed and doctest.OutputChecker().check_output(
        gapped, tidy(printed), doctest.ELLIPSIS
    )


def numerals_of(text: str | None) -> list[str]:
    return [numeral.text for numeral in find_numerals(text or "", "code")]


def compare_richer_forms(block: Block, result: Result, plain: Comparison) -> Comparison:
    """A table is stored twice. Its HTML may be stale alone, or show that the plain text only wraps."""
    stored = [output for output in block.stored if display_text(output)]
    fresh = [output for output in result.outputs if display_text(output)]
    texts = [(rich_text(old), rich_text(new)) for old, new in zip(stored, fresh)]
    pairs = [(old, new) for old, new in texts if old and new and len(stored) == len(fresh)]
    stale = [
        Difference("error", 0, say("in its richer form, {difference}", difference=difference.message))
        for old, new in pairs
        if numerals_of(old) != numerals_of(new)
        for difference in compare(old, new).differences
        if difference.severity == "error"
    ]
    if not plain.is_stale:
        return Comparison((*plain.differences, *stale[:1]), plain.compared)
    is_rewrapped = (
        block.shown is not None
        and not stale
        and 0 < len(pairs) == len(stored)
        and stream_text(block.stored, "stdout") == stream_text(result.outputs, "stdout")
        and set(numerals_of(block.shown.text)) == set(numerals_of(result.text))
        and all(not compare(old, new).is_stale for old, new in pairs)
        and ("\\\n" in block.shown.text or "\\\n" in result.text)
    )
    if is_rewrapped:
        warning = Difference("warning", 0, say("the table is the same, but its plain text wraps elsewhere"))
        return Comparison((warning,), plain.compared)
    return plain


def compare_steady_lines(written: str, printed: str, unsteady: frozenset[int]) -> Comparison:
    """With no line-for-line match, no written line is known to be a steady one."""
    old, new = split_lines(written), split_lines(printed)
    if len(old) != len(new):
        return Comparison((), frozenset())
    varying = [(shown, real) for shown, real in zip(old, new) if real.number in unsteady]
    written = without_lines(written, [shown for shown, _ in varying])
    return compare(written, without_lines(printed, [real for _, real in varying]))


def compare_block(lesson: Lesson, block: Block, shown: Region, result: Result) -> Comparison:
    written = without_lines(shown.text, timings(block, shown.text) + logged_lines(lesson, shown, result))
    printed = without_lines(result.text, timings(block, result.text))
    if "elided" in block.traits and matches_with_gaps(written, printed):
        return Comparison((), starts_of(split_lines(written)))
    if result.unsteady:
        return compare_steady_lines(written, printed, result.unsteady)
    return compare_richer_forms(block, result, compare(written, printed, block.code.text))


def is_compared(lesson: Lesson, block: Block, result: Result) -> bool:
    """What follows silent code after some prose is likelier a formula than output."""
    if block.shown is None or block.traits & {"skip", "volatile"}:
        return False
    return lesson.notebook or not block.apart or bool(result.text.strip())


def could_be_printed(line: Line, printed: list[Line], shapes: set[tuple[str, ...]]) -> bool:
    if line.shape in shapes:
        return True
    return any(SequenceMatcher(None, line.shape, other.shape).ratio() >= ALIKE for other in printed[:200])


def hazard(lesson: Lesson, block: Block, shown: Region, result: Result) -> Text | None:
    """Why replacing this output might destroy the author's own text."""
    if lesson.notebook:
        return None
    if "unclosed" in block.traits:
        return say("its fence is never closed")
    if "elided" in block.traits:
        return say("its author cut it short")
    if not result.text.strip():
        return say("the code prints nothing")
    if re.search(r"^\s*(?:```|~~~)", result.text, re.MULTILINE):
        return say("the code prints a fence")
    if block.apart or "doubtful" in block.traits:
        printed = split_lines(result.text)
        shapes = {line.shape for line in printed + logged_lines(lesson, shown, result)}
        if not all(could_be_printed(line, printed, shapes) for line in split_lines(shown.text)):
            return say("some of it may be prose")
    return None


def refresh_for(lesson: Lesson, block: Block, shown: Region, result: Result) -> Refresh:
    rows = result.text.strip("\n").split("\n")
    for line in logged_lines(lesson, shown, result):
        rows.insert(line.number, line.raw)
    return Refresh(block, "\n".join(rows), result.outputs)


def unchecked(region: Region, detail: Text) -> Iterator[Mark]:
    for numeral in find_numerals(region.text, "code"):
        yield Mark("output", "unchecked", detail, region, numeral.start, numeral.end)


def marks_for(shown: Region, comparison: Comparison, left_out: Text) -> Iterator[Mark]:
    wrong = {start: difference.message for difference in comparison.differences for start in difference.wrong}
    printed = say("the code prints it")
    for line in split_lines(shown.text):
        for numeral in line.numerals:
            start, end = line.position + numeral.start, line.position + numeral.end
            if start in wrong:
                yield Mark("output", "wrong", wrong[start], shown, start, end)
            elif start in comparison.compared:
                yield Mark("output", "verified", printed, shown, start, end)
            else:
                yield Mark("output", "unchecked", left_out, shown, start, end)


def judge_uncompared(lesson: Lesson, block: Block, result: Result) -> Step:
    printed = without_lines(result.text, timings(block, result.text)).strip()
    if block.traits & {"skip", "volatile"}:
        detail = say("its author marked it as not to be compared")
        yield from unchecked(block.shown, detail) if block.shown else ()
    elif block.shown:
        detail = say("this block was not compared: the code before it prints nothing")
        yield finding_at("warning", detail, block.shown)
        yield from unchecked(block.shown, detail)
    elif printed and lesson.stores_output:
        yield finding_at(
            "warning", say("this code prints, but the lesson shows no output for it"), block.code
        )


def judge_block(lesson: Lesson, index: int, result: Result) -> Step:
    block = lesson.blocks[index]
    yield from (
        Mark("output", "unchecked", say("a picture")) for output in block.stored if is_picture(output)
    )
    if block.shown is None or not is_compared(lesson, block, result):
        yield from judge_uncompared(lesson, block, result)
        return
    comparison = compare_block(lesson, block, block.shown, result)
    for difference in comparison.differences:
        yield finding_at(difference.severity, difference.message, block.shown, difference.position)
    if result.unsteady:
        message = say(
            "not reproducible: this output differs from run to run; the likely cause is {cause}",
            cause=likely_cause(lesson, index),
        )
        yield finding_at("warning", message, block.shown)
        yield Task(
            say("make this output reproducible, or mark it with `# lessonproof: volatile`"), block.shown
        )
        yield from marks_for(block.shown, comparison, say("it is not reproducible"))
        return
    yield from marks_for(block.shown, comparison, say("a timing, a log line or a library's spelling"))
    if not comparison.is_stale:
        return
    if cause := hazard(lesson, block, block.shown, result):
        yield Task(say("this output was left as it is: {cause}", cause=cause), block.shown)
    else:
        yield refresh_for(lesson, block, block.shown, result)
