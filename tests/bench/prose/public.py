"""False alarms in the prose of other people's true lessons. Their stored output stands for their run."""

from collections import Counter
from pathlib import Path

from authoring import Replaying
from lessonproof.lesson.check import Options
from lessonproof.lesson.run.runs import Result

ALARMS = ("mistyped", "no-source", "suffix", "direction", "question")


class Stored(Replaying):
    def rules(self, *_):
        return ()

    def results(self, lesson):
        return [Result(tuple(one for one in block.stored if not one.ename)) for block in lesson.blocks]


def notebooks_in(folder):
    return sorted(Path(folder).rglob("*.ipynb"))


def measure(runner, folder):
    counts = Counter()
    for path in notebooks_in(folder):
        report = Stored(runner, Options()).check(str(path))
        alarms = [one for one in report.findings if one.kind in ALARMS]
        counts.update(lessons=1, numerals=sum(report.counts("numerals").values()), alarms=len(alarms))
        counts["failed"] += any(one.severity == "error" for one in alarms)
        for one in alarms:
            print(f"  {path.name}, cell {one.cell}: {one.kind}: {one.message}")
    print(f"{folder}: " + ", ".join(f"{name} {count}" for name, count in counts.items()))
