import json
import re
from pathlib import Path

import pytest
from markupsafe import Markup

from lessonproof.lesson.model.findings import Finding, Mark, Report, RuleVerdict, Task, finding_at
from lessonproof.lesson.read.formats import read_lesson
from lessonproof.report.lesson_page import lesson_page
from lessonproof.report.marked_text import from_markdown
from lessonproof.report.rewritten import changes_between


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


DRAWS = """\
```python
print("title")
print("forest {0}")
print("tree {1}")
```

```text
title
forest 0.8125
tree 0.6472
```

The forest scores 0.8125.

The <i>tree</i> scores 0.6472.
"""


def test_after_a_fix_old_stands_beside_new_and_each_question_is_asked_once(cli, tmp_path):
    lesson = tmp_path / "a.md"
    lesson.write_text(DRAWS.format(0.8125, 0.6472))
    cli("check", "a.md", "--json", "a.json")
    forest, _ = json.loads((tmp_path / "a.json").read_bytes())["lessons"][0]["unconfirmed"]
    (tmp_path / "answers.json").write_text(json.dumps({forest["id"]: "0.8125"}))
    cli("review", "a.md", "--answers", "answers.json")
    lesson.write_text(DRAWS.format(0.8351, 0.6918))

    assert cli("check", "a.md", "--fix", "--html", "a.html").status == 1
    page = (tmp_path / "a.html").read_text("utf-8")
    assert re.findall(r"<small>\w+</small><\w+ lang=.en.>(.*?)</p", page, re.S) == [
        "forest <del>0.8125</del>\ntree <del>0.6472</del>",
        "forest <ins>0.8351</ins>\ntree <ins>0.6918</ins>",
        "The forest scores <del>0.8125</del>.",
        "The forest scores <ins>0.8351</ins>.",
    ]
    assert re.findall(r"What should (\S+) read", page) == ["0.6472"] and "<aside" not in page
    assert '<b>0.6918</b> <span class="quiet">tree' in page and "<i>" not in page


def test_a_rewritten_row_keeps_its_header_and_turkish_text_is_marked_on_an_english_page(cli):
    table = "model  skor   hata\nagac   0.81     12\norman  0.84     {}"
    lesson = (
        f"```python\nprint({table.format(9)!r})\n```\n\n```text\n{table.format(7)}\n```\n\nBu bir ağaç.\n"
    )
    Path("a.md").write_text(lesson, "utf-8")
    cli("check", "a.md", "--fix", "--html", "a.html")
    page = Path("a.html").read_text("utf-8")
    assert '<pre lang="tr">model  skor   hata\norman  0.84     <ins>9</ins>' in page
    assert '<html lang="en">' in page and 'lang="tr"><p>Bu bir ağaç' in page
    assert '<a href="#rewritten-1">rewritten: 1</a>' in page and 'id="rewritten-1"' in page


def test_lines_that_a_fix_adds_or_drops_are_shown_whole():
    old, new = (
        read_lesson(Path("a.md"), f"```python\nf()\n```\n\n```text\n{text}\n```\n".encode())
        for text in ("gone\nkept 1\n  <b> 2", "kept 1\n  <b> 3")
    )
    assert [(one.line, one.old, one.new) for one in changes_between(old, new)] == [
        (6, "<del>gone</del>", ""),
        (7, "  &lt;b&gt; <del>2</del>", "  &lt;b&gt; <ins>3</ins>"),
    ]


def test_a_folders_page_opens_on_a_summary_with_failing_lessons_first_and_their_rules():
    def report(name, *findings, **more):
        return Report(name, read_lesson(Path(name), b"Some prose."), findings=findings, **more)

    reports = [
        report("clean.md", verdicts=(RuleVerdict("R1", "holds"),)),
        report("warned.md", Finding("warning", "hm")),
        report(
            "failed.md",
            Finding("error", "no"),
            verdicts=(RuleVerdict("R1", "broken"), RuleVerdict("R2", "holds")),
        ),
    ]
    summary, _, rest = lesson_page(reports).partition("<section")
    listed, _, table = summary.partition("<table")
    assert "<h1>Files that fail: 1 of 3</h1>" in listed and "errors: 1" in listed
    for part in (listed, table, rest.partition("<article")[0]):
        assert re.findall(r"(\w+)\.md", part) == ["failed", "warned", "clean"]
    assert re.findall(r'">(.)(?:</a>)?</td>', table) == ["✗", "✓", "–", "–", "✓", "–"]
