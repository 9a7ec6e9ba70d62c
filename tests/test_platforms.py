"""The main jobs from end to end, as commands. `tox -e wine` and `tox -e lowest` run these."""

import json
import os
import subprocess
import sys

import pytest

from catalogue import HERE, SOLUTIONS, with_mistake

EXAMPLE = HERE.parent / "docs/examples/knn.md"


@pytest.fixture
def command(tmp_path):
    def run(*arguments):
        ran = subprocess.run(
            [sys.executable, "-m", "lessonproof", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {"LANGUAGE": "en"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        assert b"Traceback" not in ran.stderr, ran.stderr.decode(errors="replace")
        return ran.returncode

    return run


def test_verify(command):
    assert command("verify") == 0


def test_a_lesson_is_checked_by_its_ledger_and_rules(command):
    assert command("check", EXAMPLE, "--strict", "--html", "page.html") == 0


def test_a_lesson_follows_its_seed_and_keeps_its_line_ends(command, tmp_path):
    def lesson(hits, printed, prose):
        code = f'print("başarı", {hits} / 250)'
        text = f"# Ağaç\n\n```python\n{code}\n```\n\n```text\nbaşarı {printed}\n```\n\n"
        text += f"Ağacın başarısı {prose} oldu.\n"
        return text.replace("\n", "\r\n").encode()

    (tmp_path / "ağaç.md").write_bytes(lesson(201, "0.788", "0,788"))
    assert command("check", ".", "--fix") == 1
    assert (tmp_path / "ağaç.md").read_bytes() == lesson(201, "0.804", "0,788")
    assert command("review", ".", "--yes") == 0
    assert (tmp_path / "ağaç.md").read_bytes() == lesson(201, "0.804", "0,804")


def test_a_notebook_is_fixed_with_plain_line_ends_in_its_order(command, tmp_path):
    def notebook(first, last):
        shown = {"data": {"text/plain": ["2"]}, "metadata": {}, "output_type": "display_data"}
        before, after = (
            {"name": "stdout", "output_type": "stream", "text": [f"{n}\n"]} for n in (first, last)
        )
        cell = {
            "cell_type": "code",
            "source": "print(1); display(2); print(3)",
            "outputs": [before, shown, after],
        }
        return json.dumps({"cells": [cell]}, indent=1).replace("\n", "\r\n").encode()

    (tmp_path / "a.ipynb").write_bytes(notebook(8, 9))
    assert command("check", "a.ipynb", "--fix") == 0
    assert (tmp_path / "a.ipynb").read_bytes() == notebook(1, 3)


def test_a_right_submission_gets_full_marks_and_has_a_home(command, tmp_path):
    (tmp_path / "a.py").write_bytes(
        SOLUTIONS["plain"].read_bytes() + b"\nimport pathlib\npathlib.Path.home()\n"
    )
    assert command("grade", "a.py", "--seed", "1", "--json", "out.json") == 0
    assert json.loads((tmp_path / "out.json").read_bytes())["submissions"][0]["notes"] == []


def test_a_class_is_graded_by_more_workers_than_windows_allows(command, tmp_path):
    (tmp_path / "class").mkdir()
    (tmp_path / "class/ayşe.py").write_bytes(SOLUTIONS["plain"].read_bytes())
    (tmp_path / "class/can.py").write_text(with_mistake("prior-smoothed"), encoding="utf-8")
    options = ["--part", "naive_bayes", "--jobs", "62", "--seed", "1", "--confinement", "none"]
    assert command("grade", "--class", "class", *options) == 0
    right, wrong = json.loads((tmp_path / "grades/results.json").read_bytes())["submissions"]
    assert right["score"] == right["max_score"] > wrong["score"]
