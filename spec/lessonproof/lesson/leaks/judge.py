"""The leak check's findings: each leak at its line, and what could not be looked at."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace

from ...language.messages import say
from ...language.text import Message, Text
from ...pack.observe import Observe, Record
from ..document import Lesson
from ..findings import Finding
from ..run.job import sources_of
from ..run.observer.answers import words_in
from ..run.results import Run
from ..run.wire import Plan
from .roles import role_in
from .search import MOST_SPLITS, Leak, Search, overlap_in
from .splits import is_doubtful_set
from .wording import finding_in, set_name

ON_PURPOSE = "lessonproof: leak"
LOOKS_INWARD = re.compile(
    r"(?m)^\s*\w+\.resize\(|\b(getrefcount|weakref|__del__|dis\.dis|(dir|globals|locals|vars)\(\))"
)


@dataclass(frozen=True)
class LeakCheck:
    search: Search
    leaks: list[Leak]  # One for each line, and none that is shown on purpose.
    obstacles: list[Text]  # Why a leak may have gone unseen.


def words_of(lesson: Lesson) -> set[str]:
    return words_in("\n".join(sources_of(lesson)))


def can_be_traced(lesson: Lesson) -> bool:
    """The tracer holds on to values and adds two names, which such code would notice."""
    return not any(LOOKS_INWARD.search(block.code.text) for block in lesson.blocks)


def is_on_purpose(lesson: Lesson, leak: Leak) -> bool:
    lines = (
        lesson.blocks[block].code.text.split("\n")[line - 1 : line] for block, line in (leak.at, *leak.near)
    )
    return any(ON_PURPOSE in "".join(line) for line in lines)


def obstacles_of(search: Search) -> Iterator[Text]:
    trace = search.own.trace
    if trace.fault:
        yield say("the code could not be followed ({cause})", cause=trace.fault)
    elif trace.is_cut_short:
        yield say("its tables are too large, or too many, to follow")
    if len(search.splits) > MOST_SPLITS:
        yield say(
            "it has {count} splits, and the first {most} were tried",
            count=len(search.splits),
            most=MOST_SPLITS,
        )
    if not search.splits and any(is_doubtful_set(value) for value in search.graph.values):
        yield say("its rows repeat too much to be told apart")
    yield from (trial.obstacle for trial in search.trials if trial.obstacle and not any(trial.leaks()))


def check_leaks(
    lesson: Lesson, run: Run, plan: Plan, observe: Observe | None, further: Callable[[Plan], Future[Run]]
) -> LeakCheck | None:
    """None if the lesson did not run to its end."""
    if run.observation is None:
        return None
    search = Search(run.observation, plan, observe, further)
    found: dict[object, Leak] = {}
    # A last fit may take in the validation rows, so only the outermost set is held to this.
    has_test = bool(observe) and "test" in search.sets
    for trial in (one for one in search.trials if one.split.part == "test" or not has_test):
        overlap = overlap_in(search.graph, trial.split)
        for leak in [overlap] if overlap else trial.leaks():
            found.setdefault(leak.at, leak)
    leaks = [leak for leak in found.values() if not is_on_purpose(lesson, leak)]
    obstacles = [] if any(leak.kind == "overlap" for leak in found.values()) else obstacles_of(search)
    if not plan.traces and any(role_in(word) == "test" or "cross_val" in word for word in words_of(lesson)):
        obstacles = [say("it looks at its own variables or memory, which following them would disturb")]
    return LeakCheck(search, leaks, list(dict.fromkeys(obstacles)))


def message_for(leak: Leak) -> Message:
    rows = say("rows that cross-validation holds out") if leak.part == "folds" else set_name(leak.part)
    if leak.kind == "overlap":
        return say(
            "from this line on, the training rows share rows with the {rows}; split first, and once",
            rows=rows,
        )
    if leak.kind == "choosing":
        return say(
            "this line scores on the {rows}, and a choice is made by it; choose on other rows", rows=rows
        )
    if leak.name:
        return say(
            "`{name}` learns from the {rows}, which this line lets in; learn from the training rows alone",
            name=leak.name,
            rows=rows,
        )
    return say("this line learns from the {rows}; learn from the training rows alone", rows=rows)


def rule_for(leak: Leak, record: Record) -> str | None:
    if not record.rules:
        return None
    return record.rules.choosing if leak.kind == "choosing" else record.rules.learning


def leak_finding(lesson: Lesson, leak: Leak, rule: str | None = None, is_error: bool = False) -> Finding:
    """It is an error where a rule says so."""
    finding = finding_in(lesson, "warning", message_for(leak), leak.at, rule, kind="leak")
    return replace(finding, severity="error") if rule or is_error else finding


def unchecked(cause: Message) -> Text:
    return say("leaks could not be checked: {cause}", cause=cause)
