"""Mistakes in an assignment that its schema cannot see."""

from ..language.text import say
from ..system.syntax import parse
from .assignment import SIGNATURE, Assignment, inside_path, leaves_folder
from .course import Course
from .course_errors import Faults, not_among
from .lint import repeated, text_faults


def points_faults(assignment: Assignment, course: Course) -> Faults:
    parts, subjects = (course.pack.parts, course.pack.subjects) if course.pack else ([], {})
    for name in assignment.points:
        yield from not_among(f".points.{name}", name, [*parts, *subjects])
        if name not in parts and name in subjects and subjects[name].part in assignment.points:
            cause = say("it is in the part `{part}`, which has points too", part=subjects[name].part)
            yield f".points.{name}", cause


def check_faults(assignment: Assignment, course: Course) -> Faults:
    inherited = list(course.pack.check_files) if course.pack else []
    yield from repeated(".checks", inherited + [check.label for check in assignment.checks])
    for place, check in enumerate(assignment.checks):
        key = f".checks[{place}]"
        yield from not_among(f"{key}.rule", check.rule, course.rules)
        yield from text_faults(key, check, course.parameters)
        if not check.file.endswith(".py"):
            yield f"{key}.file", say("a file of checks ends in `.py`")
        if check.is_trial and not assignment.solution and not assignment.answers:
            yield f"{key}.test", say("a `try_` check takes its answers from a `solution`, and there is none")


def file_faults(assignment: Assignment) -> Faults:
    for key, file in assignment.listed_files():
        if leaves_folder(file):
            yield f".{key}", say("`{file}` must lie in the course file's folder, or below it", file=file)
        if (
            key != "solution"
            and assignment.solution
            and inside_path(file) == inside_path(assignment.solution)
        ):
            yield f".{key}", say("`{file}` is the solution, which the checks must not hold", file=file)
    if assignment.solution and not assignment.solution.endswith((".py", ".ipynb")):
        yield ".solution", say("the solution is one file that ends in `.py` or `.ipynb`")


def import_faults(assignment: Assignment) -> Faults:
    for key, modules in ((".forbid", assignment.forbid), (".needs", assignment.needs)):
        for module in modules:
            if module == "scikit_learn" or not all(step.isidentifier() for step in module.split(".")):
                yield key, say("give the name that is imported, such as `sklearn`, not `{name}`", name=module)


def assignment_faults(name: str, assignment: Assignment, course: Course) -> Faults:
    """Each key goes on from `assignment.NAME`."""
    parts = course.pack.parts if course.pack else []
    if not assignment.points and not assignment.checks:
        yield "", say("it has neither `points` nor `checks`")
    if assignment.checks and name in parts:
        yield "", say("a part has that name too, and the assignment's own checks are a part under its name")
    yield from text_faults("", assignment, course.parameters)
    yield from points_faults(assignment, course)
    yield from check_faults(assignment, course)
    yield from file_faults(assignment)
    yield from import_faults(assignment)
    # A person's mark names the total, a part or a manual item.
    yield from repeated(".manual", [*{"total", name, *parts}, *(item.id for item in assignment.manual)])
    for place, asked in enumerate(assignment.asks):
        yield from text_faults(f".asks[{place}]", asked, course.parameters)
        head = asked.signature.strip().partition("\n")[0].rstrip(": ")
        if not SIGNATURE.match(head) or isinstance(parse(f"{head}: ..."), SyntaxError):
            yield f".asks[{place}].signature", say("`{head}` does not open a function or a class", head=head)
