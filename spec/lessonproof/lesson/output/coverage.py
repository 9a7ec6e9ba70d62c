"""What to say of a lesson that was not run, or in which no output was compared."""

from collections.abc import Sequence

from ...language.text import say
from ..model.document import Lesson, Region
from ..model.findings import Finding, Findings, Found, Mark, finding_at
from ..run.runs import Run
from .block_findings import is_compared, unchecked


def shown_output(lesson: Lesson) -> list[Region]:
    """All the output that the lesson shows, except what its author marked as varying."""
    of_blocks = [block.shown for block in lesson.blocks if block.shown and "volatile" not in block.traits]
    orphans = [one for one in lesson.regions if "orphan" in one.traits and "volatile" not in one.traits]
    return [region for region in of_blocks + orphans if region.text.strip()]


def compares_something(lesson: Lesson, run: Run) -> bool:
    return any(
        block.raises or (block.shown and block.shown.text.strip() and is_compared(lesson, block, result))
        for block, result in zip(lesson.blocks, run.results)
    )


def judge_coverage(lesson: Lesson, run: Run, found: Sequence[Found]) -> Findings:
    """`found` is what the other steps have said. Output that is shown and not compared is no pass."""
    has_failed = any(isinstance(one, Finding) and one.severity == "error" for one in found)
    if has_failed or compares_something(lesson, run):
        return
    # In a notebook or a Quarto or MyST page, output that follows no cell is only an example.
    if any(not (lesson.executable and "orphan" in region.traits) for region in shown_output(lesson)):
        message = say("nothing was compared: none of the lesson's output follows code that ran and printed")
        yield Finding("error", message, kind="nothing-compared")
    elif not lesson.blocks and not lesson.executable:
        yield Finding("error", say("nothing was compared: no code was found"), kind="nothing-compared")
    elif all("skip" in block.traits for block in lesson.blocks):
        yield Finding("note", say("nothing was run: the lesson has no code to run"), kind="not-run")
    elif not any(isinstance(one, Mark) and one.state != "unchecked" for one in found):
        message = say("the code ran, and nothing was compared: the lesson shows no output")
        yield Finding("note", message, kind="no-output")


def judge_turned_off(lesson: Lesson) -> Findings:
    """The lesson is not run. Its unchecked output is a warning, unless the page itself said so."""
    for flaw in lesson.flaws:
        if (flaw.kind, flaw.severity) == ("include", "error"):  # Quarto and MyST fail on it even so.
            yield finding_at(flaw.severity, flaw.message, flaw.region, kind=flaw.kind)
    shown = shown_output(lesson)
    message = say("not run: execution is turned off in {path}", path=lesson.turned_off_by)
    for region in shown:
        yield from unchecked(region, message)
    if shown and lesson.turned_off_by != lesson.path:
        message = say("{what}; `force = true` under [lessons] has its output checked", what=message)
        yield Finding("warning", message, kind="not-run")
    else:
        yield Finding("note", message, kind="not-run")
