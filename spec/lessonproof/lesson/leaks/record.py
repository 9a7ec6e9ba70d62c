"""Records in a ledger what depends on each held-out set. An update never takes a leak into the record."""

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import msgspec
import tomlkit

from ...language.messages import say
from ...language.text import Text
from ...pack.observe import Observe, Record
from ...pack.schema import LeakRules
from ..document import Lesson
from ..findings import Finding
from ..ledgers import Source
from ..run.altered import REACHES, is_blind
from ..run.attempts import with_attempts
from ..run.runner import Run, Runner
from ..run.wire import Located, Plan
from .flow import Flow, Move
from .leaks import find_leaks, flows_of, judge_record
from .observed import obstacle, plan_for, usable_runs
from .wording import finding_in, set_name

HEADER = """\
Each held-out set was changed in turn. `depends` has the names that moved with it: they should be its rows
and results, and nothing that is learned. A name that stayed then and moves later is a leak."""


@dataclass(frozen=True)
class Recorded:
    text: str  # Of the whole ledger.
    summary: tuple[Text, ...] = ()
    findings: tuple[Finding, ...] = ()


def spared_by_luck(flow: Flow, part: str) -> Iterator[str]:
    """A count of held-out rows, or a choice made on validation, may come out the same from other rows."""
    for step, values in flow.own.values.items():
        for one in flow.parts(step):
            if not any((step, name) in flow.moved and name not in flow.counters for name in one.reads):
                continue
            reads_set = any(name in values and values[name].rows == flow.size for name in one.reads)
            for name in values.keys() & one.binds:
                if one.chooses and part != "test":
                    yield name
                    yield from (made for user in flow.users(Move(step, name, False)) for made in user.binds)
                elif reads_set and values[name].is_single and not one.chooses:
                    yield name


def record_of(flows: Mapping[str, Flow], rules: LeakRules | None) -> Record:
    """In the order of the lesson. Loop counters, imports and functions are left out."""
    first = next(iter(flows.values()))
    bound = [name for step in sorted(first.own.values) for part in first.parts(step) for name in part.binds]
    seen = dict.fromkeys(name for values in first.own.values.values() for name in values)
    left_out = first.counters | {name for _, name in first.unsteady}
    names = [name for name in dict.fromkeys([*bound, *seen]) if name in seen and name not in left_out]
    depends = {}
    for part, flow in flows.items():
        moving = {move.name for move in flow.moves} | set(spared_by_luck(flow, part))
        if part == "test":
            moving |= {move.name for move, _ in flow.choices()}
        depends[part] = [name for name in names if name in moving]
    moving = set().union(*depends.values())
    return Record([name for name in names if name in bound and name not in moving], depends, rules)


def updated(old: Record, new: Record) -> Record:
    """New names are added, and a name that no longer depends on a set is held to that. None gains a set."""
    depends = {}
    for part, names in new.depends.items():
        kept = [name for name in old.depends.get(part, names) if name in names or name not in new.names]
        depends[part] = kept + [name for name in names if name not in old.names and name not in kept]
    moving = set().union(*depends.values())
    still = dict.fromkeys([*old.independent, *new.independent])
    return Record([name for name in still if name not in moving], depends, old.rules)


def mixed_before_split(lesson: Lesson, run: Run, located: Located) -> Iterator[Finding]:
    for part, attempts in run.altered.items():
        for attempt in attempts:
            seen = attempt.run.observation
            if not (seen and attempt.has_taken and is_blind(located, seen)):
                continue
            flow = flows_of(run, {part: seen})[part]
            for move in [move for move in flow.moves if move.name in located.splits["train"]][:1]:
                message = say(
                    "the training rows depend on held-out rows through this line. Unless it is part of "
                    "making up the data, that is a leak: mend it, and adopt again"
                )
                yield finding_in(lesson, "warning", message, flow.cause(move, ()).at)


def mixed_after_split(lesson: Lesson, flows: Mapping[str, Flow], located: Located) -> Iterator[Finding]:
    for flow in flows.values():
        for move in flow.moves:
            if move.name in located.splits.get("train", []) and flow.parts(move.step):
                message = say(
                    "from here on `{name}` depends on held-out rows, by a leak or a second split, "
                    "so what is learned from it is not watched",
                    name=move.name,
                )
                yield finding_in(lesson, "warning", message, flow.statements[move.step].at)


def as_toml(value: object) -> object:
    if not isinstance(value, list):
        return value
    array = tomlkit.array()
    array.extend(value)
    return array.multiline(len(array.as_string()) > 90)


def with_observe(text: str, observe: Observe, record: Record) -> str:
    """What a person wrote under `[observe]` stays."""
    document = tomlkit.parse(text)
    table = document.setdefault("observe", tomlkit.table())
    if observe.table:
        table["table"] = observe.table
    else:
        table.pop("table", None)
    table["splits"] = tomlkit.inline_table()
    table["splits"].update(observe.splits)
    if observe.before_split != "all" or "before_split" in table:
        table["before_split"] = observe.before_split
    if "record" not in table:
        own = tomlkit.table()
        for line in HEADER.split("\n"):
            own.add(tomlkit.comment(line))
        if record.rules:
            own["rules"] = tomlkit.inline_table()
            own["rules"].update(msgspec.to_builtins(record.rules))
        table["record"] = own
    wanted = [(table["record"], "independent", record.independent)]
    depends = table["record"].setdefault("depends", tomlkit.table())
    for place, key, names in wanted + [(depends, part, names) for part, names in record.depends.items()]:
        if place.get(key) != names:
            place[key] = as_toml(names)
    for part in set(depends) - record.depends.keys():
        del depends[part]
    return tomlkit.dumps(document)


def summary_of(observe: Observe, record: Record, flow: Flow) -> Iterator[Text]:
    for part, names in record.depends.items():
        yield say(
            "The {part} is {variables}. What depends on it: {names}",
            part=set_name(part),
            variables=", ".join(observe.variables[part]),
            names=", ".join(name for name in names if name not in observe.variables[part]) or "-",
        )
    if unsteady := sorted({name for _, name in flow.unsteady}):
        yield say("These differ from run to run, so they are not watched: {names}", names=", ".join(unsteady))


def run_for_record(runner: Runner, lesson: Lesson, source: Source) -> Run:
    """The ledger's own sets, as long as the lesson still has them."""
    observe = source.ledger.observe
    if observe:
        held_out: dict[str, list[str]] = {part: [] for part in observe.splits if part != "train"}
        plan = plan_for(source.ledger, source.pack.settings)
        run = with_attempts(runner, lesson, dataclasses.replace(plan, follows_names=True, held_out=held_out))
        located = run.observation.located if run.observation else None
        if located and located.splits == observe.variables and not (observe.table and located.outside):
            return run
    return with_attempts(runner, lesson, Plan(finds_sets=True, follows_names=True))


def record_dependence(runner: Runner, lesson: Lesson, source: Source, text: str) -> Recorded:
    """`text` is the ledger's. One that has `learned` or probes, and no record, is left alone."""
    old = source.ledger.observe
    if old and not old.record and (old.learned or old.probes):
        return Recorded(text)
    run = run_for_record(runner, lesson, source)
    located = run.observation.located if run.observation else None
    if not located or not located.targets:
        message = say(
            "No held-out set was found, so no leak is watched for. "
            "If there is one, name it under [observe] and run `adopt --update`."
        )
        return Recorded(text, (message,))
    if cause := next(filter(None, (obstacle(run, part) for part in run.altered)), None):
        return Recorded(text, (say("No leak is watched for: {cause}", cause=cause),))
    flows = flows_of(run, usable_runs(run))
    record = found = record_of(flows, source.pack.manifest.leaks)
    if old and old.record:
        renamed = {
            part: [*names, *located.splits.get(part, [])] for part, names in old.record.depends.items()
        }
        before = msgspec.structs.replace(old.record, depends=renamed)
        if any(find_leaks(flows, before)):
            findings = judge_record(lesson, run, usable_runs(run), before)
            kept = say("The record of what depends on each set was left as it is: mend the leak first.")
            return Recorded(text, (kept,), tuple(one for one in findings if isinstance(one, Finding)))
        record = updated(old.record, record)
    observe = Observe(
        splits={part: names[0] if len(names) == 1 else names for part, names in located.splits.items()},
        table=None if located.outside else located.table,
        before_split=max((attempts[-1].reach for attempts in run.altered.values()), key=REACHES.index),
    )
    warnings = tuple(dict.fromkeys(mixed_before_split(lesson, run, located)))
    warnings += tuple(mixed_after_split(lesson, flows, located))[:1]
    summary = tuple(summary_of(observe, found, next(iter(flows.values()))))
    return Recorded(with_observe(text, observe, record), summary, warnings)
