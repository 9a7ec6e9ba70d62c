"""Grades one submission."""

import contextlib
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from ...kit import Cases
from ...language.messages import reader_language, say
from ...language.text import Language
from ...pack.course_file import course_path
from ...pack.exam import CourseCopy, Exam
from ...pack.exam_loader import chosen_course, load_exam
from ...pack.failure import Failure
from ...pack.schema import Check
from ...system import confinement
from ..reproduce.search import Reproducer
from ..sandbox.remote import Call, Implementation
from ..sandbox.session import Session
from ..submission.unpack import Submission
from .examiner import Examiner, grader_fault
from .results import Grade, Outcome


@dataclass(frozen=True)
class Terms:
    """All that a grade depends on, besides the submission."""

    seed: int
    language: Language = "en"
    timeout: float = 30
    parts: tuple[str, ...] = ()  # Empty for all.
    pack: str | None = None
    course: CourseCopy | None = None
    confinement: str | None = None
    hidden: tuple[Path, ...] = ()  # Other students' work.
    user: int | None = None  # Whom the code runs as, if not as the grader.

    @property
    def spec(self) -> Exam:
        return load_exam(self.pack, self.course)

    def check_names(self) -> list[str]:
        return [check.id for _, check in self.spec.checks_in(self.parts)]


def terms_from(options: Mapping[str, Any], paths: Iterable[Path]) -> Terms:
    """From the shared options, by their names without dashes."""
    places = [path.resolve() for path in paths]
    if options["course"]:
        places.append(course_path(Path(options["course"])).resolve())
    terms = Terms(
        seed=secrets.randbelow(10**9) if options["seed"] is None else options["seed"],
        language=reader_language(options["lang"]),
        timeout=options["timeout"] or Terms.timeout,
        parts=tuple(sorted(set(options["part"] or ()))),
        pack=options["pack"],
        course=chosen_course(options),
        confinement=options["confinement"],
        hidden=(*places, *(place.parent for place in places)),
    )
    terms.check_names()
    if terms.spec.own_checks:
        from .own_checks import require_runnable  # It imports pytest, which is slow.

        require_runnable(terms.spec)
    return terms


class Grader(Examiner):
    def __init__(self, submission: Submission, terms: Terms, cases: Cases | None = None) -> None:
        exam = terms.spec
        self.id, self.names = submission.id, terms.check_names()
        method = confinement.choose(terms.confinement)
        self.open_session = partial(
            Session, submission, exam, terms.timeout, method, list(terms.hidden), terms.user
        )
        self.session = self.open_session()
        self.calls: list[Call] = []
        self.spans: dict[str, tuple[int, int]] = {}  # Where in `calls` those of a failed check lie.
        self.reproducer: Reproducer | None = None
        implementation = Implementation(self.session, self.calls)
        super().__init__(exam, implementation, cases or Cases(terms.seed), terms.language)

    def prepare(self, check: Check) -> None:
        if check.id not in self.exam.own_checks:
            self.session.require(check.subject)
        else:  # A course's own check asks for names as it goes.
            self.session.ready()
        self.session.forget()

    def call(self, name: str) -> None:
        if name in self.exam.own_checks:
            from .own_checks import run_own_check

            run_own_check(self.exam, name, self.session, self.fixtures)
            return
        start = len(self.calls)
        try:
            super().call(name)
        except Failure:  # Not Fatal: code that hangs or crashes is nothing to paste.
            self.spans[name] = start, len(self.calls)
            raise

    def explained(self, name: str) -> Outcome:
        """The outcome, with `reproduce` if it is a failure that can be shown in a few lines."""
        outcome = self.outcome(name)
        answers = self.exam.pack.answers if self.exam.pack else None
        if name not in self.spans or not outcome.written or not answers:
            return outcome
        start, end = self.spans.pop(name)
        own = [call for call in self.calls[start:end] if call.root.name == outcome.name]
        earlier = [call for call in self.calls[:start] if call.root.name == outcome.name]
        try:
            if not self.reproducer:
                self.reproducer = Reproducer(self.open_session(), answers)
                self.reproducer.session.skip = list(self.session.skip)
            source = self.reproducer.reproduce(outcome.name, own, earlier)
        except Exception as error:  # The grade stands without it.
            self.session.note(say("{id} has no code to paste. {why}", id=name, why=grader_fault(error)))
            return outcome
        self.outcomes[name] = msgspec.structs.replace(outcome, reproduce=source)
        return self.outcomes[name]

    def close(self) -> None:
        self.session.close()
        if self.reproducer:
            self.reproducer.session.close()

    def grade(self) -> Grade:
        """The score is summed over the spec's list, so a check that never ran earns nothing."""
        names = [name for name in self.names if name in self.outcomes]
        for name in names:
            if not self.outcomes[name].follows:  # These come first, as the time to explain is limited.
                self.explained(name)
        ran = [self.explained(name) for name in names]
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
            gaps=confinement.gaps(self.session.method),
        )


def grade(submission: Submission, terms: Terms, cases: Cases | None = None) -> Grade:
    with contextlib.closing(Grader(submission, terms, cases)) as grader:
        for name in grader.names:
            grader.outcome(name)
        return grader.grade()
