"""The rules, held against what was seen of a lesson's runs."""

from typing import Any

from ..spec.pack import Pack
from ..spec.schema import Learned, Observe
from .document import Lesson
from .findings import Report
from .run import Answer, Run, Seen


def split_fault(part: str, found: list[dict[str, Any]], pack: Pack) -> str | None:
    """Only the columns that the lesson and the course both have are compared."""
    expected = pack.code("figures").sets(pack.parameters["seed"]).get(part)
    if expected is None:
        return f"the course has no set named {part}"
    if len(found) != len(expected):
        return f"it has {len(found)} rows, and the course's {part} set has {len(expected)}"
    for number, (row, right) in enumerate(zip(found, expected), start=1):
        if not (shared := [column for column in right if column in row]):
            return "its rows have none of the course's columns"
        for column in shared:
            if row[column] != right[column]:
                return f"row {number} has {column} = {row[column]!r}, and the course's {part} set has {right[column]!r}"
    return None


def learned_fault(learned: Learned, first: Seen, reruns: dict[str, Run]) -> str | None:
    key = learned.value or learned.calls or ""
    name = learned.value or f"what {key} returns"
    for part, rerun in reruns.items():
        if rerun.seen:
            moved = rerun.seen.learned[key].value != first.learned[key].value
            if moved and part not in learned.sources:
                allowed = " and ".join(learned.sources)
                return f"{name} moved when the {part} rows changed; it may learn from {allowed} only"
            if not moved and part == learned.needs:
                return f"{name} stayed as it was when the {part} rows changed; it must learn from them"
    return None


def set_fault(part: str, rows: list[Any], observe: Observe, pack: Pack) -> str | None:
    variable = observe.splits[part]
    if observe.rule and (cause := split_fault(part, [row for row, _ in rows], pack)):
        return f"{variable} is not the course's: {cause}"
    if not rows or any(place is None for _, place in rows):
        return f"{variable} does not hold rows of {observe.table}, so they cannot be changed and observed"
    return None


def judge_rules(report: Report, lesson: Lesson, run: Run, seen: Seen, observe: Observe, pack: Pack) -> None:
    def judge(rule: str | None, answer: Answer, fault: str | None) -> None:
        if message := f"the rule cannot be observed: {answer.error}" if answer.error else fault:
            block, line = answer.at or (0, 1)
            report.say_at_line("error", message, lesson.blocks[block].code, line, rule)

    for part, answer in seen.splits.items():
        judge(observe.rule, answer, set_fault(part, answer.value or [], observe, pack))
    for part, rerun in run.reruns.items():
        if not rerun.seen:
            raised = rerun.results[-1].raised if rerun.results else None
            cause = rerun.stopped or (raised and f"the code raised {raised.type}: {raised.message}")
            report.say("error", f"the rules could not be checked: with the {part} rows changed, {cause}")
    for learned in observe.learned:
        answer = seen.learned[learned.value or learned.calls or ""]
        judge(learned.rule, answer, learned_fault(learned, seen, run.reruns))
    for probe in observe.probes:
        answer = seen.probes[probe.holds]
        judge(probe.rule, answer, None if answer.value else probe.otherwise)
