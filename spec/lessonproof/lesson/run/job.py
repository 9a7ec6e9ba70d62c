"""From a lesson to the job of the process that runs it."""

import ast
import re
from collections.abc import Sequence
from functools import lru_cache

from ...system.syntax import parse
from ..model.document import Block, Lesson
from .child.messages import BlockCode, LessonJob, ShowsValue
from .sources import sources_of


def shows_value(lesson: Lesson, block: Block) -> ShowsValue:
    """A script shows its last value only if it prints nothing and the lesson has a place for output."""
    if lesson.notebook or "prompt" in block.traits or (lesson.kernel and not block.shown):
        return "always"
    return "if silent" if block.shown else "never"


def job_for(lesson: Lesson, sources: Sequence[str] | None = None) -> LessonJob:
    """`sources` replaces the blocks' code. If it is shorter, the later blocks are not run."""
    blocks = [
        BlockCode(source, block.raises is not None or "raises" in block.traits, shows_value(lesson, block))
        for block, source in zip(lesson.blocks, sources_of(lesson) if sources is None else sources)
    ]
    home = lesson.path.absolute().parent.resolve()
    folder = lesson.course.lesson_settings.run_in or (lesson.runs_in or home).resolve()
    return LessonJob(
        str(home / lesson.path.name), str(folder), blocks, lesson.kernel, environment=dict(lesson.environment)
    )


@lru_cache(maxsize=16)
def needs_ipython(code: str) -> bool:
    if re.search(r"display|IPython|get_ipython|await|async ", code):
        return True
    tree = parse(code)
    if isinstance(tree, SyntaxError):
        return True
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return bool((read - bound) & {"_", "__", "In", "Out"})  # The shell's history.


def needs_kernel(job: LessonJob) -> bool:
    """Whether the code would not run as a script. A kernel takes longer to start than most lessons run."""
    return job.kernel and needs_ipython(job.code)
