"""Running a lesson's code in a child process, with a time limit."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import msgspec

from ...pack.schema import Ledger
from ...system.processes import ending, kill
from ..document import LINE_END, Lesson, as_typed
from .child import show_results

ENVIRONMENT = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "MPLBACKEND": "Agg"}


class Raised(msgspec.Struct):
    type: str
    message: str
    line: int


class Result(msgspec.Struct):
    """Of one block."""

    printed: str
    values: list[str]
    raised: Raised | None

    @property
    def text(self) -> str:
        return LINE_END.sub("\n", show_results(self.printed, self.values))


class Answer(msgspec.Struct):
    """The value of one expression in the lesson's namespace; `at` is a block and a line in it."""

    value: Any = None
    error: str | None = None
    at: tuple[int, int] | None = None
    changes_in: int | None = None  # The first block after which it has another value.


class Seen(msgspec.Struct):
    learned: dict[str, Answer]
    table_step: int = 0
    splits: dict[str, Answer] = {}
    variables: dict[str, Answer] = {}
    probes: dict[str, Answer] = {}
    survey: dict[str, int | float] = {}


class Run(msgspec.Struct):
    results: list[Result]
    seen: Seen | None  # None if the code did not run to its end.
    stopped: str | None  # Why the process ended in the middle of a block.
    reruns: dict[str, "Run"] = {}  # By the set whose rows were changed.

    def as_shown_in(self, lesson: Lesson) -> "Run":
        """Outside a notebook, a block's last value is its result only if it prints nothing."""
        if lesson.notebook:
            return self
        results = [
            result if block.shown and not result.printed else Result(result.printed, [], result.raised)
            for block, result in zip(lesson.blocks, self.results)
        ]
        return msgspec.structs.replace(self, results=results)


class Plan(msgspec.Struct):
    """What to observe."""

    variables: dict[str, str] = {}
    table: str | None = None
    splits: dict[str, str] = {}
    calls: list[str] = []
    values: list[str] = []
    probes: list[str] = []
    spec: dict[str, Any] = {}
    held_out: list[str] = []
    survey: bool = False
    alter: tuple[int, list[int]] | None = None


class Job(msgspec.Struct):
    folder: str
    blocks: list[tuple[str, bool]]
    shell: bool
    plan: Plan


def plan_for(ledger: Ledger, settings: dict[str, Any]) -> Plan:
    plan = Plan(variables=ledger.variables, spec=settings)
    if observe := ledger.observe:
        plan.table, plan.splits = observe.table, observe.splits
        plan.calls = [learned.calls for learned in observe.learned if learned.calls]
        plan.values = [learned.value for learned in observe.learned if learned.value]
        plan.probes = [probe.holds for probe in observe.probes]
        plan.held_out = [
            part
            for part in observe.splits
            if any(part not in learned.sources or part == learned.needs for learned in observe.learned)
        ]
    return plan


class Runner:
    """Runs lessons side by side, and identical code once."""

    def __init__(self, timeout: float = 60, jobs: int | None = None) -> None:
        self.timeout = timeout
        self.pool = ThreadPoolExecutor(jobs or os.cpu_count())
        self.started: dict[bytes, Future[Run]] = {}
        self.running: set[subprocess.Popen[bytes]] = set()
        self.closed = threading.Event()

    def close(self) -> None:
        self.closed.set()
        for process in list(self.running):
            kill(process)
        self.pool.shutdown(cancel_futures=True)

    def start(self, lesson: Lesson, plan: Plan) -> Future[Run]:
        blocks = [(as_typed(block.code.text).rstrip(), block.raises is not None) for block in lesson.blocks]
        job = Job(str(lesson.path.absolute().parent), blocks, lesson.needs_shell, plan)
        key = msgspec.json.encode(job)
        if key not in self.started:
            self.started[key] = self.pool.submit(self.observe, job)
        return self.started[key]

    def observe(self, job: Job) -> Run:
        run = self.execute(job)
        if not run.seen:
            return run
        jobs = {}
        for part in job.plan.held_out:
            places = [place for _, place in run.seen.splits[part].value or []]
            if places and None not in places:
                plan = msgspec.structs.replace(job.plan, alter=(run.seen.table_step, places))
                jobs[part] = msgspec.structs.replace(job, plan=plan)
        with ThreadPoolExecutor() as pool:
            run.reruns = dict(zip(jobs, pool.map(self.execute, jobs.values())))
        return run

    def execute(self, job: Job) -> Run:
        with tempfile.TemporaryDirectory(prefix="lessonproof-") as scratch:
            job_path, results_path = Path(scratch, "job.json"), Path(scratch, "results.jsonl")
            job_path.write_bytes(msgspec.json.encode(job))
            results_path.touch()
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "lessonproof.lesson.execution.child", job_path, results_path],
                cwd=job.folder,
                env=os.environ | ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            self.running.add(process)
            try:
                status = process.wait(0 if self.closed.is_set() else self.timeout)
                stopped = f"the code ended the interpreter ({ending(status)})"
            except subprocess.TimeoutExpired:
                stopped = f"the code ran past the time limit of {self.timeout:g} s (--timeout)"
            finally:
                kill(process)
                self.running.discard(process)
            lines = [json.loads(line) for line in results_path.read_bytes().split(b"\n")[:-1]]
        seen = msgspec.convert(lines.pop()["seen"], Seen) if lines and "seen" in lines[-1] else None
        results = msgspec.convert(lines, list[Result])
        failed = results and results[-1].raised and not job.blocks[len(results) - 1][1]
        return Run(results, seen, None if seen or failed else stopped)
