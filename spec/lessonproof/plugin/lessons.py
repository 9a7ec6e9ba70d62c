"""Lessons as pytest items. `pytest --check-lessons` loads this module as a plugin."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from ..lesson.check import Checker, Options
from ..lesson.find.selection import Opened, absolute, select_lessons
from ..lesson.read.formats import SUFFIXES, may_hold_code
from ..lesson.run.runner import Runner
from ..report.lesson_text import describe
from ..system.cache import Cache, user_folder
from ..system.errors import InputError

CHECKER = pytest.StashKey[Checker]()
LESSONS = pytest.StashKey[dict[Path, Opened]]()
Collectors = list[pytest.Collector]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--check-lessons", action="store_true", help="collect lessons")
    parser.addoption("--no-lesson-cache", action="store_true", help="as --no-cache of `lessonproof check`")


def pytest_configure(config: pytest.Config) -> None:
    runner, cache = Runner(), Cache(None if config.getoption("no_lesson_cache") else user_folder())
    config.stash[CHECKER] = Checker(runner, Options(), cache)
    config.add_cleanup(runner.close)


def may_be_lesson(path: Path) -> bool:
    """Of a path that pytest was given. A module of tests may be cut into cells too."""
    if path.suffix.lower() == ".py":
        return "test" not in path.stem and may_hold_code(path)
    return path.is_dir() or path.suffix.lower() in SUFFIXES


def pytest_collection(session: pytest.Session) -> None:
    config = session.config
    paths = [config.invocation_params.dir / argument.partition("::")[0] for argument in config.args]
    names = [str(path) for path in paths if may_be_lesson(path)]
    try:
        selection = select_lessons(names, config.stash[CHECKER].open, None, needs_a_lesson=False)
    except InputError as error:
        raise pytest.UsageError(f"lessonproof: {error}") from error
    config.stash[LESSONS] = {absolute(opened.name): opened for opened in selection.lessons}


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, Collectors, Collectors]:
    others = yield
    if file_path not in parent.config.stash[LESSONS]:
        return others
    own = LessonFile.from_parent(parent, path=file_path, opened=parent.config.stash[LESSONS][file_path])
    # pytest takes any script that is named for a module of tests, and would import it.
    return (
        [own]
        if file_path.suffix.lower() == ".py" and parent.session.isinitpath(file_path)
        else [*others, own]
    )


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
