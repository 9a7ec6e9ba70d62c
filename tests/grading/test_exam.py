"""Fair to every right answer, and naming the rule behind every wrong one."""

import json
import subprocess
import sys
import tomllib
import types

import pytest

from catalogue import HERE, MISTAKES, PLAIN, SOLUTIONS, caught_by_own_rule, edited, grader, with_mistake
from lessonproof.course.exam_loader import load_exam
from lessonproof.grading.exam.examiner import Examiner
from lessonproof.kit import SearchedCases
from lessonproof.report.feedback import feedback


def lost(source, names=None, seed=1):
    """The names that lose points."""
    with grader(source, seed) as examiner:
        chosen = [name for name in examiner.names if not names or examiner.checks[name][1].subject in names]
        return {outcome.name for outcome in map(examiner.outcome, chosen) if outcome.status != "passed"}


@pytest.mark.sweep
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


def test_hypothesis_finds_no_table_on_which_a_right_solution_fails():
    solution = types.ModuleType("plain")
    exec(PLAIN, vars(solution))
    examiner = Examiner(load_exam(), solution, SearchedCases(3))
    names = ["split_order", "nb_tables", "study_choice", "tree_tables", "bagging_tables", "boosting_tables"]
    assert [outcome.message for outcome in map(examiner.outcome, names) if outcome.status != "passed"] == []


def test_hypothesis_drives_the_generators_to_a_small_failure():
    sizes = []

    def holds(items):
        sizes.append(len(items))
        assert len(items) < 5

    with pytest.raises(AssertionError):
        SearchedCases(1).for_all(lambda random: [0] * random.randint(0, 50), 20, holds)
    assert sizes[-1] == 5


def test_no_grade_can_depend_on_the_version_of_hypothesis():
    imports = "from lessonproof.commands import grade; from lessonproof.course.loader import load_pack"
    loads = "pack = load_pack(); [pack.check_function(name) for name in pack.check_files]"
    script = f"import sys; sys.modules['hypothesis'] = None; {imports}; {loads}"
    subprocess.run([sys.executable, "-c", script], check=True)


STUBS = """
import random
def make_rng(seed): return lambda: 0.5
def make_table(seed): return []
def split_table(rows, seed): return rows, [], []
def decide(p): return 0
def top_hits(scores, labels, k): return 0
def error_counts(predictions, labels): return [0] * 4
def pattern_ceiling(predictions, labels): return 1.0
class Tree:
    n_splits_ = 0
    def __init__(self, *settings): pass
    def fit(self, train):
        self.share = sum(row["supheli"] for row in train) / len(train)
        return self
    def predict_proba(self, rows): return [SCORE for row in rows]
NaiveBayes = Bagging = Boosting = Tree
def naive_bayes_study(train, validation, test):
    accuracies = {"validation_accuracy": 0.78, "test_accuracy": 0.78}
    return {"bins": 8, "alpha": 1, "candidates": 20, "test_scores": [0.5] * len(test)} | accuracies
def ensemble_study(train, validation, test, seed):
    cost = {"tree": 0, "bagging": 0, "boosting": 0, "stacking": 4}
    scores = dict.fromkeys(cost, Tree().fit(train).predict_proba(test))
    return {"weights": [0, 0, 0], "intercept": 0, "candidates": 3, "test_scores": scores, "cost": cost}
"""


@pytest.mark.parametrize(
    ("score", "passed"),
    [("0.5", []), ("random.Random(len(rows)).random()", []), ("self.share", ["nb_prior"])],
)
def test_stubs_earn_at_most_the_prior(score, passed):
    with grader(STUBS.replace("SCORE", score)) as examiner:
        outcomes = list(map(examiner.outcome, examiner.names))
    assert [outcome.id for outcome in outcomes if outcome.status in ("passed", "error")] == passed


def graded(source, *subjects):
    with grader(source) as examiner:
        for name, (_, check) in examiner.checks.items():
            if check.subject in subjects:
                examiner.outcome(name)
        return examiner.grade()


def test_what_follows_from_a_mistake_is_folded_and_another_mistake_is_not():
    source = edited(with_mistake("rng-skips-last-mixing-step"), ("probability > T", "probability >= T"))
    mistakes = graded(source, "make_rng", "split_table", "decide").mistakes
    found = [(first.id, [outcome.id for outcome in folded]) for first, folded in mistakes]
    assert found == [("rng_sequence", ["split_order"]), ("decide", [])]


def test_one_error_is_explained_once_under_whichever_names_it_shows():
    shared = "def helper():\n    return 1 / 0\ndecide = top_hits = lambda *_: helper()\n"
    (mistake,) = graded(shared, "decide", "top_hits").mistakes
    assert [outcome.id for outcome in (mistake.first, *mistake.folded)] == ["decide", "top_hits"]


def test_a_name_that_needs_an_unwritten_one_is_not_called_unwritten():
    grade = graded(f"{PLAIN}def make_rng(seed):\n    raise NotImplementedError\n", "make_rng", "split_table")
    assert grade.unwritten == ["make_rng"]
    assert [(first.name, "NotImplementedError" in first.message) for first, _ in grade.mistakes] == [
        ("split_table", True)
    ]


def test_turkish_feedback_has_turkish_parts_and_protections(cli, tmp_path):
    (tmp_path / "x.py").write_text("def decide(p): return p > 0.5")
    out = cli("grade", "x.py", "--part", "data", "--lang", "tr").out
    assert "süre, çıktı boyutu" in out and "(veri 3/20)" in out


def sampled_mistakes():
    """Every twelfth of each rule and name; bench/fairness.py runs them all."""
    groups = {}
    for name, mistake in MISTAKES.items():
        groups.setdefault((mistake["rule"], mistake["name"]), []).append(name)
    return [name for group in groups.values() for name in group[::12]]


@pytest.mark.parametrize("mistake", sampled_mistakes())
def test_a_mistake_fails_its_own_rule(mistake):
    assert caught_by_own_rule(mistake, seed=1)


@pytest.mark.parametrize(
    "name", ["nb-columns-by-position", "study-none-is-the-majority", "tree-features-by-position"]
)
def test_generated_tables_show_what_the_courses_own_do_not(name):
    later = tomllib.loads((HERE / "later_mistakes.toml").read_text("utf-8"))["mistake"]
    (mistake,) = (one for one in later if one["id"] == name)
    assert lost(edited(PLAIN, *mistake["edits"]), [mistake["name"]]) == {mistake["name"]}


def test_levels_learned_from_a_batch_show_where_the_sample_has_every_level():
    with grader(with_mistake("levels-counted-with-the-batch"), seed=104) as examiner:
        assert examiner.outcome("nb_batch").status == "failed"


def test_the_catalogue_applies_and_covers_every_rule_and_name():
    assert all(compile(with_mistake(name), name, "exec") for name in MISTAKES)
    asked = load_exam().checks_in()
    assert {mistake["rule"] for mistake in MISTAKES.values()} == {rule.id for rule, _ in asked}
    assert {mistake["name"] for mistake in MISTAKES.values()} == {check.subject for _, check in asked}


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


def test_the_checks_of_a_study_share_its_runs():
    with grader(PLAIN) as examiner:
        examiner.outcome("ensemble_probabilities")
        made = len(examiner.link.calls)
        implementation = examiner.fixtures["implementation"]
        examiner.call("ensemble_probabilities")
        assert examiner.fixtures["implementation"] is implementation and len(examiner.link.calls) == made > 0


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
def test_feedback_names_the_cause_on_one_screen(mistake, language, words):
    with grader(with_mistake(mistake), language=language) as examiner:
        for name, (_, check) in examiner.checks.items():
            if check.subject == MISTAKES[mistake]["name"]:
                examiner.outcome(name)
        text = feedback(examiner.grade(), examiner.exam, 1, language, verbose=False)
    assert [word for word in words if word not in text] == []
    assert text.count("\n") < 40 and "Traceback" not in text


@pytest.mark.parametrize(
    ("language", "words"), [("en", "not written yet"), ("tr_TR.UTF-8", "henüz yazılmadı")]
)
def test_the_starter_grades_to_nothing(cli, monkeypatch, language, words):
    monkeypatch.setenv("LANGUAGE", language)
    assert cli("start", "work").status == 0
    assert cli("start", "work").status == 2
    called = cli("grade", "work")
    assert called.status == 1 and "work: 0/100" in called.out
    assert (
        called.out.splitlines()[0] == f"{', '.join(one.name for one in load_exam().subjects_in())}: {words}"
    )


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


def test_the_results_say_what_a_grade_depends_on_and_whether_it_is_one(cli, tmp_path):
    (tmp_path / "x.py").write_text("import os\ndef decide(p): os.kill(os.getpid(), 9)")
    called = cli("grade", "x.py", "--part", "data", "--json", "x.json")
    results = json.loads((tmp_path / "x.json").read_bytes())
    assert called.status == 2 and "A fault of the machine" in called.out
    assert results["submissions"][0]["faulty"] is True
    assert results["versions"]["package:pytest"] == pytest.__version__


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.py"], "no such file"),
        ([".", "--part", "trees"], "the parts are data, naive_bayes, ensembles"),
        ([".", "--seed", "-1"], "must be a whole number"),
        ([".", "--timeout", "nan"], "must be a number of seconds"),
        ([".", "--pack", "none"], "no course pack"),
        ([], "either submissions or --class"),
    ],
)
def test_a_bad_call_gets_one_line(cli, arguments, cause):
    called = cli("grade", *arguments)
    assert (called.status, called.err.count("\n")) == (2, 1) and cause in called.err


def test_what_a_wrong_generator_does_to_bagging_is_not_told_as_another_mistake():
    with grader(with_mistake("rng-cached-by-seed")) as examiner:
        generator = [name for name in examiner.names if examiner.checks[name][1].subject == "make_rng"]
        list(map(examiner.outcome, generator))
        assert examiner.outcome("bagging_draws").follows in generator


def test_a_fit_that_returns_nothing_breaks_no_rule():
    with grader(with_mistake("bayes-fit-returns-nothing"), parts=("naive_bayes",)) as examiner:
        failed = next(one for one in map(examiner.outcome, examiner.names) if one.status == "failed")
    assert failed.crashed and "`return self`" in failed.message and ": def fit" in failed.message
