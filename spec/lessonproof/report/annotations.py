"""Findings as the commands with which a step of GitHub Actions annotates lines."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..language.text import Language, printable
from ..lesson.model.findings import Finding, Report
from ..lesson.read.notebook import line_in_file
from .lesson_text import gravity, one_line

LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
IN_PROPERTY = IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def under_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def inert(text: str) -> str:
    """Defuses a line that GitHub's runner would obey as a command: `::` at its start, or `##[`."""
    if not under_github():
        return text
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", text).replace("##[", "## [")


def in_workspace(path: Path) -> str:
    """GitHub finds a file from the repository's root, wherever the command ran."""
    root, file = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve(), path.resolve()
    return (file.relative_to(root) if file.is_relative_to(root) else path).as_posix()


def annotation(report: Report, finding: Finding, language: Language) -> str:
    line, included = finding.line, finding.region and finding.region.included
    if line and finding.cell and not included:
        line = line_in_file(report.lesson, finding.region, line) if report.lesson and finding.region else None
    properties = {
        "file": in_workspace(included or Path(report.path)),
        "line": line,
        "title": " ".join(filter(None, [finding.kind, finding.rule])),
    }
    named = ",".join(
        f"{key}={str(value).translate(IN_PROPERTY)}" for key, value in properties.items() if value
    )
    message = one_line(finding.message, language).translate(IN_MESSAGE)
    return printable(f"::{LEVELS[finding.severity]} {named}::{message}")


def annotations(reports: Iterable[Report], language: Language) -> Iterator[str]:
    """The gravest first, as GitHub shows only the first few."""
    found = [(report, finding) for report in reports for finding in report.findings]
    for report, finding in sorted(found, key=lambda pair: gravity(pair[1])):
        yield annotation(report, finding, language)
