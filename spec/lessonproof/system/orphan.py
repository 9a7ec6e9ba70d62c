"""For child processes. Standard library only: it is also copied into a submission's sandbox."""

import os
import threading
import time


def exit_with_parent() -> None:
    """End this process if the one that started it is killed, even in the middle of an endless loop."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
