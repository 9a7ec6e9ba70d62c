"""Lessons as pytest items. `pytest --check-lessons` loads this module as a plugin."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from ..lesson.check import Checker, Opened, Options
from ..lesson.read.files import SUFFIXES, may_hold_code
from ..lesson.run.runner import Runner
from ..lesson.selection import Finder, why_no_lesson, with_hidden_output_refused
from ..report.lesson_text import describe
from ..system.cache import Cache, user_folder

CHECKER = pytest.StashKey[Checker]()
FINDER = pytest.StashKey[Finder]()
Collectors = list[pytest.Collector]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--check-lessons", action="store_true", help="collect lessons")
    parser.addoption("--no-lesson-cache", action="store_true", help="as --no-cache of `lessonproof check`")


def pytest_configure(config: pytest.Config) -> None:
    runner, cache = Runner(), Cache(None if config.getoption("no_lesson_cache") else user_folder())
    config.stash[CHECKER] = Checker(runner, Options(), cache)
    config.stash[FINDER] = Finder(None, config.invocation_params.dir)
    config.add_cleanup(runner.close)


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, Collectors, Collectors]:
    others = yield
    is_script = file_path.suffix.lower() == ".py"
    if file_path.suffix.lower() not in SUFFIXES or (is_script and not may_hold_code(file_path)):
        return others
    # A module of tests may be cut into cells too. pytest takes any named file for one, and would import it.
    is_named = parent.session.isinitpath(file_path) and not (is_script and "test" in file_path.stem)
    standing = "named" if is_named else parent.config.stash[FINDER].offered(file_path)
    if standing is None:
        return others
    opened = with_hidden_output_refused(parent.config.stash[CHECKER].open(str(file_path)), standing)
    if why_no_lesson(opened, standing):
        return others
    own = LessonFile.from_parent(parent, path=file_path, opened=opened)
    return [own] if is_script and is_named else [*others, own]


class LessonFile(pytest.File):
    def __init__(self, *, opened: Opened, **settings: Any) -> None:
        super().__init__(**settings)
        self.opened = opened

    def collect(self) -> Iterator[pytest.Item]:
        yield LessonItem.from_parent(self, name="lesson", opened=self.opened)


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
