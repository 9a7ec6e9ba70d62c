import contextlib
import difflib
import sys
from argparse import Namespace
from pathlib import Path

from ..language.text import printable
from ..lesson.check import Checker, Options
from ..lesson.execution.runner import Runner
from ..lesson.findings import Report
from ..lesson.fix import fixed_content, for_a_person
from ..lesson.formats.read import find_lessons
from ..report.lesson_text import as_json, describe, locate
from ..system.errors import InputError
from ..system.files import require_replaceable, write_atomically, write_json


def fix(checker: Checker, report: Report, write: bool) -> Report:
    lesson = report.lesson
    if lesson is None or not report.usable:
        return report
    content = fixed_content(lesson, report)
    if not write:
        old, new = (text.decode("utf-8-sig").splitlines() for text in (lesson.content, content))
        for line in difflib.unified_diff(old, new, report.path, report.path, n=1, lineterm=""):
            print(line)
    elif content != lesson.content:
        if lesson.path.read_bytes() != lesson.content:
            raise InputError(f"{report.path}: it changed while it was being checked, so it was left alone")
        write_atomically(lesson.path, content)
        print(printable(f"{report.path}: fixed"))
    for span, offset, task in for_a_person(lesson, report):
        print(printable(f"{locate(report.path, span.line_at(offset), span.cell)}: needs a person: {task}"))
    return checker.check(report.path) if write and content != lesson.content else report


def run(arguments: Namespace) -> int:
    ledger = Path(arguments.ledger) if arguments.ledger else None
    files = list(dict.fromkeys(find_lessons(arguments.paths)))
    if arguments.json:
        require_replaceable(Path(arguments.json), "lessons")
    if arguments.html:
        require_replaceable(Path(arguments.html), "html")
    with contextlib.closing(Runner(arguments.timeout, arguments.jobs)) as runner:
        checker = Checker(runner, Options(ledger, arguments.pack, arguments.lang, arguments.strict))
        reports = checker.check_all(files)
        if arguments.fix or arguments.diff:
            reports = [fix(checker, report, write=not arguments.diff) for report in reports]
    for name in sorted({name for name, _ in files} - {report.path for report in reports}):
        print(printable(f"{name}: skipped: no code and no ledger"))
    for report in reports:
        if report.usable:
            print(describe(report))
        else:
            print(printable(f"lessonproof: {report.findings[0].message}"), file=sys.stderr)
    if arguments.json:
        write_json(Path(arguments.json), as_json(reports))
    if arguments.html:
        from ..report.lesson_page import lesson_page

        write_atomically(Path(arguments.html), lesson_page(reports))
    return max(0 if report.ok else 1 if report.usable else 2 for report in reports)
