"""The folder that a class run writes to. It knows its own files by their content, and touches no other."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

import msgspec

from ..language.text import say
from ..system.errors import InputError
from ..system.files import write_atomically
from .record import ClassRecord, record_from
from .store import stored_grades

# What was written while `run.json` listed no files.
UNLISTED = re.compile(
    r"grades\.csv|grades-excel-tr\.csv|gradebook\.csv|index\.html|results\.json"
    r"|feedback/[a-z0-9]+-[0-9a-f]{8}\.html"
)


class ClassState(msgspec.Struct, frozen=True):
    """`state/run.json`. A file has two digests while it is being replaced."""

    schema: Literal[1]
    seed: int
    files: dict[str, list[str]] | None = None
    record: ClassRecord | None = None


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class OutFolder:
    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_dir():
            raise InputError(say("{path}: --out must be a folder", path=path))
        self.path, self.state = path, path / "state"
        self.seed: int | None = None
        self.files: dict[str, list[str]] = {}
        self.record = ClassRecord()
        self.predates_records = False
        if state := self.read_state():
            self.predates_records = state.record is None
            self.record = state.record or record_from([one.grade for one in stored_grades(self.state)])
            self.seed = state.seed
            self.files = self.unlisted_files() if state.files is None else state.files

    def read_state(self) -> ClassState | None:
        path = self.state / "run.json"
        try:
            return msgspec.json.decode(path.read_bytes(), type=ClassState) if path.exists() else None
        except msgspec.DecodeError as error:
            cause = say(
                "{path}: not the state of a class run ({error}); give another --out", path=path, error=error
            )
            raise InputError(cause) from error

    def unlisted_files(self) -> dict[str, list[str]]:
        files = {}
        for path in (*self.path.glob("*.*"), *self.path.glob("feedback/*")):
            name = path.relative_to(self.path).as_posix()
            if UNLISTED.fullmatch(name) and path.is_file():
                files[name] = [digest(path.read_bytes())]
        return files

    def relative(self, path: Path) -> str:
        """How the record names a path. One on another drive stays absolute."""
        try:
            return Path(os.path.relpath(path.resolve(), self.path.resolve())).as_posix()
        except ValueError:
            return path.resolve().as_posix()

    def is_ours(self, name: str) -> bool:
        path = self.path / name
        inside = path.resolve().is_relative_to(self.path.resolve())
        return inside and path.is_file() and digest(path.read_bytes()) in self.files.get(name, [])

    def require_room(self, names: Iterable[str]) -> None:
        for name in names:
            path = self.path / name
            if not os.path.lexists(path) or self.is_ours(name):
                continue
            if name in self.files:
                raise InputError(
                    say("{path} has changed since it was written: move it, or give another --out", path=path)
                )
            raise InputError(say("{path} is not lessonproof's: move it, or give another --out", path=path))

    def save_state(self, seed: int) -> None:
        self.seed = seed
        write_atomically(
            self.state / "run.json", msgspec.json.encode(ClassState(1, seed, self.files, self.record))
        )

    def publish(self, contents: Mapping[str, bytes], seed: int, record: ClassRecord | None = None) -> None:
        """Writes these files, and removes those of an earlier run that are not among them.

        The new record is kept last, so that an interrupted run's changes are listed again.
        """
        self.require_room(contents)
        stale = [name for name in self.files if name not in contents and self.is_ours(name)]
        fresh = {name: [digest(content)] for name, content in contents.items()}
        self.files |= {name: digests + self.files.get(name, []) for name, digests in fresh.items()}
        self.save_state(seed)  # First, so that an interrupted run still knows its files.
        for name, content in contents.items():
            write_atomically(self.path / name, content)
        for name in stale:
            (self.path / name).unlink()
        self.files, self.record = fresh, record or self.record
        self.save_state(seed)
