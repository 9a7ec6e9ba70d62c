"""Checks lessons from end to end: read, run, compare, tie the prose, judge, and collect."""

import contextlib
from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..language.messages import say
from ..language.numerals import find_numerals
from ..language.text import Language
from ..language.words import guess_language
from ..pack.schema import Ledger
from ..system.errors import InputError
from .document import Lesson
from .execution.runner import Run, Runner, plan_for
from .execution.wire import Observation, Plan
from .findings import Finding, Found, Mark, Report, Step, collect, finding_at
from .formats.files import may_hold_code, read_lesson
from .ledgers import Source, beside, find_ledger, lookalike
from .output.judge import compares_something, has_stale_output, judge_run
from .output.steadiness import may_vary, with_unsteady
from .prose.listed import judge_prose
from .prose.printed import defined_figures, judge_figures
from .prose.trace import trace_prose
from .rules.observed import judge_rules

REPEATS = 4  # Further runs of a lesson that seems to vary, to learn which of its lines do.


@dataclass(frozen=True)
class Options:
    ledger: Path | None = None
    pack: str | None = None
    language: Language | None = None
    strict: bool = False


def language_of(lesson: Lesson, *stated: Language | None) -> Language:
    return next(filter(None, stated), None) or guess_language(" ".join(one.text for one in lesson.prose))


def lost_figures(run: Run, observation: Observation, ledger: Ledger) -> list[str]:
    defined = defined_figures(run, ledger)
    lost = [
        f"variable `{name}`: {answer.error}" for name, answer in observation.variables.items() if answer.error
    ]
    return lost + [
        f"printed figure `{entry.defines}`: the code no longer prints it"
        for block in ledger.outputs
        for entry in block.numbers
        if entry.defines and entry.defines not in defined
    ]


def judge_with_ledger(lesson: Lesson, run: Run, source: Source, language: Language) -> Step:
    ledger, pack, observation = source.ledger, source.pack, run.observation
    own: dict[str, Any] | None = ledger.carried_names if ledger.stands_alone else None
    if observation:
        if ledger.observe:
            yield from judge_rules(lesson, run, observation, ledger.observe, pack)
        lost = lost_figures(run, observation, ledger)
        for cause in lost:
            yield Finding("error", f"the prose was not checked for want of the ledger's {cause}")
        for name, answer in observation.variables.items():
            if answer.changes_in is not None:
                message = f"this code changes the ledger's variable `{name}`, which keeps its first value"
                yield finding_at("note", message, lesson.blocks[answer.changes_in].code)
        variables = {name: answer.value for name, answer in observation.variables.items()}
        own = None if lost else ledger.carried_names | variables | defined_figures(run, ledger)
    if own is None:
        for region in lesson.prose:
            for numeral in find_numerals(region.readable, language):
                yield Mark(
                    "numerals",
                    "unchecked",
                    "its figure could not be computed",
                    region,
                    numeral.start,
                    numeral.end,
                )
        return
    lookup = pack.lookup(own=own)
    source.lint(lookup)
    if observation:
        yield from judge_figures(lesson, run, ledger, lookup)
    yield from judge_prose(lesson, ledger, language, lookup)


@dataclass(frozen=True)
class Opened:
    """A lesson with its ledger, or why it could not be read."""

    name: str
    lesson: Lesson | None = None
    source: Source | None = None
    fault: InputError | None = None

    @property
    def is_lesson(self) -> bool:
        """A folder also holds notes, READMEs and data, which have neither code nor a ledger."""
        path = Path(self.name)
        if self.source or beside(path).exists():
            return True
        if self.lesson is None:
            return may_hold_code(path)
        if path.suffix.lower() == ".txt" and not may_hold_code(path):
            return False  # A list of settings or requirements may parse as Python.
        return bool(self.fault or self.lesson.blocks)

    @property
    def plan(self) -> Plan:
        return plan_for(self.source.ledger, self.source.pack.settings) if self.source else Plan()

    @property
    def ledger_name(self) -> str | None:
        return str(self.source.path) if self.source else None


def refused(opened: Opened, error: InputError) -> Report:
    findings = (Finding("error", error.args[0]),)
    return Report(opened.name, opened.lesson, opened.ledger_name, usable=False, findings=findings)


class Checker:
    def __init__(self, runner: Runner, options: Options) -> None:
        self.runner, self.options = runner, options

    def open(self, name: str, content: bytes | None = None) -> Opened:
        lesson = source = None
        try:
            lesson = read_lesson(Path(name), content)
            source = find_ledger(lesson, self.options.ledger, self.options.pack)
            if source:
                source.lint(None)
        except InputError as error:
            return Opened(name, lesson, source, error)
        return Opened(name, lesson, source)

    def start(self, opened: Opened) -> Future[Run] | None:
        if opened.fault or not (opened.lesson and opened.lesson.blocks):
            return None
        return self.runner.start(opened.lesson, opened.plan)

    def run(self, opened: Opened, lesson: Lesson) -> Run:
        """Output that seems stale is only called so once another run has printed the same."""
        started = self.start(opened)
        run = started.result().as_shown_in(lesson) if started else Run()
        if not has_stale_output(lesson, run):
            return run
        repeats: list[Run] = []
        for hash_seed in range(1, REPEATS + 1):
            repeats.append(self.runner.start(lesson, Plan(), hash_seed).result().as_shown_in(lesson))
            run = with_unsteady(lesson, run, repeats)
            varies = may_vary(lesson) or any(result.unsteady for result in run.results)
            if not varies or not has_stale_output(lesson, run):
                break
        return run

    def steps(self, opened: Opened, lesson: Lesson, run: Run) -> Step:
        source = opened.source
        language = language_of(lesson, self.options.language, source.ledger.language if source else None)
        yield from judge_run(lesson, run)
        if source:
            yield from judge_with_ledger(lesson, run, source, language)
            return
        yield from trace_prose(lesson, [result.text for result in run.results], language)
        if path := lookalike(lesson, self.options.pack):
            advice = f"if it is that lesson under another title, pass --ledger {path}"
            yield Finding("warning", f"its numbers are those of the ledger `{path.stem}`; {advice}")

    def judge(self, opened: Opened) -> Report:
        lesson = opened.lesson
        try:
            if opened.fault:
                raise opened.fault
            assert lesson, "a file is either read or refused"
            run = self.run(opened, lesson)
            found = list(self.steps(opened, lesson, run))
        except InputError as error:
            return refused(opened, error)
        if not (compares_something(lesson, run) or has_verdict(found, lesson)):
            found.append(
                Finding("error", say("nothing was compared: the lesson shows no output of its code"))
            )
        return collect(opened.name, found, self.options.strict, lesson, opened.ledger_name)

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
            raise InputError(say("nothing was compared: none of the files holds code"))
        # The reference computes its figures while the lessons run.
        for source in {opened.source.path: opened.source for opened in lessons if opened.source}.values():
            if source.ledger.stands_alone:
                with contextlib.suppress(InputError):
                    source.lint(source.pack.lookup(own=source.ledger.carried_names))
        return [self.judge(opened) for opened in lessons]


def has_verdict(found: list[Found], lesson: Lesson) -> bool:
    """An error, or prose that was held against the run of a lesson that stores no output."""
    if any(isinstance(one, Finding) and one.severity == "error" for one in found):
        return True
    held = any(isinstance(one, Mark) and one.state != "unchecked" for one in found)
    return held and bool(lesson.blocks) and not lesson.stores_output
