"""Runs a lesson with other seeds, each time in a copy of its folder."""

import math
import re
from collections.abc import Collection, Hashable, Iterator, Sequence
from concurrent.futures import Future

from ...language.messages import say
from ...language.text import Language, Message, shorten
from ...pack.expressions import ExpressionError, evaluate
from ...system.errors import InputError
from ..document import Lesson, Region
from ..figures.figure import Figure, Stage, find_figures, printed_figures
from ..figures.index import Index
from ..ledgers import Source
from ..prose.printed import own_figures
from ..prose.tied import Prose
from ..run.job import sources_of
from ..run.runner import Run, Runner
from ..run.wire import Plan
from ..ties.rank import tie_mentions
from ..wording.mentions import Mention
from .literals import Seed, find_seeds, reseeded
from .sentences import Values, find_comparisons
from .survey import STRIDE, Share, Spread, Survey, kind_of, share_of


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
        return runner.further(lesson, plan, reseeded(sources_of(lesson), seeds, step * STRIDE), quick=True)

    own = start(0).result()
    if own.refused:
        raise InputError(own.refused)
    if own.observation is None:
        raise InputError(say("the lesson does not run with its own seed: {cause}", cause=own.failure))
    started = [start(step) for step in range(count + 1)]
    return [run.result().as_shown_in(lesson) for run in started]


def stages_between(lesson: Lesson, own: Run, other: Run) -> list[Stage]:
    """Of the blocks that the other run finished."""
    finished = other.results if other.observation or other.stopped else other.results[:-1]
    return [
        Stage(block.code.text, old.text, block.code.text, new.text, new.unrounded, new.variables)
        for block, old, new in zip(lesson.blocks, own.results, finished)
    ]


def values_in(stages: Sequence[Stage], printed: Sequence[Figure]) -> Values:
    """A block's old figures come first and in their order, whatever the new ones are."""
    now = [list(printed_figures(stage, block)) for block, stage in enumerate(stages)]
    amounts = {one: now[one.block][one.place].new for one in printed if one.block < len(now)}
    return {figure: amount.value for figure, amount in amounts.items() if amount}


def sentence_of(mention: Mention, region: Region) -> str:
    """As it is written, with the marks at its ends."""
    tokens = [token for token in mention.tokens if token.sentence == mention.token.sentence]
    before, after = region.text[: tokens[0].start], region.text[tokens[-1].end :]
    opening, closing = re.split(r"\s", before)[-1], re.split(r"\s", after)[0]
    words = (opening + region.text[tokens[0].start : tokens[-1].end] + closing).split()
    return shorten(" ".join(words), 300)


def sentence_shares(prose: Prose, index: Index, values: Sequence[Values]) -> Iterator[Share]:
    ties = tie_mentions([one for one in prose.mentions if not prose.is_marked(one)], index, None)
    for comparison in find_comparisons(ties, index):
        region, start = prose.place(comparison.mention)
        statement = say(
            "[{comparison}] {sentence}",
            comparison=comparison.wording,
            sentence=sentence_of(comparison.mention, region),
        )
        yield share_of(
            place_in(region, region.line_at(start)), statement, list(map(comparison.holds, values))
        )


def claim_shares(source: Source, runs: Sequence[Run], seeds: Sequence[Seed]) -> Iterator[Share]:
    """The course's figures follow the seed only if the lesson has the course's."""
    ledger, pack = source.ledger, source.pack
    course_seed = next((seed.value for seed in seeds if seed.value == pack.parameters.get("seed")), None)
    results: dict[str, list[bool | None]] = {claim.id: [] for claim in ledger.claims}
    for step, run in enumerate(runs if ledger.claims else (), start=1):
        own, _ = own_figures(run, ledger)
        lookup = pack.lookup(None if course_seed is None else course_seed + step * STRIDE, own)
        for claim in ledger.claims:
            try:
                holds = None if own is None else bool(evaluate(claim.holds, lookup).value)
            except ExpressionError:
                holds = None
            results[claim.id].append(holds)
    for claim in ledger.claims:
        yield share_of(say("ledger"), claim.statement, results[claim.id], claim)


def axis_of(figure: Figure, values: Sequence[float], index: Index) -> Hashable:
    """A block's shares have one axis. Other figures have that of their column, or of their size."""
    kind = kind_of(values)
    if kind == "share":
        return figure.block, kind
    if len(index.group_of(figure)) > 1:
        return figure.group
    return figure.block, kind, round(math.log10(max(map(abs, values)) or 1))


def spreads_of(lesson: Lesson, index: Index, values: Sequence[Values]) -> Iterator[Spread]:
    for figure in index.figures:
        found = [one[figure] for one in values if figure in one]
        if figure.is_key or not figure.new or not found:
            continue
        decimals = min(len(figure.shown.rstrip("%").partition(".")[2]) + 2 * figure.percent, 10)
        block = lesson.blocks[figure.block]
        region = block.shown or block.code
        axis = axis_of(figure, [figure.new.value, *found], index)
        name = figure.name or figure.shown
        yield Spread(name, figure.new.value, found, decimals, axis, place_in(region, region.line))


def notes_on(seeds: Sequence[Seed], runs: Sequence[Run], spreads: Sequence[Spread]) -> Iterator[Message]:
    listed = ", ".join(dict.fromkeys(f"{seed.name} = {seed.value}" for seed in seeds))
    yield say(
        "{count} other runs, with k x {stride} added to: {seeds}.",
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


def survey_lesson(
    runner: Runner,
    lesson: Lesson,
    source: Source | None,
    language: Language,
    names: Collection[str],
    count: int,
) -> Survey:
    seeds = seeds_of(lesson, names)
    plan = Plan(variables=source.ledger.variables, spec=source.pack.settings) if source else Plan()
    own, *runs = run_seeds(runner, lesson, plan, seeds, count)
    index = Index(find_figures(stages_between(lesson, own, own)))
    printed = [figure for figure in index.figures if figure.origin == "printed"]
    values = [values_in(stages_between(lesson, own, run), printed) for run in runs]
    shares = list(claim_shares(source, runs, seeds)) if source else []
    shares += dict.fromkeys(sentence_shares(Prose(lesson, language), index, values))
    spreads = list(spreads_of(lesson, index, values))
    return Survey(str(lesson.path), list(notes_on(seeds, runs, spreads)), shares, spreads)
