"""Output that differs from run to run. It is neither right nor stale, and is never fixed."""

import datetime
import re
from dataclasses import replace

from ...language.messages import say
from ...language.text import Text
from ..document import Block, Lesson
from ..run.runner import Result, Run
from .compare import same_values
from .lines import Line, split_lines, tokens

TIMING = re.compile(r"CPU times:|Wall time:|The slowest run took|.* per loop\b")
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


def differs(first: str, second: str) -> bool:
    return tokens(first) != tokens(second) and not same_values(first, second)


def timings(block: Block, text: str) -> list[Line]:
    """The lines of `%time` and `%timeit`, which are expected to vary."""
    if "%time" not in block.code.text:
        return []
    return [line for line in split_lines(text) if TIMING.match(line.raw)]


def results_in(block: Block, text: str) -> list[Line]:
    timed = {line.number for line in timings(block, text)}
    return [line for line in split_lines(text) if line.number not in timed]


def unsteady_lines(lesson: Lesson, index: int, first: Result, others: list[Result]) -> frozenset[int]:
    block = lesson.blocks[index]
    if "volatile" in block.traits:
        return frozenset()
    lines = results_in(block, first.text)
    dated = [line for line in lines if tells_the_date(line.raw)]
    unsteady = dated if dated and CLOCK.search(code_up_to(lesson, index)) else []
    for other in others:
        if not differs(first.text, other.text):
            continue
        other_lines = results_in(block, other.text)
        if len(other_lines) != len(lines):
            return frozenset(range(first.text.count("\n") + 1))
        unsteady += [line for line, again in zip(lines, other_lines) if differs(line.raw, again.raw)]
    return frozenset(line.number for line in unsteady)


def with_unsteady(lesson: Lesson, run: Run, repeats: list[Run]) -> Run:
    """A repeat that crashed in a block says nothing about it."""
    results = []
    for index, result in enumerate(run.results):
        reached = [repeat.results[index] for repeat in repeats if index < len(repeat.results)]
        others = [other for other in reached if bool(other.raised) == bool(result.raised)]
        results.append(replace(result, unsteady=unsteady_lines(lesson, index, result, others)))
    return replace(run, results=tuple(results))
