"""A submission loaded in a child process, which is started again whenever it hangs or dies."""

import contextlib
import os
import tempfile
import time
from pathlib import Path
from typing import Any, NoReturn

from ...language.messages import say
from ...language.text import Text
from ...pack.failure import Failure, Fatal
from ...pack.loader import Pack
from ..submission.program import Program, find_program
from ..submission.unpack import Refused, Submission
from . import confinement
from .pipes import Died, Process, install_harness

START_SECONDS = 60
CALLS_IN_ALL = 20  # A whole submission may take as long as this many calls at the limit.
SKIPS_BEFORE_CAUTION, MAX_SKIPS, MAX_NOTES = 2, 6, 8


class GraderFault(Exception):
    pass


class Session:
    def __init__(
        self, submission: Submission, pack: Pack, timeout: float, method: str, hidden: list[Path]
    ) -> None:
        self.pack, self.timeout, self.method = pack, timeout, method
        self.hidden = [*hidden, *pack.packages.values()]
        self.allowance = CALLS_IN_ALL * max(timeout, 10)
        self.deadline = time.monotonic() + self.allowance
        self.folder = tempfile.TemporaryDirectory(prefix="lessonproof-", ignore_cleanup_errors=True)
        self.scratch = Path(self.folder.name).resolve()
        self.process: Process | None = None
        self.output = bytearray()
        self.names: list[str] = []
        self.skip: list[tuple[int, ...]] = []
        self.hopeless: dict[str, Failure] = {}
        self.forget = False
        self.refusal = submission.refusal
        self.program = Program("", [])
        try:
            if not self.refusal:
                self.program = find_program(submission.files, list(pack.subjects))
                self.unpack(submission)
        except Refused as refusal:
            self.refusal = refusal.text
        self.notes = [*submission.notes, *self.program.notes]

    def unpack(self, submission: Submission) -> None:
        install_harness(self.scratch)
        for name, content in submission.files.items():
            path = self.scratch / "work" / name
            with contextlib.suppress(OSError, ValueError):  # A name that this file system cannot hold.
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)

    def close(self) -> None:
        if self.process:
            self.process.stop()
        self.folder.cleanup()

    def note(self, text: Text) -> None:
        if text not in self.notes and len(self.notes) < MAX_NOTES:
            self.notes.append(text)

    def launch(self) -> Process:
        work = self.scratch / "work"
        file = work / self.program.file
        work.mkdir(exist_ok=True)
        start = file.parent if os.path.isdir(file.parent) else work
        process = self.process = Process(self.scratch, start, self.method, self.hidden, self.output)
        process.send({
            "units": self.program.units,
            "file": str(file),
            "folder": str(work),
            "names": list(self.pack.subjects),
            "skip": self.skip,
            "cautious_from": self.skip[0] if len(self.skip) >= SKIPS_BEFORE_CAUTION else None,
            "private": list(self.pack.packages),
            "libraries": confinement.libraries(),
            "limits": confinement.LIMITS,
            "landlock": self.method == "landlock" and confinement.landlock_rules(self.scratch, self.hidden),
        })  # fmt: skip
        try:
            process.receive(START_SECONDS)
        except (TimeoutError, Died) as error:
            self.process = None
            raise GraderFault(
                f"the child did not start ({error}): {self.output.decode(errors='replace')}"
            ) from None
        return process

    def load(self) -> Process:
        """A top-level statement that hangs or ends the process is left out of the next attempt."""
        patience = max(self.timeout / 3, 5)
        while not self.refusal:
            process, place = self.launch(), (0, 1, 0)
            deadline = time.monotonic() + 3 * patience
            try:
                while "names" not in (reply := process.receive(min(patience, deadline - time.monotonic()))):
                    place = tuple(reply.get("at", place))
                    if raised := reply.get("raised"):
                        what = (
                            f"{raised['type']}: {raised['message']}".removesuffix(": ")
                            + f" ({raised['where']})"
                        )
                        self.note(say("Top-level code raised {what}", what=what))
                self.names = reply["names"]
                return process
            except (TimeoutError, Died) as error:
                self.process = None
                self.skip.append(place)
                self.note_skipped(place, error)
        raise Fatal(Failure(self.refusal))

    def note_skipped(self, place: tuple[int, ...], error: Exception) -> None:
        where = f"{self.program.units[place[0]][0]}:{place[1]}" if self.program.units else self.program.file
        if error.args:
            note = say(
                "The top-level statement at {where} ended the process ({error}), and was left out.",
                where=where,
                error=error,
            )
        else:
            note = say("The top-level statement at {where} did not end, and was left out.", where=where)
        self.note(note)
        if len(self.skip) >= MAX_SKIPS:
            self.refusal = note

    def require(self, subject: str) -> Process:
        process = self.process or self.load()
        if subject in self.hopeless:
            raise self.hopeless[subject]
        if subject not in self.names:
            raise Failure(say("{subject} is not defined.", subject=subject))
        return process

    def request(
        self, subject: str, label: str, handle: int | None, name: str | None, arguments: Any, watch: list[int]
    ) -> dict[str, Any]:
        if time.monotonic() > self.deadline:
            limit = f"{self.allowance:g} s"
            raise Fatal(Failure(say("The submission used up its {limit}.", limit=limit)))
        process = self.require(subject)
        process.send(
            {"handle": handle, "name": name, "arguments": arguments, "watch": watch, "forget": self.forget}
        )
        self.forget = False
        try:
            reply = process.receive(self.timeout)
        except TimeoutError:
            limit = f"{self.timeout:g} s"
            cause = say("It ran past the time limit of {limit}: an endless loop?", limit=limit)
            self.abandon(Failure(cause, label), subject)
        except Died as error:
            self.abandon(
                Failure(
                    say("It crashed the interpreter ({error}).", error=error),
                    label,
                )
            )
        if raised := reply.get("raised"):
            what = f"{raised['type']}: {raised['message']}".removesuffix(": ")
            if raised["type"] == "NotImplementedError":
                raise Failure(say("{subject} is not implemented yet.", subject=subject))
            if raised["type"] == "MemoryError":
                cause = say("It ran out of memory (MemoryError).")
                self.abandon(Failure(cause, label, where=raised["where"]), subject)
            raise Failure(say("It raised {what}", what=what), label, where=raised["where"])
        return reply

    def abandon(self, failure: Failure, subject: str | None = None) -> NoReturn:
        """A name that hung or hogged once fails its other checks without the wait."""
        if self.process:
            self.process.stop()
        self.process = None
        if subject:
            self.hopeless[subject] = failure
        raise Fatal(failure)
