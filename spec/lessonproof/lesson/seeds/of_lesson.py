"""Runs a lesson with other seeds, each time in a copy of its folder."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import msgspec

from ...language.messages import say
from ...language.text import Language, Message, shorten
from ...pack.expressions import evaluate
from ...system.errors import InputError
from ..document import Lesson, Region
from ..execution.runner import Run, Runner, job_for, scratch_folder
from ..execution.wire import Code, Plan
from ..figures.figure import Amount, Figure, Stage, find_figures, printed_figures
from ..figures.index import Index
from ..ledgers import Source
from ..prose.printed import own_figures
from ..prose.tied import Prose
from ..ties.rank import tie_mentions
from .literals import Seed, find_seeds, reseeded
from .sentences import Outcome, Sentence, comparisons
from .survey import STRIDE, Share, Spread, Survey, kind_of, share_of


def place_in(region: Region, line: int) -> Message:
    if region.cell:
        return say("cell {cell}, line {line}", cell=region.cell, line=line)
    return say("line {line}", line=line)


def seeds_of(lesson: Lesson, names: Collection[str]) -> list[Seed]:
    seeds = find_seeds([block.source for block in job_for(lesson, Plan()).blocks], names)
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
    job = job_for(lesson, plan)
    with scratch_folder() as scratch:
        run_apart = runner.apart(job, Path(scratch))

        def run(step: int) -> Run:
            sources = reseeded([block.source for block in job.blocks], seeds, step * STRIDE)
            blocks = [Code(source, block.may_raise) for source, block in zip(sources, job.blocks)]
            return run_apart(msgspec.structs.replace(job, blocks=blocks)).as_shown_in(lesson)

        own = run(0)
        if own.observation is None:
            raise InputError(say("the lesson does not run with its own seed: {cause}", cause=own.failure))
        return [own, *runner.pool.map(run, range(1, count + 1))]


def stages_between(lesson: Lesson, own: Run, other: Run) -> list[Stage]:
    """Of the blocks that the other run finished."""
    finished = other.results if other.observation or other.stopped else other.results[:-1]
    return [
        Stage(block.code.text, old.text, block.code.text, new.text, new.unrounded, new.variables)
        for block, old, new in zip(lesson.blocks, own.results, finished)
    ]


def values_in(stages: Sequence[Stage], printed: Sequence[Figure]) -> dict[Figure, Amount | None]:
    """A block's old figures come first and in their order, whatever the new ones are."""
    now = [list(printed_figures(stage, block)) for block, stage in enumerate(stages)]
    return {one: now[one.block][one.place].new if one.block < len(now) else None for one in printed}


def as_written(sentence: Sentence, region: Region) -> tuple[int, str]:
    mention = sentence[0].mention
    tokens = [token for token in mention.tokens if token.sentence == mention.token.sentence]
    start, end = tokens[0].start, tokens[-1].end
    start = max(region.text.rfind(" ", 0, start), region.text.rfind("\n", 0, start)) + 1
    ending = region.text[end:].split(maxsplit=1)[0] if region.text[end : end + 1].strip() else ""
    return start, shorten(" ".join((region.text[start:end] + ending).split()), 300)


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
            except InputError:
                holds = None
            results[claim.id].append(holds)
    for claim in ledger.claims:
        yield share_of(say("ledger"), claim.statement, results[claim.id], claim)


def spreads_of(
    lesson: Lesson, printed: Sequence[Figure], values: Sequence[dict[Figure, Amount | None]]
) -> Iterator[Spread]:
    """Columns of one table share an axis if they are of one kind, and so do a block's single figures."""
    sizes = Counter(figure.group for figure in printed)
    for figure in printed:
        found = [amount.value for one in values if (amount := one[figure])]
        if figure.is_key or not figure.new or not found:
            continue
        kind = kind_of([figure.new.value, *found])
        is_column = figure.group and sizes[figure.group] > 1 and kind != "share"
        axis = (figure.block, figure.group if is_column else kind)
        decimals = len(figure.shown.rstrip("%").partition(".")[2]) + 2 * figure.percent
        block = lesson.blocks[figure.block]
        region = block.shown or block.code
        place = place_in(region, region.line)
        yield Spread(figure.name or figure.shown, figure.new.value, found, min(decimals, 10), axis, place)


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
    if spreads and all(spread.same == len(spread.values) for spread in spreads):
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
    figures = find_figures(stages_between(lesson, own, own))
    printed = [figure for figure in figures if figure.origin == "printed"]
    values = [values_in(stages_between(lesson, own, run), printed) for run in runs]
    prose = Prose(lesson, language)
    ties = tie_mentions([one for one in prose.mentions if not prose.is_marked(one)], Index(figures), None)
    shares = list(claim_shares(source, runs, seeds)) if source else []
    for sentence, results in comparisons(ties, printed, list(map(Outcome, values))):
        region, _ = prose.place(sentence[0].mention)
        start, text = as_written(sentence, region)
        shares.append(share_of(place_in(region, region.line_at(start)), text, results))
    spreads = list(spreads_of(lesson, printed, values))
    return Survey(str(lesson.path), list(notes_on(seeds, runs, spreads)), shares, spreads)
