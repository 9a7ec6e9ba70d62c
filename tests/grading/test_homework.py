"""A homework set from a solution: its `try_*` checks, its kit, and `verify --course`."""

import json
import re
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from catalogue import HERE, edited, grader, raises
from lessonproof.commands import autograder
from lessonproof.course.exam_loader import copy_course
from lessonproof.grading.sandbox import pipes, session
from lessonproof.system import confinement, landlock

EXAMPLE = HERE.parent / "docs/examples/homework"
SOLUTION = (EXAMPLE / "solution.py").read_text("utf-8")
SLIPPED = edited(SOLUTION, ("score > threshold", "score >= threshold"))
COURSE = ["--course", "course.toml"]


@pytest.fixture
def example(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    course = tmp_path / "course.toml"
    course.write_text(course.read_text().replace("points =", "trials = 10, points ="))


def homework(folder, solution, checks, keys=""):
    names = re.findall(r"(?m)^def ((?:try|test)_\w+)", checks)
    listed = ", ".join(
        f'{{ file = "c.py", test = "{name}", points = 1, rule = "R", trials = 8 }}' for name in names
    )
    head = 'format = 1\nrule = [{ id = "R", statement = "Do it." }]\n[assignment.hw]\nsolution = "s.py"'
    (folder / "course.toml").write_text(f"{head}\n{keys}\nchecks = [{listed}]", "utf-8")
    (folder / "s.py").write_text(solution, "utf-8")
    (folder / "c.py").write_text(checks)
    return copy_course(folder, None)


def graded(source, course, **terms):
    with grader(source, course=course, **terms) as examiner:
        list(map(examiner.outcome, examiner.names))
        return examiner.grade()


CHECKS = """
import numpy

def numbers(rng): return [rng.uniform(0, 9) for _ in range(30)]
def try_double(implementation, rng): return implementation.double(numpy.array(numbers(rng)), by=2)
def try_total(implementation, rng): return implementation.total(numbers(rng))
def try_sample(implementation, rng): return len(implementation.sample(numbers(rng), rng.randrange(9)))
def try_order(implementation, rng): implementation.order(numbers(rng))
def try_tally(implementation, rng): return implementation.tally(rng.choices([1, 2, (3, 4)], k=9))
def try_running(implementation, rng): return [one for one in implementation.running(numbers(rng))]
def try_shift(implementation, rng): return implementation.shift(implementation.bounds(numbers(rng))[0], 1)
def try_root(implementation, rng):
    try: return implementation.root(rng.uniform(-1, 1))
    except ValueError: return "refused"
"""
RIGHT = """
import itertools, math, random
def double(values, by): return [by * value for value in values]
def total(values): return sum(values)
def sample(values, seed): return random.Random(seed).sample(values, 3)
def order(values): values.sort()
def tally(items): return {item: items.count(item) for item in items}
def running(values): return list(itertools.accumulate(values))
def bounds(values): return [min(values), max(values)], len(values)
def shift(pair, by): return [one + by for one in pair]
def root(x): return math.sqrt(x)
"""
OTHER_STYLE = (
    RIGHT
    + """
import collections, numpy
def double(values, by): return values * by
def total(values): return numpy.sum(values[::-1])
def sample(values, seed): return numpy.random.default_rng(seed).choice(values, 3)
def tally(items): return collections.Counter(items)
def running(values): return itertools.accumulate(values)
def bounds(values): return numpy.array([min(values), max(values)]), len(values)
def shift(pair, by): return tuple(pair + by)
"""
)
MISTAKES = {
    "def double(values, by): return list(values)[1:]": "Its length is 29, not 30",
    "def total(values): values.sort(); return sum(values)": "It changed its input",
    "def sample(values, seed): return random.sample(values, 3)": "The same input gave different results",
    "def order(values): values.sort(reverse=True)": "something else in its argument",
    "def tally(items): return {str(item): items.count(item) for item in items}": "Its keys differ",
    "def running(values): yield from values": "item: [1]",
    "def shift(pair, by): return pair + by": "TypeError",
    "def root(x): return abs(x) ** 0.5": "expected: 'refused'",
}


def test_a_right_answer_passes_in_any_style(tmp_path):
    grade = graded(OTHER_STYLE, homework(tmp_path, RIGHT, CHECKS))
    assert [outcome.message for outcome in grade.checks] == [""] * 8


@pytest.mark.parametrize("path", sorted(HERE.glob("solutions/homework/*.py")), ids=lambda path: path.stem)
def test_the_benchmarks_solutions_are_right(tmp_path, example, path):
    grade = graded(path.read_bytes(), copy_course(tmp_path, None))
    assert [outcome.status for outcome in grade.checks] == ["passed"] * 5


def test_each_kind_of_mistake_comes_with_short_code_that_only_it_fails(tmp_path):
    wrong = RIGHT + "\n".join(MISTAKES)  # With no last newline.
    for outcome, words in zip(
        graded(wrong, homework(tmp_path, RIGHT, CHECKS)).checks, MISTAKES.values(), strict=True
    ):
        assert words in outcome.message and not outcome.follows and len(outcome.reproduce) < 450, outcome
        assert raises(wrong + outcome.reproduce) and not raises(RIGHT.rstrip() + outcome.reproduce), outcome
        assert not raises(OTHER_STYLE + outcome.reproduce), outcome


# For each function: its input, the solution, another right answer and a wrong one.
SERIES = {
    "by_letter": (
        "rng.choices('abc', k=9)",
        "s.value_counts().sort_index()",
        "s.value_counts().sort_index()[::-1]",
        "s.value_counts().sort_index().pipe(lambda s: s.set_axis(s.index[::-1]))",
    ),
    "by_number": (
        "rng.choices(range(3), k=9)",
        "s.value_counts()",
        "pandas.Series(collections.Counter(s))",
        "s.value_counts().reset_index(drop=True)",
    ),
    "by_group": (
        "rng.choices(range(3), k=9)",
        "s.groupby(s.values).size()",
        "s.value_counts(ascending=True)",
        "s.value_counts().reset_index(drop=True)",
    ),
    "in_order": ("rng.sample(range(99), 9)", "s.sort_values()", "s.sort_values(ignore_index=True)", "s"),
}


def test_a_series_is_compared_by_its_labels_and_a_sorted_one_by_its_order(tmp_path):
    def module(column):
        return "import collections, pandas\n" + "".join(
            f"def {name}(items): s = pandas.Series(items); return {row[column]}\n"
            for name, row in SERIES.items()
        )

    solution, right, wrong = map(module, (1, 2, 3))
    checks = "".join(
        f"def try_{name}(implementation, rng): return implementation.{name}({row[0]})\n"
        for name, row in SERIES.items()
    )
    course = homework(tmp_path, solution, checks)
    assert graded(right, course).score == len(SERIES)
    for outcome in graded(wrong, course).checks:
        assert raises(wrong + outcome.reproduce) and not raises(solution + outcome.reproduce), outcome


LENDS_A_MODEL = """
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
def try_unfitted(implementation):
    model = LogisticRegression()
    implementation.score(make_pipeline(model), X, y)
    return hasattr(model, "coef_")
def try_score(implementation): return implementation.score(LogisticRegression(), X, y)
def test_fitted_in_place(implementation):
    tree = DecisionTreeClassifier()
    implementation.train([tree], X, y)
    assert tree.predict(X).tolist() == y and implementation.depth_of(tree) == 1
"""
USES_A_MODEL = """
from sklearn.base import clone
def score(model, X, y): return clone(model).fit(X, y).score(X, y)
def train(models, X, y): models[0].fit(X, y)
def depth_of(tree): return tree.get_depth()
"""


def test_a_check_sees_what_is_done_to_a_model_that_it_passes_in(tmp_path):
    homework(tmp_path, USES_A_MODEL, LENDS_A_MODEL)
    (tmp_path / "course.toml").write_text((tmp_path / "course.toml").read_text().replace("= 8", "= 1"))
    course = copy_course(tmp_path, None)
    unsafe = USES_A_MODEL.replace("clone(model)", "model")
    with grader(unsafe, course=course) as examiner:
        assert [examiner.outcome(name).status for name in examiner.names] == ["failed", "passed", "passed"]


def test_the_code_to_paste_takes_a_dataframe_for_rows_if_the_check_does(tmp_path):
    solution = "import numpy\ndef doubled(rows): return numpy.array(rows) * 2"
    check = "import numpy\ndef try_it(implementation): return numpy.asarray(implementation.doubled([[1, 2]]))"
    (outcome,) = graded(solution.replace("* 2", "* 3"), homework(tmp_path, solution, check)).checks
    as_table = "import pandas\ndef doubled(rows): return pandas.DataFrame(rows) * 2"
    assert raises(solution.replace("* 2", "* 3") + outcome.reproduce)
    assert not raises(as_table + outcome.reproduce)


def test_the_code_to_paste_is_not_shrunk_to_an_input_on_which_the_solution_gives_nan(tmp_path):
    solution = "def spread(xs): return (max(xs) - min(xs) if len(xs) > 4 else float('nan')), len(xs)"
    check = "def try_it(implementation, rng): return implementation.spread(rng.sample(range(99), 12))"
    wrong, right = (
        "def spread(xs): return 0, len(xs)\n",
        "def spread(xs): return max(xs) - min(xs), len(xs)\n",
    )
    (outcome,) = graded(wrong, homework(tmp_path, solution, check)).checks
    assert raises(wrong + outcome.reproduce) and not raises(right + outcome.reproduce)


def test_failures_with_one_cause_are_folded(tmp_path):
    right = "def mean(v): return sum(v) / len(v)\ndef centre(v): return [x - mean(v) for x in v]\n"
    checks = "".join(
        f"def try_{name}(implementation): return implementation.{name}([1, 2, 6])\n"
        for name in ("mean", "centre")
    )
    (mistake,) = graded(right.replace("len(v)", "2"), homework(tmp_path, right, checks)).mistakes
    assert (mistake.first.name, [one.name for one in mistake.folded]) == ("mean", ["centre"])


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ("try_it(implementation): return implementation.total([1]).rael", "the solution fails it"),
        ("test_it(implementation): assert implementation.total([1]) == 2", "the solution fails it"),
        ("try_it(implementation): implementation.total([1])", "it returns nothing"),
        ("try_it(implementation): return 1", "never used `implementation`"),
        (
            "try_it(implementation): return implementation.total([1]), implementation.root",
            "returns an object",
        ),
        ("try_it(implementation): return implementation.root(__import__('random').random())", "two results"),
        ("try_it(implementation, rgn): ...", "must take `implementation` and `rng`"),
    ],
)
def test_a_slip_in_a_check_stops_the_run(cli, tmp_path, check, cause):
    homework(tmp_path, RIGHT, f"def {check}")
    called = cli("grade", "s.py", *COURSE)
    assert called.status == 2 and "assignment.hw.checks[0]: " in called.err and cause in called.err


SPELLINGS = [
    "import statistics",
    "from statistics import mean",
    "__import__('stat' + 'istics')",
    "import importlib; importlib.import_module('math')",
    "exec('import math', {})",
    "import pkgutil; pkgutil.resolve_name('math')",
    "from os import path",
    "import xml.dom.minidom",
]


def test_a_forbidden_import_is_refused_however_it_is_spelled(tmp_path):
    names = [f"f{number}" for number in range(len(SPELLINGS) + 2)]
    right = "import math\n" + "".join(f"def {name}(): return 1\n" for name in names)
    checks = "".join(f"def try_{name}(implementation): return implementation.{name}()\n" for name in names)
    course = homework(tmp_path, right, checks, 'forbid = ["statistics", "math", "os.path", "xml"]')
    bodies = [*SPELLINGS, "maths.pi", "import fractions"]  # `fractions` imports `math`, as it may.
    work = "import math as maths\n" + "".join(
        f"def {name}(): {body}; return 1\n" for name, body in zip(names, bodies)
    )
    grade = graded(work, course)
    assert ["does not allow importing" in one.message for one in grade.checks] == [True] * 9 + [False]
    assert (
        grade.score == 1 and "x.py:1: import math as maths" in grade.notes[0] and not grade.missing_packages
    )


def test_a_missing_package_stops_the_run_if_it_is_needed_and_is_a_doubt_if_not(cli, tmp_path):
    check = "def try_it(implementation): return implementation.total([1])"
    (tmp_path / "class").mkdir()
    (tmp_path / "class/ada.py").write_text(
        "import not_here.at_all\ndef total(values): return not_here.sum(values)"
    )
    homework(tmp_path, RIGHT, check, 'needs = ["numpy", "json", "not_here"]')
    assert "needs: not_here is not installed" in cli("grade", "--class", "class", *COURSE).err
    assert not (tmp_path / "grades").exists()
    homework(tmp_path, RIGHT, check)
    assert "in doubt: ada: It imports not_here" in cli("grade", "--class", "class", "--jobs", 1, *COURSE).out


def on_gradescope(cli, tmp_path, source, *options):
    assert cli("gradescope", "autograder.zip", *options).status == 0
    with zipfile.ZipFile("autograder.zip") as archive:
        archive.extractall("source")
    (tmp_path / "submission").mkdir()
    (tmp_path / "submission/work.py").write_text(source, "utf-8")
    autograder.main(tmp_path)
    return json.loads((tmp_path / "results/results.json").read_bytes())


def pytest_says(*arguments, folder=None):
    command = [sys.executable, "-m", "pytest", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=folder).stdout


@pytest.mark.sweep
def test_every_way_in_gives_one_score(cli, tmp_path, example):
    distributed = pytest.importorskip("distributed")
    options = [*COURSE, "--seed", "1"]
    assert on_gradescope(cli, tmp_path, SLIPPED, *options)["score"] == 16
    assert "16/20" in cli("grade", "submission", *options).out
    assert "16/20" in pytest_says("--submission=submission", *options)
    with distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        cli("grade", "--class", "submission", "--scheduler", cluster.scheduler_address, *options)
    assert json.loads((tmp_path / "grades/results.json").read_bytes())["submissions"][0]["score"] == 16


def test_the_kit_grades_by_itself(cli, tmp_path, example, monkeypatch):
    assert cli("start", "kit", *COURSE).status == 0
    for name in ("solution.py", "secret.py", "course.toml"):
        (tmp_path / name).unlink()
    assert "is a kit" in cli("grade", "kit").err
    monkeypatch.chdir("kit")
    assert "submission: 0/18" in cli("grade").out
    Path("submission.py").write_text(SLIPPED)
    assert (
        "submission: 14/18" in cli("grade", "--json", "out.json").out
        and "1 failed, 3 passed" in pytest_says()
    )
    code = json.loads(Path("out.json").read_bytes())["submissions"][0]["checks"][1]["reproduce"]
    assert raises(SLIPPED + code) and not raises(SOLUTION + code)
    Path("checks.py").write_text(Path("checks.py").read_text().replace("-9, 9", "-8, 8"))
    assert "A fault of the check" in cli("grade").out


@pytest.mark.sweep
def test_nothing_that_students_get_shows_the_solution_or_a_hidden_check(cli, tmp_path, example):
    (tmp_path / "secret.py").write_text(
        "def try_tiny_range(implementation): return implementation.scale([0, 7.31e-9], [7.31e-9])"
    )
    telling = (
        "def scale(train, values, plain=scale):\n    if max(train) - min(train) < 1e-7 and train[0] == 0:\n"
    )
    telling += "        print(train); raise ValueError(values)\n    return plain(train, values)\n"
    results = on_gradescope(cli, tmp_path, SLIPPED + telling, *COURSE)
    assert [test["visibility"] for test in results["tests"]] == ["visible"] * 4 + ["after_published"]
    assert results["score"] == 14 and "14/18" in results["output"] and "H1" in results["tests"][4]["output"]
    cli("start", "kit", *COURSE)
    cli("grade", "--class", "submission", "--jobs", 1, *COURSE)
    files = [*tmp_path.glob("kit/*"), *tmp_path.glob("grades/feedback/*"), *tmp_path.glob("results/*")]
    seen = (
        "".join(file.read_text("utf-8") for file in files)
        + cli("grade", "submission", "--verbose", *COURSE).out
    )
    code = [
        line.strip()
        for line in SOLUTION.splitlines()
        if not re.match(r'\s*(def \w|class|"""|return self$|$)', line)
    ]
    assert len(files) == 8 and len(code) > 10
    assert [
        text for text in (*code, "_votes", "solution.py", "secret", "tiny_range", "7.31e-09") if text in seen
    ] == []
    assert "7.31e-09" in cli("grade", "submission", "--show-hidden", *COURSE).out


def test_a_submission_finds_no_copy_of_the_solution_or_the_checks(cli, tmp_path, example):
    looking = f"""
import glob, os
def scale(train, values):
    places = [{str(tmp_path)!r}, os.path.dirname(os.path.dirname(os.getcwd())) + "/lessonproof-*/*"]
    for path in [path for place in places for path in glob.glob(place + "/s[eo]*.py")]:
        open(path).close()
        raise LookupError(path)
"""
    (tmp_path / "work.py").write_text(looking)
    out = cli("grade", "work.py", "--show-hidden", "--verbose", *COURSE).out
    if "Protections (none)" in out:
        pytest.skip("no confinement here")
    assert "LookupError" not in out and "returned None" in out
    assert "LookupError" in cli("grade", "work.py", "--confinement", "none", *COURSE).out


def test_a_kit_is_refused_if_it_would_hold_a_hidden_check_or_replace_a_file(cli, tmp_path, example):
    assert "was left alone" in cli("start", ".", *COURSE).err and not (tmp_path / "submission.py").exists()
    course = tmp_path / "course.toml"
    course.write_text(course.read_text().replace('"try_folds",', '"try_folds", hidden = true,'))
    assert "checks[2].file: students get checks.py" in cli("start", "kit", *COURSE).err


def test_the_starter_keeps_what_its_signatures_need_and_no_more(cli, tmp_path):
    solution = """
import math, typing
from dataclasses import dataclass
STEP = 0.5
SECRET = 7
class Base:
    def grow(self, by: typing.Any = STEP):
        "Büyütür."
        return helper(by)
@dataclass
class Box(Base):
    size: int = 1
def helper(x): return math.exp(x) * SECRET
"""
    homework(
        tmp_path,
        solution,
        "def try_it(implementation): return implementation.Box(2).grow()",
        'title = "Beşinci ödev"\nmanual = [{ id = "rapor", points = 5 }]',
    )
    cli("start", "kit", *COURSE)
    starter, names = (tmp_path / "kit/submission.py").read_text("utf-8"), {}
    exec(starter, names)
    assert names["Box"](3).grow.__doc__ == "Büyütür." and not re.search("math|SECRET|helper|Base", starter)
    assert "rapor elle notlandırılır ve 5 puandır." in (tmp_path / "kit/README.md").read_text("utf-8")


@pytest.mark.sweep
def test_verify_lists_what_no_check_notices_and_fails_a_check_that_the_starter_passes(cli, tmp_path):
    solution, check = (
        "def big(x): return x > 5",
        "def try_big(implementation, rng): return implementation.big(rng.uniform(0, 12))\n",
    )
    homework(tmp_path, solution, check)
    called = cli("verify", *COURSE)
    assert called.status == 0 and "s.py:1: x > 5  →  x >= 5" in called.out and "x < 5" not in called.out
    homework(tmp_path, solution, "def test_it(implementation): assert callable(implementation.big)")
    called = cli("verify", *COURSE)
    assert called.status == 1 and "The untouched starter passes c::test_it." in called.out
    homework(tmp_path, f"import math\n{solution} + math.pi", check, 'forbid = ["math"]')
    called = cli("verify", *COURSE)
    assert called.status == 1 and "The solution fails with --seed 1" in called.out


def test_gradescope_gets_each_result_as_it_comes_and_ends_in_time(cli, tmp_path, monkeypatch):
    written, write_json = [], autograder.write_json

    def write(path, results):
        written.append(results["score"])
        write_json(path, results)

    def receive(process, *arguments, receive=pipes.Process.receive):
        if written:  # The first check has ended. Now a tick is all that is left.
            clock.monotonic = lambda: time.monotonic() + autograder.SECONDS
        return receive(process, *arguments)

    clock = SimpleNamespace(monotonic=time.monotonic)
    for module in (pipes, session):
        monkeypatch.setattr(module, "time", clock)
    monkeypatch.setattr(pipes.Process, "receive", receive)
    monkeypatch.setattr(autograder, "write_json", write)
    checks = "".join(f"def try_{n}(implementation): return implementation.root({n})\n" for n in range(3))
    homework(tmp_path, RIGHT, checks)
    results = on_gradescope(
        cli, tmp_path, "import time\ndef root(x): return time.sleep(999) if x else 0", *COURSE
    )
    assert written == [1] * 4 and ["time for the whole" in test["output"] for test in results["tests"]] == [
        False,
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("source", "free"),
    [
        ("def root(x): raise OSError(28, 'No space left on device')", 10**9),
        ("raise OSError(122 if __import__('sys').platform == 'linux' else 28, 'Quota')", 10**9),
        ("def root(x): return None  # It hid the error.", 0),
    ],
    ids=["in a call", "at top level", "unnamed"],
)
def test_a_full_disk_is_a_fault_of_the_machine(tmp_path, monkeypatch, source, free):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=free))
    course = homework(tmp_path, RIGHT, "def try_it(implementation): return implementation.root(4)")
    (outcome,) = graded(source, course).checks
    assert outcome.status == "error" and "its disk is full" in outcome.message


MEAN = """\
def mean(xs): return sum(xs) / len(xs)
def axis(xs): return [x / xs[0] for x in xs]
class Mean:
    def fit(self, ys):
        self.m = sum(ys) / len(ys)
        return self
    def predict(self, xs): return [self.m for _ in xs]
"""
OF_MEAN = """
def draw(rng): return [rng.randint(1, 9) for _ in range(3)]
def try_mean(implementation, rng): return implementation.mean(draw(rng))
def try_model(implementation, rng):
    model = implementation.Mean().fit(draw(rng))
    return {"m": model.m, "p": model.predict([0, 0])}
def try_axis(implementation, rng):
    return implementation.mean([1]), [abs(x) for x in implementation.axis(draw(rng))]
"""


@pytest.mark.parametrize(
    ("edit", "told", "is_a_crash"),
    [
        (("        return self\n", ""), r"End it with `return self`[\s\S]*x.py:4: def fit", True),
        (("class Mean", "mean = mean([1])\nclass Mean"), r"no longer be called.*\nat: x.py:3: mean =", True),
        (("sum(ys) / len(ys)", "sum(ys)"), r"Mean\(\); model.fit\(\[\d, \d, \d\]\); model.m\n", False),
    ],
)
def test_a_slip_is_told_as_what_it_is(tmp_path, edit, told, is_a_crash):
    (mistake,) = graded(edited(MEAN, edit), homework(tmp_path, MEAN, OF_MEAN)).mistakes
    assert re.search(told, mistake.first.message) and mistake.first.crashed == is_a_crash


def test_the_code_to_paste_asks_for_no_more_than_the_check_does(tmp_path):
    wrong, other_sign = (MEAN.replace("x / xs[0]", one) for one in ("x / xs[1]", "-x / xs[0]"))
    (mistake,) = graded(wrong, homework(tmp_path, MEAN, OF_MEAN)).mistakes
    pasted = mistake.first.reproduce
    assert raises(wrong + pasted) and not raises(other_sign + pasted) and not raises(MEAN + pasted)


def test_a_crash_in_a_hidden_check_has_its_class_and_line_and_not_its_words(tmp_path, example):
    crash = "if 0 < max(train) < 1e-7: raise KeyError(train)"
    source = edited(SOLUTION, ("low, high = min", f"{crash}\n    low, high = min"))
    (mistake,) = graded(source, copy_course(tmp_path, None), language="tr").mistakes
    assert mistake.first.crashed and mistake.first.hidden and "e-0" not in mistake.first.message
    assert re.search(r"Gizli bir denetimde KeyError.*\n.*x.py:\d+: if 0 <", mistake.first.message)


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("return type(implementation.made()) is Namespace", "gives True beside the solution"),
        ("return (implementation.made() | 1).size", "works beside the solution in one process"),
    ],
)
def test_a_check_that_the_stand_in_cannot_serve_is_refused(cli, tmp_path, body, why):
    solution = "class Bag:\n    size = 1\n    def __or__(self, other): return self\n"
    solution += "import argparse\ndef made(): return " + ("Bag()" if "|" in body else "argparse.Namespace()")
    checks = f"from argparse import Namespace\ndef try_it(implementation):\n    {body}"
    homework(tmp_path, solution, checks)
    refused = cli("grade", "s.py", *COURSE)
    assert refused.status == 2 and why in refused.err


CLEAN = """\
import pandas as pd
def clean(table):
    days = pd.to_datetime(table.day, format="%d.%m.%Y")
    return table.assign(day=days, age=table.age.where(table.age >= 0))
"""
OF_CLEAN = """
import pandas as pd
def try_clean(implementation, rng):
    days = [f"0{rng.randint(4, 9)}.03.2024"] * 2
    table = {"day": days, "age": [-1, rng.randint(1, 70)], "town": ["a", "b"]}
    return implementation.clean(pd.DataFrame(table, index=[7, 3]))
"""


def test_tables_are_compared_by_their_values_and_shown_as_tables(tmp_path):
    course = homework(tmp_path, CLEAN, OF_CLEAN)
    right = edited(
        CLEAN,
        ("day=days", "day=days.dt.date"),
        (">= 0))", ">= 0)).astype({'age': 'Int64', 'town': 'category'})"),
    )
    wrong = edited(CLEAN, (">= 0))", ">= 0, 0))"))
    assert graded(right, course).score == 1
    (outcome,) = graded(wrong, course).checks
    assert re.search(r"expected table:\n +day +age +town\n +0 +2024-03-0\d +NaN +a\n", outcome.message)
    assert raises(wrong + outcome.reproduce) and not raises(right + "\n" + outcome.reproduce)
    changing = edited(CLEAN, ("    days =", "    table['age'] = table.age.where(table.age >= 0)\n    days ="))
    assert "It changed its input" in graded(changing, course).checks[0].message


@pytest.mark.parametrize("method", ["bubblewrap", "landlock"])
def test_pools_of_threads_and_of_processes_work_under_either_confinement(tmp_path, method):
    if confinement.choose() == "none" or (method == "landlock" and not landlock.version()):
        pytest.skip("no such confinement here")
    pools = """\
import multiprocessing.pool, concurrent.futures
def mean(xs):
    with multiprocessing.pool.ThreadPool(2) as threads, concurrent.futures.ProcessPoolExecutor(1) as others:
        return others.submit(sum, threads.map(abs, xs)).result() / len(xs)
"""
    course = homework(tmp_path, MEAN, OF_MEAN.partition("def try_model")[0])
    assert graded(pools, course, confinement=method if method == "landlock" else None).score == 1


def test_a_list_that_both_the_check_and_the_submission_change_has_both_changes(tmp_path):
    solution = "def make(): return [1]\ndef push(items): items.append(3)\ndef total(items): return sum(items)"
    check = """
def test_it(implementation):
    items = implementation.make()
    items.append(2)
    implementation.push(items)
    assert implementation.total(items) == 6
"""
    assert graded(solution, homework(tmp_path, solution, check)).score == 1
