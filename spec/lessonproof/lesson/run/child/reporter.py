"""What a script and a kernel share, in the process that runs a lesson.

The process adds a line of JSON to a file after each block, so the checker knows how far a killed run came.
"""

import ast
import codecs
import contextlib
import importlib
import io
import os
import subprocess
import time
import traceback
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from ....system.family import bind_family
from ....system.orphan import exit_with_parent
from .effects import Witness
from .evaluation import Answerer
from .guard import Guard
from .messages import BlockError, ChildMessage, Ending, Launch, Observation, Refusal, encode, write_lists
from .shown_values import ShownValues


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


def lines_of(error: BaseException, namespace: dict[str, Any]) -> list[int]:
    """The lines that the error came through in the file of the running block, outermost first."""
    frames = [
        (frame.f_code.co_filename, number)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is namespace
    ]
    return [number for file, number in frames if file == frames[0][0]]


def describe(error: BaseException, namespace: dict[str, Any], lines_above: int = 0) -> BlockError:
    """The exception, with its line in the running block. `lines_above` the block are in the same file."""
    line, message = 1, str(error)
    if isinstance(error, SyntaxError):
        line, message = error.lineno or 1, error.msg
    own = [number - lines_above for number in lines_of(error, namespace) if number > lines_above]
    return BlockError(type(error).__name__, encodable(message), own[-1] if own else line)


def encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def run_to_end(command: list[str]) -> None:
    subprocess.run(command, check=False)


class Reporter:
    """Looks at the namespace between blocks, and tells the checker how each ended."""

    def __init__(self, launch: Launch, scratch: Path) -> None:
        bind_family()
        exit_with_parent(launch.checker, partial(run_to_end, launch.clean_up))
        self.job, self.scratch = launch.job, scratch
        self.messages = (scratch / "messages").open("ab", buffering=0)
        self.process = os.getpid()
        self.listener = Guard(launch.copy, scratch, self.refuse) if launch.copy else Witness(scratch)

    def attach(self, namespace: dict[str, Any]) -> ast.NodeTransformer:
        """Returns the transformer that each block must pass through before it is compiled."""
        self.answerer, self.values = Answerer(namespace, self.job), ShownValues(namespace)
        self.observer: Any = None
        if self.job.tracing:
            # By name, so that the author's own run does not even load the tracer.
            tracer = importlib.import_module("lessonproof.lesson.leaks.tracer.observer")
            self.observer = tracer.Observer(namespace, self.job, self.job.tracing)
        return self.observer or self.values

    def wait_for_turn(self) -> None:
        """The process starts early, and so far has touched nothing of the lesson's."""
        (self.scratch / "ready").touch()
        while not (self.scratch / "go").exists():
            time.sleep(0.005)
        os.chdir(self.job.folder)
        self.listener.listen()

    def send(self, message: ChildMessage) -> None:
        self.messages.write(encode(message))

    def refuse(self, refusal: Refusal) -> NoReturn:
        self.send(refusal)
        os._exit(1)

    def begin_block(self, index: int) -> None:
        if self.observer:
            self.observer.enter(index)

    def end_block(self, index: int, ending: Ending) -> bool:
        """Reports how the block ended, and returns whether the run goes on."""
        if os.getpid() != self.process:
            os._exit(0)  # A fork of the lesson's has nothing to report.
        unrounded, variables = self.values.take()
        self.send(replace(ending, unrounded=unrounded, variables=variables, effects=self.listener.take()))
        if ending.raised and not self.job.blocks[index].may_raise:
            return False
        # What the ledger's expressions print is not the lesson's.
        with contextlib.redirect_stdout(io.StringIO()):
            if self.observer:
                self.observer.leave()
            self.answerer.end_block(index)
            if index == len(self.job.blocks) - 1:
                self.send(self.observation())
        return True

    def observation(self) -> Observation:
        if self.observer is None:
            return self.answerer.finish()
        watched = self.observer.finish()
        write_lists(self.scratch / "lists", watched.trace.lists)
        return Observation(watched=replace(watched, trace=replace(watched.trace, lists=[])))
