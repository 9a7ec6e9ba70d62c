"""`check` under GitHub Actions."""

import json
from pathlib import Path

from lessonproof.lesson.model.findings import Finding, Report, finding_at
from lessonproof.lesson.read.formats import read_lesson
from lessonproof.report.annotations import annotations


def test_a_finding_annotates_its_line_and_users_text_stays_text(cli, tmp_path, monkeypatch):
    (tmp_path / "week").mkdir()
    (tmp_path / "week/::a,b.md").write_text(
        "```python\nprint('5%')\n```\n```text\n::b\n##[x]\n```\n::add-mask::c"
    )
    monkeypatch.chdir(tmp_path / "week")
    assert "::error" not in cli("check", ".").out
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    lines = cli("check", ".", "--diff").out.splitlines()
    commands = [line for line in lines if line.lstrip().startswith("::") or "##[" in line]
    place = "::error file=week/%3A%3Aa%2Cb.md"
    assert len(commands) == 2 and all(line.startswith(place) for line in commands)
    assert f"{place},line=5,title=stale-output::written '::b', the code prints '5%25'" in commands


def test_a_notebooks_finding_is_at_its_line_of_the_json():
    cell = {"cell_type": "code", "execution_count": 1, "outputs": [], "source": ["a = 1\n", "b = 2"]}
    text = json.dumps({"cells": [cell]}, indent=1)
    lesson = read_lesson(Path("a.ipynb"), text.encode())
    (block,) = lesson.blocks
    findings = (
        Finding("note", "c\nd"),
        finding_at("warning", "b", block.code, 7),
        finding_at("error", "a", block.shown),
    )
    assert list(annotations([Report("a.ipynb", lesson, findings=findings)], "en")) == [
        "::error file=a.ipynb,line=6,title=other::a",
        "::warning file=a.ipynb,line=9,title=other::b",
        "::notice file=a.ipynb,title=other::c d",
    ]
