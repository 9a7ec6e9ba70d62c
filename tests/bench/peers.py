"""Sets up the other tools. The graders get five trivial checks, which measures their fixed cost."""

import json
import zipfile

SYBIL = """
import contextlib, io
from sybil import Sybil
from sybil.parsers.markdown import CodeBlockParser

def run(example):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(str(example.parsed), example.namespace)
    example.namespace["_printed"] = printed.getvalue()

def compare(example):
    assert example.parsed.split() == example.namespace["_printed"].split()

parsers = [CodeBlockParser("python", run), CodeBlockParser("text", compare)]
pytest_collect_file = Sybil(parsers, patterns=["*.md"]).pytest()
"""
ANSWER = "def double(x):\n    return 2 * x\n"


def set_up_check50(folder):
    (folder / "checks").mkdir()
    (folder / "checks/.cs50.yml").write_text("check50: true\n")
    checks = (
        f'@check50.check()\ndef check{n}():\n    """{n}"""\n'
        f'    check50.run("python3 -c \'import answer; print(answer.double({n}))\'").stdout("{2 * n}")\n'
        for n in range(5)
    )
    (folder / "checks/__init__.py").write_text("import check50\n" + "".join(checks))
    (folder / "work").mkdir()
    (folder / "work/answer.py").write_text(ANSWER)
    return ["check50", "--dev", folder / "checks", "--output", "json"], folder / "work"


def set_up_otter(folder):
    with zipfile.ZipFile(folder / "autograder.zip", "w") as archive:
        archive.writestr("otter_config.json", "{}")
        for n in range(5):
            case = {"code": f">>> double({n})\n{2 * n}", "hidden": False}
            test = {"name": f"q{n}", "points": 1, "suites": [{"cases": [case], "type": "doctest"}]}
            archive.writestr(f"tests/q{n}.py", f"OK_FORMAT = True\ntest = {test!r}\n")
    cell = {"cell_type": "code", "source": ANSWER, "metadata": {}, "outputs": [], "execution_count": None}
    (folder / "answer.ipynb").write_text(
        json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    )
    return ["otter", "run", "--autograder", "autograder.zip", "answer.ipynb"], folder
