"""Judges a run: what it raised, what it printed, and whether that is what the spec computes."""

import platform
import re
from fractions import Fraction

from ...language.numerals import find_numerals
from ...pack.expressions import Lookup
from ...pack.schema import Ledger
from ..document import Block, Lesson
from ..execution.runner import Result, Run
from ..findings import Mark, Report
from ..prose.binding import Bound, bind, pair_up
from .compare import TIMING, Line, compare, split_lines


def judge_exception(report: Report, lesson: Lesson, block: Block, result: Result) -> bool:
    """Whether the block ended as the lesson says that it does."""
    raised, stored = result.raised, block.raises
    if raised is None:
        if stored:
            report.say("error", f"the stored {stored[0]} is no longer raised", block.code)
        return True
    unrunnable = raised.type in ("SyntaxError", "IndentationError", "TabError", "UsageError")
    if stored and stored[0] == raised.type:
        if stored[1] != raised.message and not stored[1].startswith(f"{raised.message} ("):
            message = f"the {raised.type} now reads {raised.message!r}, not {stored[1]!r}"
            report.say_at_line("note", message, block.code, raised.line)
        return True
    message = f"the code {'does not parse:' if unrunnable else 'raised'} {raised.type}: {raised.message}"
    if stored:
        message += f"; the lesson shows {stored[0]}"
    if unrunnable and lesson.stored_with:
        message += f" (stored with Python {lesson.stored_with}, run with {platform.python_version()})"
    report.say_at_line("error", message.removesuffix(": "), block.code, raised.line)
    return False


def without_timings(block: Block, text: str) -> list[Line]:
    timed = re.search(r"%time", block.code.text)
    return [line for line in split_lines(text) if not (timed and TIMING.match(line.raw))]


def judge_block(report: Report, lesson: Lesson, index: int, block: Block, result: Result) -> bool:
    """Whether any output was compared."""
    span, printed = block.shown, without_timings(block, result.text)
    report.marks += [Mark("output", "unchecked", "a picture") for _ in range(block.pictures)]
    if span is None:
        if printed:
            report.say("warning", "this code prints, but the lesson shows no output for it", block.code)
        return False
    if block.apart and not printed and not lesson.notebook:
        report.say("warning", "this block was not compared: the code before it prints nothing", span)
        return False
    written = without_timings(block, span.text)
    wrong = {}
    for difference in compare(written, printed):
        report.say(difference.severity, difference.message, span, difference.offset)
        wrong.update(dict.fromkeys(difference.wrong, difference.message))
        if difference.severity == "error":
            report.stale[index] = result.printed, result.values
    compared = {line.offset for line in written}
    for line in split_lines(span.text):
        for numeral in line.numerals:
            start, end = line.offset + numeral.start, line.offset + numeral.end
            if line.offset not in compared:
                report.marks.append(Mark("output", "unchecked", "a timing", span, start, end))
            elif start in wrong:
                report.marks.append(Mark("output", "wrong", wrong[start], span, start, end))
            else:
                report.marks.append(Mark("output", "verified", "the code prints it", span, start, end))
    return bool(written)


def judge_run(report: Report, lesson: Lesson, run: Run) -> None:
    compared = False
    for index, (block, result) in enumerate(zip(lesson.blocks, run.results)):
        if judge_exception(report, lesson, block, result):
            compared |= judge_block(report, lesson, index, block, result) or bool(block.raises)
    if run.stopped:
        report.say("error", run.stopped, lesson.blocks[min(len(run.results), len(lesson.blocks) - 1)].code)
    marked = {mark.span for mark in report.marks}
    for span in lesson.spans:
        if span.kind == "output" and span not in marked:
            for numeral in find_numerals(span.text, "code"):
                report.marks.append(
                    Mark("output", "unchecked", "it was not compared", span, numeral.start, numeral.end)
                )
    if report.ok and not compared:
        report.say("error", "nothing was compared: the lesson shows no output of its code")


def printed_entries(run: Run, ledger: Ledger, lookup: Lookup | None) -> list[list[Bound | None]]:
    texts = [result.text for result in run.results]
    found = [list(find_numerals(text, "code")) for text in texts]
    return pair_up(texts, found, [bind(block, "code", lookup) for block in ledger.outputs])


def defined_figures(run: Run, ledger: Ledger) -> dict[str, Fraction]:
    """The figures that the ledger takes from what the code prints."""
    if ledger.stands_alone:
        return {}
    return {
        bound.entry.defines: numeral.value
        for result, entries in zip(run.results, printed_entries(run, ledger, None))
        for numeral, bound in zip(find_numerals(result.text, "code"), entries)
        if bound and bound.entry.defines
    }


def judge_figures(report: Report, lesson: Lesson, run: Run, ledger: Ledger, lookup: Lookup) -> None:
    """A lesson may agree with its own code and still disagree with the spec."""
    marks = {(mark.span, mark.start): mark for mark in report.marks}
    seen = set()
    for block, result, entries in zip(lesson.blocks, run.results, printed_entries(run, ledger, lookup)):
        if block.shown is None:
            continue
        printed = [(line, numeral) for line in split_lines(result.text) for numeral in line.numerals]
        written = list(find_numerals(block.shown.text, "code"))
        for place, ((line, numeral), bound) in enumerate(zip(printed, entries)):
            seen.add(bound and id(bound.entry))
            if bound is None or bound.derivation is None:
                continue
            verdict = bound.judge(numeral)
            offset = written[place].start if len(written) == len(printed) else 0
            if verdict.state in ("wrong", "errata"):
                message = (
                    f"{line.describe(numeral)}: the code prints {numeral.text}, the spec {verdict.detail}"
                )
                report.say("error" if verdict.state == "wrong" else "warning", message, block.shown, offset)
            mark = marks.get((block.shown, offset))
            if mark and mark.state == "verified" and len(written) == len(printed):
                mark.state, mark.detail = verdict.state, verdict.detail
    for passage in ledger.outputs:
        if missing := [entry.says for entry in passage.numbers if entry.expression and id(entry) not in seen]:
            message = (
                f"{len(missing)} figures of the ledger's output `{passage.id}` are not shown, "
                f"the first {missing[0]}"
            )
            report.say("error", message)
