"""A lesson's blocks as their figures are read: as stored, and as they will stand after a fix."""

from collections.abc import Sequence
from dataclasses import replace

from ...model.document import Block, Lesson, Refresh
from ...model.findings import Found, Mark
from ...output.run_findings import has_crashed
from ...output.steadiness import may_be_random
from ...run.runs import Run
from .figure import Stage


def stored_stage(block: Block) -> Stage:
    return Stage(block.code.text, block.shown.text if block.shown else "")


def blocks_reached(lesson: Lesson, run: Run) -> int:
    crashed = (place for place, pair in enumerate(zip(lesson.blocks, run.results)) if has_crashed(*pair))
    return next(crashed, len(run.results))


def stages_of(lesson: Lesson, run: Run, judged: Sequence[Found]) -> tuple[list[Stage], list[Stage]]:
    """What the prose was written for, and what it should say. `judged` is what comparing the output found.

    Output that varies from run to run, or is not compared, stands as the lesson shows it.
    """
    refreshed = {one.block: one.text for one in judged if isinstance(one, Refresh)}
    marks = [one for one in judged if isinstance(one, Mark)]
    wrong, unchecked = (
        {one.region for one in marks if one.state == state} for state in ("wrong", "unchecked")
    )
    earlier = [stored_stage(block) for block in lesson.blocks]
    present = [replace(stage, is_settled=False) for stage in earlier]
    for place, (block, result) in enumerate(zip(lesson.blocks[: blocks_reached(lesson, run)], run.results)):
        is_stale = block in refreshed or block.shown in wrong
        text = refreshed.get(block, result.text)
        if block.shown and not is_stale and block.shown in unchecked:
            text = block.shown.text
        is_settled = block in refreshed or not is_stale
        is_random = block.shown is None and bool(result.unsteady) and may_be_random(lesson, place)
        present[place] = Stage(
            block.code.text, text, tuple(result.unrounded), tuple(result.variables), is_settled, is_random
        )
        if not is_stale:
            earlier[place] = present[place]
    return earlier, present
