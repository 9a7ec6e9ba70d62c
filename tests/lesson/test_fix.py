"""`--fix` never harms a lesson, and no report replaces a file that is not one."""

import json
import os
import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lessonproof.lesson.fix.edits import edited, fixed_lesson
from lessonproof.lesson.model.document import Rewrite
from lessonproof.lesson.model.findings import collect
from lessonproof.lesson.output.run_findings import judge_run
from lessonproof.lesson.read.formats import read_lesson
from lessonproof.lesson.run.runs import Result, Run
from lessonproof.system.ipynb import Output

quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)
SENTENCES = [
    "Şimdi bu sonuca biraz daha yakından bakalım.",
    "When a<b the rule above does not hold at all.",
    'Bu "alıntı" ve şu \\ çizgi 😀 olduğu gibi kalır.',
]
rows = st.lists(
    st.tuples(st.sampled_from(["başarı", "loss:", "3. ağaç"]), st.integers(0, 999)), min_size=1, max_size=3
)
sections = st.lists(st.tuples(rows, st.sampled_from(SENTENCES), st.booleans()), min_size=1, max_size=3)


def printed(section_rows):
    return "".join(f"{label}   {value} / 1000\n" for label, value in section_rows)


def fenced(margin, opening=""):
    def write(parts):
        blocks = (
            f"```python\nprint(f())\n```\n\n```text\n{shown}```\n\n{prose}\n\n" for shown, prose in parts
        )
        return opening + textwrap.indent(
            "".join(blocks), margin, lambda line: bool(line.strip() or margin.strip())
        )

    return write


def notebook(**style):
    def write(parts):
        cells = []
        for shown, prose in parts:
            outputs = [
                {"name": "stderr", "output_type": "stream", "text": "a warning"},
                {"name": "stdout", "output_type": "stream", "text": shown.splitlines(True)},
                {"data": {"image/png": "AA=="}, "metadata": {"scale": 1.50}, "output_type": "display_data"},
            ]
            cells.append({"cell_type": "code", "execution_count": 1, "outputs": outputs, "source": "f()"})
            cells.append({"source": ["Önce\n", prose], "cell_type": "markdown"})
        return json.dumps({"nbformat": 4, "cells": cells}, **style)

    return write


WRITERS = {
    "plain.txt": lambda parts: (
        "Ders\n\n" + "".join(f"print(f())\n\n{shown}\n{prose}\n\n" for shown, prose in parts)
    ),
    "plain.md": fenced(""),
    "quote.md": fenced("> "),
    "list.md": fenced("   ", "1. Adım\n\n"),
    "admonition.md": fenced("    ", "!!! note\n\n"),
    "directive.qmd": lambda parts: "::: {.note}\n" + fenced("")(parts).replace("python", "{python}") + ":::",
    "prompts.md": lambda parts: "".join(f"```\n>>> f()\n{shown}```\n\n{prose}\n\n" for shown, prose in parts),
    "jupyter.ipynb": notebook(indent=1, ensure_ascii=False),
    "colab.ipynb": notebook(indent=2),
    "one-line.ipynb": notebook(),
}


def fix(name, content, results):
    """Fixes against a given run, with `0,111` in the prose rewritten as `0,25`."""
    lesson = read_lesson(Path(name), content)
    run = Run(tuple(Result((Output("stream", "stdout", text),)) for text in results))
    rewrites = [
        Rewrite(region, region.text.index("0,111"), region.text.index("0,111") + 5, "0,25")
        for region in lesson.prose
        if "0,111" in region.text
    ]
    report = collect(name, judge_run(lesson, run), strict=False)
    assert not report.tasks
    return edited(lesson, rewrites, report.refreshes).content


@pytest.mark.parametrize("name", WRITERS)
@quick
@given(sections, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["utf-8", "utf-8-sig"]), st.integers(1, 4))
def test_a_fix_gives_the_right_lesson_byte_for_byte_and_leaves_that_alone(
    name, parts, newline, encoding, count
):
    def saved(texts):
        return WRITERS[name](texts).replace("\n", newline).encode(encoding)

    results = [printed(own) for own, _, _ in parts]
    right = saved([(printed(own), f"{prose} Oran 0,25 olur.") for own, prose, _ in parts])
    stale = saved(
        [
            (printed([(own[0][0], 1000)] * count), f"{prose} Oran 0,111 olur.")
            if is_stale
            else (printed(own), f"{prose} Oran 0,25 olur.")
            for own, prose, is_stale in parts
        ]
    )
    assert fix(name, stale, results) == right
    assert fix(name, right, results) == right


def lesson(code, rest):
    return f"```python\n{code}\n```\n\n{rest}"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", lesson("x = 1", "```text\nkeep me\n```"), "prints nothing"),
        ("a.md", lesson("print('`' * 3)", "```text\nkeep me\n```"), "prints a fence"),
        ("a.md", lesson("range(3)", "In general:\n```\nkeep me\n```"), "may be prose"),
        ("a.md", lesson("print(1)", "```\nmake all\n```"), "may be prose"),
        ("a.md", lesson("print(1)", "```text\n2\n\nKeep me."), "not closed"),
        ("a.md", lesson("print(1)", "```text\n2\n````"), "not closed"),
        ("a.md", lesson("print(1)", "```text\n2\n´´´\n```"), "mistyped"),
        ("a.md", lesson("print('It is 3 here.')", "```\n\nIt is 4 here.\n\n```"), "mistyped"),
        ("a.md", lesson("print(1, 2, 3, sep='\\n')", "```text\n5\n...\n```"), "cut it short"),
        ("a.md", lesson("import os; print(os.urandom(9).hex())", "```text\nab\n```"), "reproducible"),
        ("a.md", lesson("print('x' * 990)", "```text\n1\n```"), "longer than the limit"),
        ("a.txt", "Ders\n\nprint(1)\n\n2\n\nkeep me\n", "may be prose"),
        ("a.txt", "Ders\n\nw = [1]\nprint('w =', w)\n\nw = [2]\n\nw.pop()\n", "prose or code"),
        ("a.md", lesson("print(1)", "```text\n2\nrows = 9\n```"), "prose or code"),
        ("a.md", lesson("print(1)", "```text\n2\n\nThis one is mine.\n```"), "prose or code"),
        ("a.txt", "Ders\n\nprint(1)\n\nBuna bakalım.\n", "may be prose"),
        ("a.txt", "Ders\n\nprint('3\\n\\nimport os')\n\n2\n", "read as code or prose"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_not_surely_output_needs_a_person(check_text, tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr("lessonproof.lesson.read.lines.MAX_CHARACTERS", 1000)
    result = check_text(content, "--fix", name=name)
    (task,) = result["tasks"]
    assert (result["status"], result["ok"]) == (1, False)
    assert cause in task["message"] and f"needs a person: {task['message']}" in result["out"]
    assert (tmp_path / name).read_text(encoding="utf-8") == content


def test_a_refreshed_cell_gets_its_new_pictures_and_its_widget_is_named():
    def saved(figure, pictures, model):
        drawn = [{"image/png": one} for one in pictures] + [
            {"application/vnd.jupyter.widget-view+json": model}
        ]
        outputs = [{"data": data, "metadata": {}, "output_type": "display_data"} for data in drawn]
        return [{"name": "stdout", "output_type": "stream", "text": [figure]}, *outputs]

    content = json.dumps(
        {"cells": [{"cell_type": "code", "source": "f()", "outputs": saved("1", ["AA=="], "a")}]}
    )
    stale = read_lesson(Path("a.ipynb"), content.encode())
    run = Run((Result(tuple(Output(**output) for output in saved("2", ["BB==", "CC=="], "b"))),))
    report = collect("a.ipynb", judge_run(stale, run), strict=False)
    assert json.loads(fixed_lesson(report, stale).content)["cells"][0]["outputs"] == saved(
        "2", ["BB==", "CC=="], "a"
    )
    assert ["widget is out of date" in str(task.message) for task in report.tasks] == [True]


def test_a_shown_log_line_stays_where_it_is(check_text, tmp_path):
    text = lesson(
        "import sys\nprint(1)\nprint('took 3', file=sys.stderr)\nprint(2)", "```text\n1\ntook 8\n{}\n```"
    )
    assert check_text(text.format(5), "--fix")["ok"]
    assert (tmp_path / "lesson.md").read_text() == text.format(2)


def test_a_read_only_lesson_is_left_and_stops_no_other(cli, tmp_path):
    stale = lesson("print(1)", "```text\n2\n```")
    for name in ("a.md", "b.md"):
        (tmp_path / name).write_text(stale)
    os.chmod(tmp_path / "a.md", 0o444)
    called = cli("check", ".", "--fix")
    assert called.status == 1 and "a.md: needs a person" in called.out and "b.md: ok" in called.out
    assert (tmp_path / "a.md").read_text() == stale


def test_a_diff_cannot_drive_the_terminal(check_text):
    out = check_text(lesson("print('\\x1b]0;x\\a')", "```text\n2\n```"), "--diff")["out"]
    assert "+\\x1b]0;x\\x07" in out and "\x1b" not in out


@pytest.mark.parametrize("flag", ["--html", "--json"])
def test_a_report_replaces_only_a_report_of_its_kind(cli, tmp_path, flag):
    (tmp_path / "a.md").write_text(lesson("print(1)", "```text\n1\n```"))
    for other in ("# Another lesson", '{"schema": 1, "submissions": []}', "<!doctype html><p>Mine"):
        (tmp_path / "target").write_text(other)
        assert cli("check", "a.md", flag, "target").status == 2
        assert (tmp_path / "target").read_text() == other
    assert [cli("check", "a.md", flag, "report").status for _ in range(2)] == [0, 0]
