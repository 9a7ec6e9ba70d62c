"""A course file: what it adds to a pack, and what it says of a mistake."""

import pytest

from lessonproof.course.course_loader import open_course
from lessonproof.course.exam import shared_out
from lessonproof.course.exam_loader import copy_course, load_exam
from lessonproof.report.spec_pages import spec_pages
from lessonproof.system.errors import InputError

COURSE = """format = 1
extends = "m27"

[[rule]]
id = "DO61"
statement = { en = "Scale by | training alone.", tr = "Ölçek yalnız eğitimden öğrenilir." }

[assignment.hw]
points = { data = 30, naive_bayes = 60 }
checks = [{ file = "test_mine.py", points = 10, rule = "DO61" }]
"""
CHECKS = "def test_it(implementation):\n    assert implementation.decide(implementation.scale(1))\n"


@pytest.fixture
def course(tmp_path):
    def load(text=COURSE, assignment=None):
        (tmp_path / "course.toml").write_bytes(text.encode())
        (tmp_path / "test_mine.py").write_text(CHECKS)
        return load_exam(None, copy_course(tmp_path, assignment))

    return load


@pytest.mark.parametrize("text", [COURSE, "\ufeff" + COURSE.replace("\n", "\r\n")], ids=["clean", "windows"])
def test_an_assignment_has_its_own_points_and_names(course, text):
    hw, totals = course(text), {}
    for _, check in hw.checks_in():
        totals[hw.part_of(check)] = totals.get(hw.part_of(check), 0) + check.points
    assert totals == {"data": 30, "naive_bayes": 60, "hw": 10}
    assert [subject.name for subject in hw.subjects_in(["hw"])] == ["decide", "scale"]
    assert "Tree" not in [subject.name for subject in hw.subjects_in()]


@pytest.mark.parametrize(
    ("total", "shares"), [(20, [14, 3, 0, 3]), (40, [28, 6, 0, 6]), (3, [1, 1, 0, 1]), (1, [1, 0, 0, 0])]
)
def test_points_are_shared_in_proportion_and_a_check_gets_one_if_it_can(total, shares):
    assert shared_out(total, [14, 3, 0, 3]) == shares


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "", "format: it is missing"),
        ("format = 1", "format = 2", "format: this lessonproof reads format 1, not 2"),
        ("format = 1", "format = = 1", "line 1"),
        ('"m27"', '"m28"', "extends: no course pack named 'm28'"),
        ('extends = "m27"', "", "assignment.hw.points.data: `data` is unknown; does the file"),
        ("extends", "extend", "unknown key `extend`; the keys are format, title, extends"),
        ("checks = [", "asks = [{ signature = 'f(x)' }]\nchecks = [", "does not open a function"),
        ("[[rule]]", "[rule]", "rule: head each one `[[rule]]`"),
        ("[assignment.hw]", "[assignment]", "[assignment.NAME]"),
        ("[assignment.hw]", "[assignment.data]", "assignment.data: a part has that name"),
        ('id = "DO61"', 'id = "DO9"', "rule[0].id: `DO9` is a rule of the pack"),
        ("Scale by", "${nothing}", "rule[0].statement: "),
        ("data = 30", "trees = 30", "assignment.hw.points.trees: `trees` is unknown; choose from data, "),
        ("data = 30", "data = 2.5", "assignment.hw.points.data: it must be a whole number"),
        ("points = 10", "points = -1", "assignment.hw.checks[0].points: it must be >= 1"),
        ('rule = "DO61"', 'rule = "DO62"', "assignment.hw.checks[0].rule: `DO62` is unknown"),
        (', rule = "DO61"', "", "assignment.hw.checks[0]: the key `rule` is missing"),
        ("points = 10", "point = 10", "checks[0]: unknown key `point`; the keys are file, points"),
        ("tr = ", "de = ", "rule[0].statement: unknown key `de`; the keys are en, tr"),
        ("data = 30", "data = 30, decide = 1", "points.decide: it is in the part `data`"),
        ("points = 10", 'points = 10, test = "try_it"', "checks[0].test: a `try_` check takes its answers"),
        ("checks = [", 'solution = "test_mine.py"\nchecks = [', "`test_mine.py` is the solution"),
        ("checks = [", 'forbid = ["scikit-learn"]\nchecks = [', "forbid: give the name that is imported"),
        ("checks = [", 'manual = [{ id = "total", points = 1 }]\nchecks = [', "`total` is used twice"),
        ("test_mine", "test_gone", "assignment.hw.checks[0].file: "),
        ("test_mine", "../test_mine", "checks[0].file: `../test_mine.py` must lie in"),
        ("checks = [", "asks = [{ signature = 'def f(' }]\nchecks = [", "asks[0].signature: "),
        ("[assignment.hw]", "[assignment.b]\npoints.data = 1\n[assignment.hw]", "--assignment: b, hw"),
    ],
)
def test_a_mistake_is_named_by_its_key(course, tmp_path, old, new, message):
    with pytest.raises(InputError) as raised:
        course(COURSE.replace(old, new))
    assert str(raised.value).startswith(str(tmp_path / "course.toml")) and message in str(raised.value)
    assert raised.value.cause.tr != raised.value.cause.en or "${" in new


def test_the_pages_show_own_rules_and_assignments_beside_the_inherited(course, tmp_path):
    hw = course()
    pages = spec_pages(open_course(tmp_path), [hw])
    links = ["(rules/DO9.md)", "(rules/DO61.md) | Scale by \\| training alone |", "(assignments/hw.md)"]
    assert [link for link in links if link not in pages["en/index.md"]] == []
    assert (
        "Ölçek yalnız" in pages["tr/rules/DO61.md"] and "(../assignments/hw.md)" in pages["tr/rules/DO61.md"]
    )
    assert "out of 100" in pages["en/assignments/hw.md"] and "def scale(" in pages["en/assignments/hw.md"]
    assert "[English](../../en/assignments/hw.md)" in pages["tr/assignments/hw.md"]


def test_check_finds_the_course_above_the_lesson(cli, tmp_path, example):
    ledger = (tmp_path / "lesson.ledger.toml").read_text("utf-8")
    claim = '[[claim]]\nid = "own"\nstatement = { en = "a", tr = "a" }\nholds = "1 < 2"\nrule = "DO61"\n'
    (tmp_path / "week").mkdir()
    (tmp_path / "week/lesson.md").write_text(example, "utf-8")
    (tmp_path / "week/lesson.ledger.toml").write_text(f"{ledger}\n{claim}", "utf-8")
    (tmp_path / "course.toml").write_text("title = 'Of another tool'")
    assert "unknown name `DO61`" in cli("check", "week/lesson.md").err
    (tmp_path / "course.toml").write_text(COURSE, "utf-8")
    assert cli("check", "week/lesson.md").status == 0
    (tmp_path / "course.toml").rename(tmp_path / "other.toml")
    assert cli("check", "week/lesson.md", "--course", "other.toml").status == 0
