"""Judges a run: what it raised, how far it came, and what each block printed."""

import platform

from ...language.messages import say
from ..document import Block, Lesson
from ..findings import Finding, Step, finding_at, finding_on_line
from ..run.runner import Result, Run
from .block import compare_block, is_compared, judge_block, unchecked

UNRUNNABLE = ("SyntaxError", "IndentationError", "TabError", "UsageError")


def has_crashed(block: Block, result: Result) -> bool:
    if result.raised is None:
        return False
    return block.raises[0] != result.raised.type if block.raises else "raises" not in block.traits


def judge_exception(lesson: Lesson, block: Block, result: Result) -> Finding | None:
    raised, stored = result.raised, block.raises
    if raised is None:
        if "skip" in block.traits:
            return None
        if stored:
            return finding_at(
                "error", say("the stored {kind} is no longer raised", kind=stored[0]), block.code
            )
        if "raises" in block.traits:
            return finding_at("warning", say("this code is tagged to raise, and raises nothing"), block.code)
        return None
    if not has_crashed(block, result):
        if not stored or stored[1] == raised.message or stored[1].startswith(f"{raised.message} ("):
            return None
        message = say(
            "the {kind} now reads {new}, not {old}",
            kind=raised.type,
            new=repr(raised.message),
            old=repr(stored[1]),
        )
        return finding_on_line("note", message, block.code, raised.line)
    error = f"{raised.type}: {raised.message}".removesuffix(": ")
    if raised.type in UNRUNNABLE:
        message = say("the code does not parse: {error}", error=error)
    else:
        message = say("the code raised {error}", error=error)
    if stored:
        message = say("{what}; the lesson shows {kind}", what=message, kind=stored[0])
    if raised.type in UNRUNNABLE and lesson.stored_with:
        message = say(
            "{what} (stored with Python {old}, run with {new})",
            what=message,
            old=lesson.stored_with,
            new=platform.python_version(),
        )
    return finding_on_line("error", message, block.code, raised.line)


def judge_unreached(lesson: Lesson, run: Run) -> Step:
    rest = lesson.blocks[len(run.results) :]
    if run.stopped:
        yield finding_at("error", run.stopped, (rest[0] if rest else lesson.blocks[-1]).code)
    for block in rest:
        yield from unchecked(block.shown, say("not reached")) if block.shown else ()
    if following := rest[1:] if run.stopped else rest:
        message = say("not reached: this code and all after it (blocks: {count})", count=len(following))
        yield finding_at("note", message, following[0].code)


def judge_run(lesson: Lesson, run: Run) -> Step:
    for index, (block, result) in enumerate(zip(lesson.blocks, run.results)):
        if finding := judge_exception(lesson, block, result):
            yield finding
        if not has_crashed(block, result):
            yield from judge_block(lesson, index, result)
        elif block.shown:
            yield from unchecked(block.shown, say("not reached"))
    yield from judge_unreached(lesson, run)
    for region in lesson.regions:
        if "orphan" in region.traits:
            message = say("this output was not compared: it follows no code that is run")
            yield from unchecked(region, message)
            if "volatile" not in region.traits:
                yield finding_at("warning", message, region)


def has_stale_output(lesson: Lesson, run: Run) -> bool:
    return any(
        compare_block(lesson, block, block.shown, result).is_stale
        for block, result in zip(lesson.blocks, run.results)
        if block.shown and is_compared(lesson, block, result) and not has_crashed(block, result)
    )


def compares_something(lesson: Lesson, run: Run) -> bool:
    return any(
        block.raises or (block.shown and block.shown.text.strip() and is_compared(lesson, block, result))
        for block, result in zip(lesson.blocks, run.results)
    )
