"""Only what is a lesson is run."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from lessonproof.lesson.check import Checker, Options
from lessonproof.lesson.find.selection import select_lessons
from lessonproof.system.errors import InputError

CODE = "```python\nprint(1)\n```\n"
LESSON = CODE + "\n```text\n1\n```\n"
SCRIPT = "# %% [markdown]\n# It is {}.\n\n# %%\nprint(1)\n"


def notebook(printed, number=1):
    outputs = [{"output_type": "stream", "name": "stdout", "text": printed}] if printed else []
    cells = [{"cell_type": "markdown", "source": f"It is {number}."}]
    return json.dumps({"cells": [*cells, {"cell_type": "code", "source": "print(1)", "outputs": outputs}]})


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture
def chosen(checker, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def chosen(*paths, hook=False):
        selection = select_lessons(paths, Checker(checker.runner, Options()).open, None, hook)
        return [Path(one.name).as_posix() for one in selection.lessons]

    return chosen


def test_a_walk_and_a_hook_pass_over_what_tools_made_and_git_ignores(chosen):
    others = ["_build/html", "a/build", "env/lib", "conda/lib", "node_modules/x", "out", "new/tmp", ".github"]
    files = {f"{folder}/a.md": LESSON for folder in [*others, "_episodes", "new"]}
    files |= {
        "draft.md": LESSON,
        "kept.draft.md": LESSON,
        "env/pyvenv.cfg": "",
        "conda/conda-meta/history": "",
    }
    write(files | {".gitignore": "out/\ntmp\n*draft.md\n"})
    subprocess.run("git init -q && git add -f kept.draft.md", shell=True, check=True)
    assert chosen(".") == sorted(chosen(*files, hook=True)) == ["_episodes/a.md", "kept.draft.md", "new/a.md"]
    assert chosen("out", "_build", "draft.md") == ["out/a.md", "_build/html/a.md", "draft.md"]


@pytest.mark.parametrize(
    ("name", "text", "is_run"),
    [
        ("notes.md", CODE, False),
        ("notes.txt", "Notes\n\nimport os\nprint(os.remove('a'))\n", False),
        ("README.md", CODE + "\nThen:\n\n```\nmake all\n```", False),
        ("README.md", CODE + "\n```bash\nls\n```\n```text\ndata.csv\n```", False),
        ("README.md", "```pycon\n>>> import os\n```", False),
        ("README.md", LESSON, True),
        ("illustrated.qmd", CODE, False),
        ("_part.qmd", CODE.replace("python", "{python}"), False),
        ("b.qmd", CODE.replace("python", "{python}"), True),
        ("b.md", CODE.replace("python", "{code-cell}"), True),
        ("b.ipynb", notebook(""), True),
        ("b.py", SCRIPT, True),
        ("helper.py", "# %%\nprint(1)", False),
        ("helper.py", "print(1)", False),
    ],
)
def test_a_file_that_shows_no_output_is_run_only_if_its_format_is_or_it_is_named(chosen, name, text, is_run):
    write({"a.md": LESSON, name: text})
    assert (name in chosen("."), name in chosen(name, hook=True), chosen(name)) == (is_run, is_run, [name])


def test_a_folder_that_is_also_linked_is_walked_once_under_its_own_name(chosen):
    write({"scripts/a.md": LESSON, "book/b.md": LESSON})
    Path("book/scripts").symlink_to("../scripts")
    Path("book/up").symlink_to("..")
    assert chosen(".") == ["book/b.md", "scripts/a.md"]


def test_a_lesson_whose_output_a_mistyped_fence_hides_fails_without_being_run(cli):
    write({"a.md": "```python\nopen('ran', 'w')\n```\n" + LESSON.replace("(1)\n```", "(1)\n``")})
    called = cli("check", ".")
    assert (
        called.status == 2 and "a.md:4: this fence is not closed" in called.err and not Path("ran").exists()
    )


def test_an_included_file_is_checked_within_its_lesson_only(chosen):
    write({"a.md": "```{include} part.md\n```", "part.md": LESSON})
    assert chosen(".") == ["a.md"]


@pytest.mark.parametrize(
    ("twin", "expected"),
    [
        (notebook("1"), ["notebooks/a.ipynb"]),
        (notebook(""), ["scripts/a.py"]),
        (notebook("1", number=2), ["notebooks/a.ipynb", "scripts/a.py"]),
        (notebook("").replace("print(1)", "print(2)"), ["notebooks/a.ipynb", "scripts/a.py"]),
    ],
)
def test_of_a_pair_one_is_checked_unless_they_have_drifted_apart(chosen, twin, expected):
    write({"scripts/a.py": SCRIPT.format(1), "notebooks/a.ipynb": twin})
    assert chosen(".") == expected


def test_the_course_file_says_which_files_are_lessons(chosen):
    files = dict.fromkeys(
        ["week1/a.md", "week1/README.md", "week1/a_draft.md", "week2/b/c.md", "other.md"], CODE
    )
    settings = 'include = ["./week1/*.md", "week2"]\nexclude = ["*_draft.md"]'
    write(files | {"course.toml": f"format = 1\n[lessons]\n{settings}"})
    assert chosen(".") == chosen(*files, hook=True) == ["week1/a.md", "week2/b/c.md"]
    assert chosen("week1", "other.md") == ["week1/a.md", "other.md"]


CELL = CODE.replace("python", "{python}")


@pytest.mark.parametrize(
    ("project", "expected"),
    [
        ({"_quarto.yml": ""}, ["a.qmd", "old.qmd", "week/old.qmd"]),
        ({"_quarto.yml": "project:\n  render: ['*.qmd', '!old.qmd']"}, ["a.qmd"]),
        ({"_quarto.yml": "project:\n  render: [week/, '!week/o*']"}, ["week/old.qmd"]),
        ({"_quarto.yml": "project:\n  render: ['*.{qmd,md}', '!week']"}, ["a.qmd", "old.qmd"]),
        ({"_quarto.yml": "project:\n  render: ['./*.qmd', '!./a.qmd']"}, ["old.qmd"]),
        ({"_quarto.yml": "book:\n  chapters:\n  - part: One\n    chapters: [old.qmd]"}, ["old.qmd"]),
        ({"conf.py": "exclude_patterns = ['old*', '_*']"}, ["a.qmd", "week/old.qmd"]),
    ],
)
def test_a_file_that_its_project_does_not_build_is_run_only_if_it_is_asked_for(chosen, project, expected):
    write(dict.fromkeys(["a.qmd", "old.qmd", "week/old.qmd", "_drafts/b.qmd"], CELL) | project)
    assert chosen(".") == expected
    write({"course.toml": 'format = 1\n[lessons]\ninclude = ["_drafts"]'})
    assert chosen(".") == chosen("_drafts/b.qmd") == ["_drafts/b.qmd"]


def test_a_list_of_pages_that_expands_without_end_is_refused(cli):
    write({"a.qmd": CELL, "_quarto.yml": "project:\n  render: ['" + "{a,b}" * 30 + "']"})
    called = cli("check", ".")
    assert called.status == 2 and "its list of pages cannot be read" in called.out + called.err


def test_taking_back_a_file_of_a_matched_folder_is_not_passed_over_in_silence(cli):
    write({"a.md": LESSON, "drafts/keep.md": LESSON})
    for key, status in (("exclude", 0), ("include", 2)):
        write({"course.toml": f'format = 1\n[lessons]\n{key} = ["drafts/", "!drafts/keep.md"]'})
        called = cli("check")
        assert called.status == status and "`!` cannot take back" in called.out + called.err


def test_pytest_chooses_the_files_that_check_does(chosen):
    files = {
        "a.md": "```{include} part.md\n```",
        "part.md": LESSON,
        "b.py": SCRIPT.format(1),
        "b.ipynb": notebook("1"),
    }
    write(files | {"c.qmd": CELL, "old.qmd": CELL, "_quarto.yml": "project:\n  render: ['*.*', '!old.qmd']"})
    command = [sys.executable, "-m", "pytest", "--check-lessons", "--collect-only", "-q", "."]
    listed = subprocess.run(command, capture_output=True, text=True).stdout
    assert re.findall("(.*)::lesson", listed) == chosen(".") == ["a.md", "b.ipynb", "c.qmd"]


def test_a_pattern_that_matches_nothing_is_an_error(chosen):
    write({"week1/a.md": LESSON, "course.toml": 'format = 1\n[lessons]\ninclude = ["week1", "weak2"]'})
    with pytest.raises(InputError, match="lessons.include: `weak2` matches no lesson"):
        chosen(".")


def test_a_bare_check_takes_its_lessons_and_severities_from_the_course_file(cli, tmp_path, monkeypatch):
    assert "[lessons]" in cli("check").err
    drifted = "```python\nprint(0.1 + 0.2)\n```\n```text\n0.3\n```\n"
    write({"week1/a.md": drifted, "week1/old.md": LESSON.replace("(1)", "(2)"), "week2/notes.md": CODE})
    monkeypatch.chdir(tmp_path / "week2")
    for level, status, is_said in (("error", 1, True), ("ignore", 0, False)):
        table = f'exclude = ["old.md"]\nseverity.float-digits = "{level}"'
        (tmp_path / "course.toml").write_text(f"format = 1\n[lessons]\n{table}")
        called = cli("check")
        assert (called.status, "[float-digits]" in called.out) == (status, is_said)
        assert "old.md" not in called.out and "notes.md: skipped: it shows no output" in called.out


@pytest.mark.parametrize(
    ("text", "status", "kind"),
    [
        (CODE, 0, "no-output"),
        (LESSON.replace("(1)", "(2)  # lessonproof: volatile"), 0, "no-output"),
        (CODE + "\n# Elsewhere\n\n```output\n1\n```", 1, "nothing-compared"),
    ],
)
def test_showing_nothing_passes_and_showing_what_is_not_compared_does_not(check_text, text, status, kind):
    result = check_text(text)
    assert (result["status"], result["findings"][0]["kind"]) == (status, kind)
