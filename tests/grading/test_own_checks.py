"""A course's own checks are ordinary pytest tests, and give one score by every way in."""

import json
import subprocess
import sys
import textwrap
import zipfile

import pytest
from markupsafe import Markup

from catalogue import grader, with_mistake
from lessonproof.commands import autograder
from lessonproof.course.exam_loader import copy_course

RULE = '[[rule]]\nid = "R1"\nstatement = "Learn from training alone."\n'
WORK = """
import itertools; from collections import Counter, namedtuple
import numpy as np

LIMIT = 3

def count(words, *, least=1):
    if not words:
        raise UnicodeError("no words")  # A kind of ValueError.
    return Counter(word for word in words if words.count(word) >= least), np.array([len(words)])

def share(counts, total, word):
    return counts[word] / total.sum()

def spoil(rows):
    rows[0]["seen"] = True

def nothing():
    pass

def hang():
    while True: pass

def one_hot(labels):
    return np.eye(3)[labels]

def span(values):
    return namedtuple("Span", "low count")(min(values), len(values))

def powers():
    yield from (2**n for n in itertools.count())

class Mean:
    def fit(self, values):
        self.mean_ = sum(values) / len(values)
        return self

    def __array__(self):
        return np.array([self.mean_])

def centre(model, value):
    return value - model.mean_

class Anything:
    __eq__ = lambda self, other: True
"""
PASSING = """
import numpy, pytest
from hypothesis import given, strategies
from tools import WORDS

@pytest.fixture
def counted(implementation):
    return implementation.count(WORDS, least=2)

def test_keys_and_tuples_come_through(counted):
    assert counted == ({(1, "a"): 2}, [3]) and counted[1] == (3,)

@pytest.mark.parametrize(("word", "share"), [((1, "a"), 2 / 3), ("unseen", 0)])
def test_a_counter_and_an_array_go_back_as_they_were(implementation, counted, word, share):
    assert implementation.share(*counted, word) == pytest.approx(share)

class TestObjects:
    def test_they_stay_in_the_child(self, implementation):
        model = implementation.Mean()
        assert model.fit([1, 3]) is model and not hasattr(model, "other")
        assert numpy.asarray(model).tolist() == [2]
        assert (model.mean_, implementation.centre(model, 5), implementation.LIMIT) == (2, 3, 3)

def test_an_array_may_be_taken_for_a_list(implementation):
    table = implementation.one_hot([0, 2])
    assert table == [[1, 0, 0], [0, 0, 1]] and table != [] and table.shape == (2, 3)

def test_a_named_tuple_and_a_counter_keep_their_ways(implementation, counted):
    span = implementation.span([4, 1])
    assert (span.low, span.count, span, span._asdict()) == (1, 2, (1, 2), {"low": 1, "count": 2})
    assert counted[0]["unseen"] == 0 and counted[0].most_common(1) == [((1, "a"), 2)]

def test_a_generator_need_not_end(implementation):
    powers = implementation.powers()
    assert (next(powers), [power for _, power in zip("ab", powers)], next(powers)) == (1, [2, 4], 8)

def test_an_exception_keeps_its_class(implementation):
    with pytest.raises(ValueError, match="no words"):
        implementation.count([])

@given(strategies.integers(1, 3))
def test_hypothesis_works(implementation, size):
    assert implementation.count(["a"] * size)[1] == [size]
"""
OTHERS = {
    "assert (2 * implementation.one_hot([0, 2])[:, 2]).tolist() == [0, 2]": ("passed", ""),
    "assert isinstance(implementation.one_hot([0]), list)": ("failed", "isinstance"),
    "assert implementation.Anything() == 4": ("failed", "assert <Anything> == 4"),
    "assert implementation.LIMIT == 4": ("failed", "assert 3 == 4"),
    "rows = [{}]; implementation.spoil(rows); assert rows == [{}]": ("failed", "'seen': True"),
    "len(implementation.nothing())": ("failed", "input: nothing()"),
    "implementation.count([])": ("failed", "x.py:9"),
    "implementation.absent()": ("failed", "absent is not written yet"),
    "implementation.hang()": ("failed", "time limit"),
    "implementation.nothing(); typo": ("error", "NameError"),
    "assert implementation.LIMIT == sys.maxsiez": ("error", "maxsiez"),
    "limit = implementation.LIMIT; right = {'a': 3}; assert limit == right['b']": ("error", "KeyError"),
    "limit = implementation.LIMIT; assert limit == round(3, digits=1)": ("error", "TypeError"),
    "got = []; got.append(implementation.nothing()); (one,) = got; one[0]": ("failed", "returned None"),
    "low, high = implementation.one_hot([0])": ("failed", "ValueError"),
    "implementation.count(lambda: 1)": ("error", "cannot be passed"),
    "assert True": ("error", "never used `implementation`"),
    "__import__('pytest').skip()": ("error", "was skipped"),
}


def test_what_a_check_may_do_and_whose_fault_a_failure_is(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "--collect-only")
    tests = [f"def test_{number}(implementation): {body}\n" for number, body in enumerate(OTHERS)]
    checks = [f'file = "b.py", test = "test_{number}"' for number in range(len(tests))] + ['file = "a.py"']
    listed = ", ".join(f'{{ {check}, points = 1, rule = "R1" }}' for check in checks)
    files = {
        "course.toml": f'format = 1\n{RULE}[assignment.hw]\nfiles = ["tools.py"]\nchecks = [{listed}]',
        "a.py": PASSING,
        "b.py": "import sys\n" + "".join(tests),
        "tools.py": "WORDS = [(1, 'a'), (1, 'a'), 'b']",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with grader(WORK, course=copy_course(tmp_path, None), timeout=1) as examiner:
        *others, passing = map(examiner.outcome, examiner.names)
    assert (passing.status, passing.message) == ("passed", "")
    for outcome, (status, words) in zip(others, OTHERS.values(), strict=True):
        assert outcome.status == status and words in outcome.message, outcome
    assert "tools" not in sys.modules


def test_a_check_may_add_a_line_to_the_report_unless_it_is_hidden(cli, tmp_path):
    listed = [
        f'{{ file = "{name}.py", points = 1, rule = "R1", hidden = {name} }}' for name in ("true", "false")
    ]
    (tmp_path / "course.toml").write_text(
        f"format = 1\n{RULE}[assignment.hw]\nchecks = [{', '.join(listed)}]"
    )
    for name, word in (("true", "hidden"), ("false", "shown")):
        (tmp_path / f"{name}.py").write_text(
            "from lessonproof.kit import Text\ndef test_it(implementation, inform):\n"
            f"    inform(Text(f'{word} limit {{implementation.LIMIT}}', 'sınır'))",
            "utf-8",
        )
    (tmp_path / "work.py").write_text("LIMIT = 3")
    out = cli("grade", "work.py", "--course", "course.toml", "--lang", "en").out
    assert "shown limit 3" in out and "hidden limit" not in out and "2/2" in out


@pytest.fixture
def homework(tmp_path):
    """A submission with one mistake in the pack's part, and the course's own function right."""
    assignment = """
        [assignment.hw]
        points = { decide = 6, make_rng = 34 }
        checks = [{ file = "test_mine.py", points = 10, rule = "R1" }]
    """
    (tmp_path / "course.toml").write_text(f'format = 1\nextends = "m27"\n{RULE}{textwrap.dedent(assignment)}')
    (tmp_path / "test_mine.py").write_text("def test_it(implementation): assert implementation.half(4) == 2")
    (tmp_path / "submission").mkdir()
    source = with_mistake("decide-half-is-positive") + "\ndef half(x): return x / 2\n"
    (tmp_path / "submission/al.py").write_text(source, "utf-8")
    return ["--course", "course.toml", "--seed", "1"]


def test_grade_pytest_and_gradescope_give_one_score(cli, tmp_path, homework):
    score = "44/50 (data 34/40, hw 10/10)"
    assert score in cli("grade", "submission", *homework).out
    command = [sys.executable, "-m", "pytest", "--submission=submission", *homework]
    assert score in subprocess.run(command, capture_output=True, encoding="utf-8").stdout
    assert cli("gradescope", "autograder.zip", *homework).status == 0
    with zipfile.ZipFile("autograder.zip") as archive:
        archive.extractall("source")
    (tmp_path / "test_mine.py").unlink()
    autograder.main(tmp_path)
    results = json.loads((tmp_path / "results/results.json").read_bytes())
    assert results["score"] == 44 and score in results["output"]


def test_a_change_to_the_checks_grades_the_class_again(cli, tmp_path, homework):
    def run():
        called = cli("grade", "--class", "submission", "--part", "hw", "--jobs", "1", *homework)
        results = json.loads((tmp_path / "grades/results.json").read_bytes())
        return results["submissions"][0]["score"], "1 unchanged" in called.out

    assert [run(), run()] == [(10, False), (10, True)]
    (tmp_path / "test_mine.py").write_text("def test_it(implementation): assert implementation.half(4) == 3")
    assert run() == (0, False)
    (page,) = tmp_path.glob("grades/feedback/*")
    assert "--course course.toml --assignment hw --part hw" in Markup(page.read_text("utf-8")).striptags()


def test_a_typo_in_a_check_is_named_to_the_instructor(cli, tmp_path, homework):
    test = "import pytest\ndef test_it(implementation): assert implementation.half(4) == pytest.aprox(2)"
    (tmp_path / "test_mine.py").write_text(test)
    out = cli("grade", "--class", "submission", "--part", "hw", "--jobs", "1", *homework).out
    assert "Needs attention (1)" in out and "A fault of the check" in out and "aprox" in out


def test_the_starter_has_the_assignments_names_alone(cli, tmp_path, homework):
    assert cli("start", "work", *homework[:2]).status == 0
    names = {}
    exec((tmp_path / "work/submission.py").read_text("utf-8"), names)
    assert {"decide", "half"} <= set(names) and "Tree" not in names
    assert "work: 0/50" in cli("grade", "work", "--part", "hw", "--part", "data", *homework).out


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def test_it(:", "SyntaxError"),
        ("import tools", "No module named 'tools'"),
        ("def check(implementation): ...", "holds no test"),
        ("def test_it(implementaton): ...", "no fixture is named `implementaton`"),
    ],
)
def test_a_check_that_cannot_run_stops_the_grading(cli, tmp_path, homework, source, cause):
    (tmp_path / "test_mine.py").write_text(source)
    called = cli("grade", "submission", *homework)
    assert (
        called.status == 2 and "course.toml: assignment.hw.checks[0]: " in called.err and cause in called.err
    )
