"""Fair to every right answer, and naming the rule behind every wrong one."""

import json

import pytest

from catalogue import MISTAKES, PLAIN, SOLUTIONS, caught_by_own_rule, edited, grader, with_mistake
from lessonproof.report.feedback import feedback


def lost(source, names=None, seed=1):
    """The names that lose points."""
    with grader(source, seed) as examiner:
        chosen = [name for name, (_, check) in examiner.checks.items() if not names or check.subject in names]
        return {outcome.name for outcome in map(examiner.outcome, chosen) if outcome.status != "passed"}


@pytest.mark.parametrize(("solution", "seed"), [*zip(SOLUTIONS, (1, 2, 1, 2), strict=True)])
def test_a_right_solution_loses_nothing(solution, seed):
    assert lost(SOLUTIONS[solution].read_bytes(), seed=seed) == set()


@pytest.mark.parametrize(
    "edit",
    [
        ("if gain > best_gain + MIN_GAIN:", "if gain > max(best_gain - MIN_GAIN, MIN_GAIN):"),
        ("if gain > best_gain + MIN_GAIN:", "if gain > max(best_gain, MIN_GAIN):"),
        ("for feature in features:", "for feature in reversed(features):"),
    ],
    ids=["last wins", "float noise decides", "last feature wins"],
)
def test_no_grade_depends_on_a_tie(edit):
    assert lost(edited(PLAIN, edit), ["Tree", "Bagging", "Boosting"]) == set()


@pytest.mark.parametrize(
    "spelling", ["np.longdouble(x)", "np.array(x, np.longdouble)", "np.float64(x)", "Fraction(x)"]
)
def test_any_kind_of_number_counts(spelling):
    wrapped = f"import numpy as np\nfrom fractions import Fraction\n{PLAIN}wrap = lambda x: {spelling}\n"
    source = edited(wrapped, ("return right / len(labels)", "return wrap(right / len(labels))"))
    assert lost(source, ["pattern_ceiling"]) == set()


def sampled_mistakes():
    """Every sixth of each rule and name; bench/fairness.py runs them all."""
    groups = {}
    for name, mistake in MISTAKES.items():
        groups.setdefault((mistake["rule"], mistake["name"]), []).append(name)
    return [name for group in groups.values() for name in group[::6]]


@pytest.mark.parametrize("mistake", sampled_mistakes())
def test_a_mistake_fails_its_own_rule(mistake):
    assert caught_by_own_rule(mistake, seed=1)


def test_levels_learned_from_a_batch_show_where_the_sample_has_every_level():
    assert caught_by_own_rule("levels-counted-with-the-batch", seed=104) == "nb_batch"


def test_the_catalogue_applies_and_covers_every_rule_and_name(pack):
    assert all(compile(with_mistake(name), name, "exec") for name in MISTAKES)
    assert {mistake["rule"] for mistake in MISTAKES.values()} == set(pack.rules)
    assert {mistake["name"] for mistake in MISTAKES.values()} == set(pack.subjects)


@pytest.mark.parametrize(
    ("mistake", "others"),
    [
        ("table-ignores-seed", ["split_table", "NaiveBayes", "Tree"]),
        ("rng-skips-last-mixing-step", ["Bagging"]),
        ("prior-smoothed", ["naive_bayes_study"]),
        ("decide-half-is-positive", ["naive_bayes_study", "Bagging"]),
        ("boosting-starts-at-zero", ["ensemble_study"]),
    ],
)
def test_one_mistake_costs_once(mistake, others):
    name = MISTAKES[mistake]["name"]
    assert lost(with_mistake(mistake), [name, *others]) == {name}


def test_a_missing_name_costs_only_its_points():
    source = PLAIN.replace("Bagging", "Forest").replace("NaiveBayes", "Bayes").replace("decide", "choose")
    assert lost(source) == {"Bagging", "NaiveBayes", "decide"}


@pytest.mark.parametrize(
    ("mistake", "language", "words"),
    [
        (
            "decide-half-is-positive",
            "en",
            ["DO12", "above 0.5", "0.5 must give 0", "decide(0.5)", "expected: 0", "got: 1"],
        ),
        ("decide-half-is-positive", "tr", ["DO12", "0.5 için sonuç 0 olmalı", "beklenen: 0"]),
        ("table-mean-rounds-like-numpy", "en", ["DO9", "np.round?"]),
        ("edges-relearned-from-the-batch", "en", ["DO10", "nb_batch"]),
        ("veto-takes-log-of-zero", "en", ["DO11", "ValueError", "at: x.py:", "math.log"]),
    ],
)
def test_feedback_names_the_cause_on_one_screen(pack, mistake, language, words):
    with grader(with_mistake(mistake), language=language) as examiner:
        for name, (_, check) in examiner.checks.items():
            if check.subject == MISTAKES[mistake]["name"]:
                examiner.outcome(name)
        text = feedback(examiner.grade(), pack, 1, language, verbose=False)
    assert [word for word in words if word not in text] == []
    assert text.count("\n") < 40 and "Traceback" not in text


@pytest.mark.parametrize(
    ("language", "words"), [("en", "not written yet"), ("tr_TR.UTF-8", "henüz yazılmadı")]
)
def test_the_starter_grades_to_nothing(cli, pack, monkeypatch, language, words):
    monkeypatch.setenv("LANGUAGE", language)
    assert cli("start", "work").status == 0
    assert "already there" in cli("start", "work").err
    called = cli("grade", "work")
    assert called.status == 1 and "work: 0/100" in called.out
    assert called.out.splitlines()[0] == f"{', '.join(pack.subjects)}: {words}"


def test_a_fresh_seed_is_recorded_and_replays(cli, tmp_path):
    (tmp_path / "ayşe.py").write_text(with_mistake("table-ignores-seed"), encoding="utf-8")
    cli("grade", "ayşe.py", "--part", "data", "--json", "first.json")
    first = json.loads((tmp_path / "first.json").read_bytes())
    cli("grade", "ayşe.py", "--part", "data", "--json", "again.json", "--seed", first["seed"])
    assert json.loads((tmp_path / "again.json").read_bytes()) == first
    assert [(one["id"], one["score"], one["max_score"]) for one in first["submissions"]] == [("ayşe", 13, 20)]


def test_a_fault_of_the_grader_is_not_the_students(monkeypatch):
    monkeypatch.setattr("m27_spec.checks.test_data.expect", None)
    with grader(PLAIN) as examiner:
        outcome = examiner.outcome("decide")
    assert outcome.status == "error" and "A fault of the grader" in outcome.message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.py"], "no such file"),
        ([".", "--part", "trees"], "the parts are data, naive_bayes, ensembles"),
        ([".", "--seed", "-1"], "not a whole number"),
        ([".", "--timeout", "nan"], "not a number of seconds"),
        ([".", "--pack", "none"], "no course pack"),
        ([], "either submissions or --class"),
    ],
)
def test_a_bad_call_gets_one_line(cli, arguments, cause):
    called = cli("grade", *arguments)
    assert (called.status, called.err.count("\n")) == (2, 1) and cause in called.err
