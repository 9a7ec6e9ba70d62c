"""Grades one submission."""

import contextlib
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...kit import Cases
from ...language.messages import reader_language
from ...language.text import Language
from ...pack.loader import load_pack
from ...system.errors import InputError
from ..sandbox import confinement
from ..sandbox.remote import Implementation
from ..sandbox.session import Session
from ..submission.unpack import Submission
from .examiner import Examiner
from .results import Grade


@dataclass(frozen=True)
class Terms:
    """All that a grade depends on, besides the submission."""

    seed: int
    language: Language = "en"
    timeout: float = 30
    part: str | None = None
    pack: str | None = None
    confinement: str | None = None
    hidden: tuple[Path, ...] = ()  # Other students' work.

    def check_names(self) -> list[str]:
        pack = load_pack(self.pack)
        parts = dict.fromkeys(subject.part for subject in pack.subjects.values())
        if self.part and self.part not in parts:
            raise InputError(f"no part named {self.part!r}; the parts are {', '.join(parts)}")
        return [
            check.id for _, check in pack.checks if self.part in (None, pack.subjects[check.subject].part)
        ]


def terms_from(options: Mapping[str, Any], paths: Iterable[Path]) -> Terms:
    """From the shared options, by their names without dashes."""
    seed = secrets.randbelow(10**9) if options["seed"] is None else options["seed"]
    places = [path.resolve() for path in paths]
    hidden = (*places, *(place.parent for place in places))
    timeout = options["timeout"] or Terms.timeout
    terms = Terms(
        seed,
        reader_language(options["lang"]),
        timeout,
        options["part"],
        options["pack"],
        options["confinement"],
        hidden,
    )
    terms.check_names()
    return terms


class Grader(Examiner):
    def __init__(self, submission: Submission, terms: Terms, cases: Cases | None = None) -> None:
        pack = load_pack(terms.pack)
        self.id, self.names = submission.id, terms.check_names()
        method = confinement.choose(terms.confinement)
        self.session = Session(submission, pack, terms.timeout, method, list(terms.hidden))
        super().__init__(pack, Implementation(self.session), cases or Cases(terms.seed), terms.language)

    def prepare(self, subject: str) -> None:
        self.session.require(subject)
        self.session.forget = True

    def close(self) -> None:
        self.session.close()

    def grade(self) -> Grade:
        """The score is summed over the spec's list, so a check that never ran earns nothing."""
        ran = [self.outcomes[name] for name in self.names if name in self.outcomes]
        return Grade(
            id=self.id,
            score=sum(outcome.points for outcome in ran),
            max_score=sum(self.checks[name][1].points for name in self.names),
            checks=ran,
            notes=[note[self.language] for note in self.session.notes],
            information=[text[self.language] for text in self.information],
            output=self.session.output.decode(errors="replace"),
            confinement=self.session.method,
            protections=confinement.protections(self.session.method),
        )


def grade(submission: Submission, terms: Terms, cases: Cases | None = None) -> Grade:
    with contextlib.closing(Grader(submission, terms, cases)) as grader:
        for name in grader.names:
            grader.outcome(name)
        return grader.grade()
