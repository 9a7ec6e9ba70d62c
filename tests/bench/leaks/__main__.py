"""Makes each edit of a clean lesson in turn, and counts the leaks that are found at their line.

Arguments, if any, are the files of edits to use. With `--ledger`, each clean lesson is adopted first.

A file has `[[leak]]` and `[[harmless]]` tables, each with a `lesson`, a `name` and `edits`: pairs of a text
that stands once in the lesson and its replacement. A leak's `at` is text on the line to blame, or a list
of such lines that are equally fair. The lesson is NAME.md beside the file, or code under `[code]`.
Data files are those beside it, and texts under `[files]`.
"""

import contextlib
import io
import shutil
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from lessonproof.cli import main
from lessonproof.lesson.check import Checker, Options
from lessonproof.lesson.run.runner import Runner

HERE = Path(__file__).parent


def edited(text, case):
    for old, new in case["edits"]:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def blamed(path, text):
    """The line of each leak, and any reason why the check was not made."""
    with contextlib.closing(Runner()) as runner:
        findings = Checker(runner, Options()).check(str(path), text.encode()).findings
    kinds = ("leak", "leaks-unchecked", "crash", "stopped", "unreadable")
    return [one.line if one.kind == "leak" else str(one.message) for one in findings if one.kind in kinds]


def measure(file, folder, adopts):
    cases, tally = tomllib.loads(file.read_text("utf-8")), Counter()
    shutil.copytree(file.parent, folder, dirs_exist_ok=True)
    for name, text in cases.get("files", {}).items():
        (folder / name).write_text(text, "utf-8")
    for name, code in cases.get("code", {}).items():
        (folder / f"{name}.md").write_text(f"```python\n{code}```\n", "utf-8")
    clean = [
        {"lesson": name, "name": "as it is", "edits": []}
        for name in sorted({one["lesson"] for one in cases["leak"]})
    ]
    for case in clean if adopts else ():
        with contextlib.redirect_stdout(io.StringIO()):
            main(["adopt", "--no-cache", str(folder / f"{case['lesson']}.md")])
    for case in [*cases["leak"], *cases.get("harmless", []), *clean]:
        path = folder / f"{case['lesson']}.md"
        text = edited(path.read_text("utf-8"), case)
        fair = [case["at"]] if isinstance(case.get("at"), str) else case.get("at", [])
        expected = [text[: text.index(line)].count("\n") + 1 for line in fair]
        what = "leaks found at their line" if expected else "clean lessons checked and not blamed"
        found = blamed(path, text)
        is_right = bool(found) == bool(expected) and set(found) <= set(expected)
        tally[what, is_right] += 1
        if not is_right:
            print(f"{case['lesson']}, {case['name']}: {found}, not {expected}")
    for what in dict.fromkeys(what for what, _ in tally):
        print(f"{what}: {tally[what, True]} of {tally[what, True] + tally[what, False]}")


if __name__ == "__main__":
    files = [Path(name) for name in sys.argv[1:] if name != "--ledger"]
    for file in files or sorted(HERE.rglob("*.toml")):
        print(file.name)
        with tempfile.TemporaryDirectory() as scratch:
            measure(file, Path(scratch), "--ledger" in sys.argv)
