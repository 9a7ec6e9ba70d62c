"""The checks of a submission as pytest items."""

import argparse
import contextlib
import warnings
from pathlib import Path
from typing import Any

import pytest

from ..commands.options import GRADING
from ..course.course_file import FILE_NAME
from ..course.exam_loader import STARTER_FILE
from ..grading.exam.grader import Grader
from ..grading.exam.terms import terms_from
from ..grading.submission.program import work_in_kit
from ..grading.submission.unpack import read_submission
from ..language.text import in_language, reader_language
from ..report.feedback import explain, summary
from ..system.errors import InputError


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("lessonproof")
    group.addoption("--submission", metavar="PATH", help="grade this file, folder, zip or notebook")
    group.addoption("--lessonproof-kit", action="store_true", help="grade the homework kit in this folder")
    for flag, settings in GRADING.items():
        # If another plugin has this flag, only the long form is added.
        with contextlib.suppress(ValueError, argparse.ArgumentError):
            group.addoption(flag, dest=f"lessonproof_{flag[2:]}", **settings)
        group.addoption(f"--submission-{flag[2:]}", dest=f"lessonproof_{flag[2:]}", **settings)


class CheckItem(pytest.Item):
    def __init__(self, *, grader: Grader, check: str, **settings: Any) -> None:
        super().__init__(**settings)
        self.grader, self.check = grader, check
        described = grader.checks[check][1]
        self.extra_keyword_matches.update([described.subject, grader.exam.part_of(described)])

    def runtest(self) -> None:
        with warnings.catch_warnings(action="ignore"):  # An ini file's filters could make one an error.
            outcome = self.grader.explained(self.check)
        self.user_properties += [("rule", outcome.rule), ("points", outcome.points)]
        if outcome.status == "skipped":
            pytest.skip(outcome.message)
        if outcome.status != "passed":
            pytest.fail(explain(outcome, self.grader.exam, self.grader.language), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class GradingPlugin:
    def pytest_configure(self, config: pytest.Config) -> None:
        options = {flag[2:]: config.getoption(f"lessonproof_{flag[2:]}") for flag in GRADING}
        if given := config.getoption("submission"):
            self.path = Path(given)
        else:
            self.path, options["course"] = config.rootpath, config.rootpath / FILE_NAME
        try:
            self.terms = terms_from(options, [self.path])
            submission = read_submission(self.path) if given else work_in_kit(self.path, self.terms.exam)
            self.grader = Grader(submission, self.terms)
        except InputError as error:
            raise pytest.UsageError(in_language(error.cause, reader_language(options["lang"]))) from error
        self.path = self.path if given else self.path / (self.grader.session.program.file or STARTER_FILE)
        config.add_cleanup(self.grader.close)
        config.args = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport:
        items: list[pytest.Item | pytest.Collector] = []
        for check in self.grader.names:
            name = f"{self.grader.checks[check][0].id}-{check}"
            place = {"nodeid": f"{self.path.name}::{name}", "path": self.path.absolute()}
            items.append(
                CheckItem.from_parent(collector, name=name, grader=self.grader, check=check, **place)
            )
        return pytest.CollectReport(collector.nodeid, "passed", None, items)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.grader.outcomes:
            terminalreporter.section("lessonproof")
            grade, terms = self.grader.grade(), self.terms
            terminalreporter.write_line(summary(grade, terms.seed, terms.language, self.grader.exam))
