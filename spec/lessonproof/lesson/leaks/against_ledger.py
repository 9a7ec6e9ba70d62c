"""A ledger's `[observe]`, held against what the leak check saw."""

from collections.abc import Iterator
from typing import Any

from ...course.loader import Pack
from ...course.observe import Learned, Observe, Record
from ...language.text import Message, Text, joined, say
from ..model.document import Lesson
from ..run.child.messages import Answer, WatchedRun
from ..run.sources import where_set
from .altered_runs import Leak, LeakSearch, SplitTrial
from .flow import Flow, Taint
from .found_leaks import LeakCheck, is_on_purpose, leak_remark, leaks_unchecked, rule_for
from .graph import Value
from .remarks import Remark, set_name


def unlike_the_course(part: str, found: list[dict[str, Any]], pack: Pack) -> Text | None:
    """How a lesson's set differs from the course's, in the columns that both have. None if it does not."""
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


def judge_answer(
    lesson: Lesson, rule: str | None, expression: str, answer: Answer, fault: Message | None, kind: str
) -> Iterator[Remark]:
    if answer.error:
        fault, kind = say("the rule cannot be observed: {cause}", cause=answer.error), "broken-rule"
    if fault:
        yield Remark("error", fault, where_set(lesson, expression) or (0, 1), rule, kind)


def judge_sets(lesson: Lesson, search: LeakSearch, observe: Observe, pack: Pack) -> Iterator[Remark]:
    tables = [value for value in search.graph.values if value.event.name == observe.table]
    for part, answer in search.watched.splits.items():
        name, fault = observe.variables[part][0], None
        if observe.record and answer.error:
            cause = say("{cause}; if the set has a new name, run `adopt --update`", cause=answer.error)
            yield Remark("error", leaks_unchecked(cause), None, kind="leaks-unchecked")
            continue
        if observe.rule and (fault_in_rows := unlike_the_course(part, answer.value or [], pack)):
            fault = say("{name} is not the course's: {cause}", name=name, cause=fault_in_rows)
        elif part not in search.sets:
            names = ", ".join(observe.variables[part])
            fault = say("the {part} was not found: {names} must hold rows", part=set_name(part), names=names)
        elif observe.table and not any(search.sets[part].shares_rows_with(table) for table in tables):
            message = say(
                "the rows of {name} were not found in {table}, so a leak through {table} cannot be seen",
                name=name,
                table=observe.table,
            )
            at = where_set(lesson, name) or (0, 1)
            yield Remark("error" if observe.learned else "warning", message, at, kind="leaks-unchecked")
        yield from judge_answer(lesson, observe.rule, name, answer, fault, "broken-rule")


def is_of_the_sets(remark: Remark, observe: Observe) -> bool:
    """Whether it says that the rule on the seed and the sets is broken."""
    return observe.rule is not None and (remark.rule, remark.kind) == (observe.rule, "broken-rule")


def moved_learned(own: WatchedRun, other: WatchedRun | None) -> set[str]:
    return {key for key, answer in own.learned.items() if other and other.learned[key].value != answer.value}


def learned_faults(search: LeakSearch, observe: Observe) -> Iterator[tuple[Learned, Text]]:
    """Each learned value that moved when it should not. What is built on a leak is not named beside it."""
    moved = {one.split.part: moved_learned(search.watched, one.seen) for one in search.trials if one.seen}
    unsteady = moved_learned(search.watched, search.control.watched if search.control else None)
    first_rule: dict[str, str] = {}
    for learned in observe.learned:
        name = learned.value or say("what {function} returns", function=learned.calls)
        strays = [part for part in moved if learned.key in moved[part] and part not in learned.sources]
        if strays and learned.key in unsteady:
            yield learned, leaks_unchecked(say("{name} differs from run to run; give it a seed", name=name))
        elif own := [part for part in strays if first_rule.setdefault(part, learned.rule) == learned.rule]:
            allowed = joined(map(set_name, learned.sources), say(" and ")) if learned.sources else say("code")
            facts = {"name": name, "parts": joined(map(set_name, own), say(" or ")), "allowed": allowed}
            yield (
                learned,
                say("{name} moved when the {parts} changed; it may learn from the {allowed} only", **facts),
            )
        elif learned.needs in moved and learned.key not in moved[learned.needs]:
            facts = {"name": name, "part": set_name(learned.needs)}
            yield (
                learned,
                say("{name} stayed as it was when the {part} changed; it must learn from that set", **facts),
            )


def judge_learned(lesson: Lesson, search: LeakSearch, observe: Observe) -> Iterator[Remark]:
    faults = {learned.key: fault for learned, fault in learned_faults(search, observe)}
    for learned in observe.learned:
        answer = search.watched.learned[learned.key]
        yield from judge_answer(lesson, learned.rule, learned.key, answer, faults.get(learned.key), "leak")


def variables_of(flow: Flow) -> list[Value]:
    """Each value of each top-level variable."""
    return [value for value in flow.runs.graph.values if value.variable and not value.event.callers]


def strays_of(trial: SplitTrial, allowed: list[str]) -> list[Value]:
    """The variables that moved though the ledger does not allow it, apart from the sets and their tables."""
    flow = trial.flow
    if flow is None:
        return []
    moved = [one for one in variables_of(flow) if one.index > flow.since and flow.runs.has_moved(one)]
    return [
        one
        for one in moved
        if one.variable not in allowed and one not in flow.runs.path and one not in flow.runs.cuts
    ]


def recorded_leaks(search: LeakSearch, record: Record) -> Iterator[Leak]:
    """The leaks that only the ledger's record shows. A name that is reused for a last fit is none."""
    for trial in search.trials:
        flow, part = trial.flow, trial.split.part
        strays = strays_of(trial, record.depends[part]) if part in record.depends else []
        built: set[Value] = set()
        for value in flow.runs.graph.values if flow and strays else ():
            assert flow
            if not built.isdisjoint(value.parents):
                built.add(value)  # What is built on a leak moves too, and is not named beside it.
            elif (
                value in strays and value.variable in record.names and value.event.key not in search.unsteady
            ):
                earlier = [
                    one
                    for one in variables_of(flow)
                    if one.variable == value.variable and one.index < value.index
                ]
                if any(
                    one in flow.runs.trained and not one.has("looped") and not flow.runs.has_moved(one)
                    for one in earlier
                ):
                    continue
                built.add(value)
                taint = flow.taints.get(value)
                chooses = part == "test" and (
                    value.variable in record.depends.get("validation", []) or value.has("picks")
                )
                chooses = chooses or (taint is not None and taint.chooses)
                at = flow.line_of(taint or Taint("learned", value))
                yield Leak(at, part, value.variable, "choosing" if chooses else "learning")


def leaks_by_record(lesson: Lesson, check: LeakCheck, record: Record) -> list[Leak]:
    """The leaks found that the record does not allow. If there are none, those that only it shows."""
    own = [
        leak
        for leak in check.leaks
        if leak.kind == "choosing" or leak.name not in record.depends.get(leak.part, [])
    ]
    more = {leak.at: leak for leak in reversed(list(recorded_leaks(check.search, record)))}
    return own or [leak for leak in more.values() if not is_on_purpose(lesson, leak)]


def judge_unrecorded(search: LeakSearch, record: Record) -> Iterator[Remark]:
    """Notes new names that depend on a held-out set. A new result looks like a leak, so we only ask."""
    for trial in search.trials:
        strays = strays_of(trial, record.depends.get(trial.split.part, []))
        unsteady = [one for one in strays if one.event.key in search.unsteady]
        for value in [one for one in unsteady if one.variable in record.independent][:1]:
            message = say(
                "`{name}` differs from run to run, so a leak into it cannot be seen; give it a seed",
                name=value.variable,
            )
            yield Remark("warning", message, value.event.at, kind="leaks-unchecked")
        if new := [one for one in strays if one not in unsteady]:
            message = say(
                "not in the ledger's record, and dependent on the {part}: {names}. "
                "If nothing is learned or chosen through them, run `adopt --update`",
                part=set_name(trial.split.part),
                names=", ".join(dict.fromkeys(f"`{value.variable}`" for value in new)),
            )
            yield Remark("note", message, new[0].event.at, kind="unrecorded")


def may_be_blamed(search: LeakSearch, observe: Observe) -> bool:
    """Whether anything moved that the ledger does not allow to. The control then tells if it was chance."""
    for trial in search.trials:
        part, moved = trial.split.part, moved_learned(search.watched, trial.seen)
        if any(one.key in moved and part not in one.sources for one in observe.learned):
            return True
        if observe.record and strays_of(trial, observe.record.depends.get(part, [])):
            return True
    return False


def judge_observed(lesson: Lesson, check: LeakCheck, observe: Observe, pack: Pack) -> Iterator[Remark]:
    yield from judge_sets(lesson, check.search, observe, pack)
    yield from judge_learned(lesson, check.search, observe)
    if record := observe.record:
        leaks = leaks_by_record(lesson, check, record)
        yield from (leak_remark(leak, rule_for(leak, record), is_error=True) for leak in leaks)
        if not leaks:
            yield from judge_unrecorded(check.search, record)
