"""The report of `check`, as lines in the reader's language and as JSON."""

from typing import Any

from ..language.text import Language, Message, Text, in_language, printable, say, shorten
from ..lesson.model.findings import KINDS, Finding, Kind, Report, Severity, State, Task
from ..lesson.model.questions import Question
from ..lesson.prose.respelling import says
from .rule_table import open_rules, verdicts_json

SCHEMA = 1
MAX_LINES = 60
SEVERITY_NAMES: dict[Severity, Text] = {"error": say("error"), "warning": say("warning"), "note": say("note")}
STATE_NAMES: dict[State, Text] = {
    "verified": say("verified"),
    "wrong": say("wrong"),
    "errata": say("errata"),
    "carried": say("carried"),
    "traced": say("traced"),
    "unchecked": say("unchecked"),
}


def locate(path: str, one: Finding | Task, language: Language = "en") -> str:
    included = one.region and one.region.included
    parts = [str(included or path)]
    if one.cell and not included:
        parts.append(say("cell {number}", number=one.cell)[language])
    if one.line:
        parts.append(str(one.line))
    return ":".join(parts)


def one_line(message: Message, language: Language) -> str:
    return shorten(" ".join(in_language(message, language).split()), 600)


def finding_line(path: str, finding: Finding, language: Language = "en") -> str:
    place = locate(path, finding, language)
    rule = f"[{finding.rule}] " if finding.rule else ""
    kind = f"  [{finding.kind}]" if finding.kind != "other" else ""
    severity = SEVERITY_NAMES[finding.severity][language]
    return printable(f"{place}: {severity}: {rule}{one_line(finding.message, language)}{kind}")


def task_line(path: str, task: Task, language: Language) -> str:
    place = locate(path, task, language)
    return printable(f"{place}: {say('needs a person')[language]}: {one_line(task.message, language)}")


def tally(report: Report, kind: Kind | None = None, language: Language = "en") -> str:
    """The count of numbers in each state. For a whole lesson zeros are kept, so that "0 wrong" is said."""
    counts = report.counts(kind)
    shown = [state for state, count in counts.items() if count or (kind is None and state != "traced")]
    return ", ".join(f"{counts[state]} {STATE_NAMES[state][language]}" for state in shown)


def gravity(finding: Finding) -> int:
    if finding.severity == "error":
        return 0 if finding.rule else 1
    return 2 if finding.severity == "warning" else 3


def verdict(report: Report) -> Text:
    return say("ok") if report.ok else say("FAILED")


def describe(report: Report, language: Language = "en", lists_rules: bool = True) -> str:
    """The report as lines. Of very many findings the gravest are kept, as one cause can make them all."""
    shown = set(sorted(report.findings, key=gravity)[:MAX_LINES])
    lines = [finding_line(report.path, finding, language) for finding in report.findings if finding in shown]
    if left_out := len(report.findings) - len(shown):
        lines.append(say("... and {count} more; --json and --html have them all", count=left_out)[language])
    if report.fixing:
        lines += [task_line(report.path, task, language) for task in report.tasks]
    if lists_rules:
        lines += open_rules(report, language)
    if sentences := len({question.mention.sentence for question in report.open_questions}):
        advice = say(
            "{path}: sentences to review: {count}; run `lessonproof review`",
            path=report.path,
            count=sentences,
        )
        lines.append(printable(advice[language]))
    if report.lesson is None:  # A file that has lost its lesson.
        return "\n".join(lines)
    summary = f"{report.path}: {verdict(report)[language]}: {tally(report, None, language)}"
    if not report.ledger:
        summary += " " + say("(no ledger)")[language]
    return "\n".join([*lines, printable(summary)])


def question_json(question: Question) -> dict[str, Any]:
    mention = question.mention
    return {
        "id": question.id,
        "line": mention.region.line_at(mention.numeral.start),
        "cell": mention.region.cell,
        "says": says(mention),
        "sentence": str(mention.sentence),
        "choices": [{"text": one.text, "source": " or ".join(one.sources)} for one in question.choices],
    }


def lesson_json(report: Report) -> dict[str, Any]:
    findings = [
        {
            "severity": one.severity,
            "kind": one.kind,
            "line": one.line,
            "cell": one.cell,
            "rule": one.rule,
            "message": str(one.message),
        }
        | ({"included": str(one.region.included)} if one.region and one.region.included else {})
        for one in report.findings
    ]
    result = {
        "path": report.path,
        "ok": report.ok,
        "ledger": report.ledger,
        "counts": report.counts(),
        "counts_by_kind": {kind: report.counts(kind) for kind in KINDS},
        "findings": findings,
        "rules": verdicts_json(report),
        "questions": [question_json(one) for one in report.questions if one.is_open],
        "unconfirmed": [question_json(one) for one in report.questions if not one.is_open],
    }
    if report.fixing:
        asked = (
            Task(one.why, one.mention.region, one.mention.numeral.start) for one in report.open_questions
        )
        tasks = [*report.tasks, *asked]
        result["tasks"] = [{"line": one.line, "cell": one.cell, "message": str(one.message)} for one in tasks]
    return result


def as_json(reports: list[Report]) -> dict[str, Any]:
    return {"schema": SCHEMA, "lessons": [lesson_json(report) for report in reports]}
