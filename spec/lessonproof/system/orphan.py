"""For child processes. Standard library only: it is also copied into a submission's sandbox."""

import os
import sys
import threading
import time
from collections.abc import Callable


def wait_for_end(parent: int) -> None:
    if sys.platform == "win32":  # There an orphan keeps its parent's id.
        import _winapi

        _winapi.WaitForSingleObject(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent), _winapi.INFINITE)
    else:
        while os.getppid() == parent:
            time.sleep(0.5)


def exit_with_parent(parent: int | None = None, clean_up: Callable[[], None] | None = None) -> None:
    """End this process if the one that started it is killed, even in the middle of an endless loop."""
    starter = parent or os.getppid()

    def watch() -> None:
        wait_for_end(starter)
        try:
            if clean_up:
                clean_up()
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
