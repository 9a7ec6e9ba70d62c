"""Runs a course's own checks with pytest itself, on a copy of their files and under no one's settings."""

import contextlib
import io
import os
import sys
import tempfile
import threading
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from ...kit import Cases
from ...language.text import Text
from ...pack.assignment import OwnCheck, inside_path
from ...pack.course_errors import CourseError
from ...pack.exam import Exam
from ...pack.failure import Failure
from ..sandbox.borrowed import BorrowedModule, Borrower, Unsendable
from ..sandbox.session import Session

ONE_AT_A_TIME = threading.Lock()  # pytest keeps its state in the process, and a Dask worker has threads.
UNNEEDED = ("cacheprovider", "faulthandler", "threadexception", "unraisableexception")
OPTIONS = (
    "--exitfirst",
    "--capture=no",
    "--color=no",
    "--tb=short",
    "--import-mode=importlib",
    "--disable-plugin-autoload",
    *(f"-pno:{plugin}" for plugin in UNNEEDED),
)
# Nothing that a submission returns makes a check raise these.
THE_CHECKS_OWN = (NameError, ImportError, SyntaxError, OSError, Unsendable, pytest.FixtureLookupError)


class BrokenCheck(Exception):
    pass


class Recorder:
    """The plugin that gives the tests their fixtures, and keeps what became of them."""

    def __init__(self, fixtures: dict[str, Any]) -> None:
        self.fixtures = fixtures
        self.passed = 0
        self.failed: tuple[str, BaseException] | None = None
        self.broken: str | None = None
        self.interrupted = False

    @pytest.fixture(scope="session")
    def implementation(self) -> Any:
        return self.fixtures["implementation"]

    @pytest.fixture(scope="session")
    def cases(self) -> Any:
        return self.fixtures["cases"]

    @pytest.fixture(scope="session")
    def inform(self) -> Any:
        return self.fixtures["inform"]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            lines = [line[1:].strip() for line in report.longreprtext.splitlines() if line.startswith("E ")]
            self.broken = " ".join(lines) or report.longreprtext

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for item in items:
            function = getattr(item, "function", None)
            if function and hasattr(function, "is_hypothesis_test"):
                from ...searching import pin

                pin(function, self.fixtures["cases"].seed)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.failed and not self.failed:
            self.failed = (
                item.nodeid,
                call.excinfo.value if call.excinfo else BrokenCheck(report.longreprtext),
            )
        elif report.passed and call.when == "call":
            self.passed += 1
        return report

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.interrupted = excinfo.type is KeyboardInterrupt


@contextlib.contextmanager
def copied(course: Exam) -> Iterator[Path]:
    """The assignment's files in a folder. What is imported from there is forgotten afterwards."""
    with tempfile.TemporaryDirectory(prefix="lessonproof-", ignore_cleanup_errors=True) as name:
        folder, known = Path(name).resolve() / "course", set(sys.modules)
        for file, content in course.files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content)
        try:
            yield folder
        finally:
            for module in set(sys.modules) - known:
                spec = vars(sys.modules[module]).get("__spec__") if sys.modules[module] else None
                places = [spec.origin, *(spec.submodule_search_locations or [])] if spec else []
                if any(place and Path(place).is_relative_to(folder) for place in places):
                    del sys.modules[module]


def run_pytest(course: Exam, check: OwnCheck, recorder: Recorder, *options: str) -> None:
    """Raises BrokenCheck if the tests cannot be collected."""
    printed = io.StringIO()
    with ONE_AT_A_TIME, copied(course) as folder, pytest.MonkeyPatch.context() as patch:
        for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS", "CI"):
            patch.delenv(name, raising=False)
        file, settings = folder / inside_path(check.file), folder.with_name("pytest.ini")
        settings.write_text("[pytest]\n", encoding="utf-8")
        places = [f"--config-file={settings}", f"--rootdir={folder}", f"--basetemp={folder.with_name('tmp')}"]
        target = f"{file}::{check.test}" if check.test else str(file)
        patch.setattr(sys, "path", [str(file.parent), str(folder), *sys.path])
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            status = pytest.main([*OPTIONS, *options, *places, target], plugins=[recorder])
    if recorder.interrupted:
        raise KeyboardInterrupt
    if recorder.broken:
        raise BrokenCheck(recorder.broken.replace(f"{folder}{os.sep}", ""))
    if status == pytest.ExitCode.NO_TESTS_COLLECTED:
        raise BrokenCheck(f"{check.file} holds no test; the name of one starts with `test_`")
    if status == pytest.ExitCode.USAGE_ERROR and check.test:
        raise BrokenCheck(f"{check.file} holds no test named `{check.test}`")
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        raise BrokenCheck(printed.getvalue().strip().splitlines()[-1])


def described(test: str, error: BaseException) -> str:
    if isinstance(error, pytest.FixtureLookupError):
        return f"{test}: no fixture is named `{error.argname}`"
    return f"{test}: {type(error).__name__}: {error}"


def require_runnable(course: Exam) -> None:
    """So that a slip in a check is the instructor's error at the start, and not a class of faults."""
    for place, check in enumerate(course.assignment.checks):
        recorder = Recorder({"cases": Cases(0)})
        try:
            run_pytest(course, check, recorder, "--setup-plan")
            if recorder.failed:
                raise BrokenCheck(described(*recorder.failed))
        except BrokenCheck as error:
            key = f"assignment.{course.name}.checks[{place}]"
            assert course.copy
            raise CourseError(course.copy.name, key, str(error)) from None


def run_own_check(course: Exam, name: str, session: Session, fixtures: dict[str, Any]) -> None:
    """Raises a Failure if the submission fails it, and any other exception if the check itself does."""
    check, borrower = course.own_checks[name], Borrower(session)
    # The class's cases are not shared with it: what a submission does to an input shows in the input.
    own = {"implementation": BorrowedModule(borrower), "cases": Cases(fixtures["cases"].seed)}
    recorder = Recorder(fixtures | own)
    run_pytest(course, check, recorder)
    if borrower.fault:  # Even if the check caught it.
        raise borrower.fault
    if recorder.failed:
        raise verdict_on(*recorder.failed, borrower)
    if not recorder.passed:
        raise BrokenCheck(f"every test of {check.label} was skipped")
    if not borrower.used:
        raise BrokenCheck(f"{check.label} never used `implementation`, so it cannot fail")


def verdict_on(test: str, error: BaseException, borrower: Borrower) -> BaseException:
    if isinstance(error, Failure | BrokenCheck):
        return error
    if not isinstance(error, Exception | pytest.fail.Exception):  # The child hung or died, or we must exit.
        return error
    if isinstance(error, THE_CHECKS_OWN) or not borrower.used:
        return BrokenCheck(described(test, error))
    # Such as the TypeError of `len(None)`: under plain pytest that is a failed test too.
    asserted = isinstance(error, AssertionError | pytest.fail.Exception)
    cause = str(error) if asserted and str(error) else f"{type(error).__name__}: {error}"
    return Failure(Text.verbatim(cause), borrower.last_call, where=test)
