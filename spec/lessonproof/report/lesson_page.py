"""The lessons themselves as a page, with every number marked by its state."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..lesson.document import Span
from ..lesson.findings import STATES, Finding, Mark, Report
from .templating import render


def pieces(span: Span, marks: list[Mark]) -> Iterator[tuple[str, Mark | None]]:
    position = len(span.text) - len(span.text.lstrip("# ")) if span.kind == "heading" else 0
    for mark in sorted(marks, key=lambda mark: mark.start):
        yield span.text[position : mark.start], None
        yield span.text[mark.start : mark.end], mark
        position = mark.end
    yield span.text[position:], None


def sections(report: Report) -> dict[str, Any]:
    """Each finding follows the region that it is about; the others go on top."""
    spans = report.lesson.spans if report.lesson else []
    marks, findings = defaultdict(list), defaultdict[Span | None, list[Finding]](list)
    for mark in report.marks:
        marks[mark.span].append(mark)
    homes = {(span.cell, span.line + n): span for span in spans for n in range(len(span.breaks) + 1)}
    for finding in report.findings:
        findings[homes.get((finding.cell, finding.line or 0))].append(finding)
    regions = [(span, list(pieces(span, marks[span])), findings[span]) for span in spans]
    return {"report": report, "general": findings[None], "regions": regions}


def lesson_page(reports: list[Report]) -> str:
    return render("lesson.html", lessons=list(map(sections, reports)), states=STATES)
