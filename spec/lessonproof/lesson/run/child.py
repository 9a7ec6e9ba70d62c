"""The process that runs a lesson, seen from the checker: its limits, its messages and its end."""

import os
import subprocess
import sys
import threading
import time
import uuid
from pathlib import Path

import msgspec

from ...language.messages import say
from ...language.text import Text
from ...system.family import MARK, kill_family
from ...system.processes import kill
from .wire import MAX_OUTPUT, Ending, Job, Observation

MAX_STREAM = 10 * MAX_OUTPUT  # A progress bar prints far more than it shows.


def too_much_output() -> Text:
    return say("the code printed more than the limit of {limit} characters", limit=f"{MAX_OUTPUT:,}")


def environment(job: Job, mark: str) -> dict[str, str]:
    own = os.environ | {MARK: mark, "PYTHONHASHSEED": str(job.hash_seed), "PYTHONUTF8": "1"}
    own["PYTHONIOENCODING"] = "utf-8:backslashreplace"
    own["MPLBACKEND"] = "module://matplotlib_inline.backend_inline" if job.kernel else "Agg"
    if job.copy_of:
        own["PYTHONDONTWRITEBYTECODE"] = "1"
    return own


class Child:
    """Its output goes to files, so what a subprocess or a C library prints is caught too, in order."""

    def __init__(self, job: Job, scratch: Path, timeout: float) -> None:
        self.scratch, self.mark = scratch, uuid.uuid4().hex
        self.stopped: Text | None = None
        self.received: list[Ending | Observation] = []
        (scratch / "job.json").write_bytes(msgspec.json.encode(job))
        self.messages = (scratch / "messages.jsonl").open("w+b")
        module = f"{__package__}.{'kernel' if job.kernel else 'script'}"
        with (scratch / "stdout").open("ab") as stdout, (scratch / "stderr").open("ab") as stderr:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", module, scratch, str(os.getpid())],
                cwd=job.folder,
                env=environment(job, self.mark),
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        self.closed = threading.Event()
        self.watcher = threading.Thread(target=self.hold_to_limits, args=[timeout], daemon=True)
        self.watcher.start()

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    def hold_to_limits(self, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while not self.closed.wait(0.1):
            if time.monotonic() > deadline:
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
        """All its messages so far. The last line of a killed process may be cut short."""
        whole = (line for line in self.messages.readlines() if line.endswith(b"\n"))
        self.received += [msgspec.json.decode(line, type=Ending | Observation) for line in whole]
        return self.received

    def has_raised_in(self, index: int) -> bool:
        endings = self.read()[index : index + 1]
        return any(isinstance(ending, Ending) and ending.raised for ending in endings)

    def close(self) -> None:
        self.closed.set()
        self.watcher.join()
        kill_family(self.mark, spare=self.process.pid)
        kill(self.process)
        self.read()
        self.messages.close()
