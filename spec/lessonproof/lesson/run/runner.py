"""The two ways to run a lesson: the author's own run, in place, and further runs, which leave no trace."""

import os
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...language.messages import say
from ...pack.course_file import settings_for
from ...system.confinement import choose
from ..document import Lesson
from .child import Child, Setting
from .further import Conduct, hazard, moved_to_copy, vetted
from .interpreter import find_python
from .job import job_for, needs_kernel
from .results import Result, Run, refused_run
from .scratch_copy import Snapshot, take_snapshot
from .surroundings import SCRATCH_PREFIX, changed_between, paths_named_in, places_of, stamps_around
from .wire import Code, Job, Plan

__all__ = ["Result", "Run", "Runner"]

TIMEOUT = 60
NO_PLAN = Plan()


@dataclass
class Order:
    """A run that has been asked for."""

    lesson: Lesson
    job: Job
    run: Future[Run] = field(init=False)
    has_begun: threading.Event = field(default_factory=threading.Event)
    has_ended: threading.Event = field(default_factory=threading.Event)
    snapshot: Snapshot | None = None  # Of the folder, just before the own run.
    child: Child | None = None  # While it runs.
    conduct: Conduct | None = None  # Of an own run that has ended.

    @property
    def key(self) -> tuple[Path, str]:
        return self.lesson.path.absolute(), repr(self.job)

    def release(self, _: object) -> None:
        """However it ended, nothing waits for it any longer."""
        self.has_begun.set()
        self.has_ended.set()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()


class Runner:
    """Own runs take turns in the order asked, as a lesson may read what an earlier one wrote.

    With `jobs`, those of different folders do not. Further runs go side by side. No run is made twice.
    `timeout` and `python` overrule the course file's; `confinement` is by default the strongest that works.
    """

    def __init__(
        self,
        timeout: float | None = None,
        jobs: int | None = None,
        python: str | None = None,
        course: Path | None = None,
        confinement: str | None = None,
    ) -> None:
        self.timeout, self.python, self.course, self.confinement = timeout, python, course, confinement
        self.has_lanes = bool(jobs and jobs > 1)
        self.own_pool = ThreadPoolExecutor(max(jobs or 0, 2))  # While one runs, the next gets ready.
        self.further_pool = ThreadPoolExecutor(jobs or os.cpu_count())
        self.lock = threading.RLock()
        self.orders: dict[tuple[Path, str], Order] = {}
        self.own_orders: dict[Path, list[Order]] = {}
        self.last_in_lane: dict[str | None, Order] = {}
        self.earlier: dict[tuple[Path, str], Order] = {}  # Of the round before, while no file has changed.
        self.closed = False

    def own(self, lesson: Lesson, plan: Plan = NO_PLAN) -> Future[Run]:
        """The author's own run, in the lesson's folder. The same code with another plan is a further run."""
        return self.own_order(lesson, plan).run

    def further(
        self,
        lesson: Lesson,
        plan: Plan = NO_PLAN,
        sources: Sequence[str] | None = None,
        hash_seed: int = 0,
        quick: bool = False,
    ) -> Future[Run]:
        """A run that leaves no trace, or else one whose `refused` says why it was not made.

        It starts from the folder as the own run of that file found it. `sources` stands for the blocks' code,
        and may end early. If `quick`, a notebook runs as a script where it can, and shows values otherwise.
        """
        job = replace(self.job(lesson, plan, sources), hash_seed=hash_seed, is_further=True)
        if quick:
            job = replace(job, kernel=needs_kernel(job))
        return self.further_order(lesson, job).run

    def follow(self, lesson: Lesson) -> Iterator[Result]:
        """Each block's result as it comes, for as long as the lesson's own run is going."""
        order, count = self.own_order_with(lesson, job_for(lesson, NO_PLAN).blocks), 0
        while order and not order.has_ended.wait(0.05):
            while (child := order.child) and (result := child.result_of(count)):
                yield result
                count += 1

    def next_round(self, files_changed: bool) -> None:
        """Own runs are asked for anew. Each is kept while its code is the same and no lesson has written."""
        with self.lock:
            self.earlier = {} if files_changed else self.orders
            self.orders, self.own_orders = {}, {}

    def conducts(self) -> list[Conduct]:
        """Of each lesson's last own run."""
        with self.lock:
            return [orders[-1].conduct for orders in self.own_orders.values() if orders[-1].conduct]

    def progress(self) -> tuple[int, int, Path | None]:
        """How many runs have ended, how many were asked for, and the lesson of the first that has not."""
        with self.lock:
            open_orders = [order for order in self.orders.values() if not order.run.done()]
            first = open_orders[0].lesson.path if open_orders else None
            return len(self.orders) - len(open_orders), len(self.orders), first

    def close(self) -> None:
        self.closed = True
        for pool in (self.own_pool, self.further_pool):
            pool.shutdown(wait=False, cancel_futures=True)
        for order in list(self.orders.values()):
            if child := order.child:
                child.stop(say("the check was interrupted"))
        for pool in (self.own_pool, self.further_pool):
            pool.shutdown()

    def own_order_with(self, lesson: Lesson, blocks: list[Code]) -> Order | None:
        orders = self.own_orders.get(lesson.path.absolute(), [])
        return next((order for order in orders if order.job.blocks == blocks), None)

    def job(self, lesson: Lesson, plan: Plan, sources: Sequence[str] | None = None) -> Job:
        job = job_for(lesson, plan, sources)
        return replace(job, folder=settings_for(lesson.path, self.course).run_in or job.folder)

    def own_order(self, lesson: Lesson, plan: Plan) -> Order:
        order = Order(lesson, self.job(lesson, plan))
        with self.lock:
            if order.key in self.orders:
                return self.orders[order.key]
            if self.own_order_with(lesson, order.job.blocks):
                return self.further_order(lesson, replace(order.job, is_further=True))
            lane = order.job.folder if self.has_lanes else None
            order.run = self.own_pool.submit(self.run_in_place, order, self.last_in_lane.get(lane))
            order.run.add_done_callback(order.release)
            self.orders[order.key] = self.last_in_lane[lane] = order
            self.own_orders.setdefault(lesson.path.absolute(), []).append(order)
            return order

    def further_order(self, lesson: Lesson, job: Job) -> Order:
        order = Order(lesson, job)
        with self.lock:
            if order.key not in self.orders:
                order.run = self.further_pool.submit(self.run_in_copy, order, self.basis_of(lesson))
                order.run.add_done_callback(order.release)
                self.orders[order.key] = order
            return self.orders[order.key]

    def basis_of(self, lesson: Lesson) -> Order | None:
        """The own run of the lesson's file: of this code, or else the last."""
        orders = self.own_orders.get(lesson.path.absolute())
        return self.own_order_with(lesson, job_for(lesson, NO_PLAN).blocks) or (
            orders[-1] if orders else None
        )

    def setting_for(self, order: Order) -> Setting:
        course = settings_for(order.lesson.path, self.course)
        python = find_python(self.python or course.python)
        if order.job.kernel:
            python.require_kernel()
        return Setting(python, self.timeout or course.timeout or TIMEOUT)

    @contextmanager
    def child(self, order: Order, job: Job, setting: Setting, scratch: Path) -> Iterator[Child]:
        with closing(Child(job, setting, scratch)) as child:
            order.child = child
            try:
                if self.closed:
                    child.stop(say("the check was interrupted"))
                yield child
            finally:
                order.child = None

    def run_in_place(self, order: Order, before: Order | None) -> Run:
        def wait_for_turn() -> None:
            if before:
                before.has_ended.wait()

        try:
            if order.key in self.earlier:
                wait_for_turn()
                if run := self.kept_run(order):
                    return run
            with (
                scratch_folder() as scratch,
                self.child(order, order.job, self.setting_for(order), scratch) as child,
            ):
                wait_for_turn()
                return self.witness(order, child)
        finally:
            wait_for_turn()  # One that fails at once must not let the next go early.

    def kept_run(self, order: Order) -> Run | None:
        """That of the round before. A lesson that writes runs again, as a later one may undo its work."""
        kept = self.earlier.get(order.key)
        if not (kept and kept.conduct) or kept.conduct.may_have_written:
            return None
        order.snapshot, order.conduct = kept.snapshot, kept.conduct
        return kept.conduct.run

    def witness(self, order: Order, child: Child) -> Run:
        folder, named = Path(order.job.folder), paths_named_in(order.job.code)
        places = places_of(named, folder)
        order.snapshot, stamps = take_snapshot(folder, places), stamps_around(folder, places)
        order.has_begun.set()
        run = child.run()
        order.conduct = Conduct(run, folder, named, changed_between(stamps, stamps_around(folder, places)))
        if order.conduct.may_have_written:
            self.earlier = {}
        return run

    def run_in_copy(self, order: Order, own: Order | None) -> Run:
        confinement = choose(self.confinement)
        if own:
            own.has_begun.wait()
        snapshot = own.snapshot if own and own.snapshot else take_snapshot(Path(order.job.folder), set())
        order.snapshot = snapshot
        if (kept := self.earlier.get(order.key)) and kept.snapshot is snapshot and not kept.run.exception():
            return kept.run.result()
        if confinement == "none":
            if own:
                own.run.result()
            conduct = own.conduct if own else None
            if cause := hazard(conduct, order.job, snapshot):
                return refused_run(cause)
        with scratch_folder() as scratch:
            job, setting = moved_to_copy(order.job, self.setting_for(order), snapshot, scratch, confinement)
            with self.child(order, job, setting, scratch) as child:
                return vetted(child.run(), child, order.lesson.content)
