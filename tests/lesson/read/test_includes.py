"""Includes, `%load` and inline expressions."""

import json

import pytest

from lessonproof.lesson.fix.edits import edited
from lessonproof.lesson.model.displays import text_of
from lessonproof.lesson.model.document import Rewrite
from lessonproof.lesson.read.formats import read_lesson
from lessonproof.system.ipynb import Output


def cell(code):
    return f"```{{python}}\n{code}\n```\n\n"


@pytest.fixture
def read(tmp_path):
    def read(files):
        """The first file is the lesson."""
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return read_lesson(tmp_path / next(iter(files)))

    return read


def sources(lesson):
    return [block.code.text.strip() for block in lesson.blocks]


def test_quarto_starts_from_the_lesson_or_the_project(read):
    lesson = read(
        {
            "week/a.qmd": "{{< include parts/_one.qmd >}}\n{{< include '/_three.qmd' >}}\n\n" + cell("d"),
            "week/parts/_one.qmd": cell("a") + "{{< include _two.qmd >}}",
            "week/_two.qmd": cell("b"),
            "_three.qmd": cell("c"),
            "_quarto.yml": "",
        }
    )
    assert sources(lesson) == ["a", "b", "c", "d"]
    assert [path.name for path in lesson.includes] == ["_one.qmd", "_two.qmd", "_three.qmd"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", ["a", "b", "c"]),
        (":start-after: FROM\n:end-before: TO\n", ["b"]),
        (":start-line: 4\n:end-line: 10\n", ["b"]),
        (":lines: 1-3\n", ["a"]),
        (":literal:\n", []),
    ],
)
def test_mystmd_starts_from_the_file_that_includes(read, options, expected):
    two = cell("a") + "<!-- FROM -->\n\n" + cell("b") + "<!-- TO -->\n\n" + cell("c")
    files = {"a.md": "```{include} parts/one.md\n```", "parts/one.md": f"```{{include}} two.md\n{options}```"}
    assert sources(read(files | {"parts/two.md": two, "myst.yml": ""})) == expected


def test_myst_nb_starts_from_the_lesson_and_runs_only_its_own_top_level_cells(read):
    own, included, nested = (f"```{{code-cell}}\n{name}\n```\n" for name in ("own", "included", "nested"))
    page = f"{own}\n```{{include}} parts/one.md\n```\n\n````{{note}}\n{nested}````\n"
    parts = {"parts/one.md": "```{include} parts/two.md\n```", "parts/two.md": included}
    lesson = read({"a.md": page, "conf.py": ""} | parts)
    assert [(one.code.text, "skip" in one.traits) for one in lesson.blocks] == [
        ("own", False),
        ("included", True),
        ("nested", True),
    ]
    assert [(flaw.kind, flaw.severity) for flaw in lesson.flaws] == [("not-run", "warning")] * 2


def test_an_include_within_a_quarto_cell_is_that_files_code(read):
    files = {"_a.py": "a = 1\n{{< include _b.py >}}\n", "_b.py": "b = 2\n"}
    alone, among = read(
        {"a.qmd": cell("{{< include _b.py >}}") + cell("{{< include _a.py >}}\nc")} | files
    ).blocks
    assert (alone.code.included.name, alone.code.line, among.code.text) == ("_b.py", 1, "a = 1\nb = 2\nc")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{{< include _gone.qmd >}}", "No such file"),
        ("{{< include a.qmd >}}", "includes itself"),
        (cell("{{< include _gone.py >}}"), "No such file"),
        (cell("{{< include a.qmd >}}"), "includes itself"),
        ("```{include} b.md\n:start-after: nowhere\n```", "start-after: nowhere"),
        ("```{code-cell}\n:load: gone.py\n```", "No such file"),
        ("```{python}\n%load -r 1-2 b.py\n```", "`%load -r 1-2 b.py` names no file"),
    ],
)
def test_what_cannot_be_included_is_named(read, text, cause):
    (flaw,) = read({"a.qmd": text, "b.md": "Text."}).flaws
    assert flaw.kind == "include" and cause in str(flaw.message)


@pytest.mark.parametrize("text", ["```{code-cell}\n:load: answer.py\nold\n```", cell("%load answer")])
def test_loaded_code_takes_the_cells_place(read, text):
    (block,) = read({"a.md": text, "answer.py": "rows = 5"}).blocks
    assert (block.code.text, block.code.included.name, block.code.line) == ("rows = 5", "answer.py", 1)


def test_what_a_loaded_answer_prints_is_not_missing_from_its_notebook(read):
    cells = [{"cell_type": "code", "source": "%load answer.py", "outputs": [], "execution_count": 1}]
    (block,) = read({"a.ipynb": json.dumps({"cells": cells}), "answer.py": "print(5)"}).blocks
    assert (block.code.text, block.shown) == ("print(5)", None) and "volatile" in block.traits


def test_included_text_is_never_written_into_the_lesson(read):
    lesson = read({"a.qmd": "{{< include _b.qmd >}}\n\nHere 11.", "_b.qmd": "There 22."})
    rewrites = [Rewrite(region, len(region.text) - 3, len(region.text) - 1, "7") for region in lesson.prose]
    fixed = edited(lesson, rewrites, [])
    assert fixed.content == b"{{< include _b.qmd >}}\n\nHere 7."


def test_stale_output_in_an_included_file_is_found_there_and_left(check_text, tmp_path):
    part = "Text.\n\n```python\nprint(1)\n```\n\n```text\n2\n```\n"
    (tmp_path / "part.md").write_text(part)
    result = check_text("```{include} part.md\n```\n", "--fix")
    (error,) = result["error"]
    assert (error["included"], error["line"]) == ("part.md", 8) and "part.md:8: error" in result["out"]
    assert (tmp_path / "part.md").read_text() == part
    assert (tmp_path / "lesson.md").read_text() == "```{include} part.md\n```\n"


def test_inline_expressions_are_run_in_their_place(read):
    text = "`{python} a`, ``{python} no``, `` `{python} no` ``,\nand {eval}`b + 1`.<!-- {eval}`no` -->"
    lesson = read({"a.qmd": f"{cell('print(1)')}{text}\n\n```text\n1\n```\n\n```{{eval}} c\n```\n"})
    assert [(one.code.text, one.code.line) for one in lesson.blocks[1:]] == [
        ("a", 5),
        ("b + 1", 6),
        ("c", 12),
    ]
    assert [bool(block.shown) for block in lesson.blocks] == [True, False, False, False]


def test_a_glued_value_is_output_though_it_is_not_displayed():
    assert (
        text_of([Output("display_data", data={"application/papermill.record/text/plain": "0.75"})]) == "0.75"
    )
