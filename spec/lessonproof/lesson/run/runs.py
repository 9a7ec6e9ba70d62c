"""What a run of a lesson gave."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...language.text import Text, say
from ...system.ipynb import Output
from ..model.displays import text_of
from ..model.document import Block, Lesson
from .child.messages import MAX_OUTPUT, BlockError, Effects, Observation, WatchedRun
from .interpreter import OURS, Python
from .job import shows_value

MAX_STREAM = 10 * MAX_OUTPUT  # A progress bar prints far more than it shows.


@dataclass(frozen=True)
class Result:
    """What one block of code gave."""

    outputs: tuple[Output, ...]
    raised: BlockError | None = None
    unrounded: Sequence[tuple[str, float]] = ()
    variables: Sequence[tuple[str, float]] = ()
    unsteady: frozenset[tuple[int, int]] = frozenset()  # The spans of `text` that vary from run to run.

    @cached_property
    def text(self) -> str:
        return text_of(self.outputs)


@dataclass(frozen=True)
class Run:
    results: tuple[Result, ...] = ()  # The blocks after these were not reached.
    observation: Observation | None = None  # None if the code did not run to its end.
    stopped: Text | None = None  # Why the process ended in the middle of a block.
    refused: Text | None = None  # Why a further run was not made. `stopped` says the same.
    unrepeated: Text | None = None  # Why output that differs could not be tried in a second run.
    effects: Effects = field(default_factory=Effects)  # Of the author's own run.
    python: Python = OURS

    @property
    def watched(self) -> WatchedRun | None:
        """What a traced run saw, or None if it did not reach its end."""
        return self.observation.watched if self.observation else None

    @property
    def failure(self) -> Text | None:
        """Why it did not reach its end."""
        raised = self.results[-1].raised if self.results else None
        if self.observation or self.stopped or not raised:
            return self.stopped
        return say("the code raised {kind}: {message}", kind=raised.type, message=raised.message)

    def as_shown_in(self, lesson: Lesson) -> "Run":
        results = (shown_result(lesson, block, result) for block, result in zip(lesson.blocks, self.results))
        return replace(self, results=tuple(results))


def too_much_output() -> Text:
    return say("the code printed more than the limit of {limit} characters", limit=f"{MAX_OUTPUT:,}")


def refused_run(cause: Text) -> Run:
    return Run(stopped=cause, refused=cause)


def shown_result(lesson: Lesson, block: Block, result: Result) -> Result:
    """Drops the cell's last value where the lesson's format would not show it. A kernel always gives it."""
    when = shows_value(lesson, block)
    without_value = tuple(output for output in result.outputs if output.output_type != "execute_result")
    if when == "always" or (when == "if silent" and not text_of(without_value).strip()):
        return result
    return replace(result, outputs=without_value)
