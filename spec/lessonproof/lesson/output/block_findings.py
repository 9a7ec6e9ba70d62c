"""One block's shown output against its result: what is compared, what is stale, what may be replaced."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...language.numerals import find_numerals
from ...language.text import Text, say
from ..model.displays import display_text, is_picture, is_widget, rich_text, stream_text
from ..model.document import Block, Lesson, Refresh, Region
from ..model.findings import Finding, Findings, Found, Mark, Task, finding_at
from ..run.runs import Result
from .leeway import matches_with_gaps, with_close_floats_as_written
from .printed_lines import Line, split_lines, tokens
from .steadiness import steady_parts, timings, without_lines, without_timings
from .text_differences import SEVERITIES, Comparison, Difference, compare, starts_of
from .unsafe_to_replace import why_not_to_replace

MAX_LINES = 5  # Of one output, that are each reported as differing.


@dataclass(frozen=True)
class Recurring:
    """A finding that is said once in a lesson, however many blocks have the same cause for it."""

    cause: Text
    finding: Finding


def logged_lines(lesson: Lesson, shown: Region, result: Result) -> list[Line]:
    """The shown lines that the code printed to stderr. A text lesson shows those as a terminal does."""
    if lesson.notebook:
        return []
    stderr = stream_text(result.outputs, "stderr")
    warnings = "\n".join(re.findall(r"\b\w*Warning: .*", stderr))  # As a doctest shows them, with no file.
    logged = {line.shape for line in split_lines(f"{stderr}\n{warnings}")}
    if not logged:
        return []
    logged -= {line.shape for line in split_lines(result.text)}
    return [line for line in split_lines(shown.text) if line.shape in logged]


def numerals_of(text: str | None) -> list[str]:
    return [numeral.text for numeral in find_numerals(text or "", "code")]


def compare_richer_forms(block: Block, result: Result, plain: Comparison) -> Comparison:
    """A table is stored twice. Its HTML may be stale alone, or show that the plain text only wraps."""
    stored = [output for output in block.stored if display_text(output)]
    fresh = [output for output in result.outputs if display_text(output)]
    texts = [(rich_text(old), rich_text(new)) for old, new in zip(stored, fresh)]
    pairs = [(old, new) for old, new in texts if old and new and len(stored) == len(fresh)]
    stale = [
        Difference("stale-output", 0, say("in its richer form, {difference}", difference=difference.message))
        for old, new in pairs
        if numerals_of(old) != numerals_of(new)
        for difference in compare(old, new).differences
        if difference.is_stale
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
        message = say("the table is the same, but its plain text wraps elsewhere")
        return Comparison((Difference("library-spelling", 0, message, cause=message),), plain.compared)
    return plain


def compare_block(lesson: Lesson, block: Block, shown: Region, result: Result) -> Comparison:
    written = without_lines(shown.text, timings(block, shown.text) + logged_lines(lesson, shown, result))
    printed = without_timings(block, result.text)
    if "first-part" in block.traits and not result.unsteady:
        printed = "\n".join(line.raw for line in split_lines(printed)[: len(split_lines(written))])
    if result.unsteady:
        written, printed = steady_parts(written, printed, result.unsteady)
    if block.traits & {"approximate", "rounded"}:
        printed = with_close_floats_as_written(written, printed, block.traits)
    is_rewrapped = "any-spacing" in block.traits and tokens(written) == tokens(printed)
    if is_rewrapped or ("elided" in block.traits and matches_with_gaps(written, printed)):
        return Comparison((), starts_of(split_lines(written)))
    comparison = compare(written, printed, block.code.text)
    return comparison if result.unsteady else compare_richer_forms(block, result, comparison)


def is_compared(lesson: Lesson, block: Block, result: Result) -> bool:
    """Whether what stands as this block's output is compared with the run.

    Where the code prints nothing and prose stands in between, the listing is probably a formula, and is not.
    """
    if block.shown is None or block.traits & {"skip", "volatile"}:
        return False
    if "exercise" in block.traits and not block.raises:
        return bool(result.text.strip()) and not result.raised
    return lesson.notebook or not block.apart or bool(result.text.strip())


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


def judge_uncompared(lesson: Lesson, block: Block, result: Result) -> Iterator[Found | Recurring]:
    if block.traits & {"skip", "volatile"}:
        detail = say("its author marked it as not to be compared")
        yield from unchecked(block.shown, detail) if block.shown else ()
    elif block.shown:
        detail = say("this block was not compared: the code before it prints nothing")
        if "exercise" in block.traits:
            detail = say("this block was not compared: the exercise before it is left to the reader")
        yield finding_at("warning", detail, block.shown, kind="uncompared-output")
        yield from unchecked(block.shown, detail)
    elif without_timings(block, result.text).strip() and lesson.stores_output:
        message = say("this code prints, but the lesson shows no output for it")
        yield Recurring(message, finding_at("warning", message, block.code, kind="missing-output"))


def judge_pictures(block: Block, result: Result) -> Findings:
    pictures = [output for output in block.stored if is_picture(output)]
    yield from (Mark("output", "unchecked", say("a picture")) for _ in pictures)
    if pictures and not block.traits & {"skip", "volatile"} and not any(map(is_picture, result.outputs)):
        message = say("the stored picture is out of date: this code draws none")
        yield finding_at("warning", message, block.code, kind="stale-picture")


def mend(lesson: Lesson, block: Block, shown: Region, result: Result) -> Findings:
    refresh = refresh_for(lesson, block, shown, result)
    cause = why_not_to_replace(lesson, block, shown, refresh.text)
    if cause := say("it is not reproducible") if result.unsteady else cause:
        yield Task(say("this output was left as it is: {cause}", cause=cause), shown)
        return
    yield refresh
    if any(map(is_widget, block.stored)):
        yield Task(say("the stored widget is out of date; run this cell in Jupyter"), shown)


def abridged(differences: tuple[Difference, ...]) -> list[Difference]:
    """Keeps the first few differing lines, and counts the rest."""
    lines = [one for one in differences if one.is_stale and not one.is_numeral]
    if len(lines) <= MAX_LINES + 1:
        return list(differences)
    rest = say("more lines of this output differ: {count}", count=len(lines) - MAX_LINES)
    others = [one for one in differences if one.is_numeral or not one.is_stale]
    return [*others, *lines[:MAX_LINES], Difference("stale-output", lines[MAX_LINES].position, rest)]


def judge_block(lesson: Lesson, block: Block, result: Result) -> Iterator[Found | Recurring]:
    yield from judge_pictures(block, result)
    if block.shown is None or not is_compared(lesson, block, result):
        yield from judge_uncompared(lesson, block, result)
        return
    comparison = compare_block(lesson, block, block.shown, result)
    for one in abridged(comparison.differences):
        finding = finding_at(SEVERITIES[one.kind], one.message, block.shown, one.position, kind=one.kind)
        yield Recurring(one.cause, finding) if one.cause else finding
    left_out = (
        say("it is not reproducible")
        if result.unsteady
        else say("a timing, a log line or a library's spelling")
    )
    yield from marks_for(block.shown, comparison, left_out)
    if comparison.is_stale:
        yield from mend(lesson, block, block.shown, result)
