"""Inside a Gradescope container: `python -m lessonproof.commands.autograder /autograder`."""

import contextlib
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec

from ..grading.exam.grader import Grader
from ..grading.exam.results import Grade, Outcome
from ..grading.exam.terms import Terms, terms_from
from ..grading.sandbox.account import is_root, unprivileged_user
from ..grading.submission.unpack import read_submission
from ..language.text import Language, say
from ..report.feedback import explain, summary
from ..system import confinement
from ..system.files import write_json

SECONDS = 520  # Of Gradescope's 600. `run_autograder` ends the grader at 570, whatever it is doing.
UNFINISHED = say("The grader did not finish. This is no verdict on your code: please tell your instructor.")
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
        output="" if passed else explain(outcome, terms.exam, terms.language),
        visibility="after_published" if outcome.hidden else "visible",
    )


def as_students_see_it(graded: Grade, terms: Terms) -> Grade:
    """The grade without the hidden checks, whose points a total would give away."""
    own = terms.exam.own_checks
    hidden = sum(own[name].points for name in terms.check_names() if name in own and own[name].hidden)
    visible = [outcome for outcome in graded.checks if not outcome.hidden]
    score = sum(outcome.points for outcome in visible)
    return msgspec.structs.replace(graded, checks=visible, score=score, max_score=graded.max_score - hidden)


def results(graded: Grade, terms: Terms) -> GradescopeResults:
    lines = [summary(as_students_see_it(graded, terms), terms.seed, terms.language, terms.exam)]
    if any(check.hidden for check in terms.exam.own_checks.values()):
        lines.append(say("Hidden checks are shown when grades are published.")[terms.language])
    if len(graded.checks) < len(terms.check_names()):
        lines.append(UNFINISHED[terms.language])
    if is_root() and terms.user is None:
        lines.append(AS_ROOT[terms.language])
    tests = [as_test(number, outcome, terms) for number, outcome in enumerate(graded.checks, start=1)]
    return GradescopeResults(graded.score, "\n".join(lines), tests)


def main(root: Path) -> None:
    source, deadline = root / "source", time.monotonic() + SECONDS
    options = msgspec.json.decode((source / "options.json").read_bytes(), type=AutograderOptions)
    if options.course:
        options = msgspec.structs.replace(options, course=str(source / options.course))
    terms = terms_from(msgspec.structs.asdict(options), [source / "lessonproof", root / "results"])
    user = unprivileged_user(confinement.choose(terms.confinement))
    terms = replace(terms, user=user, deadline=deadline)

    def write(graded: Grade) -> None:
        write_json(root / "results" / "results.json", msgspec.to_builtins(results(graded, terms)))

    with contextlib.closing(Grader(read_submission(root / "submission"), terms)) as grader:
        for name in grader.names:
            grader.outcome(name)
            write(grader.grade_so_far())
        write(grader.grade())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
