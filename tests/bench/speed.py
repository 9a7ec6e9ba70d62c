"""Times `verify`, `check` and `grade` beside the bare lessons and other tools, at two sizes.

`speed lessons` times only `check` on the two lessons, and `grade`. `speed course PYTHON NOTEBOOK...` times
`check` on another course's notebooks, in that course's environment, which needs nbval.
"""

import contextlib
import json
import os
import shutil
import sys
import tempfile
import time
import tomllib
from pathlib import Path

import tomlkit

from catalogue import PLAIN, with_mistake
from lessonproof.course.loader import load_pack
from lessonproof.lesson.check import Checker, Options
from lessonproof.lesson.read.formats import read_lesson
from lessonproof.lesson.run.runner import Runner

from .peers import SYBIL, set_up_check50, set_up_otter
from .timing import BIN, LESSONPROOF, first_and_later, race, report, timer

NAMES = ["naive-bayes", "ensembles"]
NOTEBOOKS = [f"{name}.ipynb" for name in NAMES]
WRONG = ["prior-smoothed", "tree-one-level-too-deep", "top-ties-reversed", "layer-learned-from-train"]


def write_lessons(source, folder, times):
    """Each lesson, its script and its ledger, with the content repeated."""
    folder.mkdir()
    for name in NAMES:
        text = (source / f"{name}.md").read_text("utf-8")
        (folder / f"{name}.md").write_text("\n".join([text] * times), "utf-8")
        blocks = read_lesson(folder / f"{name}.md").blocks
        (folder / f"{name}.py").write_text("\n".join(block.code.text for block in blocks), "utf-8")
        notebook = json.loads((source / f"{name}.ipynb").read_bytes())
        cells = [cell | {"id": f"c{n}"} for n, cell in enumerate(notebook["cells"] * times)]
        (folder / f"{name}.ipynb").write_text(json.dumps(notebook | {"cells": cells, "nbformat_minor": 5}))
        ledger = tomllib.loads((load_pack().folder / f"lessons/{name}.toml").read_text("utf-8"))
        for kind in ("output", "paragraph", "claim"):
            ledger[kind] = [one | {"id": one["id"] + "_" * n} for n in range(times) for one in ledger[kind]]
        (folder / f"{name}.ledger.toml").write_text(tomlkit.dumps(ledger), "utf-8")
    (folder / "sybil").mkdir()
    (folder / "sybil/conftest.py").write_text(SYBIL)
    for name in NAMES:
        shutil.copy(folder / f"{name}.md", folder / "sybil")


def own_timer(checker, folder):
    """Reading and judging, once the lessons' code has run and the figures are known."""

    def seconds():
        start = time.process_time()
        assert all(checker.check(str(folder / f"{name}.md")).ok for name in NAMES)
        return time.process_time() - start

    seconds()
    return seconds


def bare_lessons(folder):
    return {"both lessons as bare scripts": timer(*([sys.executable, f"{n}.py"] for n in NAMES), cwd=folder)}


def checkers(folder):
    return bare_lessons(folder) | {
        "`check`": timer([LESSONPROOF, "check", "--no-cache", "--timeout", "600", *NOTEBOOKS], cwd=folder),
        "nbval": timer([BIN / "pytest", "--nbval", *NOTEBOOKS], cwd=folder),
        "Sybil": timer([BIN / "pytest"], cwd=folder / "sybil"),
    }


def graders(folder, count):
    (folder / "class").mkdir()
    for number in range(count):
        (folder / f"class/{number}.py").write_text(PLAIN, "utf-8")
    ours = [LESSONPROOF, "grade", *(folder / "class").iterdir()]
    timers = {f"`grade`, {count} right": timer(ours, cwd=folder)}
    for command, cwd in (set_up_check50(folder), set_up_otter(folder)):
        timers[f"{command[0]}, {count} of five trivial checks"] = timer(*[command] * count, cwd=cwd)
    return timers


def right_and_wrong(folder):
    timers = {}
    for name, source in {"right": PLAIN, **{name: with_mistake(name) for name in WRONG}}.items():
        (folder / f"{name}.py").write_text(source, "utf-8")
        timers[name] = timer([LESSONPROOF, "grade", f"{name}.py"], cwd=folder, status=int(name != "right"))
    return timers


def race_on_course(python, notebooks):
    """Neither need pass: a real course has output that varies, or that a library now spells otherwise."""
    nbval = [python, "-m", "pytest", "--nbval", "--nbval-current-env", "-p", "no:cacheprovider"]
    ours = [LESSONPROOF, "check", "--no-cache", "--python", python, "--timeout", "600"]
    timers = {"nbval": nbval, "`check`": ours}
    race({name: timer([*start, *notebooks], cwd=".", status=(0, 1)) for name, start in timers.items()}, 1)


def race_with_nbval(folder, rounds):
    check = [LESSONPROOF, "check", "--timeout", "600", *NOTEBOOKS]
    costs = first_and_later([BIN / "pytest", "--nbval", *NOTEBOOKS], check, folder, rounds)
    report(dict(zip(["nbval", "first check", "later checks"], (cost.clock for cost in costs))))


def race_with_grade(folder, rounds):
    (folder / "right.py").write_text(PLAIN, "utf-8")
    race(bare_lessons(folder) | {"`grade`": timer([LESSONPROOF, "grade", "right.py"], cwd=folder)}, rounds)


def race_on_lessons(folder, with_peers):
    source = os.environ.get("LESSONPROOF_LESSONS") or sys.exit(
        "set LESSONPROOF_LESSONS to the lessons' folder"
    )
    usual, long = folder / "usual", folder / "long"
    write_lessons(Path(source), usual, 1)
    write_lessons(Path(source), long, 10)
    if not with_peers:
        race_with_grade(usual, rounds=9)
        race_with_nbval(usual, rounds=5)
        race_with_nbval(long, rounds=3)
        return
    starts = {"python -c ''": [sys.executable, "-c", ""], "`lessonproof --help`": [LESSONPROOF, "--help"]}
    race({label: timer(command, cwd=folder) for label, command in starts.items()}, 21)
    race(checkers(usual) | {"`verify`": timer([LESSONPROOF, "verify"], cwd=folder)} | graders(usual, 1), 5)
    race(right_and_wrong(usual), 3)
    race(checkers(long) | graders(long, 10), 1)
    with contextlib.closing(Runner(300)) as runner:
        checker = Checker(runner, Options())
        race({"own time": own_timer(checker, usual), "ten times as long": own_timer(checker, long)}, 9)


if __name__ == "__main__":
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    if sys.argv[1:2] == ["course"]:
        race_on_course(sys.argv[2], sys.argv[3:])
    else:
        with tempfile.TemporaryDirectory() as name:
            race_on_lessons(Path(name), with_peers=sys.argv[1:] != ["lessons"])
