"""What a student's page says of a crash and a syntax error, and the text that is copied from it."""

import re

import pytest
from markupsafe import Markup

from catalogue import grader, raises
from lessonproof.classroom.marks import Final
from lessonproof.grading.exam.terms import Terms
from lessonproof.grading.submission.syntax_errors import syntax_error
from lessonproof.report.classroom.pages import student_page
from lessonproof.report.feedback import explain
from lessonproof.report.templating import with_code
from lessonproof.system.syntax import parse


def page_for(source, language="en"):
    with grader(source, language=language, parts=("data",)) as examiner:
        list(map(examiner.outcome, examiner.names))
        grade = examiner.grade()
    return student_page(Final(grade, {}, {}), Terms(1, language, parts=("data",))), grade


def test_a_crash_is_headed_by_no_rule_and_a_wrong_result_by_its_own():
    page, grade = page_for("def decide(p): return typo\ndef make_rng(seed): return lambda: 0.5")
    headings = [Markup(one).striptags() for one in re.findall("<h3>.*</h3>", page)]
    assert headings == ["1. make_rng DO9: One table, one shuffle", "2. decide gave no result"]
    assert "threshold" not in explain(grade.mistakes[1].first, Terms(1).exam, "en") and "&lt;code" not in page


def test_backticks_become_code_and_all_else_stays_text():
    assert with_code("`a<b` <i>") == "<code>a&lt;b</code> &lt;i&gt;"


def test_what_is_copied_runs():
    source = "def decide(p): return int(p >= 0.5)"
    page, _ = page_for(source)
    code, command = re.findall("(?s)</button><pre>(.*?)</pre>", page)
    pasted = source + Markup(code).unescape().strip()
    assert raises(pasted) and not raises(pasted.replace(">=", ">"))
    assert re.findall("<span>(.*?)</span>", command)[3:] == ["--seed", "1", "--part", "data", "--lang", "en"]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("if x\n    pass", "`:` eksik"),
        ("x = {1: (2", "`(` kapatılmamış"),
        ("x = (1}", "`}` kendi türünden"),
        ("x = 'a", "tırnak"),
        ("if x:\npass", "girintili olmalı"),
        ("x = 1\n  y = 2", "girintisi fazla"),
        ("f(1 2)", "virgül"),
        ("x = “a”", "karakteri"),
        ("def def", "okuyamıyor: def def"),
    ],
)
def test_a_syntax_error_is_explained_in_turkish(source, words):
    assert words in syntax_error("x.py", parse(source)).tr


def test_a_turkish_page_explains_a_syntax_error_in_turkish():
    page, _ = page_for("def decide(p)\n    return 1", "tr")
    assert "x.py:1 konumunda sözdizimi hatası: `:` eksik" in page and "expected" not in page
