"""What the steps of a check yield, and the one place that collects it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from ...course.lesson_settings import Level
from ...language.text import Language, Message, Text
from .document import Lesson, Refresh, Region, Rewrite
from .ledger_file import LedgerFile
from .questions import NumberOutcome, Question
from .sentences import language_of

Severity = Literal["error", "warning", "note"]
State = Literal["verified", "wrong", "errata", "carried", "traced", "unchecked"]
Kind = Literal["output", "numerals", "words", "claims"]
STATES: tuple[State, ...] = ("verified", "wrong", "errata", "carried", "traced", "unchecked")
KINDS: tuple[Kind, ...] = ("output", "numerals", "words", "claims")


@dataclass(frozen=True)
class Finding:
    severity: Severity
    message: Message
    line: int | None = None
    cell: int | None = None
    rule: str | None = None
    region: Region | None = field(default=None, compare=False)  # A cell's code and output share their lines.
    kind: str = "other"  # What a course names to set its severity.


def finding_at(
    severity: Severity,
    message: Message,
    region: Region,
    position: int = 0,
    rule: str | None = None,
    *,
    kind: str = "other",
) -> Finding:
    return Finding(severity, message, region.line_at(position), region.cell, rule, region, kind)


@dataclass(frozen=True)
class Mark:
    """The state of one number or claim."""

    kind: Kind
    state: State
    detail: Message
    region: Region | None = None
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class Task:
    """What `--fix` leaves for a person."""

    message: Message
    region: Region | None = None
    position: int = 0

    @property
    def line(self) -> int | None:
        return self.region.line_at(self.position) if self.region else None

    @property
    def cell(self) -> int | None:
        return self.region.cell if self.region else None


@dataclass(frozen=True)
class RuleVerdict:
    """Whether a lesson keeps one rule of its course."""

    rule: str
    state: Literal["holds", "broken", "not judged", "does not apply"]
    why: Message | None = None  # Why the rule is broken, not judged or does not apply.
    statement: Text | None = None  # What the rule says.


Found = RuleVerdict | Finding | Mark | NumberOutcome | Refresh | Task | Question
Findings = Iterator[Found]


@dataclass(frozen=True)
class Report:
    path: str
    lesson: Lesson | None = None  # None if it could not be read.
    source: LedgerFile | None = None
    usable: bool = True  # False if the lesson or its ledger could not be read.
    findings: tuple[Finding, ...] = ()
    marks: tuple[Mark, ...] = ()
    outcomes: tuple[NumberOutcome, ...] = ()
    refreshes: tuple[Refresh, ...] = ()
    tasks: tuple[Task, ...] = ()
    questions: tuple[Question, ...] = ()
    verdicts: tuple[RuleVerdict, ...] = ()
    fixing: bool = False  # A fix was asked for, so a task that is left is a failure.
    before: "Report | None" = None  # The check whose fix was written.

    @property
    def ledger(self) -> str | None:
        return str(self.source.path) if self.source else None

    @cached_property
    def language(self) -> Language:
        """The language of the lesson's prose."""
        stated = self.source.ledger.language if self.source else None
        return language_of(self.lesson, stated) if self.lesson else "en"

    @property
    def open_questions(self) -> tuple[Question, ...]:
        return tuple(question for question in self.questions if question.is_open)

    @property
    def rewrites(self) -> list[Rewrite]:
        numbers = ((one.mention, one.written) for one in self.outcomes if one.written)
        return [Rewrite(one.region, one.numeral.start, one.end, written) for one, written in numbers]

    @property
    def ok(self) -> bool:
        if self.fixing and self.tasks:
            return False
        return all(finding.severity != "error" for finding in self.findings)

    def verdict_on(self, rule: str) -> RuleVerdict:
        """A lesson has no verdict on a rule that it does not cite, and none at all if it was refused."""
        unsaid = RuleVerdict(rule, "does not apply" if self.usable else "not judged")
        return next((one for one in self.verdicts if one.rule == rule), unsaid)

    def counts(self, kind: Kind | None = None) -> dict[State, int]:
        found = Counter(mark.state for mark in self.marks if kind in (None, mark.kind))
        return {state: found[state] for state in STATES}


def one_mark_a_number(marks: Iterable[Mark]) -> tuple[Mark, ...]:
    """Keeps one mark for each number. A later step may overrule "verified", but no other state."""
    kept: dict[object, Mark] = {}
    for order, mark in enumerate(marks):
        place = (mark.region, mark.start) if mark.region else order
        if place not in kept or kept[place].state == "verified":
            kept[place] = mark
    return tuple(kept.values())


def weighed(findings: Iterable[Finding], severities: Mapping[str, Level], strict: bool) -> Iterator[Finding]:
    """Applies the severities that a course sets. `strict` then makes each warning an error."""
    for finding in findings:
        level = severities.get(finding.kind, finding.severity)
        if level != "ignore":
            yield replace(finding, severity="error" if strict and level == "warning" else level)


def collect(
    path: str,
    found: Iterable[Found],
    strict: bool,
    lesson: Lesson | None = None,
    source: LedgerFile | None = None,
    severities: Mapping[str, Level] | None = None,
) -> Report:
    items = list(found)
    findings = list(dict.fromkeys(item for item in items if isinstance(item, Finding)))
    findings.sort(key=lambda finding: (finding.cell or 0, finding.line or 0))
    return Report(
        path,
        lesson,
        source,
        findings=tuple(weighed(findings, severities or {}, strict)),
        marks=one_mark_a_number(item for item in items if isinstance(item, Mark)),
        outcomes=tuple(item for item in items if isinstance(item, NumberOutcome)),
        verdicts=tuple(item for item in items if isinstance(item, RuleVerdict)),
        refreshes=tuple(item for item in items if isinstance(item, Refresh)),
        tasks=tuple(item for item in items if isinstance(item, Task)),
        questions=tuple(item for item in items if isinstance(item, Question)),
    )
