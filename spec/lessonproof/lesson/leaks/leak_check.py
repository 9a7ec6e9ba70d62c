"""The leak check from end to end. Its report is plain data, which the cache can keep."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ...course.loader import Pack
from ...language.text import Text, say
from ..model.document import Lesson
from ..model.findings import Finding, Severity
from ..model.ledger_file import LedgerFile
from ..run.child.events import At, Cut
from ..run.child.messages import Answer, TracePlan
from ..run.runs import Run
from .against_ledger import is_of_the_sets, judge_observed, may_be_blamed
from .altered_runs import Leak, LeakSearch, Tracing
from .flow import Flow
from .found_leaks import check_leaks, leak_remark, leaks_unchecked
from .graph import Graph
from .remarks import Remark, set_name
from .splits import Split
from .unseeded import Chance, find_chance


@dataclass(frozen=True)
class LeakRequest:
    """What the rules and the ledger want of the leak check."""

    plan: TracePlan
    is_demanded: bool  # If not, the lesson is traced only if it shows a sign of a split.
    pack: Pack | None = None  # The pack whose sets a rule compares with the lesson's.
    source: LedgerFile | None = None  # A ledger that has `[observe]`.


@dataclass(frozen=True)
class FirstSplit:
    at: At
    sizes: list[int]
    has_course_sets: bool | Text  # Or why that cannot be told.


@dataclass(frozen=True)
class LeakReport:
    holds_rows_out: bool = False
    first_split: FirstSplit | None = None  # The folds of a cross-validation do not count.
    leaks: list[Leak] = field(default_factory=list)
    obstacles: list[Text] = field(default_factory=list)  # Why a leak may have gone unseen.
    by_ledger: list[Remark] = field(default_factory=list)
    is_blind: bool = False  # A split could not be tried, for a cause in the lesson, such as having no seed.
    has_other_sets: bool = False  # The ledger wants the course's sets, and the lesson's are not those.
    is_lost: bool = False  # The watched run did not reach its end.
    learns_from_validation_at: At | None = None
    cuts: list[Cut] = field(default_factory=list)  # Its comparisons with a threshold, after the split.
    chance: Chance = field(default_factory=Chance)


def leak_findings(
    lesson: Lesson, report: LeakReport, by_rules: Sequence[Finding], is_observed: bool, is_named: bool
) -> Iterator[Finding]:
    """The leaks and obstacles that no rule has reported. `is_named` if the ledger has reported a leak."""
    reported = [replace(one, severity="warning", rule=None) for one in by_rules]
    for leak in () if is_named else report.leaks:
        if (warning := leak_remark(leak).finding_in(lesson)) not in reported:
            yield warning
    severity: Severity = "note"
    if is_observed:
        severity = "error" if report.is_blind and not is_named else "warning"
    if not any(one.kind == "unjudged-rule" for one in by_rules):
        yield from (
            Finding(severity, leaks_unchecked(cause), kind="leaks-unchecked") for cause in report.obstacles
        )


def why_lost(run: Run) -> Text:
    return run.refused or say("in the run that follows its values, {cause}", cause=run.failure)


def has_course_sets(split: Split, first_rows: dict[str, Answer], pack: Pack | None) -> bool | Text:
    """Whether the sets are the course's. One equal column is enough, as others may be transformed."""
    if not (pack and hasattr(pack.code("figures"), "sets")):
        return say("the course has no sets of its own")
    for part, right in pack.code("figures").sets(pack.parameters["seed"]).items():
        answer = first_rows.get(split.sets[part].variable) if part in split.sets else None
        rows = answer.value if answer and not answer.error else None
        columns = [column for column in right[0] if rows and column in rows[0]]
        if not rows or not columns:
            return say("its {part} has none of the course's columns", part=set_name(part))
        if not any([row.get(one) for row in rows] == [row[one] for row in right] for one in columns):
            return False
    return True


def first_split(search: LeakSearch, pack: Pack | None) -> FirstSplit | None:
    splits = [split for split in search.splits if not split.is_of_folds]
    if not splits:
        return None
    first = min(splits, key=lambda split: (split.part != "test", split.made.index))
    return FirstSplit(
        first.made.event.at,
        first.sizes(search.graph),
        has_course_sets(first, search.watched.first_rows, pack),
    )


def cuts_after_the_split(search: LeakSearch) -> list[Cut]:
    """The comparisons with a threshold, except those before the split, which make the labels."""
    start = min((split.made.index for split in search.splits if split.part != "folds"), default=0)
    return [cut for cut in search.watched.cuts if cut.last_event is None or cut.last_event >= start]


def find_leaks(lesson: Lesson, request: LeakRequest) -> Tracing[LeakReport]:
    source = request.source
    observe = source.ledger.observe if source else None
    (run,) = yield [request.plan]
    if run.watched is None:
        return LeakReport(obstacles=[why_lost(run)], is_lost=True)
    search = LeakSearch(run.watched, Graph(run.watched.trace), request.plan, observe)
    yield from search.try_splits()
    if observe and may_be_blamed(search, observe):
        yield from search.run_control()
    chance = (yield from find_chance(search)) if request.plan.notes_seeds else Chance()
    check = check_leaks(lesson, search)
    beside_a_test = (trial.flow for trial in search.trials if trial.flow and trial.split.is_beside_a_test)
    by_ledger = list(judge_observed(lesson, check, observe, source.pack)) if source and observe else []
    return LeakReport(
        bool(search.splits or check.leaks),
        first_split(search, request.pack),
        check.leaks,
        check.obstacles,
        by_ledger,
        has_other_sets=bool(observe and any(is_of_the_sets(one, observe) for one in by_ledger)),
        is_blind=any(not trial.seen and not trial.has_failed for trial in search.trials),
        learns_from_validation_at=next(filter(None, map(Flow.learned_for_the_test, beside_a_test)), None),
        cuts=cuts_after_the_split(search),
        chance=chance,
    )
