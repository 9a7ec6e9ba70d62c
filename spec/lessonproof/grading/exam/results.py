"""Grades, as `--json` and a class run store them."""

from typing import Any, Literal

import msgspec

from .versions import versions

SCHEMA = 1


class Outcome(msgspec.Struct, frozen=True):
    id: str
    rule: str
    part: str
    status: Literal["passed", "failed", "skipped", "error"]
    message: str
    name: str
    points: int
    max_points: int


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

    @property
    def faulty(self) -> bool:
        """Whether the grader or its machine failed somewhere, so that the score may be too low."""
        return any(outcome.status == "error" for outcome in self.checks)

    def totals(self, key: Literal["part", "rule", "name"]) -> dict[str, tuple[int, int]]:
        """Points earned and possible."""
        totals: dict[str, tuple[int, int]] = {}
        for outcome in self.checks:
            earned, possible = totals.get(getattr(outcome, key), (0, 0))
            totals[getattr(outcome, key)] = earned + outcome.points, possible + outcome.max_points
        return totals


def as_json(seed: int, grades: list[Grade], pack: str | None = None) -> dict[str, Any]:
    submissions = [msgspec.to_builtins(grade) | {"faulty": grade.faulty} for grade in grades]
    return {"schema": SCHEMA, "seed": seed, "versions": versions(pack), "submissions": submissions}
