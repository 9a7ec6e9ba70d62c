"""What a grade depends on, and what must hold before anyone is graded."""

import contextlib
import secrets
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from ...course.assignment import OwnCheck
from ...course.course_errors import CourseError
from ...course.course_file import course_path
from ...course.exam import CourseCopy, Exam
from ...course.exam_loader import chosen_course, load_exam
from ...course.failure import BrokenCheck, Failure, Fatal, MachineFault
from ...language.text import Language, reader_language, say
from ...system import confinement
from ...system.errors import InputError
from ..sandbox.session import Bounds, Session
from .answer_key import SolutionFails, answer_key, recorded_answers, require_faithful, solution_session
from .examiner import grader_fault
from .in_process import unserved
from .trials import loaded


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
    hidden: tuple[Path, ...] = ()  # Other students' work, and the course's files.
    user: int | None = None  # Whom the code runs as, if not as the grader.
    deadline: float | None = None  # By `time.monotonic`.
    show_hidden: bool = False  # Explains hidden checks like any other.

    @property
    def exam(self) -> Exam:
        return load_exam(self.pack, self.course)

    def check_names(self) -> list[str]:
        return [check.id for _, check in self.exam.checks_in(self.parts)]

    def bounds(self) -> Bounds:
        method, forbidden = confinement.choose(self.confinement), tuple(self.exam.assignment.forbid)
        return Bounds(self.timeout, method, self.hidden, self.user, forbidden, self.deadline)


def require_packages(exam: Exam) -> None:
    """Raises unless the assignment's packages are where a submission's process looks for them."""
    for name in exam.assignment.needs:
        package = name.partition(".")[0]
        if package not in sys.stdlib_module_names and not PathFinder.find_spec(
            package, confinement.libraries()
        ):
            cause = say("{name} is not installed beside the grader; install it", name=package)
            raise CourseError(exam.file_name, f"assignment.{exam.name}.needs", cause)


def require_sound(name: str, check: OwnCheck, terms: Terms, solution: Session | None) -> None:
    """Raises BrokenCheck if the check cannot run, if the solution fails it, or if the stand-in changes it."""
    exam = terms.exam
    if check.is_trial:
        key = answer_key(exam, terms.seed, terms.bounds()).get(name)
        if solution and (isinstance(key, list) or (isinstance(key, SolutionFails) and not key.has_hung)):
            require_faithful(check, key, solution, terms.seed)
        if isinstance(key, BrokenCheck):
            raise key
        with loaded(exam, check):
            return
    from .pytest_checks import passes_beside, require_collectable, run_tests  # pytest is slow to import.

    require_collectable(exam, check)
    if solution:
        try:
            run_tests(check, solution, terms.seed, lambda text: None)
        except Fatal as fatal:
            raise SolutionFails(fatal.failure, solution, terms.seed) from None
        except Failure as failure:
            if passes_beside(check, solution, terms.seed):
                raise BrokenCheck(unserved(failure)) from None
            raise SolutionFails(failure, solution, terms.seed) from None


def require_runnable(terms: Terms) -> None:
    """Tries the checks first, so that a slip in one is an error and not a class of wrong grades."""
    require_packages(terms.exam)
    if not terms.exam.assignment.solution:
        require_sound_checks(terms, None)
        return
    with contextlib.closing(solution_session(terms.exam, terms.bounds())) as solution:
        require_sound_checks(terms, solution)


def require_sound_checks(terms: Terms, solution: Session | None) -> None:
    exam, asked = terms.exam, terms.check_names()
    for name, check in exam.own_checks.items():
        try:
            if name in asked:
                require_sound(name, check, terms, solution)
        except BrokenCheck as error:
            key = f"assignment.{exam.name}.checks[{exam.assignment.checks.index(check)}]"
            raise CourseError(exam.file_name, key, error.cause) from None
        except MachineFault as fault:
            raise InputError(grader_fault(fault)) from None


def terms_from(options: Mapping[str, Any], paths: Iterable[Path]) -> Terms:
    """Reads the shared options, by their names without dashes. One that is left out has its default."""
    course = chosen_course(options)
    seed = secrets.randbelow(10**9) if options.get("seed") is None else options["seed"]
    places = [path.resolve() for path in paths]
    if course:
        file = course_path(Path(options["course"])).resolve()
        places += [file, *(file.parent / name for name, _ in course.files)]
        if recorded := recorded_answers(load_exam(None, course)):
            seed = recorded.seed
    terms = Terms(
        seed=seed,
        language=reader_language(options.get("lang")),
        timeout=options.get("timeout") or Terms.timeout,
        parts=tuple(sorted(set(options.get("part") or ()))),
        pack=options["pack"],
        course=course,
        confinement=options.get("confinement"),
        hidden=tuple(dict.fromkeys([*places, *(place.parent for place in places)])),
        show_hidden=bool(options.get("show_hidden")),
    )
    require_runnable(terms)
    return terms
