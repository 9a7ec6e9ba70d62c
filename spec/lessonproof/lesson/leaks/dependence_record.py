"""Records in a ledger what depends on each held-out set. It never takes a leak into the record."""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec
import tomlkit

from ...course.observe import Observe, Record
from ...course.schema import LeakRules
from ...course.toml import keeping_comments
from ...language.text import Text, say
from ..model.document import Lesson
from ..model.findings import Finding
from ..model.ledger_file import LedgerFile
from ..run.child.messages import TracePlan
from .against_ledger import leaks_by_record, variables_of
from .altered_runs import LeakSearch, Tracing
from .flow import Flow
from .found_leaks import LeakCheck, check_leaks, leak_remark, rule_for
from .graph import Graph, Value
from .leak_check import why_lost
from .remarks import set_name
from .splits import cuts_of, find_splits, named_sets

HEADER = """\
Each held-out set was changed in turn. `depends` has the names that moved with it: they should be its rows
and results, and nothing that is learned. A name that stayed then and moves later is a leak."""


@dataclass(frozen=True)
class Recorded:
    text: str  # Of the whole ledger.
    summary: tuple[Text, ...] = ()
    findings: tuple[Finding, ...] = ()


def dependents(flow: Flow) -> set[Value]:
    """The values that depend on the held-out rows, with choices that stayed the same only by luck."""
    made: set[Value] = set()
    for value in flow.runs.graph.values:
        if value in flow.taints or not made.isdisjoint(value.parents):
            made.add(value)
    return made | flow.runs.held | set(filter(flow.runs.has_moved, flow.runs.graph.values))


def record_of(check: LeakCheck, rules: LeakRules | None) -> Record:
    """The names that depend on each set, in the lesson's order. Leaks and unsteady names are left out."""
    search, depends = check.search, {}
    flows = [trial.flow for trial in search.trials if trial.flow]
    variables = variables_of(flows[0])
    left_out = {one.variable for one in variables if one.event.key in search.unsteady}
    left_out |= {leak.name for leak in check.leaks}
    names = [name for name in dict.fromkeys(one.variable for one in variables) if name not in left_out]
    for flow in flows:
        moving = {value.variable for value in dependents(flow).intersection(variables)}
        depends[flow.split.part] = [name for name in names if name in moving]
    return Record(
        [name for name in names if not any(name in one for one in depends.values())], depends, rules
    )


def updated(old: Record, new: Record) -> Record:
    """Adds the new names. An old name may stop depending on a set, but never start to."""
    depends = {}
    for part, names in new.depends.items():
        kept = [name for name in old.depends.get(part, names) if name in names or name not in new.names]
        depends[part] = kept + [name for name in names if name not in old.names and name not in kept]
    moving = set().union(*depends.values())
    still = dict.fromkeys([*old.independent, *new.independent])
    return Record([name for name in still if name not in moving], depends, old.rules)


def as_array(names: list[str]) -> object:
    array = tomlkit.array()
    array.extend(names)
    return array.multiline(len(array.as_string()) > 90)


def with_observe(text: str, observe: Observe, record: Record) -> str:
    """Writes the sets and the record into the ledger's text. What a person wrote under `[observe]` stays."""
    document = tomlkit.parse(text)
    table = document.setdefault("observe", tomlkit.table())
    if not observe.table:
        table.pop("table", None)
    table["splits"] = tomlkit.inline_table()
    table["splits"].update(observe.splits)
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
            place[key] = as_array(names)
    for part in set(depends) - record.depends.keys():
        del depends[part]
    return keeping_comments(text, tomlkit.dumps(document))


def summary_of(observe: Observe, record: Record, check: LeakCheck) -> Iterator[Text]:
    for part, names in record.depends.items():
        yield say(
            "The {part} is {variables}. What depends on it: {names}",
            part=set_name(part),
            variables=", ".join(observe.variables[part]),
            names=", ".join(name for name in names if name not in observe.variables[part]) or "-",
        )
    variables = (one for one in check.search.graph.values if one.variable and not one.event.callers)
    if unsteady := sorted({one.variable for one in variables if one.event.key in check.search.unsteady}):
        yield say("These differ from run to run, so they are not watched: {names}", names=", ".join(unsteady))


def sets_in(graph: Graph, old: Observe | None) -> dict[str, str | list[str]]:
    """The sets that the ledger names, if the lesson still has them. Else the variables of its first split."""
    if old and named_sets(graph, old.variables).keys() == old.splits.keys():
        return old.splits
    variables = [one for one in graph.values if one.event.name.isidentifier() and not one.event.callers]
    for split in find_splits(graph):
        cuts = cuts_of(graph, split)
        found: dict[str, str | list[str]] = {}
        for part in (one for one in ("train", "validation", "test") if one in split.sets):
            same = [one for one in variables if one.members == split.sets[part].members]
            is_cut = [one for one in same if one is same[0] or (one.has("again") and one.parents[0] in cuts)]
            names = list(dict.fromkeys(one.variable for one in is_cut))
            found[part] = names[0] if len(names) == 1 else names
        if split.part != "folds" and all(found.values()):
            return found
    return {}


def rules_of(lesson: Lesson, source: LedgerFile) -> LeakRules | None:
    """The pack's rules on leaks, unless the lesson's course does not extend that pack."""
    pack = lesson.course.pack if lesson.course.file else source.pack
    return pack.manifest.leaks if pack else None


def not_watched(text: str, cause: Text | None, warnings: tuple[Finding, ...] = ()) -> Recorded:
    return Recorded(text, (say("No leak is watched for: {cause}", cause=cause),), warnings)


def record_dependence(lesson: Lesson, source: LedgerFile, text: str) -> Tracing[Recorded]:
    """`text` is the ledger's. A ledger with a handwritten `[observe]` and no record is left alone."""
    old, plan = source.ledger.observe, TracePlan()
    if old and not old.record and (old.learned or old.probes):
        return Recorded(text)
    (run,) = yield [plan]
    if run.watched is None:
        return not_watched(text, why_lost(run))
    graph = Graph(run.watched.trace)
    sets = sets_in(graph, old)
    wanted = Record(depends={part: [] for part in sets if part != "train"})
    observe = Observe(splits=sets, record=wanted)
    if old and old.splits == sets:
        observe = msgspec.structs.replace(old, record=wanted, learned=[], probes=[])
    search = LeakSearch(run.watched, graph, plan, observe)
    yield from search.try_splits()
    check = check_leaks(lesson, search)
    if not search.trials and not check.obstacles:
        message = say(
            "No held-out set was found, so no leak is watched for. "
            "If there is one, name it under [observe] and run `adopt --update`."
        )
        return Recorded(text, (message,))
    warnings = tuple(leak_remark(leak).finding_in(lesson) for leak in check.leaks)
    blocked = (
        [trial.obstacle for trial in search.trials if not trial.flow] if search.trials else check.obstacles
    )
    if blocked:
        return not_watched(text, blocked[0], warnings)
    yield from search.run_control()
    if search.control and search.control.watched is None:
        return not_watched(text, why_lost(search.control), warnings)
    record = found = record_of(check, rules_of(lesson, source))
    if old and old.record:
        renamed = {
            part: [*names, *observe.variables.get(part, [])] for part, names in old.record.depends.items()
        }
        if leaks := leaks_by_record(lesson, check, msgspec.structs.replace(old.record, depends=renamed)):
            remarks = (leak_remark(leak, rule_for(leak, old.record), is_error=True) for leak in leaks)
            errors = tuple(remark.finding_in(lesson) for remark in remarks)
            kept = say("The record of what depends on each set was left as it is: mend the leak first.")
            return Recorded(text, (kept,), errors)
        record = updated(old.record, record)
    return Recorded(with_observe(text, observe, record), tuple(summary_of(observe, found, check)), warnings)
