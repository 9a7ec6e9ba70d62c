"""Grades, as `--json` and a class run store them."""

from typing import Any, Literal, NamedTuple

import msgspec

from ...course.exam import Exam
from ...language.text import Text, say
from .versions import versions

SCHEMA = 1
UNCONFINED = say("No confinement here: the code could read and write your files and use the network.")
Status = Literal["passed", "failed", "skipped", "error"]


class Outcome(msgspec.Struct, frozen=True):
    id: str
    rule: str
    part: str
    status: Status
    message: str
    name: str
    points: int
    max_points: int
    written: bool = True  # False if the name is missing, or still the starter's.
    follows: str | None = None  # The failed check that this one may follow from.
    reproduce: str | None = None
    crashed: bool = False  # It raised, hung or could not run, which says nothing about the rule.
    hidden: bool = False
    at_fault: str = ""  # The names whose code failed it, where a check calls several and that is known.


class Mistake(NamedTuple):
    first: Outcome
    folded: list[Outcome]


class Grade(msgspec.Struct, frozen=True):
    id: str
    score: int
    max_score: int
    checks: list[Outcome]
    notes: list[str] = []
    information: list[str] = []
    output: str = ""
    confinement: str = "none"
    protections: list[str] = []
    gaps: list[str] = []
    missing_packages: list[str] = []  # Those that it imports and the machine lacks.
    file: str = ""  # The one that was graded, if there was just one.

    @property
    def faulty(self) -> bool:
        """Whether the grader or its machine failed somewhere, so that the score may be too low."""
        return any(outcome.status == "error" for outcome in self.checks)

    @property
    def mistakes(self) -> list[Mistake]:
        """Each failure that follows from no other. Names that are not written yet are no mistakes."""
        present = {outcome.id for outcome in self.checks}
        found = []
        for outcome in self.checks:
            if outcome.status == "failed" and outcome.written and outcome.follows not in present:
                found.append(Mistake(outcome, [one for one in self.checks if one.follows == outcome.id]))
        return found

    @property
    def first_failures(self) -> list[Outcome]:
        """The wrong results that follow from no other failure. A crash says nothing about its rule."""
        return [mistake.first for mistake in self.mistakes if not mistake.first.crashed]

    @property
    def broken_rules(self) -> list[str]:
        return list(dict.fromkeys(outcome.rule for outcome in self.first_failures))

    @property
    def unusable(self) -> str:
        """The one message of all checks, if the file itself could not be used."""
        messages = {outcome.message for outcome in self.checks}
        names = {outcome.name for outcome in self.checks}
        return messages.pop() if len(messages) == 1 and len(names) > 1 and self.checks[0].crashed else ""

    @property
    def unwritten(self) -> list[str]:
        return list(dict.fromkeys(outcome.name for outcome in self.checks if not outcome.written))

    @property
    def lack_of_packages(self) -> Text | None:
        if not self.missing_packages:
            return None
        names = ", ".join(self.missing_packages)
        return say("It imports {name}, which is not installed beside the grader.", name=names)

    @property
    def faults(self) -> list[str]:
        """Each different message about a fault of the grader or its machine."""
        return list(dict.fromkeys(outcome.message for outcome in self.checks if outcome.status == "error"))

    def totals(self, key: Literal["part", "rule", "name"]) -> dict[str, tuple[int, int]]:
        """Points earned and possible."""
        totals: dict[str, tuple[int, int]] = {}
        for outcome in self.checks:
            earned, possible = totals.get(getattr(outcome, key), (0, 0))
            totals[getattr(outcome, key)] = earned + outcome.points, possible + outcome.max_points
        return totals


def as_json(seed: int, grades: list[Grade], exam: Exam) -> dict[str, Any]:
    submissions = [msgspec.to_builtins(grade) | {"faulty": grade.faulty} for grade in grades]
    return {"schema": SCHEMA, "seed": seed, "versions": versions(exam), "submissions": submissions}
