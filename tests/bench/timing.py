"""Wall times of whole commands."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

BIN = Path(sys.executable).parent
LESSONPROOF = BIN / "lessonproof"


def seconds(*command, cwd, status=0, runs=3):
    """The median. A command that ends otherwise than expected has measured nothing."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        ran = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
        times.append(time.perf_counter() - start)
        assert ran.returncode == status, f"{command}\n{ran.stdout[-2000:]}{ran.stderr[-2000:]}"
    return statistics.median(times)


def row(name, value, base, against):
    print(f"| {name} | {value:.3f} s | {value / base:.2f} x {against} |", flush=True)
