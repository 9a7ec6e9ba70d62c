"""A child's time, counted so that a busy machine does not add to it."""

import contextlib
import sys

TICK = 0.25  # Seconds between looks at a child that has not answered yet.
SLEEP_DISCOUNT = 3  # So many seconds asleep count as one of CPU.


def usage(pid: int) -> tuple[float, bool]:
    """The CPU seconds of a process and its descendants, and whether one waits for a core or a disk."""
    import psutil  # Most calls end within a tick.

    family = []
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        family = [root, *root.children(recursive=True)]
    seconds, states = 0.0, set()
    for process in family:
        with contextlib.suppress(psutil.Error):
            times = process.cpu_times()
            seconds += times.user + times.system + times.children_user + times.children_system
            states.add(process.status())
    if sys.platform == "win32":  # It calls every process running.
        return seconds, False
    return seconds, bool(states & {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP})


class Stopwatch:
    """Times one wait, from its first tick. It counts ticks, so a suspended laptop adds nothing."""

    def __init__(self, pid: int, sleep_discount: float) -> None:
        self.pid, self.sleep_discount = pid, sleep_discount
        self.last: float | None = None
        self.waited = self.computed = self.slept = 0.0

    def tick(self) -> None:
        seconds, ready = usage(self.pid)
        self.waited += TICK
        if self.last is not None and seconds > self.last:
            self.computed += seconds - self.last
        elif self.last is not None and not ready:
            self.slept += TICK
        self.last = seconds

    @property
    def charged(self) -> float:
        return self.computed + self.slept / self.sleep_discount
