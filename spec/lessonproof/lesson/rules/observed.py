"""The rules, held against what was seen of a lesson's runs."""

from collections.abc import Mapping
from typing import Any

from ...pack.loader import Pack
from ...pack.schema import Learned, Observe
from ..document import Lesson
from ..execution.runner import Run
from ..execution.wire import Answer, Observation
from ..findings import Finding, Step, finding_on_line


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
                return f"row {number} has {column} = {row[column]!r}, not {right[column]!r}"
    return None


def learned_fault(
    learned: Learned, first: Observation, altered: Mapping[str, Run], leaks: dict[str, str]
) -> str | None:
    """`leaks` has the rule under which each set first leaked: whatever is built on a leak moves too."""
    name, before = learned.value or f"what {learned.calls} returns", first.learned[learned.key].value
    moved = {
        part: run.observation.learned[learned.key].value != before
        for part, run in altered.items()
        if run.observation
    }
    strays = [part for part in moved if moved[part] and part not in learned.sources]
    if own := [part for part in strays if leaks.setdefault(part, learned.rule) == learned.rule]:
        allowed = " and ".join(learned.sources)
        return f"{name} moved when the {' or '.join(own)} rows changed; it may learn from {allowed} only"
    if not moved.get(learned.needs or "", True):
        return f"{name} stayed as it was when the {learned.needs} rows changed; it must learn from them"
    return None


def set_fault(part: str, rows: list[Any], observe: Observe, pack: Pack) -> str | None:
    variable = observe.splits[part]
    if observe.rule and (cause := split_fault(part, [row for row, _ in rows], pack)):
        return f"{variable} is not the course's: {cause}"
    if not rows or any(place is None for _, place in rows):
        return f"{variable} does not hold rows of {observe.table}, so they cannot be changed and observed"
    return None


def judge_rules(lesson: Lesson, run: Run, observation: Observation, observe: Observe, pack: Pack) -> Step:
    def judge(rule: str | None, answer: Answer, fault: str | None) -> Step:
        if message := f"the rule cannot be observed: {answer.error}" if answer.error else fault:
            block, line = answer.at or (0, 1)
            yield finding_on_line("error", message, lesson.blocks[block].code, line, rule)

    for part, answer in observation.splits.items():
        yield from judge(observe.rule, answer, set_fault(part, answer.value or [], observe, pack))
    for part, other in run.altered.items():
        if not other.observation:
            raised = other.results[-1].raised if other.results else None
            cause = other.stopped or (raised and f"the code raised {raised.type}: {raised.message}")
            yield Finding("error", f"the rules could not be checked: with the {part} rows changed, {cause}")
    leaks: dict[str, str] = {}
    for learned in observe.learned:
        fault = learned_fault(learned, observation, run.altered, leaks)
        yield from judge(learned.rule, observation.learned[learned.key], fault)
    for probe in observe.probes:
        answer = observation.probes[probe.holds]
        yield from judge(probe.rule, answer, None if answer.value else probe.otherwise)
