"""The verdicts on a course's rules: a table of lessons by rules, and lines on those that were not judged."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..language.text import Language, in_language, printable, say
from ..lesson.model.findings import Report
from ..system.grouping import grouped

STATES = {
    "holds": say("holds"),
    "broken": say("broken"),
    "not judged": say("not judged"),
    "does not apply": say("does not apply"),
}


def verdicts_json(report: Report) -> list[dict[str, Any]]:
    return [
        {"id": one.rule, "verdict": one.state, "why": one.why and str(one.why)} for one in report.verdicts
    ]


def rule_table(reports: Sequence[Report], language: Language) -> str:
    """Empty if no lesson is under a rule."""
    rules = list(dict.fromkeys(one.rule for report in reports for one in report.verdicts))
    rows = [[say("lesson")[language], *rules]]
    for report in (report for report in reports if report.lesson):
        states = (STATES[report.verdict_on(rule).state][language] for rule in rules)
        rows.append([printable(report.path), *states])
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(["", *lines]) if rules else ""


def open_rules(report: Report, language: Language) -> Iterator[str]:
    """A line for the rules that neither hold nor are broken, for each reason."""
    unsettled = (one for one in report.verdicts if one.state in ("not judged", "does not apply"))
    groups = grouped(unsettled, lambda one: (one.state, in_language(one.why or "", language)))
    for (state, why), own in groups.items():
        rules = ", ".join(one.rule for one in own)
        yield printable(f"{report.path}: [{rules}] {STATES[state][language]}: {why}")
