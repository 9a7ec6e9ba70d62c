"""The verdicts on a course's rules: a table of lessons by rules, and the rules that no lesson was held to."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..language.messages import say
from ..language.text import Language, printable
from ..lesson.findings import Finding, Report
from ..pack.course_file import FILE_NAME, find_course
from ..pack.course_loader import open_course

STATES = {"holds": say("holds"), "broken": say("broken"), "does not apply": say("does not apply")}


def verdicts_json(report: Report) -> list[dict[str, Any]]:
    return [
        {"id": one.rule, "verdict": one.state, "why": one.why and str(one.why)} for one in report.verdicts
    ]


def rule_table(reports: Sequence[Report], language: Language) -> str:
    """Empty if no lesson is under a rule."""
    rules = list(dict.fromkeys(one.rule for report in reports for one in report.verdicts))
    rows = [[say("lesson")[language], *rules]]
    for report in (report for report in reports if report.lesson):
        states = {one.rule: one.state for one in report.verdicts}
        rows.append(
            [
                printable(report.path),
                *(STATES[states.get(rule, "does not apply")][language] for rule in rules),
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(["", *lines]) if rules else ""


def unused_rules(
    reports: Sequence[Report], paths: Sequence[str], given: Path | None, strict: bool
) -> Iterator[Report]:
    """For each course whose whole folder was checked. Such a rule may have a name or a glob misspelled."""
    folders = [Path(path).resolve() for path in paths if Path(path).is_dir()]
    used: dict[Path, set[str]] = {}
    for report in (report for report in reports if report.lesson):
        file = (given / FILE_NAME if given.is_dir() else given) if given else find_course(Path(report.path))
        if file and any(given or file.resolve().is_relative_to(folder) for folder in folders):
            used.setdefault(file, set()).update(
                one.rule for one in report.verdicts if one.state != "does not apply"
            )
    for file, applied in used.items():
        idle = [rule.id for rule in open_course(file).table.rules if rule.holds and rule.id not in applied]
        message = say("this rule applies to none of the lessons")
        findings = tuple(
            Finding("error" if strict else "warning", message, rule=rule, kind="unused-rule") for rule in idle
        )
        if findings:
            yield Report(str(file), findings=findings)
