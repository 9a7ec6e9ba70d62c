"""The grades of a class run so far, so that an interrupted run can go on."""

import contextlib
import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec

from ..grading.exam.results import Grade
from ..grading.exam.terms import Terms
from ..grading.submission.unpack import Submission
from ..language.text import Text
from ..system.files import write_json

STORED_NAME = re.compile(r"[0-9a-f]{24}\.json")


class TaskResult(msgspec.Struct, frozen=True):
    """What a worker sends back."""

    grade: Grade
    doubt: Text | None = None  # Why the grade may not be that of the student's work.


class StoredGrade(msgspec.Struct, frozen=True):
    schema: Literal[1]
    fingerprint: str
    grade: Grade
    doubt: Text | None = None


class Store:
    """A grade is reused only for the same files, under the same terms and versions."""

    def __init__(self, folder: Path, terms: Terms, versions: Mapping[str, str]) -> None:
        self.folder = folder
        self.conditions = ascii((replace(terms, hidden=()), sorted(versions.items())))

    def fingerprint(self, submission: Submission) -> str:
        return hashlib.sha256(msgspec.msgpack.encode((self.conditions, submission))).hexdigest()

    def path(self, student: str) -> Path:
        return self.folder / f"{hashlib.sha256(ascii(student).encode()).hexdigest()[:24]}.json"

    def load(self, student: str, fingerprint: str) -> TaskResult | None:
        try:
            stored = msgspec.json.decode(self.path(student).read_bytes(), type=StoredGrade)
        except (FileNotFoundError, msgspec.DecodeError):
            return None
        if stored.fingerprint != fingerprint or stored.grade.faulty:
            return None
        return TaskResult(stored.grade, stored.doubt)

    def save(self, fingerprint: str, result: TaskResult) -> None:
        """A fault of the grader or its machine is no grade, and is not kept."""
        if not result.grade.faulty:
            stored = StoredGrade(1, fingerprint, result.grade, result.doubt)
            # The student's code may put a lone surrogate in a message, which only `json` can spell.
            write_json(self.path(result.grade.id), msgspec.to_builtins(stored))


def stored_grades(folder: Path) -> list[StoredGrade]:
    found = []
    for path in sorted(folder.glob("*.json")):
        if STORED_NAME.fullmatch(path.name):
            with contextlib.suppress(msgspec.DecodeError):
                found.append(msgspec.json.decode(path.read_bytes(), type=StoredGrade))
    return found
