"""Judges a run: what it raised, how far it came, and what each block printed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from ...language.text import say
from ..model.document import Block, Lesson
from ..model.findings import Finding, Findings, Found, Task, finding_at
from ..run.interpreter import Python
from ..run.runs import Result, Run
from .block_findings import Recurring, is_compared, judge_block, unchecked
from .steadiness import likely_cause
from .unsteady_causes import UNKNOWN

UNRUNNABLE = ("SyntaxError", "IndentationError", "TabError", "UsageError")


def has_crashed(block: Block, result: Result) -> bool:
    if result.raised is None:
        return False
    return block.raises[0] != result.raised.type if block.raises else "raises" not in block.traits


def judge_exception(lesson: Lesson, block: Block, result: Result, python: Python) -> Finding | None:
    raised, stored = result.raised, block.raises
    if raised is None:
        if "skip" in block.traits:
            return None
        if stored:
            message = say("the stored {kind} is no longer raised", kind=stored[0])
            return finding_at("error", message, block.code, kind="exception-gone")
        if "raises" in block.traits and "lenient" not in block.traits:
            message = say("this code is tagged to raise, and raises nothing")
            return finding_at("warning", message, block.code, kind="exception-gone")
        return None
    if not has_crashed(block, result):
        if not stored or "any-message" in block.traits:
            return None
        if stored[1] == raised.message or stored[1].startswith(f"{raised.message} ("):
            return None
        message = say(
            "the {kind} now reads {new}, not {old}",
            kind=raised.type,
            new=repr(raised.message),
            old=repr(stored[1]),
        )
        return finding_at(
            "note", message, block.code, block.code.start_of(raised.line), kind="exception-reworded"
        )
    error = f"{raised.type}: {raised.message}".removesuffix(": ")
    if raised.type in UNRUNNABLE:
        message = say("the code does not parse: {error}", error=error)
    else:
        message = say("the code raised {error}", error=error)
    if stored:
        message = say("{what}; the lesson shows {kind}", what=message, kind=stored[0])
    if raised.type in ("ModuleNotFoundError", "ImportError"):
        message = say("{what} (run on {path}; name another with --python)", what=message, path=python.path)
    if raised.type in UNRUNNABLE and lesson.stored_with:
        message = say(
            "{what} (stored with Python {old}, run with {new})",
            what=message,
            old=lesson.stored_with,
            new=python.version,
        )
    return finding_at("error", message, block.code, block.code.start_of(raised.line), kind="crash")


def judge_unreached(lesson: Lesson, run: Run) -> Findings:
    rest = lesson.blocks[len(run.results) :]
    if run.stopped:
        yield finding_at("error", run.stopped, (rest[0] if rest else lesson.blocks[-1]).code, kind="stopped")
    for block in rest:
        yield from unchecked(block.shown, say("not reached")) if block.shown else ()
    if following := rest[1:] if run.stopped else rest:
        message = say("not reached: this code and all after it (blocks: {count})", count=len(following))
        yield finding_at("note", message, following[0].code, kind="not-reached")


def once_a_cause(found: Iterable[Found | Recurring]) -> Findings:
    alike = defaultdict(list)
    for one in found:
        if isinstance(one, Recurring):
            alike[one.cause].append(one.finding)
        else:
            yield one
    for first, *others in alike.values():
        message = say("{what} (more blocks like it: {count})", what=first.message, count=len(others))
        yield replace(first, message=message) if others else first


def judge_unsteady(lesson: Lesson, run: Run) -> Findings:
    """One warning for each cause, at the line that is to blame."""
    varying = defaultdict(list)
    for index, (block, result) in enumerate(zip(lesson.blocks, run.results)):
        if result.unsteady and is_compared(lesson, block, result) and not has_crashed(block, result):
            varying[likely_cause(lesson, index)].append(block.shown or block.code)
    for cause, outputs in varying.items():
        message = say(
            "not reproducible: output differs from run to run (blocks: {count}); the likely cause is {cause}",
            count=len(outputs),
            cause=cause.what if cause else UNKNOWN,
        )
        region, line = (lesson.blocks[cause.block].code, cause.line) if cause else (outputs[0], 1)
        yield finding_at("warning", message, region, region.start_of(line), kind="unsteady-output")
        yield Task(
            say("make this output reproducible, or mark it with `# lessonproof: volatile`"), outputs[0]
        )


def judge_blocks(lesson: Lesson, run: Run) -> Iterable[Found | Recurring]:
    for block, result in zip(lesson.blocks, run.results):
        if finding := judge_exception(lesson, block, result, run.python):
            yield finding
        if not has_crashed(block, result):
            yield from judge_block(lesson, block, result)
        elif block.shown:
            yield from unchecked(block.shown, say("not reached"))
    for region in lesson.regions:
        if "orphan" in region.traits:
            message = say("this output was not compared: it follows no code that is run")
            yield from unchecked(region, message)
            if "volatile" not in region.traits:
                yield Recurring(message, finding_at("warning", message, region, kind="uncompared-output"))


def judge_run(lesson: Lesson, run: Run) -> Findings:
    for flaw in lesson.flaws:
        yield finding_at(flaw.severity, flaw.message, flaw.region, kind=flaw.kind)
    yield from once_a_cause(judge_blocks(lesson, run))
    yield from judge_unsteady(lesson, run)
    yield from judge_unreached(lesson, run)
