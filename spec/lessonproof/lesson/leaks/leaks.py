"""A lesson's runs, held against its record of what depends on each held-out set."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ...language.messages import say
from ...language.text import Text
from ...pack.observe import Record
from ..document import Lesson
from ..findings import Step
from ..run.runner import Run
from ..run.wire import At, Observation, Part
from .flow import Cause, Flow, Move
from .wording import any_of, finding_in, set_name


@dataclass(frozen=True)
class Leak:
    part: str
    name: str  # The first that moved and should not have.
    cause: Cause


def flows_of(run: Run, altered: Mapping[str, Observation]) -> dict[str, Flow]:
    own, control = run.observation, run.control.observation if run.control else None
    return {part: Flow(part, own, seen, control) for part, seen in altered.items() if own}


def is_leak(move: Move, flow: Flow, record: Record, part: str) -> bool:
    allowed = record.depends[part]
    if move.name in allowed or flow.is_table(move) or not flow.is_computed(move):
        return False
    if move.name in record.names:
        # A name that is used anew, as for a last fit on all rows, leaks only if it then meets the set.
        made = flow.binds(move.step)
        is_applied = move.name not in made and not made.isdisjoint(allowed)  # As by `fit_transform`.
        return not move.is_reuse or is_applied or any(one.reads.keys() & allowed for one in flow.users(move))
    is_choice = any(maker.chooses and not maker.stops for maker in flow.makers(move)) and not flow.is_by_row(
        move
    )
    return part == "test" and is_choice and any(record.names & set(user.binds) for user in flow.users(move))


def find_leaks(flows: Mapping[str, Flow], record: Record) -> Iterator[Leak]:
    """What is built on a leak moves too, and is not named beside it."""
    for part, flow in flows.items():
        tainted: list[Part] = []
        for move in flow.moves if part in record.depends else ():
            if is_leak(move, flow, record, part) and not any(maker in tainted for maker in flow.makers(move)):
                tainted += [*flow.parts(move.step), *flow.users(move)]
                yield Leak(part, move.name, flow.cause(move, record.depends[part]))
        if part == "test" and part in record.depends and not tainted:
            for move, cause in flow.choices():
                if move.name in record.names and move.name not in record.depends[part]:
                    yield Leak(part, move.name, cause)


def message_for(leaks: list[Leak], chooses: bool) -> Text:
    first, parts = leaks[0], any_of(list(dict.fromkeys(leak.part for leak in leaks)))
    if first.cause.source:
        fact = say(
            "`{name}` now depends on the {parts}, which this line reads through `{source}`",
            name=first.name,
            parts=parts,
            source=first.cause.source,
        )
    else:
        fact = say("`{name}` now depends on the {parts}", name=first.name, parts=parts)
    if chooses:
        return say("{fact}; the test rows must play no part in a choice", fact=fact)
    return say("{fact}; learn from the training rows alone", fact=fact)


def judge_record(lesson: Lesson, run: Run, altered: Mapping[str, Observation], record: Record) -> Step:
    """One finding for each line that leaks, however many names it moves."""
    flows = flows_of(run, altered)
    by_line: dict[At, list[Leak]] = {}
    for leak in find_leaks(flows, record):
        by_line.setdefault(leak.cause.at, []).append(leak)
    for at, leaks in by_line.items():
        first = leaks[0]
        chooses = first.part == "test" and (
            first.cause.chooses or first.name in record.depends.get("validation", [])
        )
        rule = None
        if record.rules:
            rule = record.rules.choosing if chooses else record.rules.learning
        yield finding_in(lesson, "error", message_for(leaks, chooses), at, rule)
    if not by_line:
        yield from judge_unrecorded(lesson, flows, record)


def judge_unrecorded(lesson: Lesson, flows: Mapping[str, Flow], record: Record) -> Step:
    """A new result looks just like a new leak, so these are left to the author."""
    for part, flow in flows.items():
        allowed = record.depends.get(part, [])
        new = [move for move in flow.moves if move.name not in allowed and not flow.is_table(move)]
        new = [move for move in new if flow.is_computed(move)]
        if new:
            message = say(
                "not in the ledger's record, and dependent on the {part}: {names}. "
                "If nothing is learned or chosen through them, run `adopt --update`",
                part=set_name(part),
                names=", ".join(dict.fromkeys(f"`{move.name}`" for move in new)),
            )
            yield finding_in(lesson, "note", message, flow.statements[new[0].step].at)
    for flow in list(flows.values())[:1]:
        unsteady = sorted(one for one in flow.unsteady if one[1] in record.independent and flow.parts(one[0]))
        for step, name in unsteady[:1]:
            message = say(
                "`{name}` differs from run to run, so a leak into it cannot be seen; give it a seed",
                name=name,
            )
            yield finding_in(lesson, "warning", message, flow.statements[step].at)
