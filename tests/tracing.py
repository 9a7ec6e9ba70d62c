"""The traced runs of a check, made in this process."""

import ast
import builtins
import random
import warnings
from unittest import mock

import numpy as np

from lessonproof.lesson.leaks.tracer import observer
from lessonproof.lesson.run.child.messages import BlockCode, LessonJob, Observation
from lessonproof.lesson.run.runs import Run


def traced(sources, plan):
    """What the run saw, and its namespace."""
    namespace = {"__name__": "__main__"}
    job = LessonJob("", "", [BlockCode(source, False) for source in sources], False)
    with mock.patch.object(builtins, observer.STEP, None, create=True):
        watching = observer.Observer(namespace, job, plan)
        for index, block in enumerate(job.blocks):
            watching.enter(index)
            exec(compile(watching.visit(ast.parse(block.source)), "lesson", "exec"), namespace)
            watching.leave()
        seen = watching.finish()
    assert seen.trace.fault is None
    return seen, namespace


def finished(work, sources, plans):
    """The result of work that asks for traced runs. Their plans are added to `plans`."""
    runs = None
    try:
        while True:
            wanted, runs = work.send(runs), []
            for plan in wanted:
                plans.append(plan)
                random.seed(len(plans))  # Each new process has its generators in another state.
                np.random.seed(len(plans))
                with warnings.catch_warnings(action="ignore"):
                    runs.append(Run(observation=Observation(watched=traced(sources, plan)[0])))
    except StopIteration as end:
        return end.value
