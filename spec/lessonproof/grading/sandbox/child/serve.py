"""Loads a submission and answers calls. Requests come as pickles; only JSON goes back."""

import __future__

import ast
import contextlib
import json
import os
import pickle
import sys
import traceback
import types
from collections.abc import Callable
from typing import Any

from ....system.orphan import exit_with_parent
from .values import objects, plain


def confine(job: dict[str, Any]) -> None:
    if sys.platform != "win32":
        import resource

        for name, limit in job["limits"].items():
            with contextlib.suppress(ValueError, OSError):  # Already lower, or macOS.
                resource.setrlimit(getattr(resource, name), (limit, limit))
    if job["landlock"]:
        from .landlock import restrict

        restrict(**job["landlock"])


def describe(error: BaseException, job: dict[str, Any]) -> dict[str, Any]:
    """The exception, and the last line of the submission's own that it passed."""
    sources = dict(job["units"])
    where = ""
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename in sources:
            lines = sources[frame.filename].split("\n")
            where = f"{frame.filename}:{frame.lineno}: {lines[(frame.lineno or 1) - 1].strip()}"
        elif frame.filename.startswith(job["folder"]):
            where = f"{os.path.basename(frame.filename)}:{frame.lineno}: {frame.line}"
    return {"type": type(error).__name__, "message": str(error)[:300], "where": where}


def runs_code(statement: ast.stmt) -> bool:
    calls = any(isinstance(node, ast.Call | ast.While) for node in ast.walk(statement))
    return calls and not isinstance(statement, ast.FunctionDef | ast.ClassDef)


def load(job: dict[str, Any], send: Callable[[Any], None]) -> types.ModuleType:
    """One statement at a time, so that an accident at top level costs only that statement."""
    module = sys.modules["submission"] = types.ModuleType("submission")
    module.__file__, module.__package__, module.__path__ = job["file"], "submission", [os.getcwd()]
    flags = 0
    for unit, (name, source) in enumerate(job["units"]):
        for statement in ast.parse(source, name).body:
            place = (unit, statement.lineno, statement.col_offset)
            late = job["cautious_from"] and place > job["cautious_from"]
            if place in job["skip"] or (late and runs_code(statement)):
                continue
            send({"at": place})
            try:
                code = compile(ast.Module([statement], []), name, "exec", flags, dont_inherit=True)
                flags |= code.co_flags & __future__.annotations.compiler_flag
                exec(code, vars(module))
            except BaseException as error:
                raised = describe(error, job)
                send({"raised": raised | {"where": raised["where"] or f"{name}:{statement.lineno}"}})
    return module


def answer(module: types.ModuleType, request: dict[str, Any]) -> dict[str, Any]:
    target: Any = module if request["handle"] is None else objects[request["handle"]]
    if request["name"]:
        target = getattr(target, request["name"])
    arguments = request["arguments"]
    if arguments is None:
        return {"value": plain(target)}
    return {
        "value": plain(target(*arguments)),
        "watched": [plain(arguments[place]) for place in request["watch"]],
    }


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # The submission's prints go where the parent keeps a little of them.

    def send(reply: Any) -> None:
        with contextlib.suppress(Exception):  # The submission may have closed or replaced it.
            sys.stdout.flush()
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()

    job = pickle.load(requests)
    confine(job)
    exit_with_parent()
    sys.path[:] = [os.getcwd(), job["folder"], *sys.path[1:], *job["libraries"]]
    sys.modules.update(dict.fromkeys(job["private"]))  # None blocks an import.
    send({"started": True})
    module = load(job, send)
    send({"names": [name for name in job["names"] if hasattr(module, name)]})
    while True:
        request = pickle.load(requests)
        if request["forget"]:
            objects.clear()
        try:
            send(answer(module, request))
        except BaseException as error:
            send({"raised": describe(error, job)})


if __name__ == "__main__":
    main()
