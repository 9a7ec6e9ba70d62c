"""The manual's homework: how long its kit takes, and whether right solutions pass on many seeds."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from catalogue import HERE, grader
from lessonproof.course.exam_loader import copy_course

from .timing import BIN, LESSONPROOF, race, timer

EXAMPLE = HERE.parent / "docs/examples/homework"
SEEDS = 50


def kit_speed():
    with tempfile.TemporaryDirectory() as kit:
        subprocess.run([LESSONPROOF, "start", kit, "--course", EXAMPLE], check=True, capture_output=True)
        shutil.copy(EXAMPLE / "solution.py", Path(kit, "submission.py"))
        commands = {
            "python submission.py": [sys.executable, "submission.py"],
            "lessonproof grade": [LESSONPROOF, "grade"],
            "pytest": [BIN / "pytest"],
        }
        race({name: timer(command, cwd=kit) for name, command in commands.items()}, rounds=5)


def fairness():
    course, styles = copy_course(EXAMPLE, None), sorted(HERE.glob("solutions/homework/*.py"))
    lost = {path.stem: [] for path in styles}
    for seed in range(SEEDS):
        for path in styles:
            with grader(path.read_bytes(), seed, course=course) as examiner:
                if any(examiner.outcome(name).status != "passed" for name in examiner.names):
                    lost[path.stem].append(seed)
    for name, seeds in lost.items():
        print(f"| {name} | full marks on {SEEDS - len(seeds)} of {SEEDS} seeds | {seeds or ''} |")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "fairness"]:
        {"speed": kit_speed, "fairness": fairness}[part]()
