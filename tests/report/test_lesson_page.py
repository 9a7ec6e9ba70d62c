import json
import re
from pathlib import Path

import pytest
from markupsafe import Markup

from lessonproof.lesson.findings import Mark, Report, Task, finding_at
from lessonproof.lesson.read.files import read_lesson
from lessonproof.report.lesson_page import lesson_page
from lessonproof.report.marked_text import from_markdown


def marked(text):
    return from_markdown(
        text, [(*one.span(), Markup(f"<b>{one[0]}</b>")) for one in re.finditer(r"\d+", text)]
    )


@pytest.mark.parametrize(
    "text, html",
    [
        ("It is *12*, or `13`.", "<p>It is <em><b>12</b></em>, or <code><b>13</b></code>.</p>"),
        ("<i>5</i> &amp;", "<p>&lt;i&gt;<b>5</b>&lt;/i&gt; &amp;amp;</p>"),
        ("[see 5](x.md) ![<i> 6](y.png)", "<p>see <b>5</b> [&lt;i&gt; <b>6</b>]</p>"),
        ('```" x\n<i> 5\n```', "<pre>&lt;i&gt; <b>5</b>\n</pre>"),
    ],
)
def test_markdown_keeps_its_numbers_and_gives_no_tag_or_address_of_the_author(text, html):
    assert marked(text).strip() == html


@pytest.mark.parametrize("text", ["| a |\n| - |\n| 1 | 2 |", '[a](x.md "5")', "```5\n```", "\ue000 5"])
def test_markdown_that_would_lose_or_misplace_a_number_is_refused(text):
    assert marked(text) is None


def test_a_finding_stands_under_its_line_of_a_cells_code_or_of_its_output():
    output = {"output_type": "stream", "name": "stdout", "text": "one\ntwo\n"}
    cell = {"cell_type": "code", "source": "first\nsecond", "outputs": [output], "execution_count": 1}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell | {"metadata": {}}]}
    lesson = read_lesson(Path("a.ipynb"), json.dumps(notebook).encode())
    code, shown = lesson.regions
    findings = finding_at("error", "LEAK", code), finding_at("error", "STALE", shown)
    text = lesson_page([Report("a.ipynb", lesson, findings=findings)]).partition("<article")[2]
    words = ["first", "LEAK", "second", "one", "STALE", "two"]
    assert re.findall(rf"\b(?:{'|'.join(words)})\b", text) == words


def test_a_task_is_shown_only_after_a_fix_and_a_claim_has_its_row():
    lesson = read_lesson(Path("a.md"), b"Some prose.")
    found = {
        "tasks": (Task("reword it", lesson.regions[0]),),
        "marks": (Mark("claims", "wrong", "A beats B"),),
    }
    checked, fixed = (lesson_page([Report("a.md", lesson, fixing=flag, **found)]) for flag in (False, True))
    assert "A beats B" in checked and "reword it" not in checked and fixed.count("reword it") == 2


def test_a_refusal_is_in_the_readers_language(cli, tmp_path):
    (tmp_path / "a.md").touch()
    assert cli("adopt", "a.md", "--lang", "tr").err == "lessonproof: a.md: dosya boş\n"
