"""From a lesson to its run. Lessons in one folder take turns, as they may write the same file."""

import ast
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import msgspec

from ...language.messages import say
from ...language.text import Text
from ...system.errors import InputError
from ...system.notebook import Output
from ...system.processes import ending
from ...system.syntax import parse
from ..displays import text_of
from ..document import Block, Lesson, as_typed
from .altered import REACHES, compared, has_strayed, has_taken, is_blind
from .child import Child, too_much_output
from .scratch_copy import copy_folder
from .wire import LOCATED, MAX_OUTPUT, Alteration, Code, Job, Located, Observation, Plan, Raised, Reach


@dataclass(frozen=True)
class Result:
    """Of one block."""

    outputs: tuple[Output, ...]
    raised: Raised | None = None
    unrounded: Sequence[tuple[str, float]] = ()
    variables: Sequence[tuple[str, float]] = ()
    unsteady: frozenset[int] = frozenset()  # The lines of `text`, from 0, that another run prints otherwise.

    @cached_property
    def text(self) -> str:
        return text_of(self.outputs)


@dataclass(frozen=True)
class Run:
    results: tuple[Result, ...] = ()  # The blocks after these were not reached.
    observation: Observation | None = None  # None if the code did not run to its end.
    stopped: Text | None = None  # Why the process ended in the middle of a block.
    altered: Mapping[str, list["Attempt"]] = field(default_factory=dict)  # By set. The last one counts.
    control: "Run | None" = None  # An unaltered run, made only if something moved that should not.

    @property
    def failure(self) -> Text | None:
        """Why it did not reach its end."""
        raised = self.results[-1].raised if self.results else None
        if self.observation or self.stopped or not raised:
            return self.stopped
        return say("the code raised {kind}: {message}", kind=raised.type, message=raised.message)

    def as_shown_in(self, lesson: Lesson) -> "Run":
        results = (shown_result(lesson, block, result) for block, result in zip(lesson.blocks, self.results))
        return replace(self, results=tuple(results))


@dataclass(frozen=True)
class Attempt:
    """A run with the rows of one held-out set changed."""

    reach: Reach
    run: Run
    has_taken: bool  # Whether the sets came out with the same rows, and the held-out ones changed.


def shown_result(lesson: Lesson, block: Block, result: Result) -> Result:
    """A script shows its last value only if it prints nothing and the lesson has a place for output."""
    if lesson.notebook or "prompt" in block.traits or (lesson.kernel and not block.shown):
        return result
    without_value = tuple(output for output in result.outputs if output.output_type != "execute_result")
    if block.shown and not text_of(without_value).strip():
        return result
    return replace(result, outputs=without_value)


def job_for(lesson: Lesson, plan: Plan, hash_seed: int = 0) -> Job:
    blocks = []
    for block in lesson.blocks:
        source = "" if "skip" in block.traits else as_typed(block.code.text).rstrip()
        blocks.append(Code(source, block.raises is not None or "raises" in block.traits))
    return Job(str(lesson.path.absolute().parent.resolve()), blocks, lesson.kernel, plan, hash_seed)


def needs_kernel(job: Job) -> bool:
    """Whether the code would not run as a script. A kernel takes longer to start than most lessons run."""
    if not job.kernel:
        return False
    code = "\n".join(block.source for block in job.blocks)
    tree = parse(code)
    if isinstance(tree, SyntaxError) or re.search(
        r"display|IPython|get_ipython|await|async |__future__", code
    ):
        return True
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return bool((read - bound) & {"_", "__", "In", "Out"})  # The shell's history.


def run_from(child: Child, job: Job, cells: list[list[Output]] | None) -> Run:
    results: list[Result] = []
    size = 0
    for index, message in enumerate(child.received):
        if isinstance(message, Observation):
            return Run(tuple(results), message)
        outputs = tuple(cells[index] if cells else message.outputs)
        # An error in showing a value is shown without being raised.
        shown = (Raised(output.ename, output.evalue, 1) for output in outputs if output.ename)
        result = Result(outputs, message.raised or next(shown, None), message.unrounded, message.variables)
        size += len(result.text)
        if size > MAX_OUTPUT:
            return Run(tuple(results), stopped=too_much_output())
        results.append(result)
        if result.raised and not job.blocks[index].may_raise:
            return Run(tuple(results))
    cause = say("the code ended the interpreter ({how})", how=ending(child.process.returncode))
    return Run(tuple(results), stopped=child.stopped or cause)


def attempts_at(part: str, located: Located, plan: Plan, again: Callable[[Plan], Run]) -> list[Attempt]:
    """Rows are changed early, as a leak may come before the split; and later if that upsets the split."""
    attempts = []
    for reach in REACHES[REACHES.index(plan.reach) :]:
        alteration = Alteration(located.targets[part], reach, located.numbered, located.strata)
        run = again(msgspec.structs.replace(compared(plan, located), alter=alteration))
        seen = run.observation
        attempts.append(Attempt(reach, run, seen is not None and has_taken(part, located, seen, reach)))
        is_usable = seen and attempts[-1].has_taken and not (plan.finds_sets and is_blind(located, seen))
        if is_usable or run.stopped:
            break
    return attempts


def run_altered(
    plan: Plan, again: Callable[[Plan], Run], announcement: Path, ended: threading.Event
) -> dict[str, list[Attempt]]:
    """Starts as soon as the lesson's own run has made its sets."""
    while not announcement.exists() and not ended.wait(0.01):
        pass
    if not announcement.exists():
        return {}
    located = msgspec.json.decode(announcement.read_bytes(), type=Located)
    with ThreadPoolExecutor() as pool:
        started = {part: pool.submit(attempts_at, part, located, plan, again) for part in located.targets}
    return {part: future.result() for part, future in started.items()}


def needs_control(plan: Plan, run: Run) -> bool:
    for part, (*_, last) in run.altered.items():
        own, altered = run.observation, last.run.observation
        if own and altered and (not last.has_taken or has_strayed(own, altered, plan.held_out.get(part, []))):
            return True
    return False


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="lessonproof-", ignore_cleanup_errors=True)


class Runner:
    """Runs lessons side by side, and identical code once."""

    def __init__(self, timeout: float = 60, jobs: int | None = None) -> None:
        self.timeout = timeout
        self.pool = ThreadPoolExecutor(jobs or os.cpu_count())
        self.started: dict[bytes, Future[Run]] = {}
        self.last_turn: dict[str, threading.Event] = {}
        self.running: set[Child] = set()
        self.closed = threading.Event()

    def close(self) -> None:
        self.closed.set()
        for child in list(self.running):
            child.stop(say("the check was interrupted"))
        self.pool.shutdown(cancel_futures=True)

    def start(self, lesson: Lesson, plan: Plan, hash_seed: int = 0) -> Future[Run]:
        job = job_for(lesson, plan, hash_seed)
        key = msgspec.json.encode(job)
        if key not in self.started:
            before = self.last_turn.get(job.folder)
            self.last_turn[job.folder] = threading.Event()
            self.started[key] = self.pool.submit(self.observe, job, before, self.last_turn[job.folder])
        return self.started[key]

    def observe(self, job: Job, before: threading.Event | None, turn: threading.Event) -> Run:
        with scratch_folder() as name, ThreadPoolExecutor(1) as beside:
            scratch = Path(name)
            try:
                if before:
                    before.wait()
                if not (job.plan.held_out or job.plan.finds_sets):
                    return self.execute(job, scratch)
                run_apart = self.apart(job, scratch)

                def again(plan: Plan) -> Run:
                    return run_apart(msgspec.structs.replace(job, plan=plan))

                attempts = beside.submit(run_altered, job.plan, again, scratch / LOCATED, turn)
                run = self.execute(job, scratch)
            finally:
                turn.set()
            if run.observation is None:
                return run
            run = replace(run, altered=attempts.result())
            return replace(run, control=again(job.plan)) if needs_control(job.plan, run) else run

    def apart(self, job: Job, scratch: Path) -> Callable[[Job], Run]:
        """Runs variants of the job, each in a new copy of its folder as it is now."""
        start = copy_folder(Path(job.folder), scratch / "start")
        kernel = needs_kernel(job)

        def run_apart(variant: Job) -> Run:
            with scratch_folder() as own:
                copy = str(copy_folder(start, Path(own)))
                moved = msgspec.structs.replace(variant, folder=copy, copy_of=job.folder, kernel=kernel)
                return self.execute(moved, Path(own))

        return run_apart

    @contextmanager
    def child(self, job: Job, scratch: Path) -> Iterator[Child]:
        child = Child(job, Path(tempfile.mkdtemp(dir=scratch)), self.timeout)
        self.running.add(child)
        try:
            if self.closed.is_set():
                child.stop(say("the check was interrupted"))
            yield child
        finally:
            self.running.discard(child)
            child.close()

    def execute(self, job: Job, scratch: Path) -> Run:
        cells = None
        with self.child(job, scratch) as child:
            if job.kernel:
                try:
                    from .jupyter import outputs_of_cells  # It loads while the kernel starts.
                except ImportError as error:
                    raise InputError(say("Jupyter cannot be loaded here: {error}", error=error)) from error
                cells = outputs_of_cells(child, job)
            else:
                child.process.wait()
        return run_from(child, job, cells)
