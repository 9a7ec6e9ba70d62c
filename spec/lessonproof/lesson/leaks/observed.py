"""A ledger's `[observe]`: what to watch of a lesson's runs, and the rules held against what was seen."""

from collections.abc import Iterator
from typing import Any

from ...language.messages import say
from ...language.text import Message, Text
from ...pack.ledger import Ledger
from ...pack.loader import Pack
from ...pack.observe import Learned, Observe
from ..document import Lesson
from ..findings import Finding, Step
from ..run.altered import moved_learned
from ..run.runner import Run
from ..run.wire import Answer, Observation, Plan
from .leaks import judge_record
from .wording import all_of, any_of, finding_in, set_name


def plan_for(ledger: Ledger, settings: dict[str, Any]) -> Plan:
    observe = ledger.observe
    if observe is None:
        return Plan(variables=ledger.variables, spec=settings)
    depends = observe.record.depends if observe.record else {}
    held_out = {}
    for part in observe.splits:
        allowed = [learned for learned in observe.learned if part in learned.sources]
        is_needed = any(learned.needs == part for learned in allowed)
        if part in depends or is_needed or allowed != observe.learned:
            held_out[part] = [learned.key for learned in allowed] + depends.get(part, [])
    return Plan(
        variables=ledger.variables,
        spec=settings,
        table=observe.table,
        splits=observe.variables,
        sends_rows=observe.rule is not None,
        follows_names=observe.record is not None,
        calls=[learned.calls for learned in observe.learned if learned.calls],
        values=[learned.value for learned in observe.learned if learned.value],
        probes=[probe.holds for probe in observe.probes],
        held_out=held_out,
        reach=observe.before_split,
    )


def unlike_the_course(part: str, found: list[dict[str, Any]], pack: Pack) -> Text | None:
    """Only the columns that the lesson and the course both have are compared."""
    expected = pack.code("figures").sets(pack.parameters["seed"]).get(part)
    if expected is None:
        return say("the course has no set named {part}", part=part)
    if len(found) != len(expected):
        sizes = {"found": len(found), "expected": len(expected), "part": set_name(part)}
        return say("it has {found} rows, and the course's {part} has {expected}", **sizes)
    for number, (row, right) in enumerate(zip(found, expected), start=1):
        shared = [column for column in right if column in row]
        if not shared:
            return say("its rows have none of the course's columns")
        for column in shared:
            if row[column] != right[column]:
                cells = {"column": column, "found": repr(row[column]), "right": repr(right[column])}
                return say("row {number} has {column} = {found}, not {right}", number=number, **cells)
    return None


def judge(lesson: Lesson, rule: str | None, answer: Answer, fault: Message | None) -> Step:
    if answer.error:
        fault = say("the rule cannot be observed: {cause}", cause=answer.error)
    if fault:
        yield finding_in(lesson, "error", fault, answer.at or (0, 1), rule)


def judge_sets(lesson: Lesson, seen: Observation, observe: Observe, pack: Pack) -> Step:
    for part, answer in seen.splits.items():
        name, fault = observe.variables[part][0], None
        if observe.record and answer.error:
            cause = say("{cause}; if the set has a new name, run `adopt --update`", cause=answer.error)
            yield Finding("error", unchecked(cause))
            continue
        if observe.rule and (fault_in_rows := unlike_the_course(part, answer.value or [], pack)):
            fault = say("{name} is not the course's: {cause}", name=name, cause=fault_in_rows)
        elif seen.located and part not in seen.located.splits:
            names = ", ".join(observe.variables[part])
            fault = say("the {part} was not found: {names} must hold rows", part=set_name(part), names=names)
        elif seen.located and observe.table and part in seen.located.outside and not answer.error:
            message = say(
                "the rows of {name} were not found in {table}, so a leak through {table} cannot be seen",
                name=name,
                table=observe.table,
            )
            yield finding_in(lesson, "error" if observe.learned else "warning", message, answer.at or (0, 1))
        yield from judge(lesson, observe.rule, answer, fault)


def obstacle(run: Run, part: str) -> Text | None:
    """Why the altered run of one set shows nothing."""
    last = run.altered[part][-1]
    for other, is_altered in ((last.run, True), (run.control, False)):
        if other is None or (other.observation and not other.observation.fault):
            continue
        cause = other.observation.fault if other.observation else other.failure
        if is_altered:
            return say("with the {part} changed, {cause}", part=set_name(part), cause=cause)
        return say("in a second run, {cause}", cause=cause)
    control = run.control.observation if run.control else None
    if control and run.observation and control.rows != run.observation.rows:
        return say("the sets hold other rows in each run; give the split a seed")
    if not last.has_taken:
        return say("the {part} could not be changed", part=set_name(part))
    return None


def unchecked(cause: Message) -> Text:
    return say("the rules could not be checked: {cause}", cause=cause)


def usable_runs(run: Run) -> dict[str, Observation]:
    last = {part: attempts[-1].run.observation for part, attempts in run.altered.items()}
    return {part: seen for part, seen in last.items() if seen and not obstacle(run, part)}


def learned_name(learned: Learned) -> Message:
    return learned.value or say("what {function} returns", function=learned.calls)


def learned_faults(run: Run, seen: Observation, observe: Observe) -> Iterator[tuple[Learned, Text | None]]:
    """What is built on a leak moves too, so only the first rule that a set leaks into is named."""
    moved = {part: moved_learned(seen, altered) for part, altered in usable_runs(run).items()}
    control = run.control.observation if run.control else None
    unsteady = moved_learned(seen, control) if control else set()
    first_rule: dict[str, str] = {}
    for learned in observe.learned:
        name, fault = learned_name(learned), None
        strays = [part for part in moved if learned.key in moved[part] and part not in learned.sources]
        if learned.key in unsteady:
            fault = unchecked(say("{name} differs from run to run; give it a seed", name=name))
        elif own := [part for part in strays if first_rule.setdefault(part, learned.rule) == learned.rule]:
            fault = say(
                "{name} moved when the {parts} changed; it may learn from the {allowed} only",
                name=name,
                parts=any_of(own),
                allowed=all_of(learned.sources) if learned.sources else say("code"),
            )
        elif learned.needs in moved and learned.key not in moved[learned.needs]:
            fault = say(
                "{name} stayed as it was when the {part} changed; it must learn from that set",
                name=name,
                part=set_name(learned.needs),
            )
        yield learned, fault


def judge_rules(lesson: Lesson, run: Run, seen: Observation, observe: Observe, pack: Pack) -> Step:
    if seen.fault:
        yield Finding("error", unchecked(seen.fault))
    yield from judge_sets(lesson, seen, observe, pack)
    for part, attempts in run.altered.items():
        if cause := obstacle(run, part):
            yield Finding("error", unchecked(cause))
        elif len(attempts) > 1 and attempts[-1].reach == "nothing":
            message = say("changing the held-out rows upsets the split, so a leak before it cannot be seen")
            yield Finding("note", message)
    for learned, fault in learned_faults(run, seen, observe):
        yield from judge(lesson, learned.rule, seen.learned[learned.key], fault)
    for probe in observe.probes:
        answer = seen.probes[probe.holds]
        yield from judge(lesson, probe.rule, answer, None if answer.value else probe.otherwise)
    if observe.record:
        yield from judge_record(lesson, run, usable_runs(run), observe.record)
