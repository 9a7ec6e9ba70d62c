"""What a script and a kernel share, in the process that runs a lesson.

The process adds a line of JSON to a file after each block, so the checker knows how far a killed run came.
"""

import builtins
import codecs
import contextlib
import io
import os
import traceback
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from ...system.family import MARK, bind_family, kill_family
from ...system.orphan import exit_with_parent
from .observer.watch import Observer
from .scratch_copy import guard_writes
from .values import NOTE, Values
from .wire import LOCATED, Ending, Job, Located, Observation, Raised


class Tail:
    """Reads what has been added to the file behind a descriptor, by this process or one that it started."""

    def __init__(self, path: Path) -> None:
        self.file = path.open("rb", buffering=0)
        self.decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self.process = os.getpid()

    def take(self) -> str:
        if os.getpid() != self.process:
            return ""  # A fork shares our place in the file.
        return self.decoder.decode(self.file.readall())


def describe(error: BaseException, namespace: dict[str, Any]) -> Raised:
    """The exception, and its line in the block that was running."""
    line, message = 1, str(error)
    if isinstance(error, SyntaxError):
        line, message = error.lineno or 1, error.msg
    frames = [
        (frame.f_code.co_filename, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is namespace
    ]
    own = [number for file, number in frames if file == frames[0][0]]
    return Raised(type(error).__name__, encodable(message), own[-1] if own else line)


def encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


class Reporter:
    """Runs the observer between blocks, and tells the checker how each ended."""

    def __init__(self, scratch: Path, parent: int) -> None:
        bind_family()
        exit_with_parent(parent, partial(kill_family, os.environ[MARK]))
        self.scratch = scratch
        self.job = msgspec.json.decode((scratch / "job.json").read_bytes(), type=Job)
        self.messages = (scratch / "messages.jsonl").open("ab", buffering=0)
        self.process = os.getpid()
        if self.job.copy_of:
            guard_writes(Path(self.job.copy_of), scratch.parent)

    def watch(self, namespace: dict[str, Any]) -> None:
        self.observer = Observer(namespace, self.job, self.announce)
        self.values = Values(namespace)
        setattr(builtins, NOTE, self.values.note)

    def announce(self, located: Located) -> None:
        draft = self.scratch / LOCATED
        draft.write_bytes(msgspec.json.encode(located))
        draft.replace(self.scratch.parent / LOCATED)

    def send(self, message: Ending | Observation) -> None:
        self.messages.write(msgspec.json.encode(message, enc_hook=str) + b"\n")

    def end_block(self, index: int, ending: Ending) -> bool:
        """Whether the run goes on."""
        if os.getpid() != self.process:
            os._exit(0)  # A fork of the lesson's has nothing to report.
        unrounded, variables = self.values.take()
        self.send(msgspec.structs.replace(ending, unrounded=unrounded, variables=variables))
        if ending.raised and not self.job.blocks[index].may_raise:
            return False
        with contextlib.redirect_stdout(
            io.StringIO()
        ):  # What the ledger's expressions print is not the lesson's.
            self.observer.leave()
            if index == len(self.job.blocks) - 1:
                self.send(self.observer.finish())
        return True
