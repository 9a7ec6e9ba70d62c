"""The further runs that tell stale output from output that varies."""

from dataclasses import replace

from ..language.messages import say
from .document import Block, Lesson
from .output.judge import has_stale_output
from .output.steadiness import may_vary, with_unsteady
from .run.job import sources_of
from .run.results import Result, Run, shown_result
from .run.runner import Runner

REPEATS = 4  # At most, as two tosses of a coin may well agree.


def seems_stale(lesson: Lesson, block: Block, result: Result) -> bool:
    return has_stale_output(replace(lesson, blocks=(block,)), Run((result,)))


def blocks_to_repeat(lesson: Lesson, run: Run) -> int:
    """As far as the last one that still seems stale."""
    for index, block in reversed(list(enumerate(lesson.blocks[: len(run.results)]))):
        if seems_stale(lesson, block, run.results[index]):
            return index + 1
    return 0


def falls_short(repeat: Run, run: Run, count: int) -> bool:
    if len(repeat.results) < count:
        return True
    return bool(repeat.results[count - 1].raised and not run.results[count - 1].raised and repeat.failure)


def may_agree_by_chance(lesson: Lesson, run: Run, count: int) -> bool:
    is_random = may_vary(replace(lesson, blocks=lesson.blocks[:count]))
    return is_random or any(result.unsteady for result in run.results[:count])


def start_first_repeat(runner: Runner, lesson: Lesson) -> None:
    """Follows the lesson's own run, and starts a repeat beside it as soon as a block seems stale."""
    for block, result in zip(lesson.blocks, runner.follow(lesson)):
        if seems_stale(lesson, block, shown_result(lesson, block, result)):
            runner.further(lesson, hash_seed=1)
            return


def with_repeats(runner: Runner, lesson: Lesson, run: Run) -> Run:
    """Output that seems stale is only called so once another run has printed the same."""
    repeats: list[Run] = []
    while len(repeats) < REPEATS and (count := blocks_to_repeat(lesson, run)):
        if repeats and not may_agree_by_chance(lesson, run, count):
            break
        sources = sources_of(lesson)[:count] if repeats else None
        repeat = runner.further(lesson, sources=sources, hash_seed=len(repeats) + 1).result()
        if repeat.refused:
            return replace(with_unsteady(lesson, run, repeats), unrepeated=repeat.refused)
        repeats.append(repeat.as_shown_in(lesson))
        run = with_unsteady(lesson, run, repeats)
    if repeats and count and all(falls_short(repeat, run, count) for repeat in repeats):
        return replace(run, unrepeated=say("in a repeat, {cause}", cause=repeats[0].failure))
    return run
