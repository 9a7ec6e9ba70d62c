"""What a check of one lesson found."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

from .document import Lesson, Span

Severity = Literal["error", "warning", "note"]
State = Literal["verified", "wrong", "errata", "carried", "traced", "unchecked"]
Kind = Literal["output", "numerals", "words", "claims"]
STATES: tuple[State, ...] = ("verified", "wrong", "errata", "carried", "traced", "unchecked")
KINDS: tuple[Kind, ...] = ("output", "numerals", "words", "claims")


@dataclass(frozen=True)
class Finding:
    severity: Severity
    line: int | None
    cell: int | None
    rule: str | None
    message: str


@dataclass
class Mark:
    """The state of one number or claim. `right` is what a wrong numeral should say."""

    kind: Kind
    state: State
    detail: str
    span: Span | None = None
    start: int = 0
    end: int = 0
    right: str | None = None


@dataclass
class Report:
    path: str
    lesson: Lesson | None = None  # None if it could not be read.
    ledger: str | None = None
    usable: bool = True  # False if the lesson or its ledger could not be read.
    findings: list[Finding] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    stale: dict[int, tuple[str, list[str]]] = field(default_factory=dict)  # By block: printed, displayed.

    @property
    def ok(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)

    def counts(self, kind: Kind | None = None) -> dict[State, int]:
        found = Counter(mark.state for mark in self.marks if kind in (None, mark.kind))
        return {state: found[state] for state in STATES}

    def say(
        self,
        severity: Severity,
        message: str,
        span: Span | None = None,
        offset: int = 0,
        rule: str | None = None,
    ) -> None:
        line, cell = (span.line_at(offset), span.cell) if span else (None, None)
        self.findings.append(Finding(severity, line, cell, rule, message))

    def say_at_line(
        self, severity: Severity, message: str, span: Span, line: int, rule: str | None = None
    ) -> None:
        """`line` counts from 1 within the span."""
        self.findings.append(Finding(severity, span.line + line - 1, span.cell, rule, message))

    def conclude(self, strict: bool) -> None:
        findings = sorted(
            dict.fromkeys(self.findings), key=lambda finding: (finding.cell or 0, finding.line or 0)
        )
        self.findings = [
            replace(finding, severity="error") if strict and finding.severity == "warning" else finding
            for finding in findings
        ]
