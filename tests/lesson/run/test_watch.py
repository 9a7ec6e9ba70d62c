"""A lesson sees what an earlier one wrote and what a data file now holds, also under `--watch`."""

import contextlib
import subprocess
import sys
import threading

import pytest

from lessonproof.lesson.read.formats import read_lesson
from lessonproof.lesson.run.runner import Runner


def write_lesson(path, code, shown):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"```python\n{code}\n```\n```text\n{shown}\n```\n")


def write_producer(course, value, pause=0):
    code = f"import time\ntime.sleep({pause})\nopen('../handed.csv', 'w').write('{value}')\nprint('written')"
    write_lesson(course / "week1/a.md", code, "written")


@pytest.fixture
def course(tmp_path):
    folder = tmp_path / "course"
    folder.mkdir()
    write_producer(folder, 11)
    write_lesson(folder / "week2/b.md", "print(open('../handed.csv').read())", "11")
    return folder


@contextlib.contextmanager
def watching(folder, *paths):
    """Gives a function that waits for the next check's report."""
    command = [sys.executable, "-m", "lessonproof", "check", "--watch", "--lang", "en", *paths]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as watcher:
        deadline = threading.Timer(60, watcher.kill)
        deadline.start()

        def report():
            lines = []
            for line in watcher.stdout:
                if line.startswith("Watching"):
                    return "".join(lines)
                lines.append(line)
            pytest.fail(f"no check followed: {lines}")

        try:
            yield report
        finally:
            deadline.cancel()
            watcher.terminate()


def test_a_change_to_one_lesson_shows_in_a_later_one_in_another_folder(cli, course):
    assert cli("check", course).status == 0
    write_producer(course, 12, pause=0.5)
    assert "written 11, computed 12" in cli("check", course).out


@pytest.mark.parametrize("name", ["n.csv", "../n.csv"])
def test_a_repeat_starts_from_the_files_that_the_own_run_found(cli, tmp_path, name):
    write_lesson(tmp_path / "week/a.md", f"open({name!r}, 'w').write('5')\nprint('first')", "first")
    write_lesson(tmp_path / "week/b.md", f"import time\ntime.sleep(0.3)\nprint(open({name!r}).read())", "4")
    write_lesson(tmp_path / "week/c.md", f"open({name!r}, 'w').write('6')\nprint('last')", "last")
    assert "written 4, computed 5" in cli("check", "week").out


def test_a_new_round_keeps_the_runs_before_the_first_lesson_that_writes(course):
    write_lesson(course / "week0/plain.md", "print(1)", "1")
    lessons = [read_lesson(path) for path in sorted(course.glob("*/*.md"))]
    with contextlib.closing(Runner()) as runner:
        before = [runner.own(lesson).ended.result() for lesson in lessons]
        runner.next_round(files_changed=False)
        kept = [runner.own(lesson).ended.result() is run for lesson, run in zip(lessons, before)]
    assert kept == [True, False, False]


def test_a_watch_runs_again_what_a_save_may_have_changed(course, tmp_path):
    (tmp_path / "rates.csv").write_text("21")
    counted = "print(open('../../rates.csv').read())\nopen('runs', 'a').write('x');"
    write_lesson(course / "week0/rates.md", counted, "21")
    runs = course / "week0/runs"
    with watching(course, ".") as report:
        assert report().count(": ok") == 3
        write_producer(course, 12)
        assert "written 11, computed 12" in report()
        (tmp_path / "rates.csv").write_text("22")
        assert "written 21, computed 22" in report()
        (course / "picture.png").write_text("no lesson reads it")
        write_lesson(course / "week0/rates.md", counted, "22")
        assert report().count(": ok") == 1 and runs.read_text() == "xxx"


def test_a_watch_sees_data_that_only_another_program_reads(tmp_path):
    (tmp_path / "rates.csv").write_text("21")
    inner = "print(open('rates.csv').read())"
    write_lesson(
        tmp_path / "a.md", f"import subprocess, sys\nsubprocess.run([sys.executable, '-c', {inner!r}]);", "21"
    )
    with watching(tmp_path, "a.md") as report:
        assert ": ok" in report()
        (tmp_path / "rates.csv").write_text("22")
        assert "written 21, computed 22" in report()


def test_a_watch_sees_data_in_a_folder_beside_the_lessons(tmp_path):
    write_lesson(tmp_path / "week/a.md", "print(open('../data/rates.csv').read())", "21")
    (tmp_path / "data").mkdir()
    (tmp_path / "data/rates.csv").write_text("21")
    with watching(tmp_path / "week", "a.md") as report:
        assert ": ok" in report()
        threading.Timer(0.5, (tmp_path / "data/rates.csv").write_text, ["22"]).start()  # Once it is waiting.
        assert "written 21, computed 22" in report()
