"""Ends all that a child process started, even what has left its process group."""

import contextlib
import os

import psutil

MARK = "LESSONPROOF_RUN"  # An environment variable, which every descendant inherits.


def kill_family(mark: str, spare: int | None = None) -> None:
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.pid not in (os.getpid(), spare) and process.environ().get(MARK) == mark:
                process.kill()
