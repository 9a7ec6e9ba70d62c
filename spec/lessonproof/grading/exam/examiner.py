"""Runs a pack's checks on an implementation. `verify`, `grade` and the pytest plugin all come through here.

The checks are pytest functions, but they are called directly: no ini file or conftest can reach a grade.
"""

import inspect
import traceback
from pathlib import Path
from typing import Any, NamedTuple

from ...course.exam import Exam
from ...course.failure import Accident, BrokenCheck, Failure, Fatal, MachineFault, Unwritten
from ...course.schema import Check
from ...kit import Cases
from ...language.text import Language, Text, say
from .results import Outcome, Status


class CheckVerdict(NamedTuple):
    status: Status
    message: str = ""
    failure: Failure | None = None
    waits_for: str | None = None
    crashed: bool = False


def grader_fault(error: BaseException) -> Text:
    if isinstance(error, MachineFault):
        return say("A fault of the machine, not of the submission: {what}", what=error.cause)
    if isinstance(error, BrokenCheck):
        return say("A fault of the check, not of the submission: {what}", what=error.cause)
    what = f"{type(error).__name__}: {error}"
    if frames := traceback.extract_tb(error.__traceback__):
        what += f" ({Path(frames[-1].filename).name}:{frames[-1].lineno})"
    return say("A fault of the grader, not of the submission: {what}", what=what)


class Examiner:
    def __init__(self, exam: Exam, implementation: Any, cases: Cases, language: Language = "en") -> None:
        self.exam, self.cases, self.language = exam, cases, language
        self.information: list[Text] = []
        self.fixtures = {"implementation": implementation, "cases": cases, "inform": self.information.append}
        self.checks = {check.id: (rule, check) for rule, check in exam.checks}
        self.outcomes: dict[str, Outcome] = {}
        self.failures: dict[str, Failure] = {}

    def prepare(self, check: Check) -> None:
        """Raises a Failure if the name cannot be examined at all."""

    def outcome(self, name: str) -> Outcome:
        if name in self.outcomes:
            return self.outcomes[name]
        rule, check = self.checks[name]
        verdict = self.verdict(name)
        self.outcomes[name] = Outcome(
            id=name,
            rule=rule.id,
            part=self.exam.part_of(check),
            status=verdict.status,
            message=verdict.message,
            name=check.subject,
            points=check.points if verdict.status == "passed" else 0,
            max_points=check.points,
            written=not isinstance(verdict.failure, Unwritten),
            follows=self.origin(check, verdict),
            crashed=verdict.crashed,
            hidden=name in self.exam.own_checks and self.exam.own_checks[name].hidden,
            at_fault=verdict.failure.subject if verdict.failure else "",
        )
        if verdict.failure:
            self.failures[name] = verdict.failure
        return self.outcomes[name]

    def verdict(self, name: str) -> CheckVerdict:
        check = self.checks[name][1]
        try:
            self.prepare(check)
            for earlier in map(self.outcome, check.after):
                if not earlier.written and earlier.name == check.subject:
                    raise self.failures[earlier.id]
                if earlier.status != "passed":
                    text = say("Waits for {id} to pass.", id=earlier.id)
                    return CheckVerdict("skipped", text[self.language], waits_for=earlier.id)
            self.call(name)
        except Failure as failure:
            crashed = isinstance(failure, Accident)
            return CheckVerdict("failed", failure.render(self.language), failure, crashed=crashed)
        except Fatal as fatal:
            return CheckVerdict("failed", fatal.failure.render(self.language), fatal.failure, crashed=True)
        except Exception as error:
            return CheckVerdict("error", grader_fault(error)[self.language])
        return CheckVerdict("passed")

    def call(self, name: str) -> None:
        assert self.exam.pack
        function = self.exam.pack.check_function(name)
        fixtures = {fixture: self.fixtures[fixture] for fixture in inspect.signature(function).parameters}
        if hasattr(function, "is_hypothesis_test"):
            from ...searching import run_seeded  # Hypothesis is slow to import, and few checks need it.

            run_seeded(function, self.cases.seed, fixtures)
        else:
            function(**fixtures)

    def origin(self, check: Check, verdict: CheckVerdict) -> str | None:
        """The earlier failure that this one may follow from, and is shown beneath."""
        if verdict.waits_for:
            return self.outcomes[verdict.waits_for].follows or verdict.waits_for
        if not verdict.failure:
            return None
        for name, failure in self.failures.items():
            earlier = self.outcomes[name]
            if isinstance(verdict.failure, Unwritten) or not earlier.written:
                related = (
                    earlier.name == check.subject
                    and isinstance(verdict.failure, Unwritten) != earlier.written
                )
            else:
                related = earlier.name in self.exam.kin_of(check) or verdict.failure.repeats(failure)
            if related and not earlier.hidden:
                return earlier.follows or name
        return None
