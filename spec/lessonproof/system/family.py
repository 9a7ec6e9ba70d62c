"""Ends all that a child process started, even a process that has left its group."""

import contextlib
import os
import struct
import sys

MARK = "LESSONPROOF_RUN"  # An environment variable, which every descendant inherits.
EXTENDED_LIMITS, KILL_ON_CLOSE = 9, 0x2000  # Windows' constants for a job object.


def bind_family() -> None:
    """On Windows, put this process in a job that ends its descendants when it ends itself."""
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.windll.kernel32
        job = kernel.CreateJobObjectW(None, None)
        size = 144 if sys.maxsize > 2**32 else 112
        limits = struct.pack("qqI", 0, 0, KILL_ON_CLOSE).ljust(size, b"\0")
        kernel.SetInformationJobObject(job, EXTENDED_LIMITS, limits, size)
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))


def kill_family(mark: str, spare: int | None = None) -> None:
    if sys.platform == "win32":
        return
    import psutil

    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.pid not in (os.getpid(), spare) and process.environ().get(MARK) == mark:
                process.kill()
