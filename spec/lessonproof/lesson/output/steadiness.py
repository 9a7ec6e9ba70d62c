"""Output that differs from run to run. It is neither right nor stale, and is never fixed."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import replace

from ...language.messages import say
from ...language.text import Text
from ..document import Lesson
from ..execution.runner import Result, Run
from .compare import same_values
from .lines import tokens

CLOCK = re.compile(
    r"\b(?:time|time_ns|perf_counter|monotonic|process_time|now|today|ctime|strftime|summary)\(|timeit|verbose"
)
RANDOM = re.compile(
    r"random|\brand[a-z]*\(|shuffle|\.sample\(|uuid|secrets|default_rng|train_test_split|Forest|KMeans"
)
SEEDED = re.compile(r"seed\(\s*\w|random_state\s*=\s*(?!None)|(?:default_rng|RandomState|Random)\(\s*\w")
UNORDERED = re.compile(r"\bset\(|\bhash\(|\bid\(|\{[^:{}]*,[^:{}]*\}|listdir|glob")


def code_up_to(lesson: Lesson, index: int) -> str:
    return "\n".join(block.code.text for block in lesson.blocks[: index + 1])


def may_vary(lesson: Lesson) -> bool:
    """Whether two runs could well agree by chance, as two tosses of a coin do."""
    code = code_up_to(lesson, len(lesson.blocks))
    return bool(RANDOM.search(code)) and not SEEDED.search(code)


def likely_cause(lesson: Lesson, index: int) -> Text:
    own, earlier = lesson.blocks[index].code.text, code_up_to(lesson, index)
    for code in (own, earlier):
        if RANDOM.search(code) and not SEEDED.search(earlier):
            return say("random numbers with no seed")
        if CLOCK.search(code):
            return say("the clock")
        if UNORDERED.search(code):
            return say("the order of a set, or a hash")
    if RANDOM.search(earlier):
        return say("a random step that the seed does not reach")
    return say("a file or a process that changes")


def tells_the_date(line: str) -> bool:
    """Two runs on one day agree on it, and tomorrow's will not."""
    today = datetime.date.today()
    numbers = {int(number) for number in re.findall(r"\b\d{1,4}\b", line)}
    return {today.year, today.day} <= numbers


def unsteady_lines(first: Result, others: Iterable[Result], reads_clock: bool) -> frozenset[int]:
    lines = first.text.split("\n")
    unsteady = {number for number, line in enumerate(lines) if reads_clock and tells_the_date(line)}
    for other in others:
        other_lines = other.text.split("\n")
        if len(other_lines) != len(lines):
            return frozenset(range(len(lines)))
        unsteady |= {number for number, pair in enumerate(zip(lines, other_lines)) if differs(*pair)}
    return frozenset(unsteady)


def differs(first: str, second: str) -> bool:
    return tokens(first) != tokens(second) and not same_values(first, second)


def with_unsteady(lesson: Lesson, run: Run, repeats: list[Run]) -> Run:
    """A repeat that crashed in a block says nothing about it."""
    results = []
    for index, result in enumerate(run.results):
        reached = [repeat.results[index] for repeat in repeats if index < len(repeat.results)]
        others = [other for other in reached if bool(other.raised) == bool(result.raised)]
        others = [other for other in others if not same_values(result.text, other.text)]
        reads_clock = (
            bool(CLOCK.search(code_up_to(lesson, index)))
            if str(datetime.date.today().year) in result.text
            else False
        )
        results.append(replace(result, unsteady=unsteady_lines(result, others, reads_clock)))
    return replace(run, results=tuple(results))
