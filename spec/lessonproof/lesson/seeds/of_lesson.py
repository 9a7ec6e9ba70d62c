"""Runs a lesson with other seeds, each time in a copy of its folder."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from concurrent.futures import Future
from functools import reduce
from typing import Any

from ...language.messages import say
from ...language.text import Message
from ...pack.expressions import ExpressionError, Lookup, Unfound, evaluate
from ...system.errors import InputError
from ..document import Lesson, Region
from ..findings import Report
from ..ledgers import Source
from ..numbers.figures.addresses import Figures, words_of
from ..numbers.figures.figure import Figure, Stage
from ..numbers.figures.stages import blocks_reached
from ..numbers.ledger.outputs import own_figures, printed_values
from ..numbers.ledger.values import with_addresses
from ..run.results import Run
from ..run.runner import Runner
from ..run.sources import sources_of
from ..run.wire import Plan
from .claims import find_comparisons
from .literals import Seed, find_seeds, reseeded
from .survey import STRIDE, Share, Spread, Survey, share_of

STALE = ("stale-output", "stale-number", "question", "ledger-figure")


def place_in(region: Region, line: int) -> Message:
    if region.cell:
        return say("cell {cell}, line {line}", cell=region.cell, line=line)
    return say("line {line}", line=line)


def seeds_of(lesson: Lesson, names: Collection[str]) -> list[Seed]:
    seeds = find_seeds(sources_of(lesson), names)
    if seeds:
        return seeds
    if names:
        raise InputError(say("the code gives no whole number to {names}", names=", ".join(names)))
    raise InputError(
        say(
            "no seed was found. Write it in the code as `SEED = 42`, "
            "or name the variable or argument that holds it with --seed-name NAME"
        )
    )


def run_seeds(runner: Runner, lesson: Lesson, plan: Plan, seeds: Sequence[Seed], count: int) -> list[Run]:
    """The first run has the lesson's own seeds."""

    def start(step: int) -> Future[Run]:
        return runner.quick(lesson, reseeded(sources_of(lesson), seeds, step * STRIDE), plan)

    own = start(0).result()
    if own.refused:
        raise InputError(own.refused)
    if own.observation is None:
        raise InputError(say("the lesson does not run with its own seed: {cause}", cause=own.failure))
    started = [start(step) for step in range(1, count + 1)]
    return [run.as_shown_in(lesson) for run in (own, *(one.result() for one in started))]


def figures_of(lesson: Lesson, run: Run) -> Figures:
    """Of the blocks that it finished."""
    finished = zip(lesson.blocks[: blocks_reached(lesson, run)], run.results)
    return Figures(
        [Stage(block.code.text, one.text, one.unrounded, one.variables) for block, one in finished]
    )


def lookup_in(run: Run, figures: Figures, source: Source | None) -> Lookup:
    """It knows only what this run gave. The pack's reference is never asked, as it is not the lesson."""
    names = (
        source.pack.parameters | printed_values(run, source.ledger) | own_figures(run, source.ledger)
        if source
        else {}
    )

    def value(name: str) -> Any:
        if name not in names:
            raise Unfound(name)
        return names[name]

    return with_addresses(value, figures)


def outcome_of(holds: str, lookup: Lookup) -> bool | None:
    try:
        return bool(evaluate(holds, lookup).value)
    except ExpressionError:
        return None


def shares_of(report: Report, own: Lookup, others: Sequence[Lookup]) -> Iterator[Share]:
    for claim in report.source.ledger.claims if report.source else ():
        # One that the lesson's own run does not bear out, as where printing has rounded, cannot be tested.
        is_testable = outcome_of(claim.holds, own) == (claim.kind != "erratum")
        results = [outcome_of(claim.holds, lookup) if is_testable else None for lookup in others]
        yield share_of(say("ledger"), claim.statement, results, claim)
    alike = defaultdict(list)
    for one in find_comparisons(report, own):
        alike[one.holds].append(one)
    for holds, comparisons in alike.items():
        mentions = (one.mention for one in comparisons)
        places = dict.fromkeys(
            place_in(one.region, one.region.line_at(one.numeral.start)) for one in mentions
        )
        place = reduce(lambda first, second: say("{first}; {second}", first=first, second=second), places)
        yield share_of(place, comparisons[0].statement, [outcome_of(holds, lookup) for lookup in others])


def axis_of(figure: Figure, figures: Figures) -> Hashable:
    """The figures of one column share an axis, if their names end alike or are a list's."""
    column = [one for one in figures.all if one.column == figure.column and one.origin == "printed"]
    return figure.column if len({words_of(one.name)[-1:] for one in column}) == 1 else figure


def label_of(figure: Figure, figures: Figures) -> str:
    name = figure.name or figure.code or figure.under
    namesakes = figures.find("printed", figure.name, {"item": figure.item})
    is_shared = sum(one.block == figure.block for one in namesakes) > 1  # Others have another place.
    if is_shared and figure.name and (context := figure.under or figure.code):
        name = f"{context}: {name}"
    return name if figure.item is None else f"{name}[{figure.item}]"


def spreads_of(lesson: Lesson, own: Figures, others: Sequence[Figures]) -> Iterator[Spread]:
    """A figure that has no label is left out, as nothing tells which one it is in another run."""
    for figure in own.all:
        address = own.address_of(figure) if figure.origin == "printed" else None
        values = []
        for other in others if address else ():
            with contextlib.suppress(Unfound):
                values.append(other.at(str(address)).value)
        if values:
            percent = figure.text.endswith("%")
            decimals = min(len(figure.text.rstrip("%").partition(".")[2]) + 2 * percent, 10)
            region = lesson.blocks[figure.block].shown or lesson.blocks[figure.block].code
            place = place_in(region, region.line)
            yield Spread(label_of(figure, own), figure.value, values, decimals, axis_of(figure, own), place)


def notes_on(seeds: Sequence[Seed], runs: Sequence[Run], spreads: Sequence[Spread]) -> Iterator[Message]:
    listed = ", ".join(dict.fromkeys(f"{seed.name} = {seed.value}" for seed in seeds))
    yield say(
        "The lesson's own code was run with {count} other seeds. Run k adds k x {stride} to: {seeds}.",
        count=len(runs),
        stride=STRIDE,
        seeds=listed,
    )
    if failed := [run for run in runs if run.observation is None]:
        yield say(
            "Runs that did not finish: {count}. In the first, {cause}",
            count=len(failed),
            cause=failed[0].failure,
        )
    if spreads and all(spread.is_steady for spread in spreads):
        yield say("No figure moved. If the seed is another number, name it with --seed-name NAME.")


def survey_lesson(runner: Runner, report: Report, names: Collection[str], count: int) -> Survey:
    """`report` is the lesson's check: a stale number is tied to no figure, so its claims would go unseen."""
    lesson, source = report.lesson, report.source
    assert lesson
    if any(one.kind in STALE and one.severity == "error" for one in report.findings):
        raise InputError(
            say("the lesson is stale: run `lessonproof check --fix` and `lessonproof review` first")
        )
    seeds = seeds_of(lesson, names)
    plan = Plan(variables=source.ledger.variables, spec=source.pack.settings) if source else Plan()
    runs = run_seeds(runner, lesson, plan, seeds, count)
    figures = [figures_of(lesson, run) for run in runs]
    own, *others = (lookup_in(run, found, source) for run, found in zip(runs, figures))
    spreads = list(spreads_of(lesson, figures[0], figures[1:]))
    shares = list(shares_of(report, own, others))
    return Survey(str(lesson.path), list(notes_on(seeds, runs[1:], spreads)), shares, spreads)
