"""Grades a class on any `Executor`. A task carries all that it needs, so workers share no disk."""

import contextlib
import pickle
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import AbstractContextManager
from functools import cached_property, lru_cache

from ...kit import Cases
from ...pack.loader import load_pack
from ...system.errors import InputError
from ..exam.examiner import Examiner, grader_fault
from ..exam.grader import Terms, grade
from ..exam.results import Grade, Outcome
from ..submission.unpack import Submission
from .roster import Student
from .store import Store

Executors = Callable[[], AbstractContextManager[Executor]]
unpickled = lru_cache(maxsize=1)(pickle.loads)


def grade_task(submission: Submission, terms: Terms, answers: bytes) -> Grade:
    return grade(submission, terms, unpickled(answers))


@contextlib.contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask: install lessonproof with its `dask` extra") from error
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError as error:
            raise InputError(f"the Dask scheduler at {address} has no workers") from error
        yield client.get_executor(pure=False)


class ClassRun:
    def __init__(self, terms: Terms, store: Store, executors: Executors, window: int) -> None:
        """`window` bounds the submissions in flight, and with it the memory."""
        self.terms, self.store, self.executors, self.window = terms, store, executors, window
        self.reused = 0

    @cached_property
    def answers(self) -> bytes:
        """Examining the reference builds every input and answer that the checks will ask for."""
        pack, cases = load_pack(self.terms.pack), Cases(self.terms.seed)
        examiner = Examiner(pack, pack.code("implementation"), cases)
        for name in self.terms.check_names():
            examiner.outcome(name)
        return pickle.dumps(cases)

    def unfinished(self, student: Student, error: BaseException) -> Grade:
        pack, message = load_pack(self.terms.pack), grader_fault(error)[self.terms.language]
        outcomes = [
            Outcome(
                check.id,
                rule.id,
                pack.subjects[check.subject].part,
                "error",
                message,
                check.subject,
                0,
                check.points,
            )
            for rule, check in pack.checks
            if check.id in self.terms.check_names()
        ]
        return Grade(student.id, 0, sum(outcome.max_points for outcome in outcomes), outcomes)

    def drain(self, waiting: deque[Student], lost: list[tuple[Student, BaseException]]) -> Iterator[Grade]:
        """Until all are graded or a worker is lost; a process pool cannot go on after that."""
        flying: dict[Future[Grade], tuple[Student, str]] = {}
        with self.executors() as executor:
            try:
                while flying or (waiting and not lost):
                    while waiting and not lost and len(flying) < self.window:
                        student = waiting.popleft()
                        submission = student.submission()
                        try:
                            future = executor.submit(grade_task, submission, self.terms, self.answers)
                            flying[future] = student, self.store.fingerprint(submission)
                        except BrokenExecutor as error:
                            lost.append((student, error))
                    for future in wait(flying, return_when=FIRST_COMPLETED).done:
                        student, fingerprint = flying.pop(future)
                        if cause := future.exception():
                            lost.append((student, cause))
                        else:
                            self.store.save(fingerprint, future.result())
                            yield future.result()
            finally:
                for future in flying:
                    future.cancel()

    def grades(self, students: list[Student]) -> Iterator[Grade]:
        """One for each student, as they finish."""
        waiting: deque[Student] = deque()
        for student in students:
            if stored := self.store.load(student.id, self.store.fingerprint(student.submission())):
                self.reused += 1
                yield stored
            else:
                waiting.append(student)
        while waiting:
            lost: list[tuple[Student, BaseException]] = []
            yield from self.drain(waiting, lost)
            for student, _ in lost:  # Alone, only the one who brought the worker down does so again.
                again: list[tuple[Student, BaseException]] = []
                yield from self.drain(deque([student]), again)
                yield from (self.unfinished(*failure) for failure in again)
