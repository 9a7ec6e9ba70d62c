"""The own run is the author's program. Whatever goes wrong in a traced run costs the leak check alone."""

import socket
import subprocess
import sys

import pytest

from lessonproof.lesson.leaks.signs_of_split import may_hold_rows_out
from lessonproof.lesson.read.formats import read_lesson
from lessonproof.lesson.run.process import Child
from lessonproof.lesson.run.runner import Runner

SPLIT = "rows = [n * 1.5 for n in range(40)]\ntrain, test = rows[:30], rows[30:]\n"
# Each lesson is a list of blocks.
LESSONS = {
    "source": [
        "import inspect\ndef half(x):\n    print(x)\n    return x / 2",
        "class Box:\n    size = 3\n    def volume(self):\n        return self.size ** 3",
        "print(inspect.getsource(half), inspect.getsource(Box), inspect.getsource(Box.volume))",
    ],
    "bytecode": [
        "def total(n):\n    s = 0\n    for i in range(n):\n        s += i\n    print(s)\n    return s",
        "code = total.__code__\nprint(code.co_names, code.co_consts, code.co_varnames, len(code.co_code))",
        "import types\ntypes.FunctionType(code, {'__builtins__': {'range': range, 'print': print}})(5)",
    ],
    "names": [
        "import builtins\nx = 1\nprint([name for name in dir() if name[0] != '_'])",
        "print([name for name in (*globals(), *dir(builtins)) if 'lessonproof' in name])",
    ],
    "references": [
        "import sys, weakref\nclass Node:\n    def __del__(self):\n        print('freed')\nnode = Node()",
        "link = weakref.ref(node)\nprint(sys.getrefcount(node))\nnode",
        "del node\nprint(link())",
    ],
    "methods that count their calls": [
        "calls = []\nclass Rows(list):\n"
        + "".join(
            f"    def {name}(*a):\n        calls.append('{name}')\n        return list.{name}(*a)\n"
            for name in ("__len__", "__iter__", "__repr__", "__reduce_ex__", "__getattribute__")
        ),
        "class Score(float):\n    def __float__(self):\n        calls.append('float')\n        return 1.0",
        "table, score = Rows(range(20)), Score(0.5)\ntable",
        "print(score)\ntable",
        "print(calls)",
    ],
    "warnings": [
        "import warnings\nimport pandas as pd\nframe = pd.DataFrame([[1, 2], [3, 4]], columns=['a', 'b'])",
        "twins = frame.set_axis(['a', 'a'], axis=1)\nwith warnings.catch_warnings(record=True) as caught:\n"
        "    warnings.simplefilter('always')\n    frame['a'][0] = 9\n    print(twins)\n"
        "print([one.category.__name__ for one in caught])",
    ],
    "tracebacks": [
        "import sys, traceback\ndef fail():\n    return 1 / 0",
        "try:\n    fail()\nexcept ZeroDivisionError as error:\n"
        "    print([(one.name, one.lineno, one.line) for one in traceback.extract_tb(error.__traceback__)])",
    ],
    "a future import": [
        "from __future__ import annotations",
        "def typed(x: Unknown): pass\nprint(typed.__annotations__)",
    ],
    "its own folder": ["from pathlib import Path\nprint(Path(__file__).parent == Path.cwd())"],
    "the terminal's width": ["import shutil\nprint(*shutil.get_terminal_size())"],
    "global generators": ["import random\nrandom.seed(3)", "print(random.random(), random.random())"],
}


def fenced(code, shown=None):
    return f"```python\n{code}\n```\n\n" + (f"```text\n{shown}\n```\n\n" if shown else "")


def printed_by(blocks, folder):
    """By each block, under plain Python. One file holds them all, line for line."""
    printed = [""]
    for count in range(1, len(blocks) + 1):
        (folder / "plain.py").write_text("\n".join([*blocks[:count], "__import__('os')._exit(0)"]))
        ran = subprocess.run([sys.executable, "-u", "plain.py"], cwd=folder, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        printed.append(ran.stdout)
    return [after.removeprefix(before).rstrip() for before, after in zip(printed, printed[1:])]


@pytest.mark.parametrize("name", LESSONS)
def test_check_finds_what_plain_python_prints(check_text, tmp_path, monkeypatch, name):
    for variable in ("COLUMNS", "LINES"):
        monkeypatch.delenv(variable, raising=False)
    blocks = [block.rstrip() for block in LESSONS[name]]
    blocks[-1] += "\n" + SPLIT.rstrip()  # So that it is traced too.
    text = "".join(map(fenced, blocks, printed_by(blocks, tmp_path)))
    monkeypatch.setenv("COLUMNS", "200")
    result = check_text(text, "--fix", "--strict")
    assert {one["kind"] for one in result["findings"]} <= {"leaks-unchecked"}
    assert result["ok"] and (tmp_path / "lesson.md").read_text() == text


@pytest.mark.parametrize(
    ("code", "line"),
    [("x = 1\nreturn x", 2), ("x = (\n\n1 1)", 3), ("\nfail()", 2), ("def f():\n 1 / 0\nf()", 2)],
)
def test_a_crash_is_at_its_line_in_a_later_block(check_text, code, line):
    first = fenced("def fail():\n    1 / 0\nprint(1)", "1")
    (error,) = check_text(first + fenced(code))["error"]
    assert error["line"] == first.count("\n") + 1 + line


IS_TRACED = "any('tracer' in name for name in globals())"
LEDGER = 'format = 2\n[observe]\nsplits = { train = "train", test = "test" }\n'


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (f"if {IS_TRACED}: raise MemoryError('no room')", "the code raised MemoryError: no room"),
        (f"if {IS_TRACED}: __import__('os')._exit(3)", "the code ended the interpreter"),
        (f"while {IS_TRACED}: pass", "ran past the time limit"),
        ("if rows[-1] != 58.5: raise ValueError('other rows')", "ValueError: other rows"),
    ],
)
def test_trouble_in_a_traced_run_costs_the_leak_check_alone(check_text, tmp_path, trouble, cause):
    (tmp_path / "lesson.ledger.toml").write_text(LEDGER)
    result = check_text(fenced(f"{SPLIT}{trouble}\nprint(7)", "7"), "--timeout", "2")
    (finding,) = result["findings"]
    assert result["ok"] and finding["kind"] == "leaks-unchecked" and cause in finding["message"]


def test_waiting_for_a_core_that_a_further_run_has_does_not_use_up_the_time_limit(check_text, monkeypatch):
    monkeypatch.setattr(Child, "activity", lambda _: (0, True))
    slow = fenced("import time\ntime.sleep(1.3)\nprint(7)", "7")
    assert check_text(slow, "--timeout", "1")["error"][0]["kind"] == "stopped"
    monkeypatch.setattr(Runner, "has_further_runs", lambda _: True)
    assert check_text(slow, "--timeout", "1")["ok"]


def test_a_further_run_leaves_a_fixed_port_to_the_own_run(check_text):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    code = f"{SPLIT}import socket, time\ntime.sleep(0 if {IS_TRACED} else 0.5)\n"
    code += f"server = socket.create_server({address})\ntime.sleep(9 if {IS_TRACED} else 0)\nprint(7)"
    result = check_text(fenced(code, "7"))
    assert result["ok"] and f"would take the port {address[1]}" in result["note"][0]["message"]


LEAKY = "rows = [n * 37 % 41 + 0.5 for n in range(40)]\n"
LEAKY += "middle = sum(rows) / 40\nrows = [x - middle for x in rows]\n"


def test_a_watched_run_that_met_the_own_runs_files_is_made_again(cli, tmp_path):
    code = f"import os, time\nos.mkdir('../busy')\n{LEAKY}train, test = rows[:30], rows[30:]\n"
    code += f"time.sleep(0 if {IS_TRACED} else 1)\nos.rmdir('../busy')\nprint(7)"
    (tmp_path / "week").mkdir()
    (tmp_path / "week/a.md").write_text(fenced(code, "7"))
    assert "[leak]" in cli("check", "week/a.md").out


def test_a_temporary_file_costs_no_second_search_for_leaks(check_text, monkeypatch):
    further, jobs = Runner.further, []

    def counted(runner, *arguments, **options):
        jobs.append(arguments)
        return further(runner, *arguments, **options)

    monkeypatch.setattr(Runner, "further", counted)
    check_text(fenced(f"{SPLIT}print(7)", "7"))
    plain = len(jobs)
    check_text(fenced(f"import tempfile\ntempfile.NamedTemporaryFile().close()\n{SPLIT}print(7)", "7"))
    assert len(jobs) == 2 * plain > 0


def test_parts_that_only_their_sizes_give_away_are_traced(check_text):
    code = f"{LEAKY}def part(start, end):\n    return rows[start:end]\n"
    code += "a = part(0, 30)\nb = part(30, 40)\nprint(7)"
    assert [one["kind"] for one in check_text(fenced(code, "7"))["findings"]] == ["leak"]


def test_adopt_says_that_a_run_was_refused(cli, tmp_path):
    code = f"{SPLIT}import subprocess, sys\nsubprocess.run([sys.executable, '-c', ''])\nprint(7)"
    (tmp_path / "a.md").write_text(fenced(code, "7"))
    said = cli("adopt", "a.md", "--confinement", "none").out
    assert "the code starts another program" in said and "No held-out set" not in said


def test_a_lesson_with_no_sign_of_a_split_is_run_once(check_text, monkeypatch):
    monkeypatch.delattr(Runner, "further")
    assert check_text(fenced("rows = list(range(40))\nprint(sum(rows[:5]))", "10"))["findings"] == []


@pytest.mark.parametrize(
    ("code", "may_split"),
    [
        ("early, late = rows[:30], rows[30:]", True),
        ("a = frame[frame.year < 2020]\nb = frame[frame.year >= 2020]", True),
        ("few = frame.sample(20)\nmost = frame.drop(few.index)", True),
        ("a = [r for r in rows if r.id % 5]\nb = [r for r in rows if not r.id % 5]", True),
        ("for row in rows:\n    (a if draw() < 0.8 else b).append(row)", True),
        ("a, b = helper.divide(rows)", True),
        ("parts = np.split(rows, [80])", True),
        ("%%time\nmodel.fit(X, y)", True),
        ("sinama = oku('b.csv')", True),
        ("frame = frame[frame.x > 0]\nprint(frame[['a', 'b']].mean(), frame['c'].sum())", False),
        ("figure, axes = plt.subplots()\nwords = text.split()\nfolder, profit, seen = 1, 2, 3", False),
    ],
)
def test_the_signs_of_a_split(tmp_path, code, may_split):
    assert may_hold_rows_out(read_lesson(tmp_path / "a.md", fenced(code).encode())) == may_split


@pytest.mark.parametrize(
    ("says", "source"),
    [
        ("0.0317", 'printed("forest") - printed("baseline")'),
        ("0.78968", 'printed("forest")'),
        ("0.7897", 'printed("forest", code="score")'),
    ],
)
def test_a_source_that_needs_what_a_function_kept_to_itself_is_asked_about(
    check_text, tmp_path, says, source
):
    code = "def show(name, score):\n    print(f'{name} {score:.4f}')\n"
    code += "show('forest', 199 / 252)\nshow('baseline', 191 / 252)"
    text = fenced(code, "forest 0.7897\nbaseline 0.7579") + f"It comes to {says}.\n"
    ledger = f"[[sentence]]\ntext = 'It comes to {says}.'\nnumbers = [{{says = '{says}', is = '{source}'}}]\n"
    (tmp_path / "lesson.ledger.toml").write_text("format = 2\n" + ledger)
    assert [one["kind"] for one in check_text(text, "--fix")["error"]] == ["question"]
    assert (tmp_path / "lesson.md").read_text() == text
