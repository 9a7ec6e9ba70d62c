"""The lessons themselves as a page, with every number marked by its state."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..lesson.document import Region
from ..lesson.findings import STATES, Finding, Mark, Report
from .templating import render


def pieces(region: Region, marks: list[Mark]) -> Iterator[tuple[str, Mark | None]]:
    position = len(region.text) - len(region.text.lstrip("# ")) if region.kind == "heading" else 0
    for mark in sorted(marks, key=lambda mark: mark.start):
        yield region.text[position : mark.start], None
        yield region.text[mark.start : mark.end], mark
        position = mark.end
    yield region.text[position:], None


def sections(report: Report) -> dict[str, Any]:
    """Each finding follows the region that it is about; the others go on top."""
    regions = report.lesson.regions if report.lesson else []
    marks, findings = defaultdict(list), defaultdict[Region | None, list[Finding]](list)
    for mark in report.marks:
        marks[mark.region].append(mark)
    homes = {
        (region.cell, region.line + n): region for region in regions for n in range(len(region.breaks) + 1)
    }
    for finding in report.findings:
        findings[homes.get((finding.cell, finding.line or 0))].append(finding)
    marked = [(region, list(pieces(region, marks[region])), findings[region]) for region in regions]
    return {"report": report, "general": findings[None], "regions": marked}


def lesson_page(reports: list[Report]) -> str:
    return render("lesson.html", lessons=list(map(sections, reports)), states=STATES)
