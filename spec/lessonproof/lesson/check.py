"""Checks lessons from end to end: read, run, compare the output, judge the rules and the prose, collect."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ..language.messages import say
from ..language.text import Language
from ..pack.course_file import settings_for
from ..pack.ledger import Ledger
from ..pack.loader import load_pack
from ..system.errors import InputError
from .document import Lesson
from .findings import Finding, Found, Report, Step, collect
from .folder import stray_ledgers
from .ledgers import Source, find_ledger, lookalike
from .neighbours import Folder
from .numbers.figures.addresses import Figures
from .numbers.figures.history import History, aligned, history_of
from .numbers.figures.stages import blocks_reached, stages_of
from .numbers.judge import Evidence, Past, judge_numbers, with_addresses
from .numbers.ledger.outputs import displaced_names, judge_figures, judge_own_figures, lookup_for, own_figures
from .output.coverage import judge_coverage, judge_turned_off
from .output.judge import judge_run
from .read.files import read_lesson
from .repeats import start_first_repeat, with_repeats
from .revisions import lesson_at
from .rules.bullets import stated_numbers
from .rules.judge import judge_rules, plan_for
from .rules.spec import Rules, rules_for
from .run.runner import Run, Runner
from .run.wire import Plan
from .sentences import find_sentences, language_of


@dataclass(frozen=True)
class Options:
    ledger: Path | None = None
    pack: str | None = None
    strict: bool = False
    course: Path | None = None
    since: str | None = None  # A revision of git.


def hints_of_a_ledger(lesson: Lesson, pack: str | None) -> Step:
    """A lesson that has lost its ledger is checked less, and that should not pass unsaid."""
    if path := lookalike(lesson, pack):
        message = say(
            "its numbers are those of the ledger `{name}`; "
            "if it is that lesson under another title, pass --ledger {path}",
            name=path.stem,
            path=path,
        )
        yield Finding("warning", message, kind="orphan-ledger")
    for path in stray_ledgers(lesson.path):
        yield Finding(
            "warning",
            say("{path} has no lesson; if it is this one's, rename it", path=path),
            kind="orphan-ledger",
        )


@dataclass(frozen=True)
class Opened:
    """A lesson with its ledger, or why it could not be read."""

    name: str
    lesson: Lesson | None = None
    source: Source | None = None
    fault: InputError | None = None
    rules: Rules | None = None

    @property
    def plan(self) -> Plan:
        return plan_for(self.lesson, self.rules, self.source) if self.lesson and self.rules else Plan()


@dataclass(frozen=True)
class Compared:
    """A lesson that has been run, with what comparing its output found."""

    opened: Opened
    run: Run = field(default_factory=Run)
    output: Sequence[Found] = ()
    history: History | None = None
    rules: Sequence[Found] = ()


def refused(opened: Opened, error: InputError) -> Report:
    findings = (Finding("error", error.args[0], kind="unreadable"),)
    return Report(opened.name, opened.lesson, opened.source, usable=False, findings=findings)


class Checker:
    def __init__(self, runner: Runner, options: Options) -> None:
        self.runner, self.options = runner, options
        self.folder = Folder(options.since)

    def open(self, name: str, content: bytes | None = None) -> Opened:
        lesson = source = None
        try:
            lesson = read_lesson(Path(name), content)
            source = find_ledger(lesson, self.options.ledger, self.options.pack, self.options.course)
            if source:
                source.lint(None)
            rules = rules_for(lesson, self.options.pack, self.options.course, source)
        except InputError as error:
            return Opened(name, lesson, source, error)
        return Opened(name, lesson, source, rules=rules)

    def start(self, opened: Opened) -> None:
        """Lessons run in the order in which they are started."""
        if not opened.fault and opened.lesson and opened.lesson.blocks and not opened.lesson.turned_off_by:
            self.runner.own(opened.lesson, opened.plan)

    def run(self, opened: Opened, lesson: Lesson) -> Run:
        """The lesson's own run, with what its further runs showed."""
        if opened.fault or not lesson.blocks or lesson.turned_off_by:
            return Run()
        self.start(replace(opened, lesson=lesson))
        start_first_repeat(self.runner, lesson)
        run = self.runner.own(lesson, opened.plan).result().as_shown_in(lesson)
        return with_repeats(self.runner, lesson, run)

    def old_run(self, old: Lesson | None) -> Run:
        """Of the lesson at the revision of `--since`. It is only needed where no output is stored."""
        if old is None or not old.blocks or old.stores_output or old.turned_off_by:
            return Run()
        return self.runner.further(old).result().as_shown_in(old)

    def past(self, lesson: Lesson, old: Lesson, run: Run, present: Figures, language: Language) -> Past:
        history = history_of(present, aligned(stages_of(old, run, ())[1], present.stages), knows_code=True)
        return Past(find_sentences(old, language), history, partial(self.folder.beside, lesson.path, True))

    def prose(self, opened: Opened, lesson: Lesson, run: Run, history: History) -> Step:
        source = opened.source
        ledger = source.ledger if source else Ledger()
        own = own_figures(run, ledger)
        lookup = with_addresses(
            lookup_for(ledger, source.pack if source else load_pack(self.options.pack), own), history.present
        )
        if source:
            source.lint(lookup)
        yield from judge_own_figures(lesson, run, ledger, own)
        if run.observation:
            yield from judge_figures(lesson, run, ledger, lookup)
        language = language_of(lesson, ledger.language)
        stated = stated_numbers(lesson, opened.rules, language) if opened.rules else ()
        old = None if self.options.since is None else lesson_at(self.options.since, lesson.path)
        old_run = self.old_run(old)
        if old_run.failure:
            message = say("the prose was not held against the old figures: {cause}", cause=old_run.failure)
            yield Finding("warning", message, kind="not-repeated")
        evidence = Evidence(
            history,
            blocks_reached(lesson, run),
            partial(self.folder.beside, lesson.path, False),
            self.past(lesson, old, old_run, history.present, language) if old else None,
            stated={(one.region, one.numeral.start): one.expected for one in stated},
            unsure_names=displaced_names(run, ledger, history),
        )
        yield from judge_numbers(lesson, find_sentences(lesson, language), ledger, lookup, evidence)

    def rules(self, opened: Opened, lesson: Lesson, run: Run) -> Step:
        if opened.rules and not lesson.turned_off_by:
            language = language_of(lesson, opened.source.ledger.language if opened.source else None)
            further = partial(self.runner.further, lesson, quick=True)
            yield from judge_rules(lesson, run, opened.rules, opened.source, language, further)

    def compare(self, opened: Opened) -> Compared:
        lesson = opened.lesson
        if opened.fault or lesson is None:
            return Compared(opened)
        try:
            run = self.run(opened, lesson)
            rules = list(self.rules(opened, lesson, run))  # Its altered runs go beside the next lesson's own.
        except InputError as error:
            return Compared(replace(opened, fault=error))
        output = list(judge_turned_off(lesson) if lesson.turned_off_by else judge_run(lesson, run))
        return Compared(opened, run, output, self.folder.note(lesson, run, output), rules)

    def steps(self, compared: Compared, lesson: Lesson, history: History) -> Step:
        opened, run, source = compared.opened, compared.run, compared.opened.source
        if run.unrepeated:
            message = say(
                "whether this output varies from run to run was not checked: {cause}", cause=run.unrepeated
            )
            yield Finding("warning", message, kind="not-repeated")
        yield from compared.rules
        yield from self.prose(opened, lesson, run, history)
        if not source:
            yield from hints_of_a_ledger(lesson, self.options.pack)

    def conclude(self, compared: Compared) -> Report:
        opened, lesson, found = compared.opened, compared.opened.lesson, list(compared.output)
        try:
            if opened.fault:
                raise opened.fault
            assert lesson and compared.history, "a file is either read or refused"
            if not lesson.turned_off_by:
                found += self.steps(compared, lesson, compared.history)
                found += judge_coverage(lesson, compared.run, tuple(found))
            severities = settings_for(lesson.path, self.options.course).severity
        except InputError as error:
            return refused(opened, error)
        return collect(opened.name, found, self.options.strict, lesson, opened.source, severities)

    def judge(self, opened: Opened) -> Report:
        return self.conclude(self.compare(opened))

    def check(self, name: str, content: bytes | None = None) -> Report:
        return self.judge(self.open(name, content))

    def check_all(self, lessons: Sequence[Opened]) -> list[Report]:
        for opened in lessons:
            self.start(opened)
        # The reference computes its figures while the lessons run.
        for source in {opened.source.path: opened.source for opened in lessons if opened.source}.values():
            if source.ledger.stands_alone:
                with contextlib.suppress(InputError):
                    source.lint(source.pack.lookup(own=source.ledger.carried_names))
        # All output is compared before any prose, as lessons quote each other.
        return [self.conclude(compared) for compared in [self.compare(opened) for opened in lessons]]
