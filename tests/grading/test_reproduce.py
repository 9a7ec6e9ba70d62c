"""A failure comes with a few lines that raise while the mistake is there, and only then."""

import pytest

from catalogue import MISTAKES, PLAIN, SOLUTIONS, edited, grader, raises, with_mistake
from lessonproof.grading.reproduce.snippet import list_source
from lessonproof.kit import OutsideContract
from m27_spec.checks import answers
from m27_spec.checks.tables import rows


def first_reproduce(source, subject):
    with grader(source) as examiner:
        names = (name for name, (_, check) in examiner.checks.items() if check.subject == subject)
        failed = next(outcome for outcome in map(examiner.outcome, names) if outcome.status == "failed")
        return examiner.explained(failed.id).reproduce


@pytest.mark.parametrize(
    "mistake",
    [
        "rng-skips-last-mixing-step",
        "table-mean-rounds-like-numpy",
        "prior-smoothed",
        "veto-takes-log-of-zero",
        "edges-relearned-from-the-batch",
        "top-ties-reversed",
        "tree-thresholds-kept-from-first-fit",
        "boosting-start-shared-between-models",
        "layer-learned-from-train",
    ],
)
def test_it_raises_on_the_wrong_code_and_is_quiet_on_right_code_of_any_style(mistake):
    code = first_reproduce(with_mistake(mistake), MISTAKES[mistake]["name"])
    assert raises(with_mistake(mistake) + code) and len(code) < 2500
    assert not raises(PLAIN + code) and not raises(SOLUTIONS["with_numpy"].read_text("utf-8") + code)


@pytest.mark.parametrize(
    ("edit", "subject", "words"),
    [
        (("deck = list(rows)", "deck = rows"), "split_table", "== repr(before)"),
        (("in columns]\n        return self", "in columns]"), "NaiveBayes", "model.fit(train) is model"),
        (("    return tally", "    return tally[1:]"), "error_counts", "len(list(got)) =="),
        (("    return draw\n", "    return draw()\n"), "make_rng", "assert callable(make_rng("),
    ],
    ids=["changed input", "not self", "length", "no function"],
)
def test_it_shows_what_is_not_a_wrong_number(edit, subject, words):
    source = edited(PLAIN, edit)
    code = first_reproduce(source, subject)
    assert words in code and raises(source + code) and not raises(PLAIN + code)


def test_a_long_input_is_shrunk():
    source = edited(PLAIN, ("ranked[:k])", "ranked[: min(k, 20)])"))
    code = first_reproduce(source, "top_hits")
    assert code.count(",") < 70 and raises(source + code)


def test_a_grade_stands_when_no_code_can_be_written_for_it(monkeypatch):
    wrong = "def decide(p): return 0"
    monkeypatch.setattr(answers, "decide", None)
    with grader(wrong) as examiner:
        examiner.outcome("decide")
        grade = examiner.grade()
    assert (grade.checks[0].status, grade.faulty) == ("failed", False) and "no code to paste" in grade.notes[
        0
    ]
    monkeypatch.undo()
    monkeypatch.setattr("lessonproof.grading.reproduce.reproducer.SECONDS_IN_ALL", 0)
    assert first_reproduce(wrong, "decide") is None


def test_code_that_crashes_is_nothing_to_paste():
    assert first_reproduce("import os\ndef decide(p): os._exit(3)", "decide") is None


@pytest.mark.parametrize(
    "table",
    [
        [{"a": 1, "not": "x y", "b c": 0.5}, {"a": 1, "not": "'\n", "b c": 1.5}],
        [{"a": 1, "b": 2}, {"b": 2, "a": 1}],
        [{"a": 1}] * 3,
        [{"a": number} for number in range(99)],
        [(0, 1), (1, 1)],
    ],
    ids=["odd keys", "two key orders", "alike", "long", "no table"],
)
def test_a_list_is_written_as_it_is(table):
    assert repr(eval(list_source(table))) == repr(table)


def test_the_answers_leave_a_tie_open_and_refuse_what_the_contract_does_not_promise():
    tied = rows(hane=[1, 1, 2, 2, 3, 3], supheli=[0, 0, 1, 1, 0, 0])
    (score,) = answers.Tree(1).fit(tied).predict_proba(tied[:1])
    assert score.holds(0.0) and score.holds(0.5)
    with pytest.raises(OutsideContract):
        answers.Tree(1).fit(tied[:2])
