"""From a lesson to the job of the process that runs it."""

import ast
import re
from collections.abc import Sequence

from ...system.syntax import parse
from ..document import Lesson, as_typed
from .wire import Code, Job, Plan


def sources_of(lesson: Lesson) -> list[str]:
    """The code of each block as it is run."""
    return ["" if "skip" in block.traits else as_typed(block.code.text).rstrip() for block in lesson.blocks]


def job_for(lesson: Lesson, plan: Plan, sources: Sequence[str] | None = None) -> Job:
    blocks = [
        Code(source, block.raises is not None or "raises" in block.traits)
        for block, source in zip(lesson.blocks, sources_of(lesson) if sources is None else sources)
    ]
    return Job(str((lesson.runs_in or lesson.path.absolute().parent).resolve()), blocks, lesson.kernel, plan)


def needs_kernel(job: Job) -> bool:
    """Whether the code would not run as a script. A kernel takes longer to start than most lessons run."""
    if not job.kernel:
        return False
    code = job.code
    tree = parse(code)
    if isinstance(tree, SyntaxError) or re.search(
        r"display|IPython|get_ipython|await|async |__future__", code
    ):
        return True
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return bool((read - bound) & {"_", "__", "In", "Out"})  # The shell's history.
