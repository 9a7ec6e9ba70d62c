"""The two ways to run a lesson: the author's own run, in place, and further runs, which leave no trace."""

import os
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...language.text import say
from ...system.confinement import choose
from ..model.document import Lesson
from .child.messages import LessonJob, Plan, TracePlan
from .footprint import Footprint, code_with_helpers
from .interpreter import Python, find_python
from .job import job_for, needs_kernel
from .no_trace import moved_to_copy, vetted, why_not_to_run
from .process import Child, RunConditions
from .runs import Run, refused_run
from .scratch_copy import Snapshot, take_snapshot
from .surroundings import SCRATCH_PREFIX, changed_between, paths_named_in, places_of, stamp_of, stamps_at

TIMEOUT = 60
NO_PLAN = Plan()


@dataclass
class OwnRun:
    """A lesson's own run, which may still be waiting or running."""

    lesson: Lesson
    job: LessonJob
    # Gives the folder as the run found it, or None if the run could not be made.
    begun: Future[Snapshot | None] = field(default_factory=Future)
    ended: Future[Footprint] = field(init=False)

    def begin(self, snapshot: Snapshot | None) -> None:
        if not self.begun.done():
            self.begun.set_result(snapshot)

    @property
    def footprint(self) -> Footprint | None:
        """What the run did, or None if it has not ended yet or could not be made."""
        has_ended = self.ended.done() and not self.ended.cancelled() and not self.ended.exception()
        return self.ended.result() if has_ended else None


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()


class Runner:
    """Own runs take turns in the order asked, as a lesson may read what an earlier one wrote.

    With `jobs`, those of different folders do not. No own run is made twice. Further runs go side by side.
    `timeout` and `python` overrule the course file's; `confinement` is by default the strongest that works.
    """

    def __init__(
        self,
        timeout: float | None = None,
        jobs: int | None = None,
        python: str | None = None,
        confinement: str | None = None,
    ) -> None:
        self.timeout, self.python, self.confinement = timeout, python, confinement
        self.has_lanes = bool(jobs and jobs > 1)
        self.own_pool = ThreadPoolExecutor(max(jobs or 0, 2))  # While one runs, the next gets ready.
        self.further_pool = ThreadPoolExecutor(jobs or os.cpu_count())
        self.own_runs: dict[str, OwnRun] = {}  # By job.
        self.latest: dict[Path, OwnRun] = {}  # By the lesson's file.
        self.last_in_lane: dict[str | None, OwnRun] = {}
        self.earlier: dict[str, OwnRun] = {}  # The last check's runs, while no file has changed.
        self.asked = 0
        self.unended: dict[Future[Run] | Future[Footprint], Path] = {}
        self.children: dict[Child, bool] = {}  # Each with whether it is a further run's.
        self.lock = threading.Lock()
        self.closed = False

    def python_for(self, lesson: Lesson) -> Python:
        return find_python(self.python or lesson.course.lesson_settings.python)

    def own(self, lesson: Lesson, plan: Plan = NO_PLAN) -> OwnRun:
        """The author's own run, in the lesson's folder."""
        job = replace(job_for(lesson), plan=plan)
        if (own := self.own_runs.get(repr(job))) is None:
            own = self.own_runs[repr(job)] = OwnRun(lesson, job)
            lane = job.folder if self.has_lanes else None
            own.ended = self.own_pool.submit(self.run_in_place, own, self.last_in_lane.get(lane))
            own.ended.add_done_callback(lambda _: own.begin(None))
            self.last_in_lane[lane] = own
            self.count(own.ended, lesson)
        self.latest[lesson.path.absolute()] = own
        return own

    def repeat(self, lesson: Lesson, sources: Sequence[str] | None = None, hash_seed: int = 0) -> Future[Run]:
        """A further run, made in the same way as the own run. `sources` stands for the blocks' code."""
        return self.further(lesson, replace(job_for(lesson, sources), hash_seed=hash_seed))

    def quick(self, lesson: Lesson, sources: Sequence[str], plan: Plan) -> Future[Run]:
        """A further run. A notebook is run as a script if it can be, which starts sooner."""
        job = job_for(lesson, sources)
        return self.further(lesson, replace(job, plan=plan, kernel=needs_kernel(job)))

    def traced(self, lesson: Lesson, plan: TracePlan) -> Future[Run]:
        job = job_for(lesson)
        blocks = [replace(block, shows_value="never") for block in job.blocks]
        return self.further(lesson, replace(job, blocks=blocks, tracing=plan, kernel=needs_kernel(job)))

    def further(self, lesson: Lesson, job: LessonJob) -> Future[Run]:
        """A run that leaves no trace, or else one whose `refused` says why it was not made.

        It starts from the folder as the own run of that file found it.
        """
        run = self.further_pool.submit(self.run_in_copy, lesson, job, self.latest.get(lesson.path.absolute()))
        self.count(run, lesson)
        return run

    def count(self, run: Future[Run] | Future[Footprint], lesson: Lesson) -> None:
        self.asked += 1
        self.unended[run] = lesson.path
        run.add_done_callback(self.unended.pop)

    def progress(self) -> tuple[int, int, Path | None]:
        """How many runs have ended, how many were asked for, and the lesson of the first that has not."""
        paths = list(self.unended.copy().values())
        return self.asked - len(paths), self.asked, next(iter(paths), None)

    def next_round(self, files_changed: bool) -> None:
        """Starts a new check under `--watch`. A run is reused if its code is the same and no file changed."""
        self.earlier = {} if files_changed else self.own_runs
        self.own_runs, self.latest, self.asked = {}, {}, 0

    def footprints(self) -> list[Footprint]:
        """What each lesson's last own run did."""
        return [footprint for own in self.latest.values() if (footprint := own.footprint)]

    def close(self) -> None:
        for pool in (self.own_pool, self.further_pool):
            pool.shutdown(wait=False, cancel_futures=True)
        with self.lock:
            self.closed = True
            for child in self.children:
                child.stop(say("the check was interrupted"))
        for pool in (self.own_pool, self.further_pool):
            pool.shutdown()

    def conditions_for(self, lesson: Lesson, job: LessonJob) -> RunConditions:
        python = self.python_for(lesson)
        if job.kernel:
            python.require_kernel()
        return RunConditions(python, self.timeout or lesson.course.lesson_settings.timeout or TIMEOUT)

    @contextmanager
    def child(self, job: LessonJob, conditions: RunConditions, scratch: Path) -> Iterator[Child]:
        with closing(Child(job, conditions, scratch)) as child:
            with self.lock:
                self.children[child] = conditions.copy is not None
                if self.closed:
                    child.stop(say("the check was interrupted"))
            try:
                yield child
            finally:
                with self.lock:
                    del self.children[child]

    def has_further_runs(self) -> bool:
        with self.lock:
            return any(self.children.values())

    def run_in_place(self, own: OwnRun, before: OwnRun | None) -> Footprint:
        def wait_for_turn() -> None:
            if before:
                wait([before.ended])

        try:
            if repr(own.job) in self.earlier:
                wait_for_turn()
                if footprint := self.kept_footprint(own.job):
                    own.begin(footprint.snapshot)
                    return footprint
            conditions = self.conditions_for(own.lesson, own.job)
            with scratch_folder() as scratch, self.child(own.job, conditions, scratch) as child:
                child.is_crowded = self.has_further_runs
                wait_for_turn()
                return self.witness(own, child)
        finally:
            wait_for_turn()  # A run that fails at once must not let the next one start early.

    def kept_footprint(self, job: LessonJob) -> Footprint | None:
        """The last check's result, unless that run wrote files, which a later lesson may have changed."""
        footprint = kept.footprint if (kept := self.earlier.get(repr(job))) else None
        return None if footprint is None or footprint.may_have_written else footprint

    def witness(self, own: OwnRun, child: Child) -> Footprint:
        folder = Path(own.job.folder)
        places = places_of(paths_named_in(own.job.code), folder)
        snapshot, before = take_snapshot(folder, places), stamps_at({folder, *places})
        own.begin(snapshot)
        run = child.run()
        changed = changed_between(before, stamps_at({folder, *places}))
        code = code_with_helpers(own.job, run)
        elsewhere = stamps_at(places_of(paths_named_in(code), folder) - places)
        elsewhere |= {path: stamp_of(path) for path in map(Path, run.effects.read)}
        footprint = Footprint(own.job, run, code, snapshot, elsewhere | before, changed)
        if footprint.may_have_written:
            self.earlier = {}
        return footprint

    def run_in_copy(self, lesson: Lesson, job: LessonJob, own: OwnRun | None) -> Run:
        confinement = choose(self.confinement)
        snapshot = (own.begun.result() if own else None) or take_snapshot(Path(job.folder), set())
        if confinement == "none":
            footprint = own.ended.result() if own else None
            if cause := why_not_to_run(footprint, job, snapshot):
                return refused_run(cause)
        try:
            with scratch_folder() as scratch:
                job, conditions = moved_to_copy(
                    job, self.conditions_for(lesson, job), snapshot, scratch, confinement
                )
                with self.child(job, conditions, scratch) as child:
                    return vetted(child.run(), child, lesson.content)
        except OSError as error:
            return refused_run(say("no further run could be made: {error}", error=error))
