"""How a class run scales with students and jobs, and the parent's memory."""

import contextlib
import json
import tempfile
import time
from itertools import cycle
from pathlib import Path

import psutil

from catalogue import MISTAKES, PLAIN, with_mistake

from .timing import LESSONPROOF, report

MIX = [PLAIN] * 5 + [with_mistake(name) for name in list(MISTAKES)[::63]]
SIZES = [(10, 2), (10, 1), (50, 2)]


def grade_class(students, jobs):
    """Seconds, and the parent's greatest resident memory in MB."""
    with tempfile.TemporaryDirectory() as name:
        Path(name, "class").mkdir()
        for number, source in zip(range(students), cycle(MIX)):
            Path(name, f"class/{number:03}.py").write_text(f"{source}# {number}\n", "utf-8")
        start, peak = time.perf_counter(), 0
        command = [LESSONPROOF, "grade", "--class", "class", "--jobs", str(jobs), "--seed", "1"]
        process = psutil.Popen(command, cwd=name)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        elapsed = time.perf_counter() - start
        assert len(json.loads(Path(name, "grades/results.json").read_bytes())["submissions"]) == students
    return elapsed, peak / 2**20


if __name__ == "__main__":
    runs = {f"{count} submissions, --jobs {jobs}": grade_class(count, jobs) for count, jobs in SIZES}
    report({name: seconds for name, (seconds, _) in runs.items()})
    print(f"the parent's peak memory: {max(memory for _, memory in runs.values()):.0f} MB")
