"""`verify --course`: whether an assignment's checks pass its solution, and fail what is not one."""

import contextlib
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..course.course_errors import CourseError
from ..course.course_loader import open_course
from ..course.exam import Exam
from ..course.marked_solution import lines_of, marked_spans
from ..grading.exam.answer_key import as_submission
from ..grading.exam.grader import Grader
from ..grading.exam.mutants import Mutant, mutants
from ..grading.exam.results import Outcome
from ..grading.exam.terms import Terms, terms_from
from ..grading.submission.unpack import Submission
from ..language.text import Language, Text, printable, reader_language, say
from ..report.feedback import explain
from ..report.starter import has_marks, starter
from ..report.terminal import tell

SEEDS = 10
MAX_MUTANTS = 200


def show_progress(text: Text, language: Language) -> None:
    print(printable(text[language]), file=sys.stderr, flush=True)


def first_failure(submission: Submission, terms: Terms, names: list[str]) -> Outcome | None:
    with contextlib.closing(Grader(submission, terms)) as grader:
        return next((one for one in map(grader.outcome, names) if one.status != "passed"), None)


def solved_checks(terms: Terms) -> list[str]:
    """The solution may leave out the pack's names, whose checks `verify` holds to the pack's reference."""
    exam = terms.exam
    names = exam.outline.definitions if exam.assignment.solution else {}
    return [
        check.id for _, check in exam.checks_in() if check.id in exam.own_checks or check.subject in names
    ]


def solution_passes(terms: Terms, names: list[str]) -> bool:
    for seed in range(1, SEEDS + 1):
        show_progress(say("the solution, on seed {seed} of {seeds}", seed=seed, seeds=SEEDS), terms.language)
        if outcome := first_failure(as_submission(terms.exam), replace(terms, seed=seed), names):
            tell(say("The solution fails with --seed {seed}:", seed=seed), terms.language)
            print(explain(outcome, terms.exam, terms.language))
            return False
    tell(
        say("The solution passes {count} checks on each of {seeds} seeds.", count=len(names), seeds=SEEDS),
        terms.language,
    )
    return True


def starter_fails(terms: Terms) -> bool:
    name, text = starter(terms.exam, terms.language)
    with contextlib.closing(Grader(Submission("starter", {name: text.encode()}), terms)) as grader:
        outcomes = list(map(grader.outcome, grader.names))
    wrong = [outcome for outcome in outcomes if outcome.status in ("passed", "error")]
    for outcome in wrong:
        if outcome.status == "passed":
            tell(say("The untouched starter passes {id}.", id=outcome.id), terms.language)
        else:
            print(explain(outcome, terms.exam, terms.language))
    if not wrong:
        tell(say("The starter earns nothing."), terms.language)
    return not wrong


def mutants_to_try(exam: Exam) -> Iterator[tuple[str, Mutant]]:
    """Small mistakes, each with its file or cell. Code that the starter gives is left alone."""
    is_marked = has_marks(exam)
    for place, tree in exam.solution_trees.items():
        spans = marked_spans(exam.solution_code[place])
        for statement in tree.body:
            is_given = is_marked and getattr(statement, "name", "") not in exam.outline.stubs
            own = [span for span in spans if span.start in lines_of(statement) or statement.lineno in span]
            for mutant in mutants(exam.outline.module, statement):
                if any(mutant.line in span for span in own) or not (own or is_given):
                    yield place, mutant


def notices_mistakes(terms: Terms, names: list[str], seconds: float) -> bool:
    """`seconds` is what a grade of the solution takes. A mistake that takes far longer is noticed."""
    exam, terms = terms.exam, replace(terms, timeout=min(terms.timeout, max(2 * seconds, 1)))
    made = list(mutants_to_try(exam))
    tried = made[:: len(made) // MAX_MUTANTS + 1]
    unnoticed = []
    for number, (place, mutant) in enumerate(tried):
        if number % 10 == 0:
            show_progress(
                say("small mistakes tried: {done} of {count}", done=number, count=len(tried)), terms.language
            )
        outcome = first_failure(as_submission(exam, mutant.source.encode()), terms, names)
        if not outcome or outcome.status == "error":
            unnoticed.append((place, mutant))
    noticed = len(tried) - len(unnoticed)
    tell(
        say("The checks notice {noticed} of {count} small mistakes.", noticed=noticed, count=len(tried)),
        terms.language,
    )
    if unnoticed:
        tell(
            say("No check notices these. Add an input that does, unless the change is harmless:"),
            terms.language,
        )
    for place, mutant in unnoticed:
        print(printable(f"  {place}:{mutant.line}: {mutant.old}  →  {mutant.new}"))
    return not unnoticed


def verify_assignment(terms: Terms, strict: bool) -> bool:
    names = solved_checks(terms)
    starter(terms.exam, terms.language)  # A wrong mark is told of before the long part.
    if left := len(terms.check_names()) - len(names):
        tell(
            say("{count} checks are the pack's, of names that the solution does not hold.", count=left),
            terms.language,
        )
    if names and not terms.exam.assignment.solution:
        tell(say("It has no `solution`, so nothing shows that its checks can be passed."), terms.language)
        return False
    started = time.monotonic()
    if names and not solution_passes(terms, names):
        return False
    seconds = (time.monotonic() - started) / SEEDS
    ok = starter_fails(terms)
    if names and not notices_mistakes(terms, names, seconds) and strict:
        return False
    return ok


def run(arguments: Namespace) -> int:
    path = Path(arguments.course)
    names = [arguments.assignment] if arguments.assignment else list(open_course(path).table.assignments)
    if not names:
        raise CourseError(path, "assignment", say("there is none; add `[assignment.NAME]`"))
    verdicts = []
    for name in names:
        show_progress(
            say("{name}: running each check on the solution", name=name), reader_language(arguments.lang)
        )
        terms = terms_from(vars(arguments) | {"assignment": name, "seed": 1, "show_hidden": True}, [])
        verdicts.append(verify_assignment(terms, arguments.strict))
        verdict = say("ok") if verdicts[-1] else say("FAILED")
        print(f"{name}: {verdict[reader_language(arguments.lang)]}")
    return 0 if all(verdicts) else 1
