"""Whatever a submission does or is saved as, it gets its right grade and leaves nothing behind."""

import json
import socket
import time

import psutil
import pytest

import m27_reference
from catalogue import PLAIN, grader, zipped
from lessonproof.grading.sandbox import clock, pipes
from lessonproof.system import confinement
from lessonproof.system.errors import InputError

QUICK = ["decide", "rng_sequence", "top_hits"]
SLOW_ONCE = "def decide(p, waits=[1]):\n    time.sleep(waits.pop() if waits else 0)\n    return late(p)\n"


def outcomes(source, **terms):
    with grader(source, **terms) as examiner:
        results = [examiner.outcome(name) for name in QUICK]
        return [result.status for result in results], results[0].message, examiner.grade()


def decide_does(*lines):
    return PLAIN + "\ndef decide(probability):\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("while True: pass", "time limit of 0.3 s: an endless loop"),
        ("import time; time.sleep(1000)", "It waited past the time limit"),
        ("return bytearray(10**10)", "out of memory"),
        ("import ctypes; ctypes.string_at(0)", "SIGSEGV"),
        ("import os; os._exit(0)", "exit status 0"),
        ("raise SystemExit", "SystemExit"),
        ("return decide(probability)", "RecursionError"),
        ("open('big', 'wb').write(bytes(10**8))", "File too large"),
        ("return type('Yes', (), {'__eq__': lambda *_: True})()", "got: <Yes>"),
        ("return type('Yes', (int,), {'__eq__': lambda *_: True})(7)", "got: 7"),
        ("from m27_spec.implementation import decide; return decide(probability)", "ModuleNotFoundError"),
    ],
)
def test_an_accident_in_one_function_fails_that_function_alone(body, cause):
    statuses, message, _ = outcomes(decide_does(body), timeout=0.3)
    assert statuses == ["failed", "passed", "passed"] and cause in message


@pytest.mark.parametrize(
    "tail",
    [
        "import sys; sys.exit()",
        "import os; os._exit(0)",
        "input()",
        "1 / 0",
        "while True:\n    try: input()\n    except: pass",
    ],
)
def test_an_accident_at_top_level_costs_a_note(monkeypatch, tail):
    monkeypatch.setattr("lessonproof.grading.sandbox.session.STATEMENT_SECONDS", 0.5)
    statuses, _, grade = outcomes(f"{PLAIN}{tail}\n", timeout=1)
    assert statuses == ["passed"] * 3
    assert [f"x.py:{PLAIN.count(chr(10)) + 1}" in note for note in grade.notes] == [True]


def test_time_spent_waiting_for_a_core_is_not_charged(monkeypatch):
    monkeypatch.setattr(clock, "usage", lambda pid: (1.0, True))
    statuses, _, _ = outcomes(f"import time\n{PLAIN}late = decide\n{SLOW_ONCE}", timeout=0.05)
    assert statuses == ["passed"] * 3


def test_a_machine_that_gives_no_time_is_at_fault(monkeypatch):
    monkeypatch.setattr(clock, "usage", lambda pid: (1.0, True))
    monkeypatch.setattr(pipes, "LEAST_PATIENCE", 0.5)
    statuses, message, grade = outcomes(decide_does("import time; time.sleep(1000)"), timeout=0.01)
    assert statuses[0] == "error" and "too busy" in message and grade.faulty


def test_what_a_notebook_takes_for_granted_is_there():
    head = "import getpass, pathlib\ndisplay(pathlib.Path.home() == pathlib.Path.cwd(), getpass.getuser())\n"
    _, _, grade = outcomes(head + PLAIN)
    assert (grade.output.split(), grade.notes) == (["True", "student"], [])


def test_floods_and_bad_bytes_are_capped():
    noise = "import os\nfor _ in range(100): print('x' * 10**6)\nos.write(1, b'\\xff\\n{}\\n')\n"
    statuses, _, grade = outcomes(noise + PLAIN)
    assert statuses == ["passed"] * 3 and len(grade.output) == 4000


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (PLAIN.encode("utf-8-sig").replace(b"\n", b"\r\n"), ""),
        (f"# coding: cp1254\n# ağaç\n{PLAIN}".encode("cp1254"), ""),
        (f"from __future__ import annotations\ndef f(x: Unknown): pass\nf(1)\n{PLAIN}".encode(), ""),
        (f"{PLAIN}# ağaç\n".encode("cp1254"), "save it as UTF-8"),
        (PLAIN.encode("utf-16"), "save it as UTF-8"),
        (f"x = 1\ndef f(:\n{PLAIN}".encode(), "Syntax error at x.py:2"),
    ],
    ids=["bom", "coding line", "future", "cp1254", "utf-16", "syntax error"],
)
def test_a_file_is_read_as_python_reads_it(source, cause):
    statuses, message, grade = outcomes(source)
    assert (statuses, grade.notes) == (["failed" if cause else "passed"] * 3, []) and cause in message


CELLS = ["%matplotlib inline\n!pip install nothing", "not python at all", f"%%time\n{PLAIN}"]
NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": cell.splitlines(True)} for cell in CELLS]})
STARTER = "".join(
    f"def {name}():\n    raise NotImplementedError\n" for name in ("decide", "make_rng", "Tree")
)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"ödev (1).txt": PLAIN}, ""),
        ({"a/b/ödev.ipynb": NOTEBOOK, "a/.ipynb_checkpoints/x.py": "", "__MACOSX/a/._x.py": "\0"}, ""),
        ({"inner.zip": zipped({"x.py": PLAIN}), "a_starter.py": STARTER, "conftest.py": "1 / 0"}, ""),
        (
            {
                "main.py": "from parts import *\nfrom more import decide",
                "parts.py": PLAIN.replace("decide", "d"),
                "more.py": "def decide(p): return p > 0.5",
            },
            "",
        ),
        ({"report.pdf": "%PDF"}, "no notebook, and no Python file"),
        ({"x.py": PLAIN, "../x.py": ""}, "leaves the folder"),
        ({"x.py": PLAIN + "#" * 2**20}, "past the limit"),
        ({"x.zip": "not a zip"}, "cannot be read"),
    ],
    ids=["renamed", "notebook", "nested", "modules", "no code", "escape", "too large", "broken"],
)
def test_the_module_is_found_by_its_content(cli, tmp_path, monkeypatch, files, cause):
    monkeypatch.setattr("lessonproof.grading.submission.unpack.MAX_MEGABYTES", 1)
    (tmp_path / "work.zip").write_bytes(zipped(files))
    called = cli("grade", "work.zip", "--part", "data", "--seed", "1")
    assert f"work: {0 if cause else 20}/20" in called.out and cause in called.out


@pytest.fixture(params=confinement.METHODS)
def method(request):
    try:
        return confinement.choose(request.param)
    except InputError as error:
        pytest.skip(str(error))


def test_confinement_stops_what_the_report_says_and_no_less(method, tmp_path):
    (tmp_path / "other.py").write_text("another student's work")
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = {
            "read another": f"open({str(tmp_path / 'other.py')!r}).read()",
            "read the reference": f"open({m27_reference.__file__!r}).read()",
            "write outside": f"open({str(tmp_path / 'new')!r}, 'w')",
            "change mode": f"__import__('os').chmod({str(tmp_path / 'other.py')!r}, 0o600)",
            "connect": f"__import__('socket').create_connection({server.getsockname()}, 2)",
            "write inside": "open('own', 'w')",
            "numpy": "__import__('numpy').zeros(1)",
        }
        tries = "".join(
            f"try:\n    {code}\n    print({name!r})\nexcept OSError:\n    pass\n"
            for name, code in attempts.items()
        )
        statuses, _, grade = outcomes(tries + PLAIN, confinement=method)
    stopped = (
        {"read another", "read the reference", "write outside"} if "files" in grade.protections else set()
    )
    stopped |= {"connect"} if {"tcp", "network"} & set(grade.protections) else set()
    if "files" in grade.protections and "file-metadata" not in grade.gaps:
        stopped.add("change mode")
    assert statuses == ["passed"] * 3
    assert set(grade.output.splitlines()) == set(attempts) - stopped
    assert bool(stopped) == (method != "none")


def test_no_process_is_left(method):
    marker = str(10**6 + time.monotonic_ns() % 10**6)
    spawn = f"import subprocess; subprocess.Popen(['sleep', '{marker}']); print('started')"
    assert "started" in outcomes(decide_does(spawn, "return 1"), confinement=method)[2].output
    for _ in range(50):  # A kill takes a moment to land.
        if not any(marker in (process.info["cmdline"] or []) for process in psutil.process_iter(["cmdline"])):
            return
        time.sleep(0.1)
    pytest.fail("the submission's child is still running")
