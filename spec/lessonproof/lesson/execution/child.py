"""The process that runs a lesson: `python -m lessonproof.lesson.execution.child JOB RESULTS`.

It adds a line of JSON to RESULTS after each block, so the parent knows how far a killed run came.
"""

import ast
import builtins
import io
import json
import os
import sys
import traceback
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...system.orphan import exit_with_parent
from .observer import Observer

MAX_OUTPUT = 1_000_000
STEP = "__lessonproof_step__"
Engine = Callable[[str, str], tuple[list[str], BaseException | None]]


class OutputLimit(BaseException):
    pass


class Capture(io.BytesIO):
    total = 0

    def write(self, data: Any) -> int:
        Capture.total += len(data)
        if Capture.total > MAX_OUTPUT:
            raise OutputLimit(f"the code printed more than the limit of {MAX_OUTPUT:,} bytes")
        return super().write(data)

    def take(self) -> str:
        text = self.getvalue().decode(errors="replace")
        self.seek(0)
        self.truncate()
        return text


def show_results(printed: str, values: list[str]) -> str:
    return "\n".join(filter(None, [printed.rstrip("\n"), *values]))


class Stepper(ast.NodeTransformer):
    """Calls the observer before each top-level statement."""

    def visit_Module(self, node: ast.Module) -> ast.Module:
        body: list[ast.stmt] = []
        for place, statement in enumerate(node.body):
            opening = place == 0 and isinstance(statement, ast.Expr)  # It may be a docstring.
            if not opening and getattr(statement, "module", None) != "__future__":
                call = ast.Call(ast.Name(STEP, ast.Load()), [ast.Constant(statement.lineno)], [])
                body.append(ast.copy_location(ast.Expr(call), statement))
            body.append(statement)
        return ast.fix_missing_locations(ast.Module(body, []))


def plain_engine(namespace: dict[str, Any]) -> Engine:
    def run(source: str, name: str) -> tuple[list[str], BaseException | None]:
        try:
            tree = Stepper().visit(ast.parse(source, name))
            displays = tree.body and isinstance(tree.body[-1], ast.Expr)
            last = ast.Expression(tree.body.pop().value) if displays else None
            exec(compile(tree, name, "exec"), namespace)
            value = eval(compile(last, name, "eval"), namespace) if last else None
            return ([] if value is None or source.rstrip().endswith(";") else [repr(value)]), None
        except BaseException as error:
            return [], error

    return run


def describe(error: BaseException, name: str) -> dict[str, Any]:
    """The exception, and its line in the block that was running."""
    line, message = 1, str(error)
    if isinstance(error, SyntaxError):
        line, message = error.lineno or 1, error.msg
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename == name or frame.filename.startswith("<ipython-input")]
    own = [frame for frame in own if frame.filename == own[0].filename]
    return {"type": type(error).__name__, "message": message, "line": own[-1].lineno if own else line}


def main(job_path: str, results_path: str) -> None:
    exit_with_parent()
    job = json.loads(Path(job_path).read_bytes())
    module = types.ModuleType("__main__")
    observer = Observer(vars(module), job["plan"])
    setattr(builtins, STEP, observer.step)
    if job["shell"]:
        from .shell import shell_engine

        engine = shell_engine(module, Stepper(), Path(job_path).parent)
    else:
        engine = plain_engine(vars(module))
    sys.modules["__main__"], sys.argv = module, ["lesson"]
    sys.path.insert(0, os.getcwd())
    capture = Capture()
    sys.stdout = stream = io.TextIOWrapper(capture, encoding="utf-8", errors="replace", write_through=True)
    with open(results_path, "w", encoding="utf-8", buffering=1) as results:
        for index, (source, expects_error) in enumerate(job["blocks"]):
            observer.enter(index)
            values, error = engine(source, f"<block {index}>")
            raised = describe(error, f"<block {index}>") if error else None
            if isinstance(error, SystemExit) and not error.code and not expects_error:
                raised = None
            sys.stdout.flush()
            results.write(json.dumps({"printed": capture.take(), "values": values, "raised": raised}) + "\n")
            if raised and not expects_error:
                break
            observer.leave()
            capture.take()  # What the ledger's expressions print is not the lesson's.
        else:
            sys.stdout = io.StringIO()
            results.write(json.dumps({"seen": observer.finish()}, default=str) + "\n")
    stream.detach()
    os._exit(0)  # A thread that the lesson left running must not hold the run up.


if __name__ == "__main__":
    main(*sys.argv[1:])
