"""Checks lessons from end to end: read, run, compare, tie the prose, judge, and collect."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from ..language.messages import say
from ..language.text import Language
from ..language.words import guess_language
from ..pack.course_file import settings_for
from ..system.errors import InputError
from .document import Lesson
from .findings import Finding, Mark, Report, Step, collect, finding_at
from .folder import stray_ledgers
from .leaks.fits import judge_fits
from .leaks.observed import judge_rules, plan_for
from .ledgers import Source, find_ledger, lookalike
from .output.coverage import judge_coverage, judge_turned_off
from .output.judge import judge_run
from .prose.listed import judge_prose
from .prose.pending import read_pending
from .prose.printed import judge_figures, own_figures
from .prose.tied import Prose, Ties
from .read.files import read_lesson
from .repeats import start_first_repeat, with_repeats
from .run.attempts import with_attempts
from .run.runner import Run, Runner
from .run.wire import Plan
from .tying import Tying


@dataclass(frozen=True)
class Options:
    ledger: Path | None = None
    pack: str | None = None
    language: Language | None = None
    strict: bool = False
    course: Path | None = None
    since: str | None = None  # A revision of git.


def language_of(lesson: Lesson, *stated: Language | None) -> Language:
    return next(filter(None, stated), None) or guess_language(" ".join(one.text for one in lesson.prose))


def judge_with_ledger(
    lesson: Lesson, run: Run, source: Source, prose: Prose, ties: Callable[[], Ties]
) -> Step:
    ledger, pack, observation = source.ledger, source.pack, run.observation
    if observation and ledger.observe:
        yield from judge_rules(lesson, run, observation, ledger.observe, pack)
    for name, answer in observation.variables.items() if observation else ():
        if answer.changes_in is not None:
            message = say(
                "this code changes the ledger's variable `{name}`, which keeps its first value", name=name
            )
            yield finding_at("note", message, lesson.blocks[answer.changes_in].code)
    own, lost = own_figures(run, ledger)
    yield from lost
    if own is None:
        yield from read_pending(lesson.path)  # They stay open, though they cannot be looked at now.
        detail = say("its figure could not be computed")
        for mention in prose.mentions:
            if not mention.word:
                yield Mark("numerals", "unchecked", detail, *prose.place(mention), mention.numeral.end)
        return
    lookup = pack.lookup(own=own)
    source.lint(lookup)
    if observation:
        yield from judge_figures(lesson, run, ledger, lookup)
    yield from judge_prose(lesson, ledger, lookup, prose, ties)


def hints_of_a_ledger(lesson: Lesson, pack: str | None) -> Step:
    """A lesson that has lost its ledger is checked less, and that should not pass unsaid."""
    if path := lookalike(lesson, pack):
        message = say(
            "its numbers are those of the ledger `{name}`; "
            "if it is that lesson under another title, pass --ledger {path}",
            name=path.stem,
            path=path,
        )
        yield Finding("warning", message)
    for path in stray_ledgers(lesson.path):
        yield Finding("warning", say("{path} has no lesson; if it is this one's, rename it", path=path))


@dataclass(frozen=True)
class Opened:
    """A lesson with its ledger, or why it could not be read."""

    name: str
    lesson: Lesson | None = None
    source: Source | None = None
    fault: InputError | None = None

    @property
    def plan(self) -> Plan:
        return plan_for(self.source.ledger, self.source.pack.settings) if self.source else Plan()

    @property
    def ledger_name(self) -> str | None:
        return str(self.source.path) if self.source else None


def refused(opened: Opened, error: InputError) -> Report:
    findings = (Finding("error", error.args[0], kind="unreadable"),)
    return Report(opened.name, opened.lesson, opened.ledger_name, usable=False, findings=findings)


class Checker:
    def __init__(self, runner: Runner, options: Options) -> None:
        self.runner, self.options = runner, options
        self.tying = Tying(runner, options.since)

    def open(self, name: str, content: bytes | None = None) -> Opened:
        lesson = source = None
        try:
            lesson = read_lesson(Path(name), content)
            source = find_ledger(lesson, self.options.ledger, self.options.pack, self.options.course)
            if source:
                source.lint(None)
        except InputError as error:
            return Opened(name, lesson, source, error)
        return Opened(name, lesson, source)

    def start(self, opened: Opened) -> None:
        """Lessons run in the order in which they are started."""
        if not opened.fault and opened.lesson and opened.lesson.blocks and not opened.lesson.turned_off_by:
            self.runner.own(opened.lesson, opened.plan)
            start_first_repeat(self.runner, opened.lesson)

    def run(self, opened: Opened, lesson: Lesson) -> Run:
        """The lesson's own run, with what its further runs showed."""
        if opened.fault or not lesson.blocks or lesson.turned_off_by:
            return Run()
        self.start(replace(opened, lesson=lesson))
        run = with_attempts(self.runner, lesson, opened.plan).as_shown_in(lesson)
        return with_repeats(self.runner, lesson, run)

    def steps(self, opened: Opened, lesson: Lesson, run: Run) -> Step:
        source = opened.source
        prose = Prose(
            lesson, language_of(lesson, self.options.language, source.ledger.language if source else None)
        )
        ties = cache(lambda: self.tying.ties(prose, lesson, run))
        yield from judge_run(lesson, run)
        if run.unrepeated:
            message = say(
                "whether this output varies from run to run was not checked: {cause}", cause=run.unrepeated
            )
            yield Finding("warning", message, kind="not-repeated")
        yield from judge_fits(lesson, run, source)
        if source:
            yield from judge_with_ledger(lesson, run, source, prose, ties)
            return
        for mention in prose.mentions:
            yield from ties().judge(mention)
        yield from ties().judge_wording()
        yield from hints_of_a_ledger(lesson, self.options.pack)

    def judge(self, opened: Opened) -> Report:
        lesson = opened.lesson
        try:
            if opened.fault:
                raise opened.fault
            assert lesson, "a file is either read or refused"
            run = self.run(opened, lesson)
            if lesson.turned_off_by:
                found = list(judge_turned_off(lesson))
            else:
                found = list(self.steps(opened, lesson, run))
                found += judge_coverage(lesson, run, tuple(found))
            severities = settings_for(lesson.path, self.options.course).severity
        except InputError as error:
            return refused(opened, error)
        return collect(opened.name, found, self.options.strict, lesson, opened.ledger_name, severities)

    def check(self, name: str, content: bytes | None = None) -> Report:
        return self.judge(self.open(name, content))

    def check_all(self, lessons: Sequence[Opened]) -> list[Report]:
        for opened in lessons:
            self.start(opened)
        self.tying.along |= {Path(opened.name).resolve(): partial(self.run, opened) for opened in lessons}
        # The reference computes its figures while the lessons run.
        for source in {opened.source.path: opened.source for opened in lessons if opened.source}.values():
            if source.ledger.stands_alone:
                with contextlib.suppress(InputError):
                    source.lint(source.pack.lookup(own=source.ledger.carried_names))
        return [self.judge(opened) for opened in lessons]
