"""A figure that varies hides no other, and one cause is one warning."""

from pathlib import Path

import pytest

from lessonproof.lesson.model.findings import collect
from lessonproof.lesson.output.run_findings import judge_run
from lessonproof.lesson.output.steadiness import may_vary, with_unsteady
from lessonproof.lesson.read.formats import read_lesson
from lessonproof.lesson.run.runs import Result, Run
from lessonproof.system.ipynb import Output

CLOCK, RANDOM = "print(time.time())", "print(random.random())"


def lesson_of(*blocks):
    text = "".join(f"```python\n{code}\n```\n```text\n{shown}\n```\n" for code, shown in blocks)
    return read_lesson(Path("a.md"), text.encode())


def report_of(lesson, *printings):
    """Each printing is one run: a text for each block."""
    first, *repeats = (
        Run(tuple(Result((Output("stream", "stdout", text),)) for text in texts)) for texts in printings
    )
    return collect("a.md", judge_run(lesson, with_unsteady(lesson, first, repeats)), strict=False)


@pytest.mark.parametrize(
    ("code", "written", "first", "second"),
    [
        (CLOCK, "accuracy {}, took 0.13 s", "accuracy 0.72, took 0.21 s", "accuracy 0.72, took 0.25 s"),
        (CLOCK, "took 1.2 s: {}", "took 15 ms: 0.72", "took 15 ms: 0.72"),
        (CLOCK, "09:10:11 acc={}", "15:01:20 acc=0.72", "15:01:21 acc=0.72"),
        (CLOCK, "knn {} 0.3\nsvm 0.6 0.9", "knn 0.72 0.1\nsvm 0.6 0.4", "knn 0.72 0.2\nsvm 0.6 0.5"),
        (RANDOM, "run 77ab: {}", "run f3c9e1: 0.72", "run 0e12: 0.72"),
        (RANDOM, "try 1\nbest {}", "try 1\ntry 2\nbest 0.72", "try 1\ntry 2\ntry 3\nbest 0.72"),
        (RANDOM, "[4] {}", "[1, 2] 0.72", "[1, 2, 3] 0.72"),
        (RANDOM, "[1 1 1] {}", "[0 0 1] 0.72", "[0 1 0] 0.72"),
        (RANDOM, "Ayşe Can {}", "Ali 0.72", "Deniz 0.72"),
    ],
)
def test_the_steady_figure_beside_one_that_varies_is_checked(code, written, first, second):
    right, stale = (
        report_of(lesson_of((code, written.format(one))), [first], [second]) for one in (0.72, 0.85)
    )
    assert [finding.kind for finding in right.findings] == ["unsteady-output"]
    assert right.counts()["verified"] >= 1
    (error,) = (finding for finding in stale.findings if finding.severity == "error")
    assert "written 0.85, computed 0.72" in str(error.message) and not stale.refreshes


def test_a_line_that_is_missing_beside_a_time_is_stale():
    report = report_of(lesson_of((CLOCK, "took 3 s")), ["rows 9\ntook 1 s"], ["rows 9\ntook 2 s"])
    assert not report.ok


def warnings_of(*sources):
    lesson = lesson_of(*((code, "0") for code in sources))
    report = report_of(lesson, ["1"] * len(sources), ["2"] * len(sources))
    return [(finding.line, str(finding.message).partition("(blocks: ")[2]) for finding in report.findings]


def test_one_unseeded_split_is_one_warning_at_its_line():
    split = "rng = default_rng(1)\nx = rng.permutation(9)\na, b = train_test_split(x)\nprint(a)"
    later = ["model = Tree(random_state=0)\nmodel.fit(a)\nprint(model.n)", *["print(model.score(b))"] * 8]
    assert warnings_of(split, *later) == [(4, "10); the likely cause is random numbers with no seed")]


def test_each_cause_has_its_own_warning_and_one_missing_seed_is_one_cause():
    assert warnings_of(
        RANDOM, "%matplotlib inline\nstart = time.time()\nprint(start)", "print(rows.sample(3))"
    ) == [
        (2, "2); the likely cause is random numbers with no seed"),
        (9, "1); the likely cause is the clock"),
    ]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("random.seed(1)\nrandom.random()", False),
        ("rng = random.Random(1)\nrng.shuffle(rows)", False),
        ("train_test_split(x, random_state=1)\nRandomForestClassifier()", True),
        ("KFold(shuffle=True)", True),
        ("# random.random()", False),
    ],
)
def test_whether_two_runs_may_agree_by_chance(code, expected):
    assert may_vary(lesson_of((code, "0"))) == expected


def test_a_drift_is_said_once():
    lesson = lesson_of(*[("f()", "0.3"), ("f()", "[1.5]")] * 3)
    report = report_of(lesson, ["0.30000000000000004", "[np.float64(1.5)]"] * 3)
    assert [(one.kind, one.severity, str(one.message)[-3:]) for one in report.findings] == [
        ("float-digits", "note", " 2)"),
        ("library-spelling", "warning", " 2)"),
    ]
