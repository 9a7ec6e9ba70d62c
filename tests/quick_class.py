"""Class runs in which no code is run: a submission is the number of checks that it passes."""

import contextlib
import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lessonproof.classroom import batch
from lessonproof.classroom.store import TaskResult
from lessonproof.classroom.workers import Workers
from lessonproof.cli import main
from lessonproof.commands import grade_class
from lessonproof.grading.exam.results import Grade, Outcome

COURSE = """format = 1
extends = "m27"
[assignment.hw]
points = { data = 20 }
manual = [{ id = "report", points = 10, title = "The report" }]
"""


class QuickClass:
    """Its folder holds `class/` and `grades/`. Each of `mended` checks passes for everyone."""

    def __init__(self, folder):
        self.folder, self.out, self.mended = folder, folder / "grades", 0

    def points(self, passed, terms):
        checks = terms.exam.checks_in(terms.parts)
        return [check.points * (n < passed + self.mended) for n, (_, check) in enumerate(checks)]

    def run_task(self, task):
        (source,) = task.submission.files.values()
        exam, points = task.terms.exam, self.points(int(source.split()[0]), task.terms)
        outcomes = []
        for (rule, check), earned in zip(exam.checks_in(task.terms.parts), points):
            status, part = "passed" if earned else "failed", exam.part_of(check)
            outcomes.append(Outcome(check.id, rule.id, part, status, "", check.subject, earned, check.points))
        return TaskResult(
            Grade(
                task.submission.id,
                sum(points),
                sum(o.max_points for o in outcomes),
                outcomes,
                confinement="landlock",
            )
        )

    def workers(self, terms, jobs):
        return Workers(ThreadPoolExecutor, 1, {"course": str(self.mended)})

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(str(text), "utf-8")

    def grade(self, *options, source="class"):
        """The exit status, and all that was printed."""
        printed = io.StringIO()
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            status = main(["grade", "--class", source, "--lang", "en", *options])
        return status, printed.getvalue()

    def results(self):
        return json.loads((self.out / "results.json").read_bytes())

    def table(self, name):
        return list(csv.DictReader((self.out / name).read_text("utf-8-sig").splitlines()))

    def page(self, student):
        return next(self.out.glob(f"feedback/{student}*")).read_text("utf-8")


@contextlib.contextmanager
def quick_class(folder):
    quick = QuickClass(Path(folder))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(batch, "run_task", quick.run_task)
        patch.setattr(batch.ClassRun, "cases", b"")
        patch.setattr(grade_class, "local_workers", quick.workers)
        patch.setattr(grade_class, "require_confinement", lambda wanted: None)
        yield quick
