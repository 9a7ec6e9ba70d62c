import difflib
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ..language.text import Language, in_language, printable, reader_language, say
from ..lesson.check import Checker, Options
from ..lesson.find.folder_findings import orphans, unused_rules
from ..lesson.find.selection import course_folder, select_lessons
from ..lesson.fix.edits import fixed_lesson, moved, with_tasks
from ..lesson.fix.saving import LessonFiles
from ..lesson.model.document import Lesson
from ..lesson.model.findings import Report, Task
from ..report.annotations import annotations, inert, under_github
from ..report.lesson_text import as_json, describe
from ..report.rule_table import rule_table
from ..report.terminal import tell
from ..system.errors import InputError
from ..system.files import require_replaceable, write_atomically, write_json
from .running import checker_for


def show_diff(name: str, lesson: Lesson, fixed: Lesson) -> None:
    old, new = (one.content.decode("utf-8-sig").splitlines() for one in (lesson, fixed))
    for line in difflib.unified_diff(old, new, name, name, n=1, lineterm=""):
        print(inert("\t".join(map(printable, line.split("\t")))))


def fix(report: Report, write: bool, language: Language) -> tuple[list[Task], bool]:
    """Returns the tasks left, and whether a file changed. An error is a task, and stops no other lesson."""
    lesson = report.lesson
    if lesson is None or not report.usable:
        return [], False
    try:
        fixed, files = fixed_lesson(report, lesson), LessonFiles(report, lesson)
        if write:
            files.save(report.outcomes)
        else:
            show_diff(report.path, lesson, fixed)
    except InputError as error:
        return [Task(error.cause)], False
    if not write or fixed.content == lesson.content:
        source = report.source
        return [], files.text != (source and source.text) or bool(write and source and source.is_left_behind)
    tell(say("{path}: fixed", path=report.path), language)
    return [moved(task, lesson, fixed) for task in report.tasks], True


def fix_all(checker: Checker, reports: list[Report], write: bool, language: Language) -> list[Report]:
    """All are fixed before any is checked again, as they may quote each other."""
    outcomes = [fix(report, write, language) for report in reports]
    changed = [
        checker.open(report.path) for report, (_, has_changed) in zip(reports, outcomes) if has_changed
    ]
    again = {report.path: report for report in checker.check_all(changed)}
    return [
        with_tasks(replace(again[report.path], before=report) if has_changed else report, *tasks)
        for report, (tasks, has_changed) in zip(reports, outcomes)
    ]


def publish(reports: list[Report], arguments: Namespace) -> None:
    if arguments.json:
        write_json(Path(arguments.json), as_json(reports))
    if arguments.html:
        from ..report.lesson_page import lesson_page

        write_atomically(Path(arguments.html), lesson_page(reports, reader_language(arguments.lang)))


def print_reports(reports: list[Report], language: Language, has_a_table: bool = False) -> None:
    for report in reports:
        if report.usable:
            print(inert(describe(report, language, lists_rules=not has_a_table)))
        else:
            cause = in_language(report.findings[0].message, language)
            print(inert(printable(f"lessonproof: {cause}")), file=sys.stderr)


def status_of(reports: list[Report]) -> int:
    if not all(report.usable for report in reports):
        return 2
    return 0 if all(report.ok for report in reports) else 1


def options_of(arguments: Namespace) -> Options:
    ledger, course = (Path(name) if name else None for name in (arguments.ledger, arguments.course))
    return Options(ledger, arguments.pack, arguments.strict, course, arguments.since)


def check(checker: Checker, paths: list[str], arguments: Namespace, language: Language) -> list[Report]:
    selection = select_lessons(paths, checker.open, checker.options.course, arguments.skip_others)
    reports = checker.check_all(selection.lessons)
    if arguments.fix or arguments.diff:
        reports = fix_all(checker, reports, not arguments.diff, language)
    for name, why in sorted(selection.passed_over.items()):
        tell(say("{path}: skipped: {cause}", path=name, cause=why), language)
    reports += orphans(
        paths, checker.options.course, used={report.ledger for report in reports if report.ledger}
    )
    reports += unused_rules(reports, paths, checker.options.course, checker.options.strict)
    table = rule_table(reports, language) if any(Path(path).is_dir() for path in paths) else ""
    print_reports(reports, language, bool(table))
    if table:
        print(inert(table))
    for line in annotations(reports, language) if under_github() else ():
        print(line)
    return reports


def keep_checking(checker: Checker, arguments: Namespace, language: Language) -> None:
    from .watch import Watch

    watch = Watch(arguments.paths, checker.runner, checker.options.course)
    paths, is_first = None, True
    while True:
        try:
            reports = check(checker, paths or arguments.paths, arguments, language)
            watch.reports = (watch.reports if paths else {}) | {report.path: report for report in reports}
            publish(list(watch.reports.values()), arguments)
        except InputError as error:
            if is_first:
                raise
            print(printable(f"lessonproof: {in_language(error.cause, language)}"), file=sys.stderr)
        is_first = False
        watch.note_end_of_check()
        tell(say("Watching for changes. Ctrl+C stops."), language)
        sys.stdout.flush()
        paths = watch.wait_for_work()


def run(arguments: Namespace) -> int:
    language = reader_language(arguments.lang)
    if arguments.json:
        require_replaceable(Path(arguments.json), "lessons")
    if arguments.html:
        require_replaceable(Path(arguments.html), "html")
    options = options_of(arguments)
    arguments.paths = arguments.paths or [course_folder(options.course)]
    with checker_for(arguments, options) as checker:
        if arguments.watch:
            keep_checking(checker, arguments, language)
            return 0
        reports = check(checker, arguments.paths, arguments, language)
    publish(reports, arguments)
    return status_of(reports)
