"""Lessons run on the course's own Python, which needs nothing of ours."""

import subprocess
import sys
import venv
from pathlib import Path

import pytest

from lessonproof.commands import running
from lessonproof.lesson.run import interpreter

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the environments' layout")

LESSON = "```python\nimport bakery\nprint('loaves', bakery.LOAVES)\n```\n```text\nloaves 31\n```\n"


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """An environment with one module of its own, and nothing else."""
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "bakery.py").write_text("LOAVES = 31")
    return folder


@pytest.fixture(autouse=True)
def no_active_environment(monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV"):
        monkeypatch.delenv(name, raising=False)


def test_the_option_then_the_course_file_then_the_active_environment(check_text, bare, tmp_path, monkeypatch):
    (error,) = check_text(LESSON)["error"]
    assert "bakery" in error["message"] and sys.executable in error["message"]
    monkeypatch.setenv("VIRTUAL_ENV", str(bare))
    assert check_text(LESSON)["status"] == 0
    (tmp_path / "course.toml").write_text(f"format = 1\n[lessons]\npython = '{sys.executable}'")
    assert check_text(LESSON)["status"] == 1
    assert check_text(LESSON, "--python", bare / "bin/python")["status"] == 0


def test_condas_base_is_not_taken_for_the_courses_environment(bare, monkeypatch):
    monkeypatch.setenv("CONDA_PREFIX", str(bare))
    assert Path(interpreter.find_python(None).path).is_relative_to(bare)
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    assert interpreter.find_python(None) == interpreter.OURS


def test_no_module_of_the_lessons_process_imports_a_library(bare):
    """Those that load only for some lessons too."""
    run = Path(interpreter.__file__).parent
    paths = [run / "child/script.py", *(run.parent / "leaks/tracer").glob("*.py")]
    names = [".".join(path.relative_to(run.parents[2]).with_suffix("").parts) for path in paths]
    package = f"types.SimpleNamespace(__path__=[{str(run.parents[1])!r}], __spec__=None)"
    code = f"import sys, types\nsys.modules['lessonproof'] = {package}\nimport {', '.join(names)}"
    subprocess.run([bare / "bin/python", "-I", "-c", code], check=True)


def test_seeds_and_a_ledger_need_nothing_installed_either(cli, bare, tmp_path):
    text = LESSON.replace("import bakery", "import bakery\nSEED = 1\nrolls = 417")
    path = tmp_path / "a.md"
    path.write_text(f"# Bread\n\n{text}\nIt bakes 417 rolls.\n")
    assert cli("seeds", path, "--count", "1", "--python", bare).status == 0
    assert cli("adopt", path, "--python", bare).status == 0
    assert cli("check", path, "--python", bare).status == 0


def test_a_python_that_will_not_do_is_named_with_the_cause(cli, bare, tmp_path):
    (tmp_path / "a.md").write_text(LESSON.replace("```python", "```{code-cell}"))
    for name, answer in {"old": 'echo \'["old", "3.9.1", true, []]\'', "other": "echo hello"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{answer}")
        (tmp_path / name).chmod(0o755)
    causes = {
        bare: f"`{bare}/bin/python -m pip install ipykernel`",
        "nowhere": "nowhere: there is no Python",
        "./old": "is Python 3.9.1",
        "./other": "does not start as a Python",
    }
    for python, cause in causes.items():
        called = cli("check", "a.md", "--python", python)
        assert called.status == 2 and cause in called.err


def test_the_course_file_sets_the_time_limit_and_a_long_run_shows_progress(check_text, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "PROGRESS_SECONDS", 0.05)
    (tmp_path / "course.toml").write_text("format = 1\n[lessons]\ntimeout = 0.5")
    said = check_text(LESSON.replace("import bakery", "import time; time.sleep(30)"))["out"]
    assert "time limit of 0.5 s" in said and said.count("running lesson.md (0 of 1 runs have ended)") == 1
