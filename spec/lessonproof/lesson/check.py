"""Checks lessons from end to end."""

import contextlib
from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..language.numerals import find_numerals
from ..language.text import Language
from ..language.words import guess_language
from ..pack.schema import Ledger
from ..system.errors import InputError
from .document import Lesson
from .execution.runner import Plan, Run, Runner, Seen, plan_for
from .findings import Mark, Report
from .formats.read import read_lesson
from .ledgers import Source, find_ledger, lookalike
from .output.judge import defined_figures, judge_figures, judge_run
from .prose.claims import judge_claim
from .prose.listed import judge_prose
from .prose.trace import trace_prose
from .rules.observed import judge_rules


@dataclass(frozen=True)
class Options:
    ledger: Path | None = None
    pack: str | None = None
    language: Language | None = None
    strict: bool = False


def language_of(lesson: Lesson, *stated: Language | None) -> Language:
    return next(filter(None, stated), None) or guess_language(" ".join(span.text for span in lesson.prose))


def own_figures(
    report: Report, lesson: Lesson, run: Run, seen: Seen, ledger: Ledger
) -> dict[str, Any] | None:
    """The figures that the ledger takes from the lesson itself; None if some are gone."""
    defined = defined_figures(run, ledger)
    lost = [f"variable `{name}`: {answer.error}" for name, answer in seen.variables.items() if answer.error]
    lost += [
        f"printed figure `{entry.defines}`: the code no longer prints it"
        for block in ledger.outputs
        for entry in block.numbers
        if entry.defines and entry.defines not in defined
    ]
    for cause in lost:
        report.say("error", f"the prose was not checked for want of the ledger's {cause}")
    for name, answer in seen.variables.items():
        if answer.changes_in is not None:
            message = f"this code changes the ledger's variable `{name}`, which keeps its first value"
            report.say("note", message, lesson.blocks[answer.changes_in].code)
    variables = {name: answer.value for name, answer in seen.variables.items()}
    return None if lost else ledger.carried_names | variables | defined


def judge_with_ledger(report: Report, lesson: Lesson, run: Run, source: Source, language: Language) -> None:
    ledger, pack = source.ledger, source.pack
    if run.seen:
        if ledger.observe:
            judge_rules(report, lesson, run, run.seen, ledger.observe, pack)
        own = own_figures(report, lesson, run, run.seen, ledger)
    else:
        own = ledger.carried_names if ledger.stands_alone else None
    if own is None:
        report.marks += [
            Mark(
                "numerals", "unchecked", "its figure could not be computed", span, numeral.start, numeral.end
            )
            for span in lesson.prose
            for numeral in find_numerals(span.readable, language)
        ]
        return
    lookup = pack.lookup(own=own)
    source.lint(lookup)
    if run.seen:
        judge_figures(report, lesson, run, ledger, lookup)
    homes = judge_prose(report, lesson, ledger, language, lookup)
    for claim in ledger.claims:
        places = [homes[paragraph][0] for paragraph in claim.paragraphs if homes[paragraph]]
        judge_claim(report, claim, lookup, places)


@dataclass(frozen=True)
class Opened:
    report: Report
    source: Source | None

    @property
    def is_lesson(self) -> bool:
        """A folder also holds notes and READMEs, which have neither code nor a ledger."""
        lesson = self.report.lesson
        return bool(not self.report.usable or self.source or (lesson and lesson.blocks))


def refused(report: Report, error: InputError) -> Report:
    report.usable, report.findings, report.marks, report.stale = False, [], [], {}
    report.say("error", str(error))
    return report


class Checker:
    def __init__(self, runner: Runner, options: Options) -> None:
        self.runner, self.options = runner, options

    def open(self, name: str, content: bytes | None = None) -> Opened:
        report = Report(name)
        try:
            report.lesson = read_lesson(Path(name), content)
            source = find_ledger(report.lesson, self.options.ledger, self.options.pack)
            if source:
                report.ledger = str(source.path)
                source.lint(None)
        except InputError as error:
            return Opened(refused(report, error), None)
        return Opened(report, source)

    def start(self, opened: Opened) -> Future[Run] | None:
        lesson, source = opened.report.lesson, opened.source
        if not (opened.report.usable and lesson and lesson.blocks):
            return None
        return self.runner.start(lesson, plan_for(source.ledger, source.pack.settings) if source else Plan())

    def judge(self, opened: Opened) -> Report:
        report, source, lesson = opened.report, opened.source, opened.report.lesson
        if lesson is None or not report.usable:
            return report
        run = started.result().as_shown_in(lesson) if (started := self.start(opened)) else Run([], None, None)
        language = language_of(lesson, self.options.language, source.ledger.language if source else None)
        judge_run(report, lesson, run)
        try:
            if source:
                judge_with_ledger(report, lesson, run, source, language)
            else:
                trace_prose(report, lesson, [result.text for result in run.results], language)
                if path := lookalike(lesson, self.options.pack):
                    advice = f"if it is that lesson under another title, pass --ledger {path}"
                    report.say("warning", f"its numbers are those of the ledger `{path.stem}`; {advice}")
        except InputError as error:
            return refused(report, error)
        report.conclude(self.options.strict)
        return report

    def check(self, name: str, content: bytes | None = None) -> Report:
        return self.judge(self.open(name, content))

    def check_all(self, files: Iterable[tuple[str, bool]]) -> list[Report]:
        lessons = []
        for name, named in files:
            opened = self.open(name)
            if named or opened.is_lesson:
                self.start(opened)
                lessons.append(opened)
        if not lessons:
            raise InputError("nothing was compared: none of the files holds code")
        # The reference computes its figures while the lessons run.
        for source in {opened.source.path: opened.source for opened in lessons if opened.source}.values():
            if source.ledger.stands_alone:
                with contextlib.suppress(InputError):
                    source.lint(source.pack.lookup(own=source.ledger.carried_names))
        return [self.judge(opened) for opened in lessons]
