"""Applies a report's edits to its lesson, once the result has been read back and found to be that lesson."""

from collections.abc import Sequence
from dataclasses import replace

from ...language.text import say
from ...system.errors import InputError
from ..model.document import Lesson, Refresh, Rewrite
from ..model.findings import Report, Task
from ..output.printed_lines import tokens
from ..output.unsafe_to_replace import broken_fence
from ..read.formats import patched, read_lesson


class Unsafe(InputError):
    """The edits were not applied. Its one argument says why."""


def outline(lesson: Lesson) -> list[tuple[str, str]]:
    return [(region.kind, region.text if region.kind == "code" else "") for region in lesson.regions]


def reads_back(refreshes: Sequence[Refresh], old: Lesson, new: Lesson) -> bool:
    if outline(old) != outline(new):
        return False
    renewed = dict(zip(old.regions, new.regions))
    shown = ((refresh.block.shown, refresh.text) for refresh in refreshes)
    return all(region and tokens(renewed[region].text) == tokens(text) for region, text in shown)


def edited(lesson: Lesson, rewrites: Sequence[Rewrite], refreshes: Sequence[Refresh]) -> Lesson:
    """Applies the edits, except those in an included file, which other lessons may share."""
    rewrites = [rewrite for rewrite in rewrites if not rewrite.region.included]
    if not rewrites and not refreshes:
        return lesson
    if cause := broken_fence(lesson):
        raise Unsafe(say("nothing was changed, as {cause}", cause=cause))
    try:
        fixed = read_lesson(lesson.path, patched(lesson, rewrites, refreshes), lesson.course)
    except InputError as error:
        raise Unsafe(
            say("nothing was changed, as the result could not be read: {cause}", cause=error.cause)
        ) from error
    if not reads_back(refreshes, lesson, fixed):
        raise Unsafe(say("nothing was changed, as the new output would be read as code or prose"))
    return fixed


def fixed_lesson(report: Report, lesson: Lesson) -> Lesson:
    return edited(lesson, report.rewrites, report.refreshes)


def with_tasks(report: Report, *tasks: Task) -> Report:
    """The report as `--fix` leaves it, with each task once."""
    unique = {(task.cell or 0, task.line or 0, str(task.message)): task for task in (*tasks, *report.tasks)}
    return replace(report, fixing=True, tasks=tuple(unique[key] for key in sorted(unique)))


def moved(task: Task, old: Lesson, new: Lesson) -> Task:
    """The same task in the fixed lesson, whose lines may have shifted."""
    if task.region is None:
        return task
    region = new.regions[old.regions.index(task.region)]
    line = task.region.line_at(task.position) - task.region.line + 1
    return Task(task.message, region, region.start_of(line))
