"""Lessons as pytest items. `pytest --check-lessons` loads this module as a plugin."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from ..lesson.check import Checker, Opened, Options
from ..lesson.read.files import SUFFIXES
from ..lesson.run.runner import Runner
from ..report.lesson_text import describe

CHECKER = pytest.StashKey[Checker]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--check-lessons", action="store_true", help="collect .txt, .md, .qmd and .ipynb lessons"
    )


def pytest_configure(config: pytest.Config) -> None:
    runner = Runner()
    config.stash[CHECKER] = Checker(runner, Options())
    config.add_cleanup(runner.close)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    return LessonFile.from_parent(parent, path=file_path) if file_path.suffix.lower() in SUFFIXES else None


class LessonFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        opened = self.config.stash[CHECKER].open(str(self.path))
        if opened.is_lesson or self.session.isinitpath(self.path):
            yield LessonItem.from_parent(self, name="lesson", opened=opened)


class LessonItem(pytest.Item):
    def __init__(self, *, opened: Opened, **settings: Any) -> None:
        super().__init__(**settings)
        self.opened = opened

    def runtest(self) -> None:
        report = self.config.stash[CHECKER].judge(self.opened)
        if not report.ok:
            pytest.fail(describe(report), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name
