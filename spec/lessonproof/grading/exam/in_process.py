"""The instructor's own solution in this process, to see that a check means the same behind the stand-in."""

import contextlib
import sys
import types
import warnings
from collections.abc import Iterator
from functools import lru_cache

from ...course.failure import Failure
from ...language.text import Text, say
from ..sandbox.child import serve, wire
from ..sandbox.session import Session
from .check_files import forget_modules

MODULE = "submission"


def unserved(failure: Failure) -> Text:
    return say(
        "it works beside the solution in one process, but not from another, where students' code runs "
        "({how}). Use an object through its attributes and methods, and no operator",
        how=failure.text,
    )


def heed_ctrl_c(reply: wire.Reply) -> None:
    """The loader goes on after any exception, and only reports it."""
    if isinstance(reply, wire.Raised) and "KeyboardInterrupt" in reply.classes:
        raise KeyboardInterrupt


@lru_cache(maxsize=1)
def loaded_solution(session: Session) -> types.ModuleType:
    return serve.load(session.job(), heed_ctrl_c)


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
        mock.patch("builtins.display", serve.display, create=True),
        warnings.catch_warnings(action="ignore"),
    ):
        sys.modules[MODULE] = module = loaded_solution(session)
        try:
            yield module
        finally:
            del sys.modules[MODULE]
            forget_modules(folder, known)
