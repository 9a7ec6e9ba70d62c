"""The manual's four rules on lessons that each break one, as `r3-01.md` breaks R3, or none."""

import contextlib
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from lessonproof.lesson.check import Checker, Options
from lessonproof.lesson.run.runner import Runner

HERE = Path(__file__).parent


def outcome_of(report):
    name = Path(report.path).name
    if name.startswith("clean"):
        is_blamed = any(one.state == "broken" for one in report.verdicts)
        return "clean, and blamed" if is_blamed else "clean, and not blamed"
    return f"breaks a rule, whose verdict is: {report.verdict_on(name[:2].upper()).state}"


if __name__ == "__main__":
    with contextlib.closing(Runner()) as runner, tempfile.TemporaryDirectory() as folder:
        shutil.copytree(HERE / "rule_lessons", folder, dirs_exist_ok=True)
        shutil.copy(HERE.parent.parent / "docs/examples/rules/course.toml", folder)
        checker = Checker(runner, Options())
        reports = checker.check_all([checker.open(str(path)) for path in sorted(Path(folder).glob("*.md"))])
    for outcome, count in sorted(Counter(map(outcome_of, reports)).items()):
        print(f"{outcome}: {count}")
