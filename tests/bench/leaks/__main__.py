"""Adopts each clean lesson, makes each edit in turn, and counts the leaks that are found at their line.

Arguments, if any, are the files of edits to use.
"""

import contextlib
import io
import re
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from lessonproof.cli import main
from lessonproof.lesson.check import Checker, Options
from lessonproof.lesson.run.runner import Runner

HERE = Path(__file__).parent
ABOUT_LEAKS = re.compile(r"depends on|this fit|rules could not|cannot be observed|not found")


def edited(case):
    text = (HERE / f"{case['lesson']}.md").read_text("utf-8")
    for old, new in case["edits"]:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def blamed(path, text, severity):
    """The lines. These lessons show no output, which is an error of another kind."""
    with contextlib.closing(Runner()) as runner:
        findings = Checker(runner, Options()).check(str(path), text.encode()).findings
    about_leaks = [one for one in findings if ABOUT_LEAKS.search(str(one.message))]
    return [one.line for one in about_leaks if severity in (None, one.severity)]


def measure(cases, folder):
    tally = Counter()

    def count(what, case, found, expected):
        tally[what, found == expected] += 1
        if found != expected:
            print(f"{what}: {case['lesson']}, {case['name']}: lines {found}, not {expected}")

    clean = {case["lesson"] for case in cases["leak"]}
    for name in clean:
        path = folder / f"{name}.md"
        path.write_bytes((HERE / path.name).read_bytes())
        with contextlib.redirect_stdout(io.StringIO()):
            main(["adopt", str(path)])
    for case in cases["leak"]:
        text = edited(case)
        line = text[: text.index(case["at"])].count("\n") + 1
        count(
            "leaks found at their line", case, blamed(folder / f"{case['lesson']}.md", text, "error"), [line]
        )
        if case.get("fit"):
            count("fits found with no ledger", case, blamed(folder / "new.md", text, "warning"), [line])
    for case in [*cases["harmless"], *({"lesson": name, "name": "as it is", "edits": []} for name in clean)]:
        count(
            "clean lessons not blamed", case, blamed(folder / f"{case['lesson']}.md", edited(case), None), []
        )
    for what in dict.fromkeys(what for what, _ in tally):
        print(f"{what}: {tally[what, True]} of {tally[what, True] + tally[what, False]}")


if __name__ == "__main__":
    for file in map(Path, sys.argv[1:]) if sys.argv[1:] else sorted(HERE.glob("*.toml")):
        print(file.name)
        with tempfile.TemporaryDirectory() as scratch:
            measure(tomllib.loads(file.read_text("utf-8")), Path(scratch))
