from argparse import Namespace
from dataclasses import replace

import msgspec
import tomlkit

from ..course.ledger import parse_ledger
from ..course.loader import load_pack
from ..language.text import reader_language, say
from ..lesson.check import Checker, Options
from ..lesson.find.ledgers import beside
from ..lesson.fix.saving import copy_of
from ..lesson.leaks.dependence_record import record_dependence
from ..lesson.model.findings import Report
from ..lesson.model.ledger_file import LedgerFile
from ..lesson.model.sentences import language_of
from ..lesson.prose.ledger.writing import empty_ledger, with_outcomes
from ..lesson.prose.review_answers import suggested
from ..report.lesson_text import finding_line
from ..report.terminal import tell
from ..system.errors import InputError
from ..system.files import write_atomically
from ..system.waiting import finish
from .running import checker_for


def is_ready(report: Report) -> bool:
    """Whether its code runs, and prints what it shows."""
    about_prose = ("question", "stale-number", "claim")
    errors = (one for one in report.findings if one.severity == "error" and not one.rule)
    return report.usable and all(one.kind in about_prose for one in errors)


def run(arguments: Namespace) -> int:
    with checker_for(arguments, Options(pack=arguments.pack)) as checker:
        return adopt(checker, arguments)


def adopt(checker: Checker, arguments: Namespace) -> int:
    opened = checker.open(arguments.path)
    lesson, source = opened.lesson, opened.source if arguments.update else None
    if opened.fault and lesson is None:
        raise opened.fault
    assert lesson
    language, target = reader_language(arguments.lang), beside(lesson.path)
    if target.exists() and not (arguments.force or arguments.update):
        raise InputError(
            say("{path} is already there; --update extends it, and --force replaces it", path=target)
        )
    if opened.fault and not arguments.force:
        raise opened.fault
    if source is None:
        keys = {"complete": True} | ({"pack": arguments.pack} if arguments.pack else {})
        text = empty_ledger(language_of(lesson, None)) + tomlkit.dumps(keys)
        source = LedgerFile(
            target, parse_ledger(text, target), load_pack(arguments.pack), lesson.course, text
        )
    text = copy_of(source) if source.text is None else source.text
    # The prose needs neither the rules nor the further runs that they take.
    plain = replace(source, ledger=msgspec.structs.replace(source.ledger, observe=None, complete=False))
    report = checker.judge(replace(opened, source=plain, fault=None, rules=None))
    if not is_ready(report):
        for finding in report.findings:
            print(finding_line(report.path, finding, language))
        tell(
            say("No ledger was written: the code must run and its output be fresh first (`check --fix`)."),
            language,
        )
        return 1
    questions = {question.mention: question for question in report.questions}
    outcomes = [suggested(one, questions.get(one.mention), source.ledger) for one in report.outcomes]
    recording = record_dependence(lesson, source, with_outcomes(text, outcomes, keeps_spare=True))
    recorded, _ = finish(checker.traced(lesson, recording))
    if recorded.text != source.text or not target.exists() or arguments.force:
        write_atomically(target, recorded.text)
    added = [one for one in outcomes if one.home is None and (one.entry.maybe or not one.mention.word)]
    message = say("{path}: it lists every number of the lesson", path=target)
    if added:
        message = say(
            "{path}: suggested sources for {suggested} of {added} prose numbers. "
            "`lessonproof review` confirms them.",
            path=target,
            suggested=sum(bool(one.entry.maybe) for one in added),
            added=len(added),
        )
    for line in (message, *recorded.summary):
        tell(line, language)
    for finding in recorded.findings:
        print(finding_line(report.path, finding, language))
    return int(any(finding.severity == "error" for finding in recorded.findings))
