"""Starting and ending child processes."""

import contextlib
import os
import signal
import subprocess
import sys
from concurrent.futures import Executor

from .orphan import exit_with_parent


def kill(process: "subprocess.Popen[bytes]") -> None:
    """Kills the process and its group. It must have been started with `start_new_session=True`."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def ending(status: int) -> str:
    """How a process ended. Bubblewrap reports a signal as 128 plus its number."""
    try:
        return signal.Signals(-status if status < 0 else status - 128).name
    except ValueError:
        return f"exit status {status}"


def prepare_worker() -> None:
    exit_with_parent()
    # Ctrl-C reaches the whole group; the parent alone reports it.
    signal.signal(signal.SIGINT, lambda *_: sys.exit(130))


def process_pool(jobs: int | None) -> Executor:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    if sys.platform == "win32" and jobs:
        jobs = min(jobs, 61)  # Windows cannot wait on more.
    return ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), initializer=prepare_worker)
