"""Runs a pack's checks on an implementation. `verify`, `grade` and the pytest plugin all come through here.

The checks are pytest functions, but they are called directly: no ini file or conftest can reach a grade.
"""

import atexit
import inspect
import tempfile
import traceback
from functools import cache
from pathlib import Path
from typing import Any

import hypothesis
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky

from ...kit import Cases
from ...language.messages import say
from ...language.text import Language, Text
from ...pack.failure import Failure, Fatal
from ...pack.loader import Pack
from .results import Outcome

UNSTEADY = say("The same input gave different results: unseeded randomness, or state kept between calls?")


@cache
def keep_caches_out_of_sight() -> None:
    """Hypothesis would leave a .hypothesis folder wherever the user stands."""
    folder = tempfile.TemporaryDirectory(prefix="lessonproof-", ignore_cleanup_errors=True)
    atexit.register(folder.cleanup)
    set_hypothesis_home_dir(folder.name)


def grader_fault(error: BaseException) -> Text:
    frames = traceback.extract_tb(error.__traceback__)[-1:]
    what = " ".join(
        [f"{type(error).__name__}: {error}", *(f"({Path(f.filename).name}:{f.lineno})" for f in frames)]
    )
    return say("A fault of the grader, not of the submission: {what}", what=what)


class Examiner:
    def __init__(self, pack: Pack, implementation: Any, cases: Cases, language: Language = "en") -> None:
        keep_caches_out_of_sight()
        self.pack, self.cases, self.language = pack, cases, language
        self.information: list[Text] = []
        self.fixtures = {"implementation": implementation, "cases": cases, "inform": self.information.append}
        self.checks = {check.id: (rule, check) for rule, check in pack.checks}
        self.outcomes: dict[str, Outcome] = {}

    def prepare(self, subject: str) -> None:
        """Raises a Failure if the name cannot be examined at all."""

    def outcome(self, name: str) -> Outcome:
        if name not in self.outcomes:
            rule, check = self.checks[name]
            status, message = self.verdict(name)
            part, earned = self.pack.subjects[check.subject].part, check.points * (status == "passed")
            self.outcomes[name] = Outcome(
                name, rule.id, part, status, message, check.subject, earned, check.points
            )
        return self.outcomes[name]

    def verdict(self, name: str) -> tuple[Any, str]:
        check = self.checks[name][1]
        try:
            self.prepare(check.subject)
            for earlier in map(self.outcome, check.after):
                if earlier.status != "passed":
                    text = say("Waits for {id} to pass.", id=earlier.id)
                    return "skipped", text[self.language]
            self.call(name)
        except Failure as failure:
            return "failed", failure.render(self.language)
        except Fatal as fatal:
            return "failed", fatal.failure.render(self.language)
        except Flaky:
            return "failed", UNSTEADY[self.language]
        except Exception as error:
            return "error", grader_fault(error)[self.language]
        return "passed", ""

    def call(self, name: str) -> None:
        function = self.pack.check_function(name)
        if hypothesis.is_hypothesis_test(function):
            function = hypothesis.seed(self.cases.seed)(function)
        function(**{fixture: self.fixtures[fixture] for fixture in inspect.signature(function).parameters})
