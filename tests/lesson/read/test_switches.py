"""Code that Quarto or MyST is told not to run is not run."""

import json

import pytest

from lessonproof.course.course_loader import course_of
from lessonproof.lesson.read.formats import read_lesson
from lessonproof.lesson.run.job import job_for
from lessonproof.system.errors import InputError

QUARTO = "```{python}\nx = 1\n```\n"
MYST = "```{code-cell}\nx = 1\n```\n"
SCRIPT = "# %%\nx = 1\n"


def front(yaml, body=QUARTO):
    return f"---\n{yaml}\n---\n\n{body}"


def notebook(first=None, **metadata):
    cells = [{"cell_type": "raw", "source": first}] if first else []
    return json.dumps({"cells": [*cells, {"cell_type": "code", "source": "x = 1"}], "metadata": metadata})


@pytest.fixture
def read(tmp_path):
    def read(files):
        """The first file is the lesson."""
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())
        path = tmp_path / next(iter(files))
        return read_lesson(path, course=course_of(path, None))

    return read


OFF = "execute:\n  eval: false"
FORCE = "format = 1\n[lessons]\nforce = true"
NOT_RUN = [
    {"a.qmd": front(OFF)},
    {"a.qmd": "\ufeff\n" + front(f"'title': A\n{OFF}  # slow").replace("\n", "\r\n")},
    {"a.qmd": front("execute: {eval: False}").replace("\n---\n", "\n...\n")},
    {"a.qmd": front("eval: no")},
    {"a.qmd": front("execute: false")},
    {"a.qmd": front("engine: markdown")},
    {"a.qmd": front("execute:\n  enabled: false", QUARTO.replace("x", "#| eval: true\nx"))},
    {"a.qmd": front("format:\n  pdf:\n    eval: false\n  html:\n    execute:\n      eval: false")},
    {"a.qmd": QUARTO, "_quarto.yml": "profile:\n  default: draft", "_quarto-draft.yml": OFF},
    {"a.py": "# %% [markdown]\n# ---\n# execute:\n#   eval: false\n# ---\n\n" + SCRIPT},
    {"a.md": MYST, "course.toml": FORCE, "_config.yml": "execute:\n  exclude_patterns: ['a*']"},
    {"a.qmd": front("metadata-files: [shared.yml]"), "shared.yml": OFF},
    {"a.qmd": "{{< include _top.qmd >}}\n\n" + QUARTO, "_top.qmd": front(OFF, "")},
    {"one/a.qmd": QUARTO, "_quarto.yml": OFF},
    {"one/two/a.qmd": QUARTO, "_quarto.yaml": "execute:\n  eval: true", "one/_metadata.yml": OFF},
    {"a.ipynb": notebook(front(OFF, ""))},
    {"a.ipynb": notebook(mystnb={"execution_mode": "off"})},
    {"a.md": front("mystnb:\n  execution_mode: off", MYST)},
    {"a.md": front("execute:\n  skip: true", MYST)},
    {"a.md": front("skip_execution: true", MYST)},
    {"one/a.md": MYST, "_config.yml": "execute:\n  execute_notebooks: 'off'"},
    {"one/a.md": MYST, "_config.yml": "execute:\n  exclude_patterns: ['one/*']"},
    {"a.md": MYST, "conf.py": "import gone\nnb_execution_mode = 'off'"},
    {"a.py": SCRIPT, "conf.py": "nb_execution_excludepatterns = ['a.*']"},
    {"a.py": "# ---\n# jupyter:\n#   mystnb:\n#     execution_mode: 'off'\n# ---\n\n" + SCRIPT},
]


@pytest.mark.parametrize("files", NOT_RUN, ids=range(len(NOT_RUN)))
def test_a_lesson_is_turned_off(read, files):
    lesson = read(files)
    assert [("skip" in block.traits) for block in lesson.blocks] == [True]
    assert lesson.turned_off_by.name == list(files)[-1].rpartition("/")[2]


RUN = [
    {"a.qmd": front(OFF, QUARTO.replace("x", "#| eval: true\nx"))},
    {"a.qmd": front("execute:\n  eval: true"), "_quarto.yml": OFF},
    {"a.qmd": QUARTO, "_quarto.yml": OFF, "course.toml": FORCE},
    {"a.qmd": front("format:\n  pdf: default\n  html:\n    eval: false")},
    {"a.qmd": QUARTO.replace("x = 1", "x = 1\n#| eval: false")},
    {"a.qmd": QUARTO.replace("x", "# Write #| eval: false, or the tag skip-execution, to skip a cell.\nx")},
    {"a.qmd": f"<!--\n{QUARTO}-->"},
    {"a.ipynb": notebook().replace("x = 1", "#| tags: [skip-execution]\\nx = 1")},
    {"a.md": MYST.replace("x = 1", ":label: skip-execution\nx = 1")},
    {"a.qmd": QUARTO, "_quarto.yml": "", "other/_metadata.yml": OFF},
    {"repository/a.qmd": QUARTO, "repository/.git/HEAD": "", "_quarto.yml": OFF},
    {"a.md": "```python\nx = 1\n```", "_quarto.yml": OFF},
    {"a.md": MYST, "_config.yml": "execute:\n  execute_notebooks: cache\n  exclude_patterns: ['b*', '']"},
    {"a.md": front("title: Model evaluation: part one", MYST)},
]


@pytest.mark.parametrize("files", RUN, ids=range(len(RUN)))
def test_the_nearest_word_counts(read, files):
    lesson = read(files)
    assert [("skip" in block.traits) for block in lesson.blocks] == [False] and not lesson.turned_off_by


@pytest.mark.parametrize(
    "cell",
    [
        QUARTO.replace("x", "#| eval : False\nx"),
        QUARTO.replace("x", "# | eval: no\nx"),
        QUARTO.replace("python", "python, eval=FALSE"),
        QUARTO.replace("{python}", "{{python}}"),
        QUARTO.replace("{python}", "{.python}"),
        QUARTO.replace("python", "julia"),
        QUARTO.replace("x", "#| tags:\n#|   - skip-execution\nx"),
    ],
)
def test_a_cell_is_not_run(read, cell):
    lesson = read({"a.qmd": f"{cell}\n```{{python}}\n#| echo: false\n%%time\ny = 2\n```"})
    assert [block.code.text for block in lesson.blocks if "skip" not in block.traits] == ["%%time\ny = 2"]


def test_settings_that_cannot_be_read_might_forbid_the_run(read):
    with pytest.raises(InputError, match="_quarto.yml: its YAML cannot be read"):
        read({"a.qmd": QUARTO, "_quarto.yml": "execute:\n\teval: false"})


def test_a_lesson_that_is_off_is_passed_over_with_a_note(check_text, tmp_path):
    result = check_text(front(OFF, QUARTO.replace("x = 1", "open('ran', 'w')")), name="a.qmd")
    assert (result["status"], [one["kind"] for one in result["note"]]) == (0, ["not-run"])
    assert not (tmp_path / "ran").exists()


def test_a_missing_include_fails_a_lesson_that_is_off(check_text):
    result = check_text(front(OFF, QUARTO + "\n\n{{< include _gone.qmd >}}\n"), name="a.qmd")
    assert (result["status"], [one["kind"] for one in result["error"]]) == (1, ["include"])


def test_output_that_a_project_keeps_from_being_checked_is_a_warning(check_text, tmp_path):
    (tmp_path / "_quarto.yml").write_text(OFF)
    (warning,) = check_text(QUARTO + "\n```text\n5\n```", name="a.qmd")["warning"]
    assert "force = true" in warning["message"]


def test_a_lesson_may_allow_errors_without_promising_them(read):
    (block,) = read({"a.qmd": front("execute:\n  error: true")}).blocks
    assert block.traits == {"raises", "lenient"}


def test_a_cell_may_forbid_the_errors_that_its_page_allows(read):
    (block,) = read({"a.qmd": front("error: true", QUARTO.replace("x", "#| error: false\nx"))}).blocks
    assert "raises" not in block.traits


def test_force_keeps_the_projects_other_switches(read):
    book = "execute:\n  execute_notebooks: 'off'\n  allow_errors: true"
    (block,) = read({"a.md": MYST, "_config.yml": book, "course.toml": FORCE}).blocks
    assert block.traits == {"raises", "lenient"}


def test_force_is_read_from_the_course_file_that_is_named(check_text, tmp_path):
    (tmp_path / "_quarto.yml").write_text(OFF)
    (tmp_path / "other.toml").write_text(FORCE)
    result = check_text(QUARTO.replace("1", "1 / 0"), "--course", "other.toml", name="a.qmd")
    assert [one["kind"] for one in result["error"]] == ["crash"]


def test_a_project_may_set_environment_variables(check_text, tmp_path, monkeypatch):
    monkeypatch.setenv("KEPT", "ours")
    (tmp_path / "_quarto.yml").write_text("")
    (tmp_path / "_environment").write_bytes(b"\xef\xbb\xbfLEVEL='a b'\r\nKEPT=theirs\r\n")
    code = "import os\nassert (os.environ['LEVEL'], os.environ['KEPT']) == ('a b', 'ours')"
    assert check_text(QUARTO.replace("x = 1", code), name="a.qmd")["status"] == 0


@pytest.mark.parametrize(
    ("marker", "code"),
    [
        ('tags=["active-ipynb"]', ["x = 1"]),
        ('active="ipynb"', ["x = 1"]),
        ('active="py"', []),
        ('run_control={"frozen": true}', ["# x = 1"]),
    ],
)
def test_a_script_runs_the_cells_that_its_notebook_would(read, marker, code):
    assert [one.code.text for one in read({"a.py": f"# %% {marker}\n# x = 1\n"}).blocks] == code


def test_a_project_may_run_its_lessons_in_its_own_folder(read, tmp_path):
    lesson = read({"week/a.qmd": QUARTO, "_quarto.yml": "project:\n  execute-dir: project"})
    assert job_for(lesson).folder == str(tmp_path.resolve())
