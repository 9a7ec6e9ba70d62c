"""Jupyter's own kernel, with the reporter, in the lesson's process."""

import os
import sys
from pathlib import Path
from typing import Any

from ipykernel.iostream import OutStream
from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelapp import IPKernelApp
from traitlets.config import Config

from .messages import BlockError, Ending, Launch
from .reporter import Reporter, Tail, describe


class Stream(OutStream):
    """Takes in what subprocesses print before each write. ipykernel's own thread for that can be too late."""

    descriptor: Tail

    def write(self, string: str) -> Any:
        if self.name == "stdout" and (earlier := self.descriptor.take()):
            super().write(earlier)
        return super().write(string)

    def fileno(self) -> int:
        return 2  # As in Jupyter, what goes here reaches the terminal and not the notebook.


class Kernel(IPythonKernel):
    reporter: Reporter
    stdout: Any
    index = -1

    async def do_execute(self, code: str, silent: bool, *more: Any, **named: Any) -> Any:
        try:
            self.index += 1
            self.reporter.begin_block(self.index)
            reply = await super().do_execute(code, silent, *more, **named)
            self.stdout.write("")
            self.reporter.end_block(self.index, Ending(raised=self.raised()))
            return reply
        except BaseException:
            os._exit(1)  # The kernel would send no reply, and the checker would wait out its time limit.

    def raised(self) -> BlockError | None:
        result = self.shell.last_execution_result
        error = result.error_before_exec or result.error_in_exec
        return None if error is None else describe(error, self.shell.user_ns)


def main(launch: Launch, scratch: Path) -> None:
    reporter = Reporter(launch, scratch)
    os.environ["IPYTHONDIR"] = str(scratch)  # The user's own start-up files are no part of the lesson.
    Stream.descriptor = Tail(scratch / "stdout")
    sys.modules["lessonproof_start"] = sys.modules["__main__"]  # The shell puts the lesson's in its place.
    app = IPKernelApp.instance(
        config=Config({"HistoryManager": {"enabled": False}}),
        connection_file=str(scratch / "connection.json"),
        kernel_class=Kernel,
        outstream_class=f"{__name__}.Stream",
        capture_fd_output=False,
    )
    sys.modules["debugpy"] = None  # type: ignore[assignment]  # It is slow to load, and not needed.
    app.initialize([])
    del sys.modules["debugpy"]
    Stream.descriptor.take()  # The kernel's own greeting.
    app.kernel.reporter, app.kernel.stdout = reporter, sys.stdout
    app.shell.ast_transformers.append(reporter.attach(app.shell.user_ns))
    reporter.wait_for_turn()
    sys.path.insert(0, "")  # Only now, so that a lesson's `random.py` cannot break the kernel.
    app.start()
