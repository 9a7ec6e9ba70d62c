"""Checks lessons from end to end: read, run, compare the output, judge the rules and the prose, collect.

Every run of a lesson's code is asked for here. The steps say which runs they need, and start none.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from ..course.course_loader import course_of
from ..course.ledger import Ledger
from ..course.loader import load_pack
from ..language.text import Language, say
from ..system.cache import Cache
from ..system.errors import InputError
from ..system.waiting import Waiting, finish, result_of, side_by_side
from . import cache_keys
from .find.folder_findings import hints_of_a_ledger
from .find.ledgers import find_ledger
from .find.selection import Opened
from .leaks.altered_runs import Tracing
from .leaks.leak_check import LeakReport, find_leaks
from .leaks.signs_of_split import has_parts_of_a_table, may_hold_rows_out
from .model.document import Lesson
from .model.findings import Finding, Findings, Found, Report, collect
from .model.sentences import find_sentences, language_of
from .output.coverage import judge_coverage, judge_turned_off
from .output.repeats import Steadiness, blocks_to_repeat, next_repeat, steadiness_of
from .output.run_findings import judge_run
from .prose.figures.addresses import Figures
from .prose.figures.history import History, aligned, history_of
from .prose.figures.stages import blocks_reached, stages_of
from .prose.ledger.lookups import lookup_for, values_for
from .prose.neighbours import FolderFigures
from .prose.prose_findings import Evidence, Past, judge_numbers
from .read.formats import read_lesson
from .read.revisions import lesson_at
from .rules.bullets import stated_numbers
from .rules.rule_verdicts import judge_rules
from .rules.run_plans import leak_request, plan_for
from .rules.scope import rules_for
from .run.runner import OwnRun, Runner
from .run.runs import Run
from .run.sources import sources_of

T = TypeVar("T")


@dataclass(frozen=True)
class Options:
    ledger: Path | None = None
    pack: str | None = None
    strict: bool = False
    course: Path | None = None
    since: str | None = None  # A revision of git.


@dataclass(frozen=True)
class Runs:
    """What all the runs of one lesson gave."""

    own: Run = field(default_factory=Run)
    leaks: LeakReport = field(default_factory=LeakReport)
    old: Run = field(default_factory=Run)  # Of its code at the revision of `--since`.


@dataclass(frozen=True)
class Compared:
    """A lesson that has been run, with what its output and its code showed."""

    opened: Opened
    runs: Runs = field(default_factory=Runs)
    output: Sequence[Found] = ()
    history: History | None = None
    rules: Sequence[Found] = ()


def refused(opened: Opened, error: InputError) -> Report:
    findings = (Finding("error", error.cause, kind="unreadable"),)
    return Report(opened.name, opened.lesson, opened.source, usable=False, findings=findings)


class Checker:
    def __init__(self, runner: Runner, options: Options, cache: Cache | None = None) -> None:
        self.runner, self.options, self.cache = runner, options, cache or Cache()
        self.folder = FolderFigures(options.since)

    def open(self, name: str, content: bytes | None = None) -> Opened:
        lesson = source = None
        try:
            lesson = read_lesson(Path(name), content, course_of(Path(name), self.options.course))
            source = find_ledger(lesson, self.options.ledger, self.options.pack)
            if source:
                source.lint(None)
            rules = rules_for(lesson, self.options.pack, source)
        except InputError as error:
            return Opened(name, lesson, source, error)
        return Opened(name, lesson, source, rules=rules)

    def start(self, opened: Opened) -> OwnRun | None:
        """Lessons run in the order in which they are started."""
        lesson = opened.lesson
        if opened.fault or lesson is None or not lesson.blocks or lesson.turned_off_by:
            return None
        return self.runner.own(lesson, plan_for(opened.rules, opened.source))

    def repeated(self, opened: Opened, lesson: Lesson, own: OwnRun) -> Waiting[Run]:
        """Waits for the own run. Repeats it if output seems stale or random, to see what varies by chance."""
        footprint = yield from result_of(own.ended)
        run = footprint.run.as_shown_in(lesson)
        has_sources = bool(opened.source and opened.source.ledger.sentences)
        if not blocks_to_repeat(lesson, run, has_sources):
            return run
        key = cache_keys.repeats_key(self.runner, lesson, has_sources)
        proof = cache_keys.exact_proof(footprint)
        if steadiness := self.cache.get(key, proof, Steadiness):
            return steadiness.applied_to(run)
        repeats: list[Run] = []
        count = len(lesson.blocks)
        while count:
            repeat = self.runner.repeat(lesson, sources_of(lesson)[:count], hash_seed=len(repeats) + 1)
            repeats.append((yield from result_of(repeat)).as_shown_in(lesson))
            count = next_repeat(lesson, run, repeats, has_sources)
        steadiness = steadiness_of(lesson, run, repeats)
        is_whole = not steadiness.unrepeated and not any(repeat.stopped for repeat in repeats)
        self.cache.put(key, proof, steadiness, lasts=is_whole)
        return steadiness.applied_to(run)

    def traced(self, lesson: Lesson, work: Tracing[T]) -> Waiting[tuple[T, bool]]:
        """Makes the traced runs that the work asks for. Also says whether none was refused or cut short."""
        is_whole = True
        try:
            plans = next(work)
            while True:
                started = [self.runner.traced(lesson, plan) for plan in plans]
                runs = yield from side_by_side(list(map(result_of, started)))
                is_whole &= not any(run.stopped for run in runs)
                plans = work.send(runs)
        except StopIteration as end:
            return end.value, is_whole

    def leaks(self, opened: Opened, lesson: Lesson, own: OwnRun) -> Waiting[LeakReport]:
        """Uses a cached report if the own run agrees with it. Otherwise traces beside the own run."""
        if opened.rules is None:
            return LeakReport()
        request = leak_request(lesson, opened.rules, opened.source)
        if not (request.is_demanded or may_hold_rows_out(lesson)):
            footprint = yield from result_of(own.ended)
            if not has_parts_of_a_table(footprint.run):
                return LeakReport()
        key = cache_keys.leaks_key(self.runner, lesson, request)
        if self.cache.has(key):
            footprint = yield from result_of(own.ended)
            if footprint.run.observation is None:
                return LeakReport()  # Code that does not reach its end is not judged.
            if known := self.cache.get(key, cache_keys.leaks_proof(lesson, footprint), LeakReport):
                return known
        yield from result_of(own.begun)
        is_beside = not own.ended.done()
        report, is_whole = yield from self.traced(lesson, find_leaks(lesson, request))
        footprint = yield from result_of(own.ended)
        if is_beside and footprint.wrote_beyond_the_copy and footprint.run.observation:
            report, is_whole = yield from self.traced(lesson, find_leaks(lesson, request))
        lasts = is_whole and not report.is_lost and footprint.run.observation is not None
        self.cache.put(key, cache_keys.leaks_proof(lesson, footprint), report, lasts)
        return report

    def old_run(self, old: Lesson | None, own: OwnRun | None) -> Waiting[Run]:
        """Runs the lesson as it was at the revision of `--since`, unless that version stores its output."""
        if old is None or not old.blocks or old.stores_output or old.turned_off_by:
            return Run()
        footprint = (yield from result_of(own.ended)) if own else None
        if footprint and sources_of(old) == [block.source for block in footprint.job.blocks]:
            return footprint.run.as_shown_in(old)
        key = cache_keys.run_key(self.runner, old, "old")
        proof = cache_keys.exact_proof(footprint) if footprint else ""
        run = self.cache.get(key, proof, Run) or (yield from result_of(self.runner.repeat(old)))
        self.cache.put(key, proof, run, lasts=False)  # It may read other files than the own run did.
        return run.as_shown_in(old)

    def runs(self, opened: Opened, lesson: Lesson) -> Waiting[Runs]:
        own = self.start(opened)
        old = self.old_run(opened.old, own)
        if own is None:
            return Runs(old=(yield from old))
        steps = [self.repeated(opened, lesson, own), self.leaks(opened, lesson, own), old]
        results = yield from side_by_side(steps)
        return Runs(*results)

    def reference(self, lessons: Sequence[Opened]) -> Waiting[None]:
        """Computes the packs' figures while the lessons run. Linting a ledger asks for all that it uses."""
        if first := next(filter(None, map(self.start, lessons)), None):
            yield from result_of(first.begun)
        for source in {opened.source.path: opened.source for opened in lessons if opened.source}.values():
            cache_keys.recall_figures(self.cache, source.pack)
            if source.ledger.stands_alone:
                with contextlib.suppress(InputError):
                    source.lint(source.pack.lookup(own=source.ledger.carried_names))

    def prose(self, compared: Compared, lesson: Lesson, history: History) -> Findings:
        opened, runs = compared.opened, compared.runs
        source, old = opened.source, opened.old
        ledger, pack = (source.ledger, source.pack) if source else (Ledger(), load_pack(self.options.pack))
        lookup = lookup_for(runs.own, ledger, pack, history.present)
        if source:
            source.lint(lookup)
        values = values_for(lesson, runs.own, ledger, pack, lookup, history, runs.leaks.has_other_sets)
        yield from values.found
        language = language_of(lesson, ledger.language)
        stated = stated_numbers(lesson, opened.rules, language) if opened.rules else ()
        if cause := runs.old.failure:
            message = say("the prose was not held against the old figures: {cause}", cause=cause)
            yield Finding("warning", message, kind="not-repeated")
        evidence = Evidence(
            history,
            values,
            blocks_reached(lesson, runs.own),
            partial(self.folder.beside, lesson.path, False),
            self.past(lesson, old, runs.old, history.present, language) if old else None,
            stated={(one.region, one.numeral.start): one.expected for one in stated},
        )
        yield from judge_numbers(lesson, find_sentences(lesson, language), ledger, evidence)

    def past(self, lesson: Lesson, old: Lesson, run: Run, present: Figures, language: Language) -> Past:
        history = history_of(present, aligned(stages_of(old, run, ())[1], present.stages), knows_code=True)
        return Past(find_sentences(old, language), history, partial(self.folder.beside, lesson.path, True))

    def rules(self, opened: Opened, lesson: Lesson, runs: Runs) -> Findings:
        if opened.rules:
            ledger = opened.source.ledger if opened.source else Ledger()
            language = language_of(lesson, ledger.language)
            yield from judge_rules(lesson, runs.own, runs.leaks, opened.rules, ledger.observe, language)

    def compare(self, opened: Opened) -> Waiting[Compared]:
        lesson, since = opened.lesson, self.options.since
        if opened.fault or lesson is None:
            return Compared(opened)
        try:
            if since is not None and not lesson.turned_off_by:
                opened = replace(opened, old=lesson_at(since, lesson.path, lesson.course))
            runs = yield from self.runs(opened, lesson)
            rules = list(self.rules(opened, lesson, runs))
        except InputError as error:
            return Compared(replace(opened, fault=error))
        output = list(judge_turned_off(lesson) if lesson.turned_off_by else judge_run(lesson, runs.own))
        return Compared(opened, runs, output, self.folder.note(lesson, runs.own, output), rules)

    def steps(self, compared: Compared, lesson: Lesson, history: History) -> Findings:
        run, source = compared.runs.own, compared.opened.source
        if run.unrepeated:
            message = say(
                "whether this output varies from run to run was not checked: {cause}", cause=run.unrepeated
            )
            yield Finding("warning", message, kind="not-repeated")
        yield from self.prose(compared, lesson, history)
        yield from hints_of_a_ledger(lesson, source, self.options.pack)

    def conclude(self, compared: Compared) -> Report:
        opened, lesson, found = compared.opened, compared.opened.lesson, [*compared.output, *compared.rules]
        try:
            if opened.fault:
                raise opened.fault
            assert lesson and compared.history, "a file is either read or refused"
            if not lesson.turned_off_by:
                found += self.steps(compared, lesson, compared.history)
                found += judge_coverage(lesson, compared.runs.own, tuple(found))
            severities = lesson.course.lesson_settings.severity
        except InputError as error:
            return refused(opened, error)
        return collect(opened.name, found, self.options.strict, lesson, opened.source, severities)

    def check_all(self, lessons: Sequence[Opened]) -> list[Report]:
        for opened in lessons:
            self.start(opened)
        # All output is compared before any prose, as lessons quote each other.
        *compared, _ = finish(side_by_side([*map(self.compare, lessons), self.reference(lessons)]))
        reports = list(map(self.conclude, compared))
        for pack in {opened.source.pack for opened in lessons if opened.source}:
            cache_keys.keep_figures(self.cache, pack)
        return reports

    def judge(self, opened: Opened) -> Report:
        return self.check_all([opened])[0]

    def check(self, name: str, content: bytes | None = None) -> Report:
        return self.judge(self.open(name, content))
