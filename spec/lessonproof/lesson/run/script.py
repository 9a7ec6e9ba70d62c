"""Runs a lesson as a script, in the lesson's process."""

import ast
import linecache
import os
import sys
import types
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from .reporter import Reporter, Tail, describe, encodable
from .wire import MAX_OUTPUT, Ending, Job, Launch

MODULE = "lessonproof_lesson"


def run_block(source: str, name: str, namespace: dict[str, Any], reporter: Reporter) -> str | None:
    """The value of its last expression, as a prompt would show it."""
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)  # For `inspect.getsource`.
    tree = reporter.observer.visit(reporter.values.visit(ast.parse(source, name)))
    has_value = tree.body and isinstance(tree.body[-1], ast.Expr)
    last = ast.Expression(tree.body.pop().value) if has_value else None
    exec(compile(tree, name, "exec"), namespace)
    value = eval(compile(last, name, "eval"), namespace) if last else None
    if value is None or source.endswith(";"):
        return None
    return encodable(repr(value)[: MAX_OUTPUT + 1])


def become_main(job: Job, scratch: Path) -> dict[str, Any]:
    """A process that `multiprocessing` spawns imports the main module, so the code is also put in a file."""
    (scratch / f"{MODULE}.py").write_text(job.code, encoding="utf-8")
    module = types.ModuleType("__main__")
    module.__spec__ = ModuleSpec(MODULE, None)
    sys.modules["__main__"], sys.argv = module, ["lesson"]
    sys.path.append(str(scratch))
    return vars(module)


def main(launch: Launch, scratch: Path) -> None:
    reporter = Reporter(launch, scratch)
    namespace = become_main(reporter.job, scratch)
    reporter.watch(namespace)
    reporter.wait_for_turn()
    sys.path.insert(0, os.getcwd())  # Only now, so that a lesson's `random.py` cannot break the observer.
    streams = {name: Tail(scratch / name) for name in ("stdout", "stderr")}
    for index, block in enumerate(reporter.job.blocks):
        reporter.observer.enter(index)
        value = raised = None
        try:
            value = run_block(block.source, f"<block {index}>", namespace, reporter)
        except BaseException as error:
            is_clean_exit = isinstance(error, SystemExit) and not error.code and not block.may_raise
            raised = None if is_clean_exit else describe(error, namespace)
        if not getattr(sys.stdout, "closed", True):
            sys.stdout.flush()
        outputs: list[dict[str, Any]] = [
            {"output_type": "stream", "name": name, "text": tail.take()} for name, tail in streams.items()
        ]
        if value is not None:
            outputs.append({"output_type": "execute_result", "data": {"text/plain": value}})
        if not reporter.end_block(index, Ending(outputs, raised)):
            break
    os._exit(0)  # A thread that the lesson left running must not hold the run up.
