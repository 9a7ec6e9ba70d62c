"""The checker's end of a kernel. nbclient turns its messages into outputs, as a notebook stores them."""

import asyncio
import contextlib
import logging
from pathlib import Path
from typing import Any, Protocol

import msgspec
import nbformat
from jupyter_client.asynchronous.client import AsyncKernelClient
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError

from ...language.text import Text
from ...system.ipynb import Output
from .child.messages import LessonJob
from .runs import MAX_STREAM, too_much_output

QUIET = logging.Logger(__name__, logging.CRITICAL)


class KernelProcess(Protocol):
    """The kernel's process."""

    scratch: Path

    @property
    def is_running(self) -> bool: ...

    def stop(self, cause: Text) -> None: ...

    def has_raised_in(self, index: int) -> bool: ...


class Connection(AsyncKernelClient):
    child: KernelProcess

    async def is_alive(self) -> bool:
        return self.child.is_running


class Client(NotebookClient):
    child: KernelProcess
    printed = 0

    def process_message(self, msg: dict[str, Any], cell: Any, cell_index: int) -> Any:
        if msg["msg_type"] == "clear_output":
            self.printed = 0
        elif msg["msg_type"] == "stream" and msg["content"]["name"] == "stdout":
            self.printed += len(msg["content"]["text"])
        if self.printed > MAX_STREAM:
            self.child.stop(too_much_output())
        return super().process_message(msg, cell, cell_index)


async def greet(connection: Connection) -> None:
    """Output that is published before we have subscribed is lost, so ask until some arrives."""
    while await connection.is_alive():
        connection.kernel_info()
        if await connection.iopub_channel.socket.poll(50):
            return


async def run_cells(child: KernelProcess, job: LessonJob, cells: list[Any]) -> None:
    notebook = nbformat.NotebookNode(cells=cells, metadata={})
    client = Client(notebook, allow_errors=True, record_timing=False, log=QUIET)
    while child.is_running and not (child.scratch / "ready").exists():
        await asyncio.sleep(0.01)
    if not child.is_running:
        return
    connection = Connection(log=QUIET)
    client.kc, client.child, connection.child = connection, child, child
    connection.load_connection_file(str(child.scratch / "connection.json"))
    connection.allow_stdin = False
    connection.start_channels(stdin=False, hb=False, control=False)
    try:
        await greet(connection)
        for index, (cell, block) in enumerate(zip(cells, job.blocks)):
            await client.async_execute_cell(cell, index)
            if not block.may_raise and child.has_raised_in(index):
                return
    finally:
        connection.stop_channels()


def outputs_of_cells(child: KernelProcess, job: LessonJob) -> list[list[Output]]:
    """Runs the cells. Outputs are read at the end, as a later cell may update an earlier display."""
    cells = [
        nbformat.from_dict(
            {"cell_type": "code", "source": block.source or "pass", "metadata": {}, "outputs": []}
        )
        for block in job.blocks
    ]
    # ZeroMQ cannot use Windows' default loop.
    with contextlib.suppress(DeadKernelError), asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as loop:
        loop.run(run_cells(child, job, cells))
    return [msgspec.convert(cell.outputs, list[Output]) for cell in cells]
