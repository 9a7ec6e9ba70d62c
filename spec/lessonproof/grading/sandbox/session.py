"""A submission loaded in a child process, which is started again whenever it hangs or dies."""

import contextlib
import errno
import os
import re
import shutil
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from ...course.exam import Exam
from ...course.failure import Failure, Fatal, ForbiddenImport, MachineFault, Thrown, Unwritten
from ...language.text import Text, say
from ...system import confinement
from ..submission.program import Program, find_program, own_files
from ..submission.unpack import Refused, Submission
from .child import wire
from .pipes import Died, OutOfTime, Process, install_harness

START_SECONDS = 60
STATEMENT_SECONDS = 5  # The least that a top-level statement gets.
IMPORT_SECONDS = 30  # A large library that is not yet compiled takes many seconds.
CALLS_IN_ALL = 20  # A whole submission may take as long as this many calls at the limit.
SKIPS_BEFORE_CAUTION, MAX_SKIPS, MAX_NOTES = 2, 6, 8
DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EMFILE, errno.ENFILE, errno.EROFS)
NEARLY_FULL = 64 * 1024  # Free bytes.


@dataclass(frozen=True)
class Bounds:
    """What a submission's process is held to."""

    timeout: float
    method: str
    hidden: tuple[Path, ...] = ()
    user: int | None = None
    forbidden: tuple[str, ...] = ()  # Imports.
    deadline: float | None = None  # By `time.monotonic`. Where there is one, waiting counts in full.


@cache
def thrown_as(ancestry: tuple[str, ...]) -> type[Thrown]:
    """The submission's exception reaches the check under its own class, so that `pytest.raises` works."""
    for one in ancestry:
        module, _, name = one.partition(":")
        kind = getattr(sys.modules.get(module), "__dict__", {}).get(name)
        is_known = module.partition(".")[0] in ("builtins", "numpy", "pandas", "sklearn")
        if is_known and isinstance(kind, type) and issubclass(kind, Exception):
            with contextlib.suppress(TypeError):
                if not issubclass(kind, ExceptionGroup | UnicodeError):
                    return type(name, (Thrown, kind), {})
    return Thrown


class Session:
    def __init__(self, submission: Submission, exam: Exam, bounds: Bounds) -> None:
        self.exam, self.bounds, self.timeout = exam, bounds, bounds.timeout
        self.hidden = [*bounds.hidden, *exam.packages.values()]
        self.allowance = CALLS_IN_ALL * max(self.timeout, 10)
        self.spent = 0.0
        self.folders = contextlib.ExitStack()
        self.scratch = Path()
        self.missing: set[str] = set()  # Packages that it could not import.
        self.refused: dict[str, Text] = {}  # Forbidden imports at top level, by where they stand.
        self.process: Process | None = None
        self.output = bytearray()
        self.names: list[str] = []
        self.skip: list[tuple[int, ...]] = []
        self.hopeless: dict[str, Failure | MachineFault] = {}
        self.fault: MachineFault | None = None
        self.refusal = submission.refusal
        self.program = Program("", [])
        try:
            if not self.refusal:
                self.program = find_program(own_files(submission, exam), list(exam.subjects))
                self.unpack(submission)
        except Refused as refusal:
            self.refusal = refusal.cause
        except OSError as error:
            self.fault = MachineFault(say("the files could not be copied ({error})", error=error))
        self.notes = [*submission.notes, *self.program.notes]

    def unpack(self, submission: Submission) -> None:
        folder = tempfile.TemporaryDirectory(prefix="lessonproof-", ignore_cleanup_errors=True)
        self.scratch = Path(self.folders.enter_context(folder)).resolve()
        install_harness(self.scratch)
        beside = PurePosixPath(self.program.file).parent
        given = {str(beside / name): content for name, content in self.exam.given_files.items()}
        # The right answers come from the instructor's data. A module, though, may hold the student's work.
        data = {name: content for name, content in given.items() if not name.endswith(".py")}
        for name, content in (given | submission.files | data).items():
            path = self.scratch / "work" / name
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            except (OSError, ValueError) as error:  # Mostly a name that this file system cannot hold.
                if isinstance(error, OSError) and error.errno in DISK_FAULTS:
                    raise

    def stop(self) -> None:
        """The next request starts a fresh process."""
        if self.process:
            self.process.stop()
        self.process = None

    def close(self) -> None:
        self.stop()
        self.folders.close()

    def note(self, text: Text) -> None:
        if text not in self.notes and len(self.notes) < MAX_NOTES:
            self.notes.append(text)

    def job(self) -> wire.Job:
        work = self.scratch / "work"
        rules = (
            confinement.landlock_rules(self.scratch, self.hidden)
            if self.bounds.method == "landlock"
            else None
        )
        return wire.Job(
            units=self.program.units,
            suppliers=[asdict(supplier) for supplier in self.program.suppliers],
            file=str(work / self.program.file),
            folder=str(work),
            skip=self.skip,
            cautious_from=self.skip[0] if len(self.skip) >= SKIPS_BEFORE_CAUTION else None,
            private=list(self.exam.packages),
            forbidden=list(self.bounds.forbidden),
            libraries=confinement.libraries(),
            limits=confinement.LIMITS,
            landlock=rules,
        )

    def launch(self) -> Process:
        job = self.job()
        os.makedirs(job.folder, exist_ok=True)
        beside = os.path.dirname(job.file)
        start = Path(beside if os.path.isdir(beside) else job.folder)
        process = self.process = Process(
            self.scratch, start, self.bounds.method, self.hidden, self.output, self.bounds.user
        )
        process.deadline = self.bounds.deadline
        process.send(job)
        try:
            process.receive(START_SECONDS, wire.Started)
        except (OutOfTime, Died) as error:
            self.stop()
            self.require_time()
            output = self.output.decode(errors="replace")
            cause = say("Python did not start ({error}): {output}", error=error, output=output)
            raise MachineFault(cause) from None
        return process

    def load(self) -> None:
        """Starts the child and loads the code. A statement that hangs or ends it is skipped next time."""
        process = self.launch()
        patience = max(self.timeout / 3, STATEMENT_SECONDS)
        left = 3 * patience
        running = wire.Running(wire.Place(0, 1, 0), imports=True)
        try:
            while True:
                limit = max(self.timeout, IMPORT_SECONDS) if running.imports else min(patience, left)
                reply = process.receive(limit, wire.Running, wire.Raised, wire.Loaded)
                self.spent += process.charged
                if not running.imports:
                    left -= process.charged
                if isinstance(reply, wire.Running):
                    running = reply
                elif isinstance(reply, wire.Raised):
                    self.raised_at_top(reply)
                elif isinstance(reply, wire.Loaded):
                    self.names = reply.names
                    return
        except (OutOfTime, Died) as error:
            self.stop()
            self.require_time()
            self.leave_out(running.place, error)

    def diagnose(self, raised: wire.Raised) -> Text | None:
        """Raises if the machine is to blame. Gives the refusal if it is a forbidden import."""
        if raised.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO):
            raise MachineFault(say("its disk is full or failing ({error})", error=raised.what))
        package = (raised.module or "").partition(".")[0]
        if raised.kind == "ModuleNotFoundError" and package and package not in self.exam.packages:
            if package in self.exam.assignment.needs and package == raised.module:
                raise MachineFault(say("it lacks the package {name}", name=package))
            if package == raised.module:
                self.missing.add(package)
        if raised.kind == "ForbiddenImport":
            return say("This assignment does not allow importing {name}.", name=raised.module)
        return None

    def raised_at_top(self, raised: wire.Raised) -> None:
        if refusal := self.diagnose(raised):
            self.refused[raised.where] = refusal
            self.note(say("{refusal} This was left out: {where}", refusal=refusal, where=raised.where))
        else:
            self.note(say("Top-level code raised {what}", what=f"{raised.what} ({raised.where})"))

    def require_room(self) -> None:
        """Raises if the disk is full, as code then fails in many ways that name no cause."""
        if self.scratch.is_absolute() and shutil.disk_usage(self.scratch).free < NEARLY_FULL:
            raise MachineFault(say("its disk is full or failing ({error})", error=self.scratch.parent))

    def leave_out(self, place: wire.Place, error: OutOfTime | Died) -> None:
        units = self.program.units
        where = f"{units[place.unit][0]}:{place.line}" if units else self.program.file
        if isinstance(error, Died):
            note = say(
                "The top-level statement at {where} ended the process ({error}), and was left out.",
                where=where,
                error=error.cause,
            )
        else:
            note = say("The top-level statement at {where} did not end, and was left out.", where=where)
        self.note(note)
        self.skip.append(tuple(place))
        if len(self.skip) >= MAX_SKIPS:
            self.refusal = note

    def require_time(self) -> None:
        if self.bounds.deadline and time.monotonic() > self.bounds.deadline:
            raise Fatal(
                Failure(say("The time for the whole submission ran out before this check had ended."))
            )

    def ready(self) -> Process:
        while not self.process:
            if self.fault:
                raise self.fault
            if self.refusal:
                raise Fatal(Failure(self.refusal))
            self.require_time()
            try:
                self.load()
            except MachineFault as fault:  # Every check would wait for the same.
                self.stop()
                self.fault = fault
        return self.process

    def require(self, subject: str) -> Process:
        process = self.ready()
        if subject in self.hopeless:
            raise self.hopeless[subject]
        if subject not in self.names:
            raise Unwritten(subject)
        return process

    def forget(self) -> None:
        if self.process:
            self.process.send(wire.Forget())

    def request(
        self, subject: str, label: str, order: wire.Request | wire.Unfold | wire.Paste
    ) -> wire.Returned:
        """Raises a Failure that shows `label` as the input, if the submission gives no result."""
        reply = self.exchange(subject, label, order)
        if isinstance(reply, wire.Returned):
            return reply
        assert isinstance(reply, wire.Raised)
        refusal = self.diagnose(reply)
        if reply.kind == "NameError" and (name := re.search(r"'(\w+)'", reply.message)):
            lines = self.refused.items()
            refusal = next((text for line, text in lines if re.search(rf"\b{name[1]}\b|\*", line)), None)
        if refusal:
            raise ForbiddenImport(refusal, label, where=reply.where)
        if reply.kind == "NotImplementedError" and reply.depth <= 1:
            raise Unwritten(subject, where=reply.where)
        if reply.kind == "MemoryError":
            self.stop()
            cause = say("It ran out of memory (MemoryError).")
            raise self.give_up(subject, Failure(cause, label, where=reply.where))
        kind = thrown_as(tuple(reply.ancestry))
        raise kind(reply.classes, say("It raised {what}", what=reply.what), label, reply.where)

    def give_up(self, subject: str, failure: Failure) -> Fatal:
        """Notes that a name hung or ran out of memory, so that its other checks fail without the wait."""
        self.hopeless[subject] = failure
        return Fatal(failure)

    def exchange(
        self, subject: str, label: str, order: wire.Request | wire.Unfold | wire.Paste
    ) -> wire.Reply:
        if self.spent > self.allowance:
            raise Fatal(Failure(say("The submission used up its {limit}.", limit=f"{self.allowance:g} s")))
        self.require_time()
        process = self.require(subject)
        process.send(order)
        try:
            return process.receive(self.timeout, wire.Returned, wire.Raised)
        except OutOfTime as error:
            self.require_time()
            limit = f"{self.timeout:g} s"
            if error.asleep:
                cause = say("It waited past the time limit of {limit}: a sleep, or a lock?", limit=limit)
            else:
                cause = say("It ran past the time limit of {limit}: an endless loop?", limit=limit)
            raise self.give_up(subject, Failure(cause, label)) from None
        except MachineFault as fault:
            self.hopeless[subject] = fault
            raise
        except Died as error:
            raise Fatal(
                Failure(say("It crashed the interpreter ({error}).", error=error.cause), label)
            ) from None
        finally:
            self.spent += process.charged
            if not process.open:
                self.process = None
