"""A solution with marks, as a script or a notebook, and the kit that is made of it."""

import json
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from lessonproof.course.exam_loader import copy_course, load_exam
from lessonproof.report.starter import starter
from lessonproof.system.errors import InputError

COURSE = """\
format = 1
rule = [{{ id = "R", statement = "Do it." }}]
[assignment.hw]
solution = "{}"
files = ["rates.txt"]
checks = [{{ file = "checks.py", test = "try_tax", points = 3, rule = "R", trials = 3 }}]
"""
CHECKS = "def try_tax(implementation, rng):\n    return implementation.tax(rng.random())\n"
CHECKS += "def try_other(implementation):\n    return implementation.Model().fit().predict()\n"
TAX = "def tax(price):\n    ### BEGIN SOLUTION\n    return RATE * price  # secret\n    ### END SOLUTION"


def set_homework(name, text):
    for file, content in {
        "course.toml": COURSE.format(name),
        "checks.py": CHECKS,
        "rates.txt": "0.2",
    }.items():
        Path(file).write_text(content)
    Path(name).write_bytes(text.encode())


def starter_of(text):
    set_homework("solution.py", text)
    return starter(load_exam(None, copy_course(Path(), None)), "en").text


@pytest.mark.parametrize(
    ("solution", "kept"),
    [
        (f"RATE = 0.2  # given\n{TAX}", "RATE = 0.2  # given\ndef tax(price):\n    # Your code goes here.\n"),
        (TAX.replace("\n", "\r\n").replace("###", "#").lower(), "raise NotImplementedError"),
        (
            "# BEGIN SOLUTION\nsecret = 1\ndef tax(price):\n    return secret\n# END SOLUTION",
            "def tax(price):",
        ),
        (
            "# BEGIN SOLUTION\n# END SOLUTION\ndef tax(price):\n"
            '    """Doc."""\n    return secret\n    # secret',
            '"""Doc."""\n    raise NotImplementedError',
        ),
        (
            "class Model:\n    def __init__(self):\n        self.given = 1\n    def fit(self):\n"
            "# BEGIN SOLUTION\n        secret()\n# END SOLUTION\n        return self\n"
            "    def predict(self):\n        return secret",
            "self.given = 1",
        ),
        (
            f"{TAX}\nclass Root:\n    def predict(self):\n        return secret\n"
            "class Base(Root):\n    given = 1\nclass Model(Base):\n    pass",
            "given = 1",
        ),
        (
            f"{TAX}\n# %% [markdown]\n# Why?\n# <!-- BEGIN SOLUTION -->\n# secret\n# <!-- END SOLUTION -->",
            "Why?",
        ),
    ],
    ids=["given code", "saved on Windows", "a whole function", "no marks in it", "a class", "a base", "text"],
)
def test_the_starter_is_all_but_the_marked_parts_and_the_checked_bodies(cli, solution, kept):
    text = starter_of(solution)
    compile(text, "starter", "exec")
    assert kept in text and "secret" not in text and "SOLUTION" not in text.upper()


@pytest.mark.parametrize(
    ("solution", "cause"),
    [
        (TAX.replace("### END SOLUTION", ""), "solution.py:2: this `BEGIN SOLUTION` is not closed"),
        (
            TAX.replace("END", "BEGIN") + "\n# END SOLUTION",
            "solution.py:2: this `BEGIN SOLUTION` is not closed",
        ),
        (TAX.replace("### BEGIN SOLUTION", ""), "solution.py:4: this `END SOLUTION` has no"),
        (TAX + "\nRATE = 0.2  # SOLUTION", "solution.py:5: put `# BEGIN SOLUTION`"),
        (TAX + "\n# Why? <!-- begin solution --> secret", "solution.py:5: put `# BEGIN SOLUTION`"),
        (TAX.replace("SOLUTION", "SOLUTON"), "solution.py:2: put `# BEGIN SOLUTION`"),
        ("rates = [\n# BEGIN SOLUTION\n1]\n# END SOLUTION", "without its marked part, this is not Python"),
    ],
)
def test_a_wrong_mark_is_an_error(cli, solution, cause):
    with pytest.raises(InputError, match=cause):
        starter_of(solution)


def test_a_constant_that_only_a_docstring_names_is_told_of(cli):
    set_homework("solution.py", 'RATE = 0.2\ndef tax(price):\n    "By RATE."\n    return RATE * price')
    assert "a docstring names RATE" in cli("start", "kit", "--course", "course.toml").err


@pytest.mark.skipif(sys.platform == "win32", reason="there Jupyter stores no subprocess's output")
def test_a_notebook_is_handed_out_filled_in_and_graded_from_its_last_cell(cli, tmp_path, monkeypatch):
    shown = [new_output("stream", name="stdout", text="secret")]
    cells = [
        new_markdown_cell("# Vergi\n<!-- BEGIN SOLUTION -->\nsecret\n<!-- END SOLUTION -->"),
        new_code_cell("%config Completer.greedy = False\nRATE = float(open('rates.txt').read())"),
        new_code_cell(TAX + "\nprint(tax(1))", outputs=shown, metadata={"note": "secret"}),
    ]
    set_homework("solution.ipynb", nbformat.writes(new_notebook(cells=cells, metadata={"state": "secret"})))
    monkeypatch.setattr("lessonproof.commands.verify_course.SEEDS", 2)
    verified = cli("verify", "--course", "course.toml")
    assert verified.status == 0 and verified.err.startswith("hw: running each check")
    assert cli("start", "kit", "--course", "course.toml", "--lang", "en").out.endswith("submission.ipynb\n")
    assert not any(b"secret" in path.read_bytes() for path in Path("kit").iterdir())

    monkeypatch.chdir("kit")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read("submission.ipynb", 4)
    nbformat.validate(notebook)
    assert notebook.cells[0].source == "# Vergi" and "tax: not written yet" in cli("grade").out
    notebook.cells[2].source = notebook.cells[2].source.replace(
        "raise NotImplementedError", "return price / 5"
    )
    nbformat.write(notebook, "ödev.ipynb")
    NotebookClient(notebook).execute()
    assert "ödev: 3/3" in "".join(output.text for output in notebook.cells[-1].outputs)

    monkeypatch.chdir(tmp_path)
    cli("grade", "kit", "--course", "course.toml", "--json", "out.json")
    (grade,) = json.loads(Path("out.json").read_bytes())["submissions"]
    assert (grade["score"], grade["file"]) == (3, "ödev.ipynb") and "toml" not in str(grade["notes"])


READS = "def tax(price):\n    return float(open('rates.txt').read()) * price"


@pytest.mark.parametrize(
    "cells",
    [
        [READS],
        [" import math\nRATE = math.sqrt(0.04)", "  def tax(price):\n      return RATE * price"],
        [">>> def tax(price):\n...     return 0.2 * price"],
        ["RATE = %time 0.2", "def tax(price):\n    return RATE * price"],
        ["%run helper.py", "def tax(price):\n    return RATE * price"],
    ],
    ids=["an old copy of the data", "indented", "prompts", "timed", "run"],
)
def test_a_notebook_that_is_right_in_jupyter_earns_full_marks(cli, cells):
    set_homework("solution.py", READS)
    Path("ada").mkdir()
    Path("ada/rates.txt").write_text("0.1")
    Path("ada/helper.py").write_text("RATE = 0.2")
    nbformat.write(new_notebook(cells=list(map(new_code_cell, cells))), "ada/work.ipynb")
    assert "ada: 3/3" in cli("grade", "ada", "--course", "course.toml").out
