"""The grades of a class run so far, so that an interrupted run can go on."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec

from ...pack.loader import load_pack
from ...system.errors import InputError
from ...system.files import write_atomically
from ..exam.grader import Terms
from ..exam.results import Grade
from ..submission.unpack import Submission


class Run(msgspec.Struct):
    schema: Literal[1]
    seed: int


class Stored(msgspec.Struct):
    schema: Literal[1]
    fingerprint: str
    grade: Grade


def recorded_seed(out: Path) -> int | None:
    path = out / "state" / "run.json"
    try:
        return msgspec.json.decode(path.read_bytes(), type=Run).seed if path.exists() else None
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {error}; give --seed, or another --out") from error


class Store:
    def __init__(self, out: Path, terms: Terms) -> None:
        self.folder = out / "state"
        write_atomically(self.folder / "run.json", msgspec.json.encode(Run(1, terms.seed)))
        # A grade is reused only under the same terms, checks and grader.
        self.terms = hashlib.sha256(repr(replace(terms, hidden=())).encode())
        for root in (load_pack(terms.pack).folder, Path(__file__).parent.parent):
            for path in sorted([*root.rglob("*.py"), *root.rglob("*.toml")]):
                self.terms.update(path.read_bytes())

    def fingerprint(self, submission: Submission) -> str:
        digest = self.terms.copy()
        digest.update(
            ascii(
                (submission.refusal, [(name, len(data)) for name, data in submission.files.items()])
            ).encode()
        )
        for content in submission.files.values():
            digest.update(content)
        return digest.hexdigest()

    def path(self, student: str) -> Path:
        return self.folder / f"{hashlib.sha256(ascii(student).encode()).hexdigest()[:24]}.json"

    def load(self, student: str, fingerprint: str) -> Grade | None:
        try:
            stored = msgspec.json.decode(self.path(student).read_bytes(), type=Stored)
        except (FileNotFoundError, msgspec.DecodeError):
            return None
        return stored.grade if stored.fingerprint == fingerprint and not stored.grade.faulty else None

    def save(self, fingerprint: str, grade: Grade) -> None:
        write_atomically(self.path(grade.id), msgspec.json.encode(Stored(1, fingerprint, grade)))
