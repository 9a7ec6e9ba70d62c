"""The leak check's findings: each leak at its line, and what could not be looked at."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...course.observe import Record
from ...language.text import Message, Text, say
from ..model.document import Lesson
from .altered_runs import MOST_SPLITS, Leak, LeakSearch
from .overlaps import copies_in, held_out_overlap_in, overlap_in
from .remarks import Remark, set_name
from .signs_of_split import shows_a_split
from .splits import is_doubtful_set

ON_PURPOSE = "lessonproof: leak"


@dataclass(frozen=True)
class LeakCheck:
    search: LeakSearch
    leaks: list[Leak]  # One for each line, and none that is shown on purpose.
    obstacles: list[Text]  # Why a leak may have gone unseen.


def is_on_purpose(lesson: Lesson, leak: Leak) -> bool:
    lines = (
        lesson.blocks[block].code.text.split("\n")[line - 1 : line] for block, line in (leak.at, *leak.near)
    )
    return any(ON_PURPOSE in "".join(line) for line in lines)


def obstacles_of(lesson: Lesson, search: LeakSearch) -> Iterator[Text]:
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
    elif all(one.is_of_folds for one in search.splits) and shows_a_split(lesson, bool(search.splits)):
        yield say("its code shows a split, but the rows of the sets could not be followed")
    yield from (trial.obstacle for trial in search.trials if trial.obstacle and not any(trial.leaks()))


def leaks_of(search: LeakSearch) -> Iterator[Leak]:
    """The leaks of each trial. One that the test set's trial has shown is not named again for validation."""
    has_leaked = False
    for trial in search.trials:
        split = trial.split
        overlap = overlap_in(search.graph, split) or held_out_overlap_in(split)
        leaks = [overlap] if overlap else list(trial.leaks()) if search.may_blame(split) else []
        if not (has_leaked and split.is_beside_a_test):
            yield from leaks
        has_leaked |= bool(leaks)
    if not has_leaked and (copies := copies_in(search.graph, search.splits)):
        yield copies


def check_leaks(lesson: Lesson, search: LeakSearch) -> LeakCheck:
    """Collects the leaks and the obstacles, once the splits have been tried."""
    found: dict[object, Leak] = {}
    for leak in leaks_of(search):
        found.setdefault(leak.at, leak)
    leaks = [leak for leak in found.values() if not is_on_purpose(lesson, leak)]
    shares_rows = any(leak.kind not in ("learning", "choosing") for leak in found.values())
    obstacles = [] if shares_rows else obstacles_of(lesson, search)
    return LeakCheck(search, leaks, list(dict.fromkeys(obstacles)))


def message_for(leak: Leak) -> Message:
    rows = say("rows that cross-validation holds out") if leak.part == "folds" else set_name(leak.part)
    if leak.kind == "overlap":
        return say(
            "from this line on, the training rows share rows with the {rows}; split first, and once",
            rows=rows,
        )
    if leak.kind == "held-out overlap":
        return say("from this line on, the validation set shares rows with the test set")
    if leak.kind == "copies":
        return say(
            "rows that stand twice in the data are both in the training set and in the {rows}; "
            "drop the copies before the split",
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
    """A leak is a warning, unless a rule or a ledger forbids it."""
    return Remark("error" if rule or is_error else "warning", message_for(leak), leak.at, rule, "leak")


def leaks_unchecked(cause: Message) -> Text:
    return say("leaks could not be checked: {cause}", cause=cause)
