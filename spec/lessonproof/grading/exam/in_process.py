"""The instructor's own solution in this process, to see that a check means the same behind the stand-in."""

import ast
import contextlib
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from ...language.messages import say
from ...language.text import Text
from ...pack.failure import Failure
from ..sandbox.session import Session


def unserved(failure: Failure) -> Text:
    return say(
        "it works beside the solution in one process, but not from another, where students' code runs "
        "({how}). Use an object through its attributes and methods, and no operator",
        how=failure.text,
    )


@contextlib.contextmanager
def solution_module(session: Session) -> Iterator[types.ModuleType]:
    """As the child loads it: in its folder, and without the top-level statements that fail or hang."""
    session.ready()  # That finds the statements that hang.
    module = types.ModuleType("submission")
    module.__file__ = str(session.scratch / "work" / session.program.file)
    vars(module)["display"] = lambda *_, **__: None
    folder = Path(module.__file__).parent
    with (
        contextlib.chdir(folder),
        mock.patch.dict("os.environ", MPLBACKEND="Agg"),
        mock.patch.object(sys, "stdin", None),
        mock.patch.object(sys, "path", [str(folder), *sys.path]),
    ):
        sys.modules[module.__name__] = module
        try:
            for unit, (name, source) in enumerate(session.program.units):
                for statement in ast.parse(source).body:
                    if (unit, statement.lineno, statement.col_offset) not in session.skip:
                        run(statement, name, vars(module))
            yield module
        finally:
            del sys.modules[module.__name__]


def run(statement: ast.stmt, name: str, namespace: dict[str, Any]) -> None:
    with contextlib.suppress(Exception, SystemExit):
        exec(compile(ast.Module([statement], []), name, "exec", dont_inherit=True), namespace)
