import contextlib
import difflib
import sys
from argparse import Namespace
from pathlib import Path

from ..language.messages import reader_language, say
from ..language.text import Language, Message, in_language, printable
from ..lesson.check import Checker, Options
from ..lesson.document import Lesson
from ..lesson.execution.runner import Runner
from ..lesson.findings import Report, Task
from ..lesson.fix import Unsafe, fixed_lesson, moved, with_tasks
from ..lesson.formats.files import MAX_MEGABYTES, find_lessons
from ..report.lesson_text import as_json, describe
from ..system.errors import InputError
from ..system.files import read_bytes, require_replaceable, write_atomically, write_json


def tell(message: Message, language: Language) -> None:
    print(printable(in_language(message, language)))


def show_diff(name: str, lesson: Lesson, fixed: Lesson) -> None:
    old, new = (one.content.decode("utf-8-sig").splitlines() for one in (lesson, fixed))
    for line in difflib.unified_diff(old, new, name, name, n=1, lineterm=""):
        print("\t".join(map(printable, line.split("\t"))))


def save(name: str, lesson: Lesson, fixed: Lesson) -> None:
    if read_bytes(lesson.path, MAX_MEGABYTES) != lesson.content:
        raise InputError(
            say("{path}: it changed while it was being checked, so it was left alone", path=name)
        )
    write_atomically(lesson.path, fixed.content)


def fix(checker: Checker, report: Report, write: bool, language: Language) -> Report:
    """A lesson that cannot be fixed is a task, and does not stop the others."""
    lesson = report.lesson
    if lesson is None or not report.usable:
        return report
    try:
        fixed = fixed_lesson(report, lesson)
        if not write:
            show_diff(report.path, lesson, fixed)
        if not write or fixed.content == lesson.content:
            return with_tasks(report)
        save(report.path, lesson, fixed)
    except (Unsafe, InputError) as error:
        return with_tasks(report, Task(error.args[0]))
    tell(say("{path}: fixed", path=report.path), language)
    return with_tasks(checker.check(report.path), *(moved(task, lesson, fixed) for task in report.tasks))


def run(arguments: Namespace) -> int:
    language = reader_language(arguments.lang)
    ledger = Path(arguments.ledger) if arguments.ledger else None
    if arguments.json:
        require_replaceable(Path(arguments.json), "lessons")
    if arguments.html:
        require_replaceable(Path(arguments.html), "html")
    files = list(dict.fromkeys(find_lessons(arguments.paths)))
    with contextlib.closing(Runner(arguments.timeout, arguments.jobs)) as runner:
        checker = Checker(runner, Options(ledger, arguments.pack, arguments.lang, arguments.strict))
        reports = checker.check_all(files)
        if arguments.fix or arguments.diff:
            reports = [fix(checker, report, not arguments.diff, language) for report in reports]
    for name in sorted({name for name, _ in files} - {report.path for report in reports}):
        tell(say("{path}: skipped: no code and no ledger", path=name), language)
    for report in reports:
        if report.usable:
            print(describe(report, language))
        else:
            cause = in_language(report.findings[0].message, language)
            print(printable(f"lessonproof: {cause}"), file=sys.stderr)
    if arguments.json:
        write_json(Path(arguments.json), as_json(reports))
    if arguments.html:
        from ..report.lesson_page import lesson_page

        write_atomically(Path(arguments.html), lesson_page(reports))
    if not all(report.usable for report in reports):
        return 2
    return 0 if all(report.ok for report in reports) else 1
