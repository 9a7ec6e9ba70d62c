"""Finds random numbers that no seed fixes, by a run in which the global generators start elsewhere."""

from dataclasses import dataclass, field, replace

from ...language.text import Text, say
from ..run.child.events import At, Seeding
from .altered_runs import LeakSearch, Tracing


@dataclass(frozen=True)
class Chance:
    """What the runs showed of a lesson's seeds."""

    seedings: list[Seeding] = field(default_factory=list)
    unseeded_at: At | None = None
    doubt: Text | None = None


def find_chance(search: LeakSearch) -> Tracing[Chance]:
    watched = search.watched
    chance = Chance(watched.seedings)
    for given in watched.seedings:
        if given.is_of_a_generator and None in given.numbers:
            return replace(chance, unseeded_at=given.at)
    if not watched.used_generators:
        return chance
    (run,) = yield [replace(search.plan, generators={}, notes_seeds=True)]
    if run.watched is None:
        return replace(chance, doubt=run.refused or say("in a further run, {cause}", cause=run.failure))
    digests = {event.key: event.digest for event in run.watched.trace.events}
    moved = [one for one in search.graph.values if digests.get(one.event.key) != one.event.digest]
    if moved:
        yield from search.run_control()  # What also differs in an unchanged run is no random draw.
    if first := next((one for one in moved if one.event.key not in search.unsteady), None):
        return replace(chance, unseeded_at=first.event.at)
    if run.watched.used_generators.get("numpy") != watched.used_generators.get("numpy"):
        why = say("something draws random numbers with no seed, such as a model with no `random_state`")
        return replace(chance, doubt=why)
    return chance
