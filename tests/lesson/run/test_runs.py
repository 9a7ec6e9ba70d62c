"""Code runs as its author's did, runs stay apart, and nothing outlives the command."""

import subprocess
import sys
import time

import psutil
import pytest

from lessonproof.lesson.run.runner import Runner

ECHO = "import subprocess, sys\nsubprocess.run([sys.executable, '-c', 'print(2)']);"
SPAWN = """import multiprocessing
def twice(x): return 2 * x
if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool: print(pool.map(twice, [4]))"""


def lesson(*blocks):
    return "".join(f"```python\n{code}\n```\n```text\n{shown}\n```\n" for code, shown in blocks)


def test_output_is_what_a_terminal_would_show(check_text):
    blocks = [
        (f"print(1)\n{ECHO}\nprint(3)", "1\n2\n3"),
        ("import os; os.write(1, b'4\\n');", "4"),
        ("for n in 5, 6: print(f'\\r{n}', end='')", "6"),
        ("print(*range(7, 99), sep='\\n')", "7\n...\n98"),
    ]
    result = check_text(lesson(*blocks))
    assert (result["findings"], result["counts"]["verified"]) == ([], 7)


def test_a_spawned_process_finds_the_lessons_functions(check_text):
    assert check_text(lesson((SPAWN, "[8]")))["findings"] == []


@pytest.mark.skipif(sys.platform == "win32", reason="no fork")
def test_a_fork_prints_and_reports_nothing(check_text):
    code = "import os\nif os.fork(): os.wait()\nprint(1)"
    assert check_text(lesson((code, "1\n1"), ("print(2)", "2")))["findings"] == []


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import random; print(random.random())", "random numbers with no seed"),
        ("import time; print(time.time_ns())", "the clock"),
        ("import datetime; print(datetime.date.today())", "the clock"),
        ("print(*set('abcdefghijkl'))", "the order of a set"),
    ],
)
def test_output_that_varies_is_one_warning_and_hides_no_steady_line(check_text, code, cause):
    result = check_text(lesson((f"{code}\nprint('rows', 9)", "0.5\nrows 8")))
    assert [error["message"] for error in result["error"]] == ["row 'rows': written 8, computed 9"]
    (warning,) = result["warning"]
    assert "not reproducible" in warning["message"] and cause in warning["message"]


def test_what_follows_a_crash_is_not_reached(check_text):
    result = check_text(lesson(("1 / 0", "1"), ("print(2)", "2"), ("print(3)", "3")))
    assert [(one["severity"], one["message"][:15]) for one in result["findings"]] == [
        ("error", "the code raised"),
        ("note", "not reached: th"),
    ]
    assert result["counts"]["unchecked"] == 3


def test_two_lessons_that_write_one_file_take_turns(cli, tmp_path):
    for value in "12":
        code = f"import time\nopen('d', 'w').write('{value}')\ntime.sleep(0.3)\nprint(open('d').read())"
        (tmp_path / f"{value}.md").write_text(lesson((code, value)))
    assert cli("check", ".", "--strict", "--jobs", "2").status == 0


def test_a_folder_has_its_data_skipped_and_a_bad_lesson_stops_no_other(cli, tmp_path):
    right = lesson(("print(1)", "1"))
    files = {"data.txt": b"\xfe\xfd", "empty.txt": b"", "settings.txt": b"depth = 3", "~$a.txt": b"\xff"}
    files |= {"bad.md": f"ş\n{right}".encode("cp1254"), "good.md": right.encode()}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    called = cli("check", ".")
    assert (called.status, called.out.count("skipped"), called.err.count("\n")) == (2, 3, 1)
    assert "good.md: ok" in called.out and "bad.md:1: not UTF-8" in called.err


def wait_until(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def has_ended(pid):
    try:
        return (
            psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
            if psutil.POSIX
            else not psutil.pid_exists(pid)
        )
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("ending", ["terminate", "kill", "time limit"])
def test_no_process_outlives_the_command(tmp_path, ending):
    code = (
        "import os, subprocess, sys, time\n"
        "command = [sys.executable, '-c', 'import time; time.sleep(99)']\n"
        "sleeper = subprocess.Popen(command, start_new_session=True)\n"
        "with open('draft', 'w') as file: file.write(f'{os.getpid()} {sleeper.pid}')\n"
        "os.rename('draft', 'pids')\ntime.sleep(99)"
    )
    (tmp_path / "a.md").write_text(lesson((code, "1")))
    limit = "3" if ending == "time limit" else "90"
    command = [sys.executable, "-m", "lessonproof", "check", "a.md", "--timeout", limit, "--lang", "en"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as check:
        assert wait_until((tmp_path / "pids").exists)
        if ending == "time limit":
            assert b"time limit of 3 s" in check.stdout.read()
        else:
            getattr(check, ending)()
    assert wait_until(lambda: all(has_ended(int(pid)) for pid in (tmp_path / "pids").read_text().split()))


@pytest.fixture
def repeats(monkeypatch):
    """How many blocks each has."""
    asked, repeat = [], Runner.repeat

    def recorded(runner, lesson, sources, hash_seed):
        asked.append(len(sources))
        return repeat(runner, lesson, sources, hash_seed)

    monkeypatch.setattr(Runner, "repeat", recorded)
    return asked


def test_one_repeat_settles_a_steady_block(check_text, repeats):
    result = check_text(lesson(("print(2)", "1"), ("import random\nprint(random.random())", "0.5")))
    assert len(result["error"]) == 1 and repeats == [2]


def test_only_what_may_agree_by_chance_is_repeated_again(check_text, repeats):
    check_text(lesson(("import random\nprint(random.random() < 2)", "False"), ("print(3)", "3")))
    assert repeats == [2, 1, 1, 1]
