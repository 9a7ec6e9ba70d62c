"""The process that runs a lesson, seen from the checker: its limits, its messages and its end."""

import contextlib
import json
import os
import pickle
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

import msgspec
import psutil

from ...language.text import Text, say
from ...system.errors import InputError
from ...system.family import MARK, kill_family
from ...system.ipynb import Output
from ...system.processes import ending, kill
from .child.messages import (
    MAX_OUTPUT,
    BlockError,
    ChildMessage,
    Effects,
    Ending,
    Launch,
    LessonJob,
    Observation,
    Refusal,
    ScratchCopy,
    read_lists,
)
from .interpreter import OURS, Python
from .runs import MAX_STREAM, Result, Run, too_much_output

START = Path(__file__).with_name("child") / "launch.py"
MESSAGES = {kind.__name__: kind for kind in get_args(ChildMessage)}
CLEAN_UP = "import sys; from lessonproof.system.family import kill_family; kill_family(sys.argv[1])"


@dataclass(frozen=True)
class RunConditions:
    """The Python and the time limit of a run, and for a further run its scratch copy and confinement."""

    python: Python
    timeout: float
    copy: ScratchCopy | None = None
    wrapper: list[str] = field(default_factory=list)  # The command that confines it.
    variables: dict[str, str] = field(default_factory=dict)
    scratch: Path | None = None  # Its scratch folder as it sees it, if that is elsewhere.


def environment(job: LessonJob, conditions: RunConditions, mark: str) -> dict[str, str]:
    # The terminal's size is left out, so that libraries print 80 columns wide wherever the check is started.
    own = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
    own = job.environment | own
    own |= {MARK: mark, "PYTHONHASHSEED": str(job.hash_seed), "PYTHONUTF8": "1"}
    own["PYTHONIOENCODING"] = "utf-8:backslashreplace"
    own["MPLBACKEND"] = "module://matplotlib_inline.backend_inline" if job.kernel else "Agg"
    if conditions.python != OURS:  # As if its environment were active, for `!python` and the like.
        own["PATH"] = os.pathsep.join([os.path.dirname(conditions.python.path), own.get("PATH", os.defpath)])
    return own | conditions.variables


class Child:
    """The process of one run. Its output goes to files, so a subprocess's and a C library's is caught too."""

    def __init__(self, job: LessonJob, conditions: RunConditions, scratch: Path) -> None:
        self.job, self.conditions, self.scratch = job, conditions, scratch
        self.mark = uuid.uuid4().hex
        self.stopped: Text | None = None
        self.refusal: Refusal | None = None
        self.received: list[Ending | Observation] = []
        self.cells: list[list[Output]] = []  # The outputs of each cell, if it runs in a kernel.
        self.unread = b""
        checker = None if conditions.wrapper else os.getpid()
        launch = Launch(job, conditions.copy, checker, [sys.executable, "-P", "-c", CLEAN_UP, self.mark])
        (scratch / "job").write_bytes(pickle.dumps(launch, 5))
        self.messages = (scratch / "messages").open("w+b", buffering=0)
        command: list[str | Path] = [conditions.python.path, "-P", "-u", START, conditions.scratch or scratch]
        with (scratch / "stdout").open("ab") as stdout, (scratch / "stderr").open("ab") as stderr:
            self.process = subprocess.Popen(
                [*conditions.wrapper, *command],
                cwd=scratch if conditions.wrapper else job.folder,
                env=environment(job, conditions, self.mark),
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        self.closed = threading.Event()
        self.watcher = threading.Thread(target=self.hold_to_limits, daemon=True)
        self.is_crowded: Callable[[], bool] = lambda: False  # Whether further runs compete with it.

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    def run(self) -> Run:
        """Lets the process, which has been waiting since it started, run the lesson to its end."""
        (self.scratch / "go").touch()
        self.watcher.start()
        if self.job.kernel:
            try:
                from .jupyter import outputs_of_cells  # It loads while the kernel starts.
            except ImportError as error:
                raise InputError(say("Jupyter cannot be loaded here: {error}", error=error)) from error
            self.cells = outputs_of_cells(self, self.job)
        else:
            self.process.wait()
        self.close()
        return self.outcome()

    def activity(self) -> tuple[float, bool]:
        """Its CPU time so far, and whether it wants a core now."""
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(self.process.pid)
            return sum(process.cpu_times()[:2]), process.status() == psutil.STATUS_RUNNING
        return 0, False

    def hold_to_limits(self) -> None:
        """Stops a run that takes too long or prints too much. Waiting for a busy core is not counted."""
        timeout, spent = self.conditions.timeout, 0.0
        clock, (cpu, _) = time.monotonic(), self.activity()
        while not self.closed.wait(0.1):
            passed, (cpu_now, wants_a_core) = time.monotonic() - clock, self.activity()
            spent += min(passed, cpu_now - cpu) if wants_a_core and self.is_crowded() else passed
            clock, cpu = clock + passed, cpu_now
            if spent > timeout:
                self.stop(
                    say("the code ran past the time limit of {limit} s (--timeout)", limit=f"{timeout:g}")
                )
            elif any((self.scratch / name).stat().st_size > MAX_STREAM for name in ("stdout", "stderr")):
                self.stop(too_much_output())

    def stop(self, cause: Text) -> None:
        if self.stopped is None:
            self.stopped = cause
            kill(self.process)

    def read(self) -> list[Ending | Observation]:
        """How each block so far has ended. The last line of a killed process may be cut short."""
        *lines, self.unread = (self.unread + self.messages.readall()).split(b"\n")
        for kind, fields in map(json.loads, lines):
            message = msgspec.convert(fields, MESSAGES[kind], str_keys=True)
            if isinstance(message, Refusal):
                self.refusal = message
            else:
                self.received.append(message)
        return self.received

    def has_raised_in(self, index: int) -> bool:
        endings = self.read()[index : index + 1]
        return any(isinstance(ending, Ending) and ending.raised for ending in endings)

    def close(self) -> None:
        if self.closed.is_set():
            return
        self.closed.set()
        if self.watcher.is_alive():
            self.watcher.join()
        kill_family(self.mark, spare=self.process.pid)
        kill(self.process)
        self.read()
        self.messages.close()

    @property
    def complaints(self) -> str:
        return (self.scratch / "stderr").read_text("utf-8", "replace")

    def effects(self) -> Effects:
        each = [message.effects for message in self.received if isinstance(message, Ending)]
        return Effects(
            {os.path.realpath(path) for effects in each for path in effects.read},
            {os.path.realpath(path) for effects in each for path in effects.written},
            {os.path.realpath(path) for effects in each for path in effects.made},
            any(effects.starts_programs for effects in each),
            any(effects.connects for effects in each),
            max((effects.newest_library for effects in each), default=0),
        )

    def result_of(self, index: int, end: Ending) -> Result:
        outputs = self.cells[index] if self.job.kernel else msgspec.convert(end.outputs, list[Output])
        # An error in showing a value is shown without being raised.
        shown = (BlockError(output.ename, output.evalue, 1) for output in outputs if output.ename)
        return Result(tuple(outputs), end.raised or next(shown, None), end.unrounded, end.variables)

    def outcome(self) -> Run:
        results: list[Result] = []

        def run(observation: Observation | None = None, stopped: Text | None = None) -> Run:
            return Run(
                tuple(results), observation, stopped, effects=self.effects(), python=self.conditions.python
            )

        size = 0
        for index, message in enumerate(self.received):
            if isinstance(message, Observation):
                if message.watched:
                    message.watched.trace.lists = read_lists(self.scratch / "lists")
                return run(message)
            result = self.result_of(index, message)
            size += len(result.text)
            if size > MAX_OUTPUT:
                return run(stopped=too_much_output())
            results.append(result)
            if result.raised and not self.job.blocks[index].may_raise:
                return run()
        return run(stopped=self.stopped or self.cause_of_end())

    def cause_of_end(self) -> Text:
        if (self.scratch / "ready").exists():
            return say("the code ended the interpreter ({how})", how=ending(self.process.returncode))
        last = self.complaints.strip().rpartition("\n")[2]
        return say("{python} did not start: {error}", python=self.conditions.python.path, error=last)
