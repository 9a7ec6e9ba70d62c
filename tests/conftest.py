import contextlib
import json
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from lessonproof.cli import main
from lessonproof.course.loader import load_pack
from lessonproof.lesson.check import Checker, Options
from lessonproof.lesson.run.runner import Runner

ROOT = Path(__file__).parent.parent
os.environ.pop("GITHUB_ACTIONS", None)  # The tests' findings are not for the log of a CI that runs them.
os.environ["OMP_NUM_THREADS"] = "1"  # The tests use every core already, and idle threads of NumPy's spin.


@dataclass
class Called:
    status: int
    out: str
    err: str


@pytest.fixture(scope="session", autouse=True)
def cache_of_the_tests(tmp_path_factory):
    """No test reads or writes the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def tmp_path():
    """pytest's own folders pile up side by side, and each further run of a lesson would link to them all."""
    with tempfile.TemporaryDirectory(prefix="test-", ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder, in an English locale."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LANGUAGE", "en")

    def call(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return Called(status, *capsys.readouterr())

    return call


@pytest.fixture
def check_text(cli, tmp_path):
    """Writes a lesson, checks it, and gives its JSON result."""

    def check(content, *options, name="lesson.md"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        called = cli("check", name, "--json", "result.json", *options)
        (result,) = json.loads((tmp_path / "result.json").read_bytes())["lessons"]
        found = {
            severity: [finding for finding in result["findings"] if finding["severity"] == severity]
            for severity in ("error", "warning", "note")
        }
        return result | found | {"status": called.status, "out": called.out + called.err}

    return check


@pytest.fixture
def example(tmp_path):
    """The example lesson's text, with its ledger beside lesson.md."""
    shutil.copy(ROOT / "docs/examples/knn.ledger.toml", tmp_path / "lesson.ledger.toml")
    return (ROOT / "docs/examples/knn.md").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def checker():
    """One for the session, so that lessons with the same code run once."""
    with contextlib.closing(Runner()) as runner:
        yield Checker(runner, Options())


@pytest.fixture(scope="session")
def lessons():
    if not (folder := os.environ.get("LESSONPROOF_LESSONS")):
        pytest.skip(
            "the course's lessons are not part of the project; set LESSONPROOF_LESSONS to their folder"
        )
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def pack():
    return load_pack()
