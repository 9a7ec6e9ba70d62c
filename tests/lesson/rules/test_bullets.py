"""A lesson's statement of a rule follows the spec."""

from pathlib import Path

import pytest

from lessonproof.course.course_loader import open_course, read_course
from lessonproof.lesson.model.findings import Finding
from lessonproof.lesson.read.formats import read_lesson
from lessonproof.lesson.rules.bullets import judge_bullets, stated_numbers
from lessonproof.lesson.rules.scope import rules_for
from lessonproof.system.errors import InputError

COURSE = """\
format = 1
[parameters]
seed = 4711
sizes = [60, 20, 20]
share = 0.25
k = 5
[[rule]]
id = "R1"
statement = "Every lesson uses the seed ${seed}."
[[rule]]
id = "R2"
statement = "The table is split once."
holds = "lesson.sizes == spec.sizes"
[[rule]]
id = "R3"
statement = "A share of ${share} is held out, and ${k} neighbours vote."
[[rule]]
id = "R4"
statement = "The threshold is 0.5."
"""


def opened(folder, prose):
    (folder / "course.toml").write_text(COURSE)
    text = f"# A\n\n{prose}\n\n```python\nprint(1)\n```\n"
    lesson = read_lesson(folder / "a.md", text.encode(), open_course(folder))
    return lesson, rules_for(lesson)


@pytest.mark.parametrize(
    ("prose", "held"),
    [
        ("- R1. The seed is 4711, as in week 2.", {"4711": 4711}),
        ("- **R1**: we take the seed 99 in week 2.", {"99": 4711}),
        ("R1. Tohum 42 olarak alınır.", {"42": 4711}),
        ("- R1. All draws start from\n  4712.\n- Then 1234 rows are drawn.", {"4712": 4711}),
        ("- R1. The seed is fixed, as it was in week 2.", {}),
        ("- R2. The 100 rows are split 60/25/15.", {"60": 60, "25": 20, "15": 20}),
        ("- R3. We hold out 25% and ask 7 neighbours.", {"25": 25, "7": 5}),
        ("- R3. We hold out 30% and ask 5 neighbours.", {"30": 25, "5": 5}),
        ("- R3. Of 1,300 neighbours, a few vote.", {}),
        ("- R4. Class 1 starts above 0.6.", {"0.6": 0.5}),
        ("R1 made this run score 4712 points.", {}),
    ],
)
def test_a_number_is_held_against_the_parameter_that_it_stands_for(tmp_path, prose, held):
    stated = stated_numbers(*opened(tmp_path, prose), "en")
    assert {one.numeral.text: one.expected for one in stated} == held


def test_a_wrong_number_is_an_error_and_an_unknown_rule_a_warning(tmp_path):
    found = judge_bullets(*opened(tmp_path, "- R1. The seed is 99.\n- R9. No more.\n- X2. Other."), "en")
    findings = [(one.line, one.severity, one.rule) for one in found if isinstance(one, Finding)]
    assert sorted(findings) == [(3, "error", "R1"), (4, "warning", None)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("spec.sizes", "spec.size", r"rule\[1\].holds: there is no parameter `size`"),
        ("lesson.sizes", "lesson.size", "`lesson` has no `size`"),
        ("==", "=", "not a Python expression"),
        ("k = 5", "k = 2026-01-01", "parameters.k: a parameter is a number"),
        ("k = 5", "k = 5\nmost-rows = 1", "parameters.most-rows"),
        ('id = "R1"', 'id = "R1"\nlessons = ["a.md"]', "has no `holds`"),
    ],
)
def test_a_faulty_rule_is_named_by_its_key(old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_course(COURSE.replace(old, new), Path("course.toml"))


def test_a_parameter_of_the_course_leaves_the_packs_of_that_name_alone():
    course = read_course('extends = "m27"\n' + COURSE, Path("course.toml"))
    own, inherited = course.rules["R1"], course.rules["DO9"]
    assert "4711" in course.words(own.statement, "en") and "20260218" in course.words(
        inherited.statement, "en"
    )
    assert (course.parameters_of(own)["seed"], course.parameters_of(inherited)["seed"]) == (4711, 20260218)
