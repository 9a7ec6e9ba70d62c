"""Inside a Gradescope container: `python -m lessonproof.commands.autograder /autograder`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec

from ..grading.exam.grader import Terms, grade, terms_from
from ..grading.exam.results import Grade, Outcome
from ..grading.sandbox.account import is_root, unprivileged_user
from ..grading.submission.unpack import read_submission
from ..language.messages import say
from ..language.text import Language
from ..report.feedback import explain, summary
from ..system import confinement
from ..system.files import write_json

AS_ROOT = say("For the instructor: the code ran as root, since no other user can run this Python.")


class AutograderOptions(msgspec.Struct, frozen=True):
    """`options.json` in the zip: those of `grade`, by their names without dashes."""

    lang: Language
    timeout: float
    seed: int | None = None
    part: list[str] | None = None
    course: str | None = None  # From the folder of this file.
    assignment: str | None = None
    pack: str | None = None
    confinement: str | None = None


class GradescopeTest(msgspec.Struct, frozen=True):
    name: str
    number: str
    score: int
    max_score: int
    status: Literal["passed", "failed"]
    output: str
    output_format: str = "text"
    visibility: str = "visible"


class GradescopeResults(msgspec.Struct, frozen=True):
    score: int
    output: str
    tests: list[GradescopeTest] = []
    output_format: str = "text"


def as_test(number: int, outcome: Outcome, terms: Terms) -> GradescopeTest:
    passed = outcome.status == "passed"
    return GradescopeTest(
        name=f"{outcome.name}: {outcome.rule} {outcome.id}",
        number=f"{number:02}",
        score=outcome.points,
        max_score=outcome.max_points,
        status="passed" if passed else "failed",
        output="" if passed else explain(outcome, terms.spec, terms.language),
    )


def results(graded: Grade, terms: Terms) -> GradescopeResults:
    output = summary(graded, terms.seed, terms.language, terms.spec)
    if is_root() and terms.user is None:
        output += f"\n{AS_ROOT[terms.language]}"
    tests = [as_test(number, outcome, terms) for number, outcome in enumerate(graded.checks, start=1)]
    return GradescopeResults(graded.score, output, tests)


def main(root: Path) -> None:
    source = root / "source"
    options = msgspec.json.decode((source / "options.json").read_bytes(), type=AutograderOptions)
    if options.course:
        options = msgspec.structs.replace(options, course=str(source / options.course))
    terms = terms_from(msgspec.structs.asdict(options), [source / "lessonproof", root / "results"])
    terms = replace(terms, user=unprivileged_user(confinement.choose(terms.confinement)))
    graded = grade(read_submission(root / "submission"), terms)
    write_json(root / "results" / "results.json", msgspec.to_builtins(results(graded, terms)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
