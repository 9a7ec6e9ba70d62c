"""What whole commands cost: by the clock, in CPU time and in memory."""

import contextlib
import ctypes
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent
LESSONPROOF = BIN / "lessonproof"
SET_CHILD_SUBREAPER = 36
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # With it, every start would compile its libraries.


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


class Cost(NamedTuple):
    clock: float
    cpu: float  # Of all its processes.
    megabytes: float  # Of the largest one.


def cost_of(command, cwd, cache=None):
    """Linux only. Bubblewrap does not wait for what it confines, so this process takes in such orphans."""
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1)
    variables = os.environ | ({"XDG_CACHE_HOME": str(cache)} if cache else {})
    with tempfile.TemporaryFile() as said:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=cwd, env=variables, stdout=said, stderr=said)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        clock, usages = time.perf_counter() - start, [usage]
        with contextlib.suppress(ChildProcessError):
            while True:
                usages.append(os.wait4(-1, 0)[2])
        said.seek(0)
        assert process.returncode == 0, f"{command}\n{said.read().decode()[-2000:]}"
    cpu = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    return Cost(clock, cpu, max(usage.ru_maxrss for usage in usages) / 1024)


def first_and_later(peer, check, cwd, rounds):
    """The median costs of a peer, of a check with an empty cache, and of the next check. They take turns."""
    costs = []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as cache:
            costs.append([cost_of(peer, cwd), cost_of(check, cwd, cache), cost_of(check, cwd, cache)])
    return [Cost(*map(statistics.median, zip(*own))) for own in zip(*costs)]
