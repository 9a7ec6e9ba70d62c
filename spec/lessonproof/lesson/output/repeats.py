"""Which repeats a lesson needs. Output that seems stale is only called so once one has printed the same."""

from dataclasses import dataclass, replace

from ...language.text import Text, say
from ..model.document import Block, Lesson
from ..run.runs import Result, Run
from .block_findings import compare_block, is_compared
from .run_findings import has_crashed
from .steadiness import may_be_random, may_vary, with_unsteady

REPEATS = 4  # The most. One is not enough, as two tosses of a coin may well agree.


def seems_stale(lesson: Lesson, block: Block, result: Result) -> bool:
    if block.shown is None or not is_compared(lesson, block, result) or has_crashed(block, result):
        return False
    return compare_block(lesson, block, block.shown, result).is_stale


def may_hide_chance(lesson: Lesson, index: int, result: Result) -> bool:
    """Whether the block may print a random figure, with no stored output to show that."""
    is_unstored = lesson.blocks[index].shown is None and bool(result.text)
    return is_unstored and not result.unsteady and may_be_random(lesson, index)


def blocks_to_repeat(lesson: Lesson, run: Run, has_sources: bool) -> int:
    """How many blocks a repeat must run: all up to the last one whose output a fix might still rely on.

    That is output which seems stale and, if a ledger `has_sources`, random output that it may quote.
    """
    for index, (block, result) in reversed(list(enumerate(zip(lesson.blocks, run.results)))):
        if seems_stale(lesson, block, result) or (has_sources and may_hide_chance(lesson, index, result)):
            return index + 1
    return 0


def falls_short(repeat: Run, run: Run, count: int) -> bool:
    if len(repeat.results) < count:
        return True
    return bool(repeat.results[count - 1].raised and not run.results[count - 1].raised and repeat.failure)


def may_agree_by_chance(lesson: Lesson, run: Run, count: int) -> bool:
    is_random = may_vary(replace(lesson, blocks=lesson.blocks[:count]))
    return is_random or any(result.unsteady for result in run.results[:count])


def next_repeat(lesson: Lesson, run: Run, repeats: list[Run], has_sources: bool) -> int:
    """How many blocks the next repeat is to run, or 0 if no more is needed."""
    if len(repeats) == REPEATS or repeats[-1].refused:
        return 0
    run = with_unsteady(lesson, run, repeats)
    count = blocks_to_repeat(lesson, run, has_sources)
    return count if count and may_agree_by_chance(lesson, run, count) else 0


@dataclass(frozen=True)
class Steadiness:
    """What the repeats showed."""

    unsteady: list[frozenset[tuple[int, int]]]  # For each block, as in its `Result`.
    unrepeated: Text | None = None

    def applied_to(self, run: Run) -> Run:
        results = (replace(result, unsteady=spans) for result, spans in zip(run.results, self.unsteady))
        return replace(run, results=tuple(results), unrepeated=self.unrepeated)


def steadiness_of(lesson: Lesson, run: Run, repeats: list[Run]) -> Steadiness:
    run = with_unsteady(lesson, run, repeats)
    count, cause = blocks_to_repeat(lesson, run, has_sources=False), repeats[-1].refused
    if not cause and count and all(falls_short(repeat, run, count) for repeat in repeats):
        cause = say("in a repeat, {cause}", cause=repeats[0].failure)
    return Steadiness([result.unsteady for result in run.results], cause)
