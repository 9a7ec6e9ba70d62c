"""A lesson's blocks as they were when its prose was written, and as they are."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from ..document import Block, Lesson
from ..output.block import compare_block, is_compared
from ..output.hazards import hazard
from ..output.judge import has_crashed
from ..output.steadiness import timings, without_lines
from ..run.runner import Result, Run
from .figure import Stage

SAME_CODE = 0.5  # The share of its lines that a block keeps through an edit.


def stored_stage(block: Block) -> Stage:
    shown = block.shown.text if block.shown else ""
    return Stage(block.code.text, shown, block.code.text, shown)


def stage_of(lesson: Lesson, block: Block, result: Result) -> Stage:
    """Output that is not reproducible, or not compared, stands as the lesson shows it."""
    code, shown = block.code.text, block.shown
    if has_crashed(block, result) or result.unsteady:
        return stored_stage(block)
    if shown and not is_compared(lesson, block, result):
        return stored_stage(block)
    stage = Stage(code, result.text, code, result.text, tuple(result.unrounded), tuple(result.variables))
    if shown is None or shown.text.strip() == result.text.strip():
        return stage
    if not compare_block(lesson, block, shown, result).is_stale:
        return replace(stage, old_output=shown.text, output=shown.text) if "%time" in code else stage
    old, new = (without_lines(text, timings(block, text)) for text in (shown.text, result.text))
    return replace(stage, old_output=old, output=new, refreshed=not hazard(lesson, block, shown, result.text))


def stages_of(lesson: Lesson, run: Run) -> list[Stage]:
    reached = [stage_of(lesson, block, result) for block, result in zip(lesson.blocks, run.results)]
    return reached + [stored_stage(block) for block in lesson.blocks[len(reached) :]]


def resemblance(old: Stage, new: Stage) -> float:
    return SequenceMatcher(None, old.code.split(), new.code.split()).quick_ratio()


def since(earlier: Sequence[Stage], stages: Sequence[Stage]) -> list[Stage]:
    """The stages, with what the same blocks were in an earlier version for their past."""
    pairs: dict[int, Stage] = {}
    matcher = SequenceMatcher(None, [stage.code for stage in earlier], [stage.code for stage in stages])
    for _, old_start, old_end, start, end in matcher.get_opcodes():
        olds = list(earlier[old_start:old_end])
        if len(olds) == end - start:
            pairs.update(zip(range(start, end), olds))
            continue
        for place in range(start, end):
            best = max(olds[:20], key=lambda old: resemblance(old, stages[place]), default=None)
            if best and resemblance(best, stages[place]) >= SAME_CODE:
                pairs[place] = best
                del olds[: olds.index(best) + 1]
    return [
        replace(stage, old_code=pairs[place].code, old_output=pairs[place].output)
        if place in pairs
        else stage
        for place, stage in enumerate(stages)
    ]
