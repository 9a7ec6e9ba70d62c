"""One confined child process, and the pipes to it."""

import contextlib
import json
import pickle
import queue
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO, Any

import msgspec

from ...course.failure import MachineFault
from ...language.text import say
from ...system import confinement, landlock, orphan
from ...system.errors import Explained
from ...system.files import MEGABYTE
from ...system.processes import ending, kill
from .account import as_user
from .child import wire
from .clock import SLEEP_DISCOUNT, TICK, Stopwatch

KEPT_OUTPUT = 4000
MAX_REPLY = 32 * MEGABYTE
MAX_UNREAD = 100_000
SLOWEST_MACHINE = 40  # A machine may take this many times a limit to give a child that much CPU,
LEAST_PATIENCE = 120  # and always this many seconds.


class Died(Explained):
    """The child's process ended by itself."""


class OutOfTime(Exception):
    def __init__(self, asleep: bool) -> None:
        super().__init__("out of time")
        self.asleep = asleep


def install_harness(folder: Path) -> None:
    """The checker's own package is hidden from the child, so the few files that it needs are copied."""
    sandbox = Path(__file__).with_name("child")
    shutil.copytree(sandbox, folder / "harness/grading/sandbox/child")
    (folder / "harness/system").mkdir()
    for module in (landlock, orphan):
        shutil.copy(str(module.__file__), folder / "harness/system")


class Process:
    def __init__(
        self, scratch: Path, start: Path, method: str, hidden: list[Path], output: bytearray, user: int | None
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
            **as_user(user, scratch),
        )
        self.replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.orders: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.output, self.open = output, True
        self.charged = 0.0  # For the last wait.
        self.deadline: float | None = None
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
            while order := self.orders.get():
                pipe.write(order)
                pipe.flush()

    def read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while self.replies.qsize() < MAX_UNREAD:
                line = pipe.readline(MAX_REPLY)
                if not line.endswith(b"\n"):
                    break
                self.replies.put(line)
        self.replies.put(b"")

    def drain(self, pipe: Any) -> None:
        with pipe:
            while self.open and (chunk := pipe.read1(MEGABYTE)):
                self.output += chunk[: max(KEPT_OUTPUT - len(self.output), 0)]

    def send(self, order: wire.Order) -> None:
        self.orders.put(pickle.dumps(wire.packed(order)))

    def receive(self, seconds: float, *kinds: type) -> wire.Reply:
        """A reply of one of these kinds. After OutOfTime, Died or MachineFault, the process is gone."""
        line = self.wait(seconds)
        with contextlib.suppress(ValueError, KeyError, TypeError, RecursionError, msgspec.ValidationError):
            kind, fields = json.loads(line)
            reply: wire.Reply = msgspec.convert(fields, wire.REPLIES[kind])
            if isinstance(reply, kinds):
                return reply
        raise self.post_mortem()

    def wait(self, seconds: float) -> bytes:
        watch = Stopwatch(self.process.pid, 1 if self.deadline else SLEEP_DISCOUNT)
        self.charged = 0.0
        while watch.waited < max(SLOWEST_MACHINE * seconds, LEAST_PATIENCE):
            with contextlib.suppress(queue.Empty):
                return self.replies.get(timeout=TICK)
            watch.tick()
            self.charged = watch.charged
            if watch.charged > seconds or (self.deadline and time.monotonic() > self.deadline):
                self.stop()
                raise OutOfTime(asleep=watch.slept > watch.computed)
        self.stop()
        raise MachineFault(say("it was too busy to run the code"))

    def post_mortem(self) -> Died | MachineFault:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(3)
        status = self.process.poll()
        self.stop()
        if status is None:
            return Died(say("a result over {size} MB, or a broken pipe", size=MAX_REPLY // MEGABYTE))
        how = ending(status)
        if how in ("SIGKILL", "SIGTERM"):  # No accident in Python code sends these.
            return MachineFault(
                say("it killed the process ({signal}), perhaps for lack of memory", signal=how)
            )
        if how.startswith("SIG"):
            return Died(say("signal {name}", name=how))
        return Died(say("exit status {status}", status=status))

    def stop(self) -> None:
        kill(self.process)
        self.open = False
        self.orders.put(b"")
