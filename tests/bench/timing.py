"""Wall times of whole commands."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

BIN = Path(sys.executable).parent
LESSONPROOF = BIN / "lessonproof"


def timer(*commands, cwd, status=0):
    """A function that runs the commands in turn. One that ends otherwise than expected measures nothing."""

    def seconds():
        start = time.perf_counter()
        for command in commands:
            ran = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
            expected = status if isinstance(status, tuple) else (status,)
            assert ran.returncode in expected, f"{command}\n{ran.stdout[-2000:]}{ran.stderr[-2000:]}"
        return time.perf_counter() - start

    return seconds


def race(timers, rounds):
    """Prints medians beside the first. They take turns, so that a slow spell hits all alike."""
    times = zip(*([seconds() for seconds in timers.values()] for _ in range(rounds)))
    report(dict(zip(timers, map(statistics.median, times))))


def report(times):
    first = next(iter(times.values()))
    for name, value in times.items():
        print(f"| {name} | {value:.3f} s | {value / first:.2f} |")
    print(flush=True)
