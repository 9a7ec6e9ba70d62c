"""The further runs that tell stale output from output that varies."""

from dataclasses import replace

from ..language.messages import say
from .document import Lesson
from .output.judge import has_stale_output
from .output.steadiness import may_vary, with_unsteady
from .run.job import sources_of
from .run.runner import Run, Runner

REPEATS = 4  # At most, as two tosses of a coin may well agree.


def is_expected_to_vary(lesson: Lesson) -> bool:
    return lesson.stores_output and may_vary(lesson)


def blocks_to_repeat(lesson: Lesson, run: Run) -> int:
    """As far as the last one that still seems stale."""
    for index, block in reversed(list(enumerate(lesson.blocks[: len(run.results)]))):
        if has_stale_output(replace(lesson, blocks=(block,)), Run((run.results[index],))):
            return index + 1
    return 0


def falls_short(repeat: Run, run: Run, count: int) -> bool:
    if len(repeat.results) < count:
        return True
    return bool(repeat.results[count - 1].raised and not run.results[count - 1].raised and repeat.failure)


def start_first_repeat(runner: Runner, lesson: Lesson) -> None:
    """It goes beside the lesson's own run, where the code shows that it will be needed."""
    if is_expected_to_vary(lesson):
        runner.further(lesson, hash_seed=1)


def with_repeats(runner: Runner, lesson: Lesson, run: Run) -> Run:
    """Output that seems stale is only called so once another run has printed the same."""
    repeats: list[Run] = []
    while len(repeats) < REPEATS and (count := blocks_to_repeat(lesson, run)):
        if repeats and not (may_vary(lesson) or any(result.unsteady for result in run.results[:count])):
            break
        was_started = not repeats and is_expected_to_vary(lesson)
        sources = None if was_started else sources_of(lesson)[:count]
        repeat = runner.further(lesson, sources=sources, hash_seed=len(repeats) + 1).result()
        if repeat.refused:
            return replace(with_unsteady(lesson, run, repeats), unrepeated=repeat.refused)
        repeats.append(repeat.as_shown_in(lesson))
        run = with_unsteady(lesson, run, repeats)
    if repeats and count and all(falls_short(repeat, run, count) for repeat in repeats):
        return replace(run, unrepeated=say("in a repeat, {cause}", cause=repeats[0].failure))
    return run
