"""Where a ledger's names get their values: from the reference, or from a run that disagrees with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from ....course.expressions import ADDRESS, Blocked, Lookup, Unfound
from ....course.ledger import Ledger
from ....course.loader import Pack
from ....language.text import say
from ...model.document import Lesson
from ...model.findings import Finding, Found
from ...run.runs import Run
from ..figures.addresses import Figures
from ..figures.history import History
from ..figures.printed import read_output
from .outputs import judge_figures, judge_own_figures, own_figures, own_names, printed_names, printed_values


@dataclass(frozen=True)
class LedgerValues:
    lookup: Lookup
    by_own_run: bool  # The run disagrees with the pack's reference.
    unsure_names: set[str]  # Figures that are known by their place in the output, which may now be another's.
    found: Sequence[Found]  # What holding the run to the ledger's figures showed.


def with_addresses(lookup: Lookup, figures: Figures) -> Lookup:
    @cache
    def value(name: str) -> Any:
        if not ADDRESS.fullmatch(name):
            return lookup(name)
        try:
            figure = figures.at(name)
        except Unfound as error:
            if all(stage.is_settled for stage in figures.stages):
                raise
            raise Blocked(error.cause) from error
        if "lesson=" in name:
            return figure.value
        stage = figures.stages[figure.block]
        if not stage.is_settled:
            raise Blocked(say("the output that it quotes is not up to date"))
        if stage.is_random and figure.origin != "constant":
            raise Unfound(say("its code prints other figures in each run; give it a seed"))
        return figure.value

    return value


def lookup_for(run: Run, ledger: Ledger, pack: Pack, figures: Figures) -> Lookup:
    own = own_figures(run, ledger)
    lookup, lost = pack.lookup(own=own), set(own_names(ledger)) - own.keys()

    def value(name: str) -> Any:
        if name in lost:
            raise Blocked(say("its figure could not be computed"))
        return lookup(name)

    return with_addresses(value, figures)


def own_lookup(run: Run, ledger: Ledger, pack: Pack, reference: Lookup) -> Lookup:
    """A lookup for a run that disagrees with the reference. A pack's figure is what the run prints for it."""
    printed = printed_values(run, ledger)

    def value(name: str) -> Any:
        expected = reference(name)
        if name.partition(".")[0] not in pack.manifest.figures or name in pack.parameters:
            return expected
        if name not in printed or (isinstance(expected, list) and len(expected) != len(printed[name])):
            raise Unfound(
                say(
                    "the reference computes `{name}` for other data, and the code does not print it",
                    name=name,
                )
            )
        return printed[name]

    return value


def displaced_names(run: Run, ledger: Ledger, history: History, by_own_run: bool) -> set[str]:
    """Names that are known only by their place in the output, where that place may now be another's."""
    if ledger.stands_alone and not by_own_run:
        return set()

    @cache
    def is_in_place(block: int) -> bool:
        old, new = (
            [one.name for one in read_output(text)]
            for text in (history.earlier[block].output, run.results[block].text)
        )
        return old == new and block in history.moved_blocks

    defined = set(own_names(ledger))
    figures = [one for one in printed_names(run, ledger) if by_own_run or one.name in defined]
    unsure = [one for one in figures if not is_in_place(one.block) or (one.slack and one.name not in defined)]
    return {one.name.partition("[")[0] for one in unsure}


def values_for(
    lesson: Lesson,
    run: Run,
    ledger: Ledger,
    pack: Pack,
    lookup: Lookup,
    history: History,
    has_other_sets: bool,
) -> LedgerValues:
    """The ledger's values: the reference's if the run agrees with it, and otherwise the run's own."""
    found = list(judge_figures(lesson, run, ledger, lookup)) if run.observation else []
    differences = [
        one for one in found if isinstance(one, Finding) and one.severity == "error" and one.region
    ]
    if len(differences) > 1:
        message = say(
            "{first}; more figures differ ({count}), so the prose is held to the lesson's own run",
            first=differences[0].message,
            count=len(differences) - 1,
        )
        # Where the sets are not the course's, that rule's error has named the cause.
        found = [replace(differences[0], message=message, severity="warning" if has_other_sets else "error")]
    by_own_run = bool(differences) or has_other_sets
    return LedgerValues(
        own_lookup(run, ledger, pack, lookup) if by_own_run else lookup,
        by_own_run,
        displaced_names(run, ledger, history, by_own_run),
        [*judge_own_figures(lesson, run, ledger), *found],
    )
