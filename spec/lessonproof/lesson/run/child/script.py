"""Runs a lesson as a script, in the lesson's process."""

import ast
import builtins
import codeop
import linecache
import os
import sys
import types
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from .messages import MAX_OUTPUT, BlockCode, Ending, Launch, LessonJob
from .reporter import Reporter, Tail, describe, encodable

MODULE = "lessonproof_lesson"


class Script:
    """The blocks as the lines of one file, so that `inspect` and tracebacks find them as in any script."""

    def __init__(self, job: LessonJob, scratch: Path) -> None:
        # A process that `multiprocessing` spawns imports the main module, so the code is also put in a file.
        (scratch / f"{MODULE}.py").write_text(job.code, encoding="utf-8")
        sys.path.append(str(scratch))
        module = types.ModuleType("__main__")
        module.__spec__, module.__file__ = ModuleSpec(MODULE, None), job.file
        sys.modules["__main__"], sys.argv = module, ["lesson"]
        self.namespace = vars(module)
        self.namespace["__builtins__"] = builtins
        self.name = os.path.basename(job.file)  # A traceback that is printed names no folder of this machine.
        self.lines: list[str] = []
        for name in (job.file, self.name):
            linecache.cache[name] = (0, None, self.lines, name)
        self.compile: Any = codeop.Compile()  # It carries a `__future__` import on to later blocks.

    def compiled(self, tree: ast.AST, mode: str) -> Any:
        try:
            return self.compile(ast.increment_lineno(tree, len(self.lines)), self.name, mode)
        except SyntaxError as error:  # As for a `return` outside a function.
            error.lineno = (error.lineno or 0) - len(self.lines)
            raise

    def run(self, source: str, transformer: ast.NodeTransformer) -> Any:
        """Gives the value of the block's last expression."""
        tree = transformer.visit(ast.parse(source, self.name))
        has_value = tree.body and isinstance(tree.body[-1], ast.Expr)
        last = self.compiled(ast.Expression(tree.body.pop().value), "eval") if has_value else None
        statements = self.compiled(tree, "exec")
        self.lines += [f"{line}\n" for line in source.split("\n")]
        exec(statements, self.namespace)
        return eval(last, self.namespace) if last else None


def shows_value(block: BlockCode, printed: str) -> bool:
    """Whether to call `repr` on the block's last value. A script would not, if nothing shows it."""
    if block.source.endswith(";"):
        return False
    return block.shows_value == "always" or (block.shows_value == "if silent" and not printed.strip())


def take_output(stream: Tail) -> str:
    if not getattr(sys.stdout, "closed", True):
        sys.stdout.flush()
    return stream.take()


def main(launch: Launch, scratch: Path) -> None:
    reporter, script = Reporter(launch, scratch), Script(launch.job, scratch)
    transformer = reporter.attach(script.namespace)
    stdout, stderr = Tail(scratch / "stdout"), Tail(scratch / "stderr")
    reporter.wait_for_turn()
    sys.path.insert(0, os.getcwd())  # Only now, so that a lesson's `random.py` cannot break our own imports.
    for index, block in enumerate(launch.job.blocks):
        reporter.begin_block(index)
        lines_above, printed, shown, raised = len(script.lines), "", None, None
        try:
            value = script.run(block.source, transformer)
            printed = take_output(stdout)
            if value is not None and shows_value(block, printed):
                shown = encodable(repr(value)[: MAX_OUTPUT + 1])
            del value  # The lesson may watch its objects being freed.
        except BaseException as error:
            is_clean_exit = isinstance(error, SystemExit) and not error.code and not block.may_raise
            raised = None if is_clean_exit else describe(error, script.namespace, lines_above)
        outputs: list[dict[str, Any]] = [
            {"output_type": "stream", "name": "stdout", "text": printed + take_output(stdout)},
            {"output_type": "stream", "name": "stderr", "text": stderr.take()},
        ]
        if shown is not None:
            outputs.append({"output_type": "execute_result", "data": {"text/plain": shown}})
        if not reporter.end_block(index, Ending(outputs, raised)):
            break
    os._exit(0)  # A thread that the lesson left running must not hold the run up.
