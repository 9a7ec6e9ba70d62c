"""Times `verify`, `check` and `grade` beside the bare lessons and other tools, at two sizes."""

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
from lessonproof.lesson.check import Checker, Options
from lessonproof.lesson.read import read_lesson
from lessonproof.lesson.run import Runner
from lessonproof.spec.pack import load_pack

from .peers import SYBIL, set_up_check50, set_up_otter
from .timing import BIN, LESSONPROOF, row, seconds

NAMES = ["naive-bayes", "ensembles"]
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


def own_time(folder):
    """Reading and judging, once the lessons' code has run and the figures are known."""
    with contextlib.closing(Runner(300)) as runner:
        checker, times = Checker(runner, Options()), []
        for _ in range(8):
            start = time.process_time()
            assert all(checker.check(str(folder / f"{name}.md")).ok for name in NAMES)
            times.append(time.process_time() - start)
    return min(times[1:])


def lessons(folder, label, runs):
    bare = sum(seconds(sys.executable, f"{name}.py", cwd=folder, runs=runs) for name in NAMES)
    row(f"both lessons as bare scripts{label}", bare, bare, "bare")
    notebooks = [f"{name}.ipynb" for name in NAMES]
    for name, command, cwd in [
        ("`check` on both notebooks", [LESSONPROOF, "check", *notebooks], folder),
        ("nbval", [BIN / "pytest", "--nbval", *notebooks], folder),
        ("Sybil", [BIN / "pytest"], folder / "sybil"),
    ]:
        row(name + label, seconds(*command, cwd=cwd, runs=runs), bare, "bare")
    return bare


def graders(folder, bare):
    (folder / "right.py").write_text(PLAIN, "utf-8")
    right = seconds(LESSONPROOF, "grade", "right.py", cwd=folder)
    row("`grade`, a right submission", right, bare, "bare")
    wrong = []
    for name in WRONG:
        (folder / "wrong.py").write_text(with_mistake(name), "utf-8")
        wrong.append(seconds(LESSONPROOF, "grade", "wrong.py", cwd=folder, status=1))
    row("`grade`, the slowest of four wrong ones", max(wrong), right, "a right one")
    row(
        "`grade`, ten right ones in one call",
        seconds(LESSONPROOF, "grade", *["right.py"] * 10, cwd=folder, runs=1),
        bare,
        "bare",
    )
    for set_up in (set_up_check50, set_up_otter):
        command, cwd = set_up(folder)
        row(f"{command[0]}, five trivial checks", seconds(*command, cwd=cwd), bare, "bare")
        row(
            f"{command[0]}, ten submissions",
            sum(seconds(*command, cwd=cwd, runs=1) for _ in range(10)),
            bare,
            "bare",
        )


if __name__ == "__main__":
    source = Path(
        os.environ.get("LESSONPROOF_LESSONS") or sys.exit("set LESSONPROOF_LESSONS to the lessons' folder")
    )
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as name:
        usual, long = Path(name, "usual"), Path(name, "long")
        write_lessons(source, usual, 1)
        write_lessons(source, long, 10)
        start = seconds(sys.executable, "-c", "", cwd=name, runs=21)
        row(
            "`lessonproof --help`",
            seconds(LESSONPROOF, "--help", cwd=name, runs=21),
            start,
            "an interpreter's start",
        )
        bare = lessons(usual, "", 5)
        row("`verify`", seconds(LESSONPROOF, "verify", cwd=name), bare, "bare")
        graders(usual, bare)
        lessons(long, ", ten times as long", 1)
        short = own_time(usual)
        row("the checker's own time", short, bare, "bare")
        row("the checker's own time, ten times as long", own_time(long), short, "the usual")
