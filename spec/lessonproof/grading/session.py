"""A submission loaded in a child process, which is started again whenever it hangs or dies."""

import contextlib
import os
import tempfile
import time
from pathlib import Path
from typing import Any, NoReturn

from ..spec.pack import Pack
from ..text import Text
from . import confinement
from .failure import Failure, Fatal
from .process import Died, Process, install_harness
from .program import Program, find_program
from .submission import Refused, Submission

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
        self.notes = self.program.notes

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
                        self.note(Text(f"Top-level code raised {what}", f"Üst düzey kod hata verdi: {what}"))
                self.names = reply["names"]
                return process
            except (TimeoutError, Died) as error:
                self.process = None
                self.skip.append(place)
                self.note_skipped(place, error)
        raise Fatal(Failure(self.refusal))

    def note_skipped(self, place: tuple[int, ...], error: Exception) -> None:
        where = f"{self.program.units[place[0]][0]}:{place[1]}" if self.program.units else self.program.file
        en, tr = (
            (f"ended the process ({error})", f"süreci bitirdi ({error})")
            if error.args
            else ("did not end", "bitmedi")
        )
        note = Text(
            f"The top-level statement at {where} {en}, and was left out.",
            f"{where} satırındaki üst düzey deyim {tr}; atlandı.",
        )
        self.note(note)
        if len(self.skip) >= MAX_SKIPS:
            self.refusal = note

    def require(self, subject: str) -> Process:
        process = self.process or self.load()
        if subject in self.hopeless:
            raise self.hopeless[subject]
        if subject not in self.names:
            raise Failure(Text(f"{subject} is not defined.", f"{subject} tanımlı değil."))
        return process

    def request(
        self, subject: str, label: str, handle: int | None, name: str | None, arguments: Any, watch: list[int]
    ) -> dict[str, Any]:
        if time.monotonic() > self.deadline:
            limit = f"{self.allowance:g} s"
            raise Fatal(
                Failure(
                    Text(f"The submission used up its {limit}.", f"Teslim, toplam {limit} süresini doldurdu.")
                )
            )
        process = self.require(subject)
        process.send(
            {"handle": handle, "name": name, "arguments": arguments, "watch": watch, "forget": self.forget}
        )
        self.forget = False
        try:
            reply = process.receive(self.timeout)
        except TimeoutError:
            limit = f"{self.timeout:g} s"
            cause = Text(
                f"It ran past the time limit of {limit}: an endless loop?",
                f"{limit} süre sınırı aşıldı: sonsuz döngü mü?",
            )
            self.abandon(Failure(cause, label), subject)
        except Died as error:
            self.abandon(
                Failure(
                    Text(f"It crashed the interpreter ({error}).", f"Yorumlayıcıyı çökertti ({error})."),
                    label,
                )
            )
        if raised := reply.get("raised"):
            what = f"{raised['type']}: {raised['message']}".removesuffix(": ")
            if raised["type"] == "NotImplementedError":
                raise Failure(Text(f"{subject} is not implemented yet.", f"{subject} henüz yazılmadı."))
            if raised["type"] == "MemoryError":
                cause = Text("It ran out of memory (MemoryError).", "Bellek sınırı aşıldı (MemoryError).")
                self.abandon(Failure(cause, label, where=raised["where"]), subject)
            raise Failure(Text(f"It raised {what}", f"Hata verdi: {what}"), label, where=raised["where"])
        return reply

    def abandon(self, failure: Failure, subject: str | None = None) -> NoReturn:
        """A name that hung or hogged once fails its other checks without the wait."""
        if self.process:
            self.process.stop()
        self.process = None
        if subject:
            self.hopeless[subject] = failure
        raise Fatal(failure)
