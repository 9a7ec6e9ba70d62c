"""The report of `check`, as lines and as JSON."""

from dataclasses import asdict
from typing import Any

from ..language.text import printable, shorten
from ..lesson.findings import KINDS, Finding, Kind, Report

SCHEMA = 1
MAX_LINES = 60


def locate(path: str, line: int | None, cell: int | None) -> str:
    return path + (f":cell {cell}" if cell else "") + (f":{line}" if line else "")


def finding_line(path: str, finding: Finding) -> str:
    rule = f"[{finding.rule}] " if finding.rule else ""
    message = shorten(" ".join(finding.message.split()), 600)
    return printable(f"{locate(path, finding.line, finding.cell)}: {finding.severity}: {rule}{message}")


def tally(report: Report, kind: Kind | None = None) -> str:
    counts = report.counts(kind)
    return ", ".join(
        f"{count} {state}" for state, count in counts.items() if count or (not kind and state != "traced")
    )


def describe(report: Report) -> str:
    """One broken rule can make every figure wrong, so past a screen or two the causes are kept."""
    ranks = {"error": 1, "warning": 2, "note": 3}
    gravest = sorted(
        report.findings, key=lambda f: ranks[f.severity] - bool(f.rule and f.severity == "error")
    )
    shown = set(gravest[:MAX_LINES])
    lines = [finding_line(report.path, finding) for finding in report.findings if finding in shown]
    if len(gravest) > MAX_LINES:
        lines.append(f"... and {len(gravest) - MAX_LINES} more; --json and --html have them all")
    remark = "" if report.ledger else " (no ledger, so prose is only traced; see `lessonproof adopt`)"
    return "\n".join(
        [*lines, printable(f"{report.path}: {'ok' if report.ok else 'FAILED'}: {tally(report)}{remark}")]
    )


def as_json(reports: list[Report]) -> dict[str, Any]:
    lessons = [
        {
            "path": report.path,
            "ok": report.ok,
            "ledger": report.ledger,
            "counts": report.counts(),
            "counts_by_kind": {kind: report.counts(kind) for kind in KINDS},
            "findings": [asdict(finding) for finding in report.findings],
        }
        for report in reports
    ]
    return {"schema": SCHEMA, "lessons": lessons}
