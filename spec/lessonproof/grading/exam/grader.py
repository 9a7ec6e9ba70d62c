"""Grades one submission."""

import builtins
import contextlib
from functools import cached_property, partial

from msgspec.structs import replace

from ...course.assignment import OwnCheck
from ...course.failure import Accident, BrokenCheck, Failure, MachineFault, Thrown, Unwritten
from ...course.schema import Check
from ...kit import Cases
from ...language.text import say
from ...system import confinement
from ..reproduce.replay import first_mismatch, pack_answers
from ..reproduce.reproducer import Reproducer, Trail, suspects
from ..sandbox.accidents import line_at
from ..sandbox.link import Link, nothing_from
from ..sandbox.session import Session
from ..submission.unpack import Submission
from .answer_key import answer_key, solution_session
from .examiner import CheckVerdict, Examiner, grader_fault
from .results import Grade, Outcome
from .terms import Terms
from .try_checks import smallest_miss
from .try_trails import trail_of

HIDDEN = {
    "failed": say("A hidden check of this rule failed. Its inputs are not shown."),
    "error": say("A hidden check could not be run. For the instructor: --show-hidden says why."),
}


class Grader(Examiner):
    def __init__(self, submission: Submission, terms: Terms, cases: Cases | None = None) -> None:
        super().__init__(terms.exam, None, cases or Cases(terms.seed), terms.language)
        self.submission, self.terms, self.bounds = submission, terms, terms.bounds()
        self.names = terms.check_names()
        self.sessions = contextlib.ExitStack()
        self.session = self.open_session()
        # One for all of the pack's checks, which share slow results by the identity of `implementation`.
        self.link = Link(self.session, plain=True)
        self.fixtures["implementation"] = self.link.module
        self.trails: dict[str, Trail] = {}  # Of the failed checks that are not explained yet.

    def kept(self, session: Session) -> Session:
        return self.sessions.enter_context(contextlib.closing(session))

    def open_session(self) -> Session:
        return self.kept(Session(self.submission, self.exam, self.bounds))

    def further_session(self) -> Session:
        """A new session, which skips the top-level statements that have hung before."""
        session = self.open_session()
        session.skip = list(self.session.skip)
        return session

    @cached_property
    def hidden_session(self) -> Session:
        """Hidden checks get their own process and folder, so the submission cannot show their inputs."""
        return self.further_session()

    @cached_property
    def solution(self) -> Session:
        return self.kept(solution_session(self.exam, self.bounds))

    @cached_property
    def reproducer(self) -> Reproducer:
        return Reproducer(self.further_session())

    def is_secret(self, name: str) -> bool:
        check = self.exam.own_checks.get(name)
        return bool(check and check.hidden and not self.terms.show_hidden)

    def prepare(self, check: Check) -> None:
        if check.id in self.exam.own_checks:  # It asks for names as it goes.
            self.session.ready()
        else:
            self.session.require(check.subject)
        self.link.forget()

    def verdict(self, name: str) -> CheckVerdict:
        verdict = super().verdict(name)
        if verdict.status == "failed":
            try:
                self.session.require_room()
            except MachineFault as fault:
                return CheckVerdict("error", grader_fault(fault)[self.language])
        if self.is_secret(name) and verdict.status in HIDDEN and not self.session.refusal:
            self.trails.pop(name, None)
            if verdict.crashed and verdict.failure:
                return verdict._replace(message=self.without_inputs(verdict.failure).render(self.language))
            if not isinstance(verdict.failure, Unwritten):
                return verdict._replace(message=HIDDEN[verdict.status][self.language])
        return verdict

    def without_inputs(self, crash: Failure) -> Failure:
        """The crash with only its class and line, as an exception's words could give the inputs away."""
        cause = say("It gave no result in a hidden check, whose inputs are not shown.")
        if isinstance(crash, Thrown):
            kind = next((name for name in crash.classes if name in vars(builtins)), "Exception")
            cause = say("It raised {kind} in a hidden check, whose inputs are not shown.", kind=kind)
        elif type(crash) is Accident:
            cause = crash.cause or cause
        return Failure(cause, where=line_at(self.session.program.units, crash.details.get("where") or ""))

    def call(self, name: str) -> None:
        check = self.exam.own_checks.get(name)
        if not check:
            self.call_packs(name)
            return
        session = self.hidden_session if check.hidden else self.session
        if check.is_trial:
            self.call_try(name, check, session)
        else:
            from .pytest_checks import run_tests  # It imports pytest, which is slow.

            inform = (lambda text: None) if self.is_secret(name) else self.information.append
            run_tests(check, session, self.terms.seed, inform)

    def call_packs(self, name: str) -> None:
        subject, start = self.checks[name][1].subject, len(self.link.calls)
        try:
            super().call(name)
        except Failure as failure:  # Not Fatal: code that hangs or crashes is nothing to paste.
            if self.exam.pack and (answers := self.exam.pack.answers):
                calls = list(self.link.calls)
                own = [call for call in calls[start:] if call.root.name == subject]
                earlier = [call for call in calls[:start] if call.root.name == subject]
                find = partial(first_mismatch, partial(pack_answers, answers))
                self.trails[name] = Trail(suspects(own, earlier), find, plain=True)
            if failure.details.get("got") == "None" and self.link.exchanges and self.link.exchanges[-1].where:
                raise nothing_from(self.link.exchanges[-1]) from None
            raise

    def call_try(self, name: str, check: OwnCheck, session: Session) -> None:
        key = answer_key(self.exam, self.terms.seed, self.bounds).get(name)
        if not isinstance(key, list):
            raise key or BrokenCheck(say("the kit has no answers for {name}", name=name))
        if miss := smallest_miss(check, key, session, self.terms.seed):
            self.trails[name] = trail_of(miss, check, key, self.exam, lambda: self.solution)
            raise miss.failure

    def explained(self, name: str) -> Outcome:
        """The outcome, with `reproduce` if it is a failure that can be shown in a few lines."""
        outcome = self.outcome(name)
        if name not in self.trails or not outcome.written or outcome.status != "failed":
            return outcome
        try:
            source = self.reproducer.reproduce(outcome.name, self.trails.pop(name))
        except Exception as error:  # The grade stands without it.
            self.session.note(say("{id} has no code to paste. {why}", id=name, why=grader_fault(error)))
            return outcome
        self.outcomes[name] = replace(outcome, reproduce=source)
        return self.outcomes[name]

    def close(self) -> None:
        self.sessions.close()

    def grade(self) -> Grade:
        for name in self.names:
            if name in self.outcomes and not self.outcomes[name].follows:
                self.explained(name)  # These come first, as the time to explain is limited.
        for name in self.names:
            if name in self.outcomes:
                self.explained(name)
        return self.grade_so_far()

    def grade_so_far(self) -> Grade:
        """The score is summed over the spec's list, so a check that never ran earns nothing."""
        ran = [self.outcomes[name] for name in self.names if name in self.outcomes]
        missing = set(self.session.missing)
        if "hidden_session" in vars(self):
            missing |= self.hidden_session.missing
        return Grade(
            id=self.submission.id,
            score=sum(outcome.points for outcome in ran),
            max_score=sum(self.checks[name][1].points for name in self.names),
            checks=ran,
            notes=[note[self.language] for note in self.session.notes],
            information=[text[self.language] for text in self.information],
            output=self.session.output.decode(errors="replace"),
            confinement=self.bounds.method,
            protections=confinement.protections(self.bounds.method),
            gaps=confinement.gaps(self.bounds.method),
            missing_packages=sorted(missing),
            file="" if self.session.program.suppliers else self.session.program.file,
        )


def grade(submission: Submission, terms: Terms, cases: Cases | None = None) -> Grade:
    with contextlib.closing(Grader(submission, terms, cases)) as grader:
        for name in grader.names:
            grader.outcome(name)
        return grader.grade()
