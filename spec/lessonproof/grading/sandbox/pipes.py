"""One confined child process, and the pipes to it."""

import contextlib
import json
import pickle
import queue
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO, Any

from ...system import orphan
from ...system.files import MEGABYTE
from ...system.processes import ending, kill
from . import confinement

KEPT_OUTPUT = 4000
MAX_REPLY = 32 * MEGABYTE


class Died(Exception):
    pass


def install_harness(folder: Path) -> None:
    """The checker's own package is hidden from the child, so the few files that it needs are copied."""
    sandbox = Path(__file__).with_name("child")
    shutil.copytree(sandbox, folder / "harness/grading/sandbox/child")
    (folder / "harness/system").mkdir()
    shutil.copy(orphan.__file__, folder / "harness/system")


class Process:
    def __init__(
        self, scratch: Path, start: Path, method: str, hidden: list[Path], output: bytearray
    ) -> None:
        launch = (
            f"import sys; sys.path.insert(0, {str(scratch)!r}); "
            "import harness.grading.sandbox.child.serve as s; s.main()"
        )
        wrapper = confinement.bubblewrap(scratch, start, hidden) if method == "bubblewrap" else []
        self.process = subprocess.Popen(
            [*wrapper, sys.executable, "-s", "-P", "-B", "-c", launch],
            cwd=start,
            env=confinement.environment(start),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self.replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.output, self.open = output, True
        # A thread a pipe: a child that stops reading or never stops writing must not block the clock.
        pipes = (
            (self.write, self.process.stdin),
            (self.read, self.process.stdout),
            (self.drain, self.process.stderr),
        )
        for work, pipe in pipes:
            threading.Thread(target=work, args=[pipe], daemon=True).start()

    def write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while request := self.requests.get():
                pipe.write(request)
                pipe.flush()

    def read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while (line := pipe.readline(MAX_REPLY)).endswith(b"\n") and self.replies.qsize() < 100_000:
                self.replies.put(line)
        self.replies.put(b"")

    def drain(self, pipe: Any) -> None:
        with pipe:
            while self.open and (chunk := pipe.read1(MEGABYTE)):
                self.output += chunk[: max(KEPT_OUTPUT - len(self.output), 0)]

    def send(self, request: object) -> None:
        self.requests.put(pickle.dumps(request))

    def receive(self, seconds: float) -> dict[str, Any]:
        """Raises TimeoutError or Died, and then the process is gone."""
        try:
            reply = json.loads(self.replies.get(timeout=max(seconds, 0)))
            if isinstance(reply, dict):
                return reply
        except queue.Empty:
            self.stop()
            raise TimeoutError from None
        except (ValueError, RecursionError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(1)
        status = self.process.poll()
        self.stop()
        raise Died(
            f"a result over {MAX_REPLY // MEGABYTE} MB, or a broken pipe"
            if status is None
            else ending(status)
        )

    def stop(self) -> None:
        kill(self.process)
        self.open = False
        self.requests.put(b"")
