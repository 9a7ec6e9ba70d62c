import tomllib
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import msgspec
import tomlkit

from ..language.messages import reader_language, say
from ..language.text import Language
from ..lesson.check import Checker, Opened, Options, language_of
from ..lesson.document import Lesson
from ..lesson.findings import collect
from ..lesson.leaks.record import record_dependence
from ..lesson.ledgers import Source, beside, find_ledger
from ..lesson.output.judge import judge_run
from ..lesson.prose.adopt import empty_ledger, extend_ledger
from ..lesson.prose.printed import own_figures
from ..lesson.prose.tied import Prose
from ..lesson.read.files import read_lesson
from ..lesson.run.runner import Runner
from ..pack.course_file import find_course
from ..pack.course_loader import open_course
from ..pack.ledger import Ledger
from ..pack.loader import Pack, installed, load_pack
from ..report.lesson_text import finding_line
from ..system.errors import InputError
from ..system.files import decode, read_bytes, write_atomically
from .check import tell
from .running import runner_for


def name_of(pack: Pack) -> str:
    return next((name for name, module in installed().items() if module == pack.module), pack.module)


def new_source(lesson: Lesson, arguments: Namespace) -> tuple[Source, str]:
    course_file = find_course(lesson.path)
    extended = open_course(course_file).table.extends if course_file else None
    pack = load_pack(arguments.pack or extended)
    text = empty_ledger(lesson, language_of(lesson, arguments.lang), name_of(pack))
    return Source(beside(lesson.path), msgspec.convert(tomllib.loads(text), Ledger), pack), text


def text_of(source: Source, target: Path) -> str:
    """A copy of an installed ledger must say which pack it came from."""
    text = decode(read_bytes(source.path, 50), source.path)
    if source.path == target or source.ledger.pack:
        return text
    document = tomlkit.parse(text)
    document["pack"] = name_of(source.pack)
    return tomlkit.dumps(document)


def run(arguments: Namespace) -> int:
    with runner_for(arguments) as runner:
        return adopt(runner, arguments)


def adopt(runner: Runner, arguments: Namespace) -> int:
    language: Language = reader_language(arguments.lang)
    lesson = read_lesson(Path(arguments.path))
    target = beside(lesson.path)
    if target.exists() and not (arguments.force or arguments.update):
        message = say("{path} is already there; --update extends it, and --force replaces it", path=target)
        raise InputError(message[language])
    found = find_ledger(lesson, None, arguments.pack) if arguments.update else None
    source, text = (found, text_of(found, target)) if found else new_source(lesson, arguments)
    source.lint(None)
    # The prose needs none of the further runs that the rules take.
    unobserved = replace(source, ledger=msgspec.structs.replace(source.ledger, observe=None))
    ran = Checker(runner, Options()).run(Opened(arguments.path, lesson, unobserved), lesson)
    own, lost = own_figures(ran, source.ledger)
    report = collect(arguments.path, [*judge_run(lesson, ran), *lost], strict=False)
    if not report.ok or not ran.observation or own is None:
        for finding in report.findings:
            print(finding_line(report.path, finding, language))
        tell(
            say("No ledger was written: the code must run and its output be fresh first (`check --fix`)."),
            language,
        )
        return 1
    lookup = source.pack.lookup(own=own)
    source.lint(lookup)
    reserved = {name.partition(".")[0] for name in (*source.pack.parameters, *source.pack.manifest.figures)}
    prose = Prose(lesson, language_of(lesson, arguments.lang, source.ledger.language))
    adopted = extend_ledger(text, source.ledger, lookup, reserved, lesson, ran, prose)
    recorded = record_dependence(runner, lesson, source, adopted.text)
    if recorded.text != text or not found or found.path != target:
        write_atomically(target, recorded.text)
    facts = {"path": target, "proposed": adopted.proposed, "added": adopted.added}
    if adopted.added or not found:
        tell(
            say(
                "{path}: proposed bindings for {proposed} of {added} prose numbers. "
                "Read them, then delete `draft`.",
                **facts,
            ),
            language,
        )
    else:
        tell(say("{path}: it lists every number of the lesson", path=target), language)
    if adopted.spare:
        tell(
            say(
                "Entries that stand for no number of the lesson, and were kept: {count}", count=adopted.spare
            ),
            language,
        )
    for line in recorded.summary:
        tell(line, language)
    for finding in recorded.findings:
        print(finding_line(report.path, finding, language))
    return int(any(finding.severity == "error" for finding in recorded.findings))
