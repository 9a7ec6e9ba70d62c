"""CPU time of a recheck under `--watch`, and of `check` and `adopt` at ten times the length."""

import random
import resource
import statistics
import subprocess
import sys

import psutil

from ..timing import LESSONPROOF
from . import course
from .templates import Code, as_file


def cpu_of(*command, cwd):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=cwd, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def rechecks(path):
    """The watching process's own time, and its children's, for each of nine edits of the prose."""
    command = [LESSONPROOF, "check", "--watch", "--no-cache", "--lang", "tr", path.name]
    with subprocess.Popen(command, cwd=path.parent, stdout=subprocess.PIPE, encoding="utf-8") as watcher:

        def used():
            next(line for line in watcher.stdout if "Ctrl+C" in line)
            return sum(psutil.Process(watcher.pid).cpu_times()[:4])

        times = [used()]
        for _ in range(9):
            path.write_text(path.read_text("utf-8") + " Son.", "utf-8")
            times.append(used())
        watcher.terminate()
    return [after - before for before, after in zip(times, times[1:])]


def long_lesson(blocks):
    chance, parts = random.Random(1), [["# Long"]]
    for block in range(blocks):
        scores = [round(chance.uniform(0.1, 0.9), 4) for _ in range(8)]
        first, second = sorted(scores[:2])
        parts.append(
            Code(f"scores{block} = {scores}\nprint(*scores{block})\n", " ".join(map(str, scores)) + "\n", "")
        )
        parts.append(
            [f"The score goes from {first} to {second}, a gap of {second - first:.4f}, in three steps."]
        )
    return as_file(parts, "md")


def measure(scratch):
    for source in course.lessons():
        parts = course.render(source, course.SEEDS[0])
        code = "\n".join(part.source for part in parts if isinstance(part, Code))
        bare = statistics.median(cpu_of(sys.executable, "-c", code, cwd=scratch) for _ in range(5))
        for kind, text in (("with its ledger", source.read_text("utf-8")), ("without", as_file(parts, "md"))):
            path = scratch / f"watch {source.stem} {kind}" / source.name
            path.parent.mkdir()
            path.write_text(text, "utf-8")
            recheck = statistics.median(rechecks(path))
            print(
                f"--watch, {source.stem} {kind}: {recheck:.2f} s, {recheck / bare:.2f} of a bare run",
                flush=True,
            )
    times = {}
    for blocks in (40, 400):
        folder = scratch / f"long{blocks}"
        folder.mkdir()
        (folder / "long.md").write_text(long_lesson(blocks), "utf-8")
        for name in ("check", "adopt", "check with that ledger"):
            times.setdefault(name, []).append(
                cpu_of(LESSONPROOF, name.split()[0], "--no-cache", "long.md", cwd=folder)
            )
    for name, (short, long) in times.items():
        print(f"{name}: {short:.2f} s at 40 blocks, {long:.2f} s at 400, {long / short:.1f} times")
