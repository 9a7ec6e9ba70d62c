"""Grades a class on any `Executor`. A task carries all that it needs, so workers share no disk."""

import pickle
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import cached_property, lru_cache
from typing import NamedTuple

import msgspec

from ..grading.exam.examiner import Examiner, grader_fault
from ..grading.exam.grader import grade
from ..grading.exam.results import Grade, Outcome
from ..grading.exam.terms import Terms
from ..grading.submission.program import doubt
from ..grading.submission.unpack import Submission
from ..kit import Cases
from .roster import Student
from .store import Store, TaskResult
from .workers import Workers, require_confinement


class GradingTask(msgspec.Struct, frozen=True):
    """What a worker is sent."""

    submission: Submission
    terms: Terms
    cases: bytes  # Pickled once for the class, and unpickled once a worker.


class Lost(NamedTuple):
    student: Student
    error: BaseException


@lru_cache(maxsize=1)
def unpickled(cases: bytes) -> Cases:
    result: Cases = pickle.loads(cases)
    return result


def run_task(task: GradingTask) -> TaskResult:
    require_confinement(task.terms.confinement)  # A worker may have joined the cluster since the start.
    graded = grade(task.submission, task.terms, unpickled(task.cases))
    if graded.score == graded.max_score:  # No other reading of the files could earn more.
        return TaskResult(graded)
    why = doubt(task.submission, task.terms.exam, bool(graded.unwritten))
    return TaskResult(graded, why or graded.lack_of_packages)


def unfinished(lost: Lost, terms: Terms) -> TaskResult:
    message = grader_fault(lost.error)[terms.language]
    outcomes = [
        Outcome(
            id=check.id,
            rule=rule.id,
            part=terms.exam.part_of(check),
            status="error",
            message=message,
            name=check.subject,
            points=0,
            max_points=check.points,
        )
        for rule, check in terms.exam.checks_in(terms.parts)
    ]
    return TaskResult(Grade(lost.student.id, 0, sum(outcome.max_points for outcome in outcomes), outcomes))


class ClassRun:
    def __init__(self, terms: Terms, store: Store, workers: Workers) -> None:
        self.terms, self.store, self.workers = terms, store, workers
        self.reused = 0

    @cached_property
    def cases(self) -> bytes:
        """The inputs and answers that the checks will need, made once by examining the reference."""
        exam, cases = self.terms.exam, Cases(self.terms.seed)
        if pack := exam.pack:
            examiner = Examiner(exam, pack.code("implementation"), cases)
            for name in self.terms.check_names():
                if name not in exam.own_checks:  # A course's own checks have no reference.
                    examiner.outcome(name)
        return pickle.dumps(cases)

    def drain(self, waiting: deque[Student]) -> Generator[TaskResult, None, list[Lost]]:
        """Grades students until all are done or a worker is lost, after which a process pool cannot go on."""
        lost: list[Lost] = []
        flying: dict[Future[TaskResult], tuple[Student, str]] = {}
        with self.workers.executor() as executor:
            try:
                while flying or (waiting and not lost):
                    while waiting and not lost and len(flying) < self.workers.window:
                        student = waiting.popleft()
                        submission = student.submission()
                        try:
                            future = executor.submit(
                                run_task, GradingTask(submission, self.terms, self.cases)
                            )
                            flying[future] = student, self.store.fingerprint(submission)
                        except BrokenExecutor as error:
                            lost.append(Lost(student, error))
                    for future in wait(flying, return_when=FIRST_COMPLETED).done:
                        student, fingerprint = flying.pop(future)
                        if cause := future.exception():
                            lost.append(Lost(student, cause))
                        else:
                            self.store.save(fingerprint, future.result())
                            yield future.result()
            finally:
                for future in flying:
                    future.cancel()
        return lost

    def results(self, students: list[Student]) -> Iterator[TaskResult]:
        """A result for each student, in the order in which they finish."""
        waiting: deque[Student] = deque()
        for student in students:
            if stored := self.store.load(student.id, self.store.fingerprint(student.submission())):
                self.reused += 1
                yield stored
            else:
                waiting.append(student)
        while waiting:
            suspects = yield from self.drain(waiting)
            for suspect in suspects:  # Alone, only the one who brought the worker down does so again.
                lost_again = yield from self.drain(deque([suspect.student]))
                for lost in lost_again:
                    yield unfinished(lost, self.terms)
