import contextlib
from argparse import Namespace
from pathlib import Path

from ..lesson.check import language_of
from ..lesson.execution.runner import Run, Runner
from ..lesson.execution.wire import Plan
from ..lesson.findings import collect
from ..lesson.formats.files import read_lesson
from ..lesson.ledgers import beside
from ..lesson.output.judge import judge_run
from ..lesson.prose.adopt import draft_ledger
from ..report.lesson_text import finding_line
from ..system.errors import InputError
from ..system.files import write_atomically


def run(arguments: Namespace) -> int:
    lesson = read_lesson(Path(arguments.path))
    target = beside(lesson.path)
    if target.exists() and not arguments.force:
        raise InputError(f"{target} is already there; --force replaces it")
    with contextlib.closing(Runner(arguments.timeout)) as runner:
        ran = runner.start(lesson, Plan(survey=True)).result() if lesson.blocks else Run()
    ran = ran.as_shown_in(lesson)
    report = collect(arguments.path, judge_run(lesson, ran), strict=False)
    if not report.ok or not ran.observation:
        print(*(finding_line(report.path, finding) for finding in report.findings), sep="\n")
        print("No ledger was written: the code must run and its output be fresh first (`check --fix`).")
        return 1
    text, bound, listed = draft_ledger(lesson, ran, ran.observation, language_of(lesson, arguments.lang))
    write_atomically(target, text)
    print(
        f"{target}: proposed bindings for {bound} of {listed} prose numbers. Read them, then delete `draft`."
    )
    return 0
