"""Runs a lesson with other seeds, each time in a copy of its folder."""

import ast
import contextlib
from collections.abc import Collection, Hashable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from fractions import Fraction
from typing import Any

from ...course.expressions import ExpressionError, Lookup, Unfound, evaluate, parsed
from ...course.ledger import Claim
from ...language.text import Message, joined, say
from ...system.errors import InputError
from ...system.grouping import grouped
from ..model.document import Lesson
from ..model.findings import Report
from ..prose.figures.addresses import Figures, words_of
from ..prose.figures.figure import Figure
from ..run.child.messages import Plan
from ..run.runner import Runner
from ..run.runs import Run
from ..run.sources import sources_of
from .figure_orders import FigureOrder, find_comparisons, sides_of
from .literals import Seed, find_seeds, reseeded
from .run_figures import aliases_in, counterpart, figures_of, guesses_for, lookup_in, sources_in
from .survey import STRIDE, Share, Spread, Survey, share_of

STALE = ("stale-output", "stale-number", "question", "ledger-figure")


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


def value_of(expression: str, lookup: Lookup) -> Any:
    """The expression's value, or None if this run does not give it."""
    with contextlib.suppress(ExpressionError):
        return evaluate(expression, lookup).value
    return None


def series_of(expression: str, lookups: Sequence[Lookup]) -> tuple[float, ...]:
    values = (value_of(expression, lookup) for lookup in lookups)
    return tuple(float(one) for one in values if isinstance(one, int | float | Fraction))


def why_untestable(claim: Claim, own: Lookup) -> Message | None:
    try:
        is_true = bool(evaluate(claim.holds, own).value)
    except ExpressionError as error:
        return error.cause  # type: ignore[no-any-return]
    if is_true == (claim.kind == "erratum"):
        return say("the lesson prints too few digits to tell")
    return None


def shares_of(claims: Sequence[Claim], comparisons: Sequence[FigureOrder], runs: list[Lookup]) -> list[Share]:
    """On how many seeds each claim holds. The first run has the lesson's own seeds.

    A comparison of two figures is listed once, however many claims and sentences make it.
    """

    def subject(holds: str) -> Hashable:
        is_one_comparison = isinstance(parsed(holds), ast.Compare) and len(list(sides_of(holds))) == 1
        sides = [series_of(side, runs) for side in next(sides_of(holds))] if is_one_comparison else []
        return frozenset(sides) if sides and all(sides) else holds

    def results(holds: str) -> list[bool | None]:
        return [None if one is None else bool(one) for one in (value_of(holds, run) for run in runs[1:])]

    alike = grouped(comparisons, lambda one: subject(one.holds))
    shares = []
    for claim in claims:
        why_not = why_untestable(claim, runs[0])
        own = [] if why_not else alike.pop(subject(claim.holds), [])
        place, found = joined([say("ledger"), *places_of(own)], "; "), [] if why_not else results(claim.holds)
        shares.append(share_of(place, claim.statement, found, claim.holds, claim.kind == "erratum", why_not))
    for own in alike.values():
        shares.append(
            share_of(joined(places_of(own), "; "), own[0].statement, results(own[0].holds), own[0].holds)
        )
    return shares


def places_of(comparisons: Sequence[FigureOrder]) -> list[Message]:
    mentions = (one.mention for one in comparisons)
    return list(dict.fromkeys(one.region.place_of(one.region.line_at(one.numeral.start)) for one in mentions))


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
    """Each printed figure's values in the other runs. One with no label cannot be found there."""
    for figure in own.all:
        address = own.address_of(figure) if figure.origin == "printed" and not figure.is_in_a_header else None
        values = []
        for other in others if address else ():
            with contextlib.suppress(Unfound):
                values.append(counterpart(str(address), own, other).value)
        if values:
            percent = figure.text.endswith("%")
            decimals = min(len(figure.text.rstrip("%").partition(".")[2]) + 2 * percent, 10)
            region = lesson.blocks[figure.block].shown or lesson.blocks[figure.block].code
            place = region.place_of(region.line)
            yield Spread(label_of(figure, own), figure.value, values, decimals, axis_of(figure, own), place)


def on_shared_axes(spreads: list[Spread], tested: Sequence[str], runs: list[Lookup]) -> list[Spread]:
    """The figures that a claim compares get one axis. They are known by their values in all runs."""
    for sides in (sides for holds in tested for sides in sides_of(holds)):
        series = [series_of(side, runs) for side in sides]
        axes = [one.axis for one in spreads if any(map(one.reads_as, series))]
        spreads = [replace(one, axis=axes[0]) if one.axis in axes else one for one in spreads]
    return spreads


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
    """`report` is the lesson's check. A stale lesson is refused, as its claims would go unseen."""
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
    guesses = guesses_for(report, lesson, figures[0], lookup_in(runs[0], figures[0], figures[0], None, {}))
    aliases = aliases_in(report, guesses)
    lookups = [lookup_in(run, figures[0], its, source, aliases) for run, its in zip(runs, figures)]
    claims = source.ledger.claims if source else []
    comparisons = list(find_comparisons(dict(sources_in(report, guesses, lookups[0])), lookups[0]))
    tested = [*(one.holds for one in claims), *(one.holds for one in comparisons)]
    spreads = on_shared_axes(list(spreads_of(lesson, figures[0], figures[1:])), tested, lookups)
    notes = list(notes_on(seeds, runs[1:], spreads))
    return Survey(str(lesson.path), notes, shares_of(claims, comparisons, lookups), spreads, report.language)
