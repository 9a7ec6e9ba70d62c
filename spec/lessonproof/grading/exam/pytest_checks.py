"""Runs a course's `test_*` checks with pytest itself, under no one's settings."""

import contextlib
import os
from collections.abc import Generator
from typing import Any

import pytest

from ...course.assignment import OwnCheck, inside_path
from ...course.exam import Exam
from ...course.failure import BrokenCheck, Failure
from ...kit import Cases
from ...language.text import Message, Text, say
from ..sandbox.link import Link
from ..sandbox.session import Session
from .blame import is_slip
from .check_files import ONE_AT_A_TIME, copied
from .in_process import solution_module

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
THE_CHECKS_OWN = (NameError, ImportError, SyntaxError, OSError, pytest.FixtureLookupError)
OF_AN_ARRAY = (ValueError, TypeError, AttributeError, KeyError)


class CheckPlugin:
    """The plugin that gives the tests their fixtures, and keeps what became of them."""

    def __init__(self, fixtures: dict[str, Any]) -> None:
        self.fixtures = fixtures
        self.passed = 0
        self.failed: tuple[str, BaseException] | None = None
        self.slipped = False  # Whether the failure owes nothing to the submission.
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


def run_pytest(exam: Exam, check: OwnCheck, recorder: CheckPlugin, *options: str) -> None:
    """Raises BrokenCheck if the tests cannot be collected."""
    with copied(exam, check) as (folder, printed), pytest.MonkeyPatch.context() as patch:
        for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS", "CI"):
            patch.delenv(name, raising=False)
        file, settings = folder / inside_path(check.file), folder.with_name("pytest.ini")
        settings.write_text("[pytest]\n", encoding="utf-8")
        places = [f"--config-file={settings}", f"--rootdir={folder}", f"--basetemp={folder.with_name('tmp')}"]
        target = f"{file}::{check.test}" if check.test else str(file)
        status = pytest.main([*OPTIONS, *options, *places, target], plugins=[recorder])
        recorder.slipped = bool(recorder.failed and is_slip(recorder.failed[1], folder))
    if recorder.interrupted:
        raise KeyboardInterrupt
    if recorder.broken:
        raise BrokenCheck(recorder.broken.replace(f"{folder}{os.sep}", ""))
    if status == pytest.ExitCode.NO_TESTS_COLLECTED:
        cause = say(
            "{file} holds no test; name a `try_` function with `test`, or start a name with `test_`",
            file=check.file,
        )
        raise BrokenCheck(cause)
    if status == pytest.ExitCode.USAGE_ERROR and check.test:
        raise BrokenCheck(say("{file} holds no test named `{name}`", file=check.file, name=check.test))
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        raise BrokenCheck(printed.getvalue().strip().splitlines()[-1])


def described(test: str, error: BaseException) -> Message:
    if isinstance(error, pytest.FixtureLookupError):
        return say("{test}: no fixture is named `{name}`", test=test, name=error.argname)
    return f"{test}: {type(error).__name__}: {error}"


def require_collectable(exam: Exam, check: OwnCheck) -> None:
    recorder = CheckPlugin({"cases": Cases(0)})
    run_pytest(exam, check, recorder, "--setup-plan")
    if recorder.failed:
        raise BrokenCheck(described(*recorder.failed))


def run_tests(check: OwnCheck, session: Session, seed: int, inform: Any, as_lists: bool = False) -> None:
    """Raises a Failure if the submission fails them, and any other exception if the check itself does."""
    link = Link(session, plain=False, as_lists=as_lists)
    # The class's cases are not shared with it: what a submission does to an input shows in the input.
    recorder = CheckPlugin({"implementation": link.module, "cases": Cases(seed), "inform": inform})
    run_pytest(session.exam, check, recorder)
    if link.fault:  # Even if the check caught it.
        raise link.fault
    if recorder.failed:
        # A check may take a result for a list, where an array is as right.
        if link.gave_arrays and not as_lists and isinstance(recorder.failed[1], OF_AN_ARRAY):
            with contextlib.suppress(Failure):
                run_tests(check, session, seed, lambda text: None, as_lists=True)
                return
        raise verdict_on(*recorder.failed, link, recorder.slipped)
    if not recorder.passed:
        raise BrokenCheck(say("every test of {name} was skipped", name=check.label))
    if not link.used:
        raise BrokenCheck(say("{name} never used `implementation`, so it cannot fail", name=check.label))


def passes_beside(check: OwnCheck, solution: Session, seed: int) -> bool:
    """Whether the solution passes it in one process with it."""
    with ONE_AT_A_TIME, contextlib.redirect_stdout(None), solution_module(solution) as module:
        recorder = CheckPlugin({"implementation": module, "cases": Cases(seed), "inform": lambda text: None})
        run_pytest(solution.exam, check, recorder)
    return not recorder.failed


def verdict_on(test: str, error: BaseException, link: Link, slipped: bool) -> BaseException:
    if isinstance(error, Failure | BrokenCheck):
        return error
    if not isinstance(error, Exception | pytest.fail.Exception):  # The child hung or died, or we must exit.
        return error
    asserted = isinstance(error, AssertionError | pytest.fail.Exception)
    if isinstance(error, THE_CHECKS_OWN) or not link.used or (slipped and not asserted):
        return BrokenCheck(described(test, error))
    if not asserted and (accident := link.accident_behind(error)):
        return accident
    # Such as the TypeError of `len(None)`: under plain pytest that is a failed test too.
    cause = str(error) if asserted and str(error) else f"{type(error).__name__}: {error}"
    return Failure(Text.verbatim(cause), link.last_call, where=test)
