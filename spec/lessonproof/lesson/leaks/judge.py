"""The leak check's findings: each leak at its line, and what could not be looked at."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...language.messages import say
from ...language.text import Message, Text
from ...pack.observe import Record
from ..document import Lesson
from .search import MOST_SPLITS, Leak, Search, overlap_in
from .splits import is_doubtful_set
from .wording import Remark, set_name

ON_PURPOSE = "lessonproof: leak"


@dataclass(frozen=True)
class LeakCheck:
    search: Search
    leaks: list[Leak]  # One for each line, and none that is shown on purpose.
    obstacles: list[Text]  # Why a leak may have gone unseen.


def is_on_purpose(lesson: Lesson, leak: Leak) -> bool:
    lines = (
        lesson.blocks[block].code.text.split("\n")[line - 1 : line] for block, line in (leak.at, *leak.near)
    )
    return any(ON_PURPOSE in "".join(line) for line in lines)


def obstacles_of(search: Search) -> Iterator[Text]:
    trace = search.watched.trace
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


def check_leaks(lesson: Lesson, search: Search) -> LeakCheck:
    """Once its splits have been tried."""
    found: dict[object, Leak] = {}
    for trial in (one for one in search.trials if search.may_blame(one.split)):
        overlap = overlap_in(search.graph, trial.split)
        for leak in [overlap] if overlap else trial.leaks():
            found.setdefault(leak.at, leak)
    leaks = [leak for leak in found.values() if not is_on_purpose(lesson, leak)]
    obstacles = [] if any(leak.kind == "overlap" for leak in found.values()) else obstacles_of(search)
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


def leak_remark(leak: Leak, rule: str | None = None, is_error: bool = False) -> Remark:
    """It is an error where a rule says so."""
    return Remark("error" if rule or is_error else "warning", message_for(leak), leak.at, rule, "leak")


def unchecked(cause: Message) -> Text:
    return say("leaks could not be checked: {cause}", cause=cause)
