"""`[lessons]` in a course file, and the table of kinds."""

import ast
import re

import pytest

from catalogue import HERE
from lessonproof.course.course_loader import course_of
from lessonproof.course.finding_kinds import FINDING_KINDS

CRASHING = "# A lesson\n\n```python\nprint(1 / 0)\n```\n\n```text\n1\n```\n"


def test_each_kind_that_the_source_gives_is_in_the_table():
    given = set()
    for path in (HERE.parent / "spec/lessonproof").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(call, ast.Call) and "finding" in getattr(call.func, "id", "").lower():
                values = (one.value for one in call.keywords if one.arg == "kind")
                given |= {value.value for value in values if isinstance(value, ast.Constant)}
    assert given and given <= set(FINDING_KINDS)


def test_the_manual_lists_the_kinds():
    table = (HERE.parent / "docs/ci.md").read_text("utf-8").partition("## Kinds of finding")[2]
    assert sorted(re.findall(r"^\| `([a-z-]+)`", table, re.MULTILINE)) == sorted(FINDING_KINDS)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('severity = { stale-outptu = "note" }', "lessons.severity.stale-outptu: no finding is of this kind"),
        ('severity = { crash = "quiet" }', "lessons.severity.crash: a severity is one of error, warning"),
        ("timeout = 0", "lessons.timeout: "),
        ('include = "*.md"', "lessons.include: "),
        ('excludes = ["a"]', "the keys are include, exclude, python, run_in, timeout, force, severity"),
    ],
)
def test_a_mistake_is_named_by_its_key(cli, tmp_path, line, cause):
    (tmp_path / "course.toml").write_text(f"format = 1\n[lessons]\n{line}\n")
    (tmp_path / "a.md").write_text(CRASHING)
    called = cli("check", "a.md")
    assert called.status == 2 and cause in called.err


@pytest.mark.parametrize(
    ("written", "meant"), [("env/bin/python", "{}/env/bin/python"), ("python3", "python3")]
)
def test_a_path_to_python_starts_at_the_course_file(tmp_path, written, meant):
    (tmp_path / "course.toml").write_text(f'format = 1\n[lessons]\npython = "{written}"\ntimeout = 5\n')
    settings = course_of(tmp_path / "week1/a.md", None).lesson_settings
    assert (settings.python, settings.timeout) == (meant.format(tmp_path), 5)
