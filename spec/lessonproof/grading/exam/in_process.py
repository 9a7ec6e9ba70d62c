"""The instructor's own solution in this process, to see that a check means the same behind the stand-in."""

import ast
import contextlib
import sys
import types
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ...course.failure import Failure
from ...language.text import Text, say
from ..sandbox.session import Session
from .check_files import forget_modules

MODULE = "submission"


def unserved(failure: Failure) -> Text:
    return say(
        "it works beside the solution in one process, but not from another, where students' code runs "
        "({how}). Use an object through its attributes and methods, and no operator",
        how=failure.text,
    )


@lru_cache(maxsize=1)
def loaded_solution(session: Session) -> types.ModuleType:
    """Loads it as the child does, leaving out top-level statements that fail or have hung."""
    module = sys.modules[MODULE] = types.ModuleType(MODULE)
    module.__file__ = str(session.scratch / "work" / session.program.file)
    vars(module)["display"] = lambda *_, **__: None
    for unit, (name, source) in enumerate(session.program.units):
        for statement in ast.parse(source).body:
            if (unit, statement.lineno, statement.col_offset) not in session.skip:
                run(statement, name, vars(module))
    return module


@contextlib.contextmanager
def solution_module(session: Session) -> Iterator[types.ModuleType]:
    """Yields the solution, in its own folder, where it can neither open a window nor wait for a key."""
    from unittest import mock  # It is slow to import, and a pack's checks never come here.

    folder, known = (session.scratch / "work" / session.program.file).parent, set(sys.modules)
    with (
        contextlib.chdir(folder),
        mock.patch.dict("os.environ", MPLBACKEND="Agg"),
        mock.patch.object(sys, "stdin", None),
        mock.patch.object(sys, "path", [str(folder), *sys.path]),
        warnings.catch_warnings(action="ignore"),
    ):
        sys.modules[MODULE] = module = loaded_solution(session)
        try:
            yield module
        finally:
            del sys.modules[MODULE]
            forget_modules(folder, known)


def run(statement: ast.stmt, name: str, namespace: dict[str, Any]) -> None:
    with contextlib.suppress(Exception, SystemExit):
        exec(compile(ast.Module([statement], []), name, "exec", dont_inherit=True), namespace)
