"""From a lesson to its run. Lessons in one folder take turns, as they may write the same file."""

import os
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from ...language.messages import say
from ...language.text import Text
from ...pack.schema import Ledger
from ...system.errors import InputError
from ...system.notebook import Output
from ...system.processes import ending
from ...system.syntax import parse
from ..displays import text_of
from ..document import Block, Lesson, as_typed
from .apart import copy_folder
from .child import Child, too_much_output
from .wire import MAX_OUTPUT, Code, Job, Observation, Plan, Raised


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
    altered: Mapping[str, "Run"] = field(default_factory=dict)  # By the set whose rows were changed.

    def as_shown_in(self, lesson: Lesson) -> "Run":
        results = (shown_result(lesson, block, result) for block, result in zip(lesson.blocks, self.results))
        return replace(self, results=tuple(results))


def shown_result(lesson: Lesson, block: Block, result: Result) -> Result:
    """A script shows its last value only if it prints nothing and the lesson has a place for output."""
    if lesson.notebook or "prompt" in block.traits or (lesson.kernel and not block.shown):
        return result
    without_value = tuple(output for output in result.outputs if output.output_type != "execute_result")
    if block.shown and not text_of(without_value).strip():
        return result
    return replace(result, outputs=without_value)


def plan_for(ledger: Ledger, settings: dict[str, Any]) -> Plan:
    observe = ledger.observe
    if observe is None:
        return Plan(variables=ledger.variables, spec=settings)
    return Plan(
        variables=ledger.variables,
        spec=settings,
        table=observe.table,
        splits=observe.splits,
        calls=[learned.calls for learned in observe.learned if learned.calls],
        values=[learned.value for learned in observe.learned if learned.value],
        probes=[probe.holds for probe in observe.probes],
        held_out=[
            part
            for part in observe.splits
            if any(part not in learned.sources or part == learned.needs for learned in observe.learned)
        ],
    )


def job_for(lesson: Lesson, plan: Plan, hash_seed: int = 0) -> Job:
    blocks = []
    for block in lesson.blocks:
        source = "" if "skip" in block.traits else as_typed(block.code.text).rstrip()
        blocks.append(Code(source, block.raises is not None or "raises" in block.traits))
    return Job(str(lesson.path.absolute().parent.resolve()), blocks, lesson.kernel, plan, hash_seed)


def needs_kernel(job: Job) -> bool:
    """Whether the code would not run as a script. A kernel takes longer to start than most lessons run."""
    jupyter_words = ("display", "IPython", "get_ipython", "await", "async ", "_[", "(_", "_)", "Out[")
    return job.kernel and any(
        isinstance(parse(block.source), SyntaxError) or any(word in block.source for word in jupyter_words)
        for block in job.blocks
    )


def run_from(child: Child, job: Job, cells: list[list[Output]] | None) -> Run:
    results: list[Result] = []
    size = 0
    for index, message in enumerate(child.received):
        if isinstance(message, Observation):
            return Run(tuple(results), message)
        outputs = tuple(cells[index] if cells else message.outputs)
        # A widget or a magic may show an error without raising it.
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
        with scratch_folder() as scratch:
            try:
                if before:
                    before.wait()
                # The copies are made first, so that every run starts from the same files.
                copies = {
                    part: copy_job(job, Path(scratch, str(place)))
                    for place, part in enumerate(job.plan.held_out)
                }
                run = self.execute(job, Path(scratch))
            finally:
                turn.set()
            return replace(run, altered=self.run_altered(run, copies))

    def run_altered(self, run: Run, copies: dict[str, tuple[Job, Path]]) -> dict[str, Run]:
        if run.observation is None:
            return {}
        runs = {}
        with ThreadPoolExecutor() as pool:
            for part, (job, scratch) in copies.items():
                places = [place for _, place in run.observation.splits[part].value or []]
                if places and None not in places:
                    plan = msgspec.structs.replace(job.plan, alter=(run.observation.table_step, places))
                    runs[part] = pool.submit(self.execute, msgspec.structs.replace(job, plan=plan), scratch)
        return {part: future.result() for part, future in runs.items()}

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


def copy_job(job: Job, scratch: Path) -> tuple[Job, Path]:
    """The same job in a copy of its folder, and the scratch folder that holds the copy."""
    copy = copy_folder(Path(job.folder), scratch)
    moved = msgspec.structs.replace(job, folder=str(copy), copy_of=job.folder, kernel=needs_kernel(job))
    return moved, scratch
