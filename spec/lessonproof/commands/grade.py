from argparse import Namespace
from pathlib import Path

from ..course.course_file import FILE_NAME
from ..course.exam_loader import is_kit
from ..grading.exam.grader import grade
from ..grading.exam.results import as_json
from ..grading.exam.terms import terms_from
from ..grading.submission.program import work_in_kit
from ..grading.submission.unpack import read_submission
from ..kit import Cases
from ..language.text import say
from ..report.feedback import feedback
from ..system.errors import InputError
from ..system.files import require_replaceable, write_json

CLASS_ONLY = ("out", "gradebook", "column", "keep_grades", "replace_grades", "marks", "scheduler")


def choose_kit(arguments: Namespace) -> bool:
    """A bare `grade` in a kit grades the work there. A kit's checks are code, so nothing else runs them."""
    if arguments.group or arguments.pack:
        return False
    if not arguments.paths and is_kit(Path()):
        arguments.paths, arguments.course = ["."], arguments.course or FILE_NAME
        return True
    for path in map(Path, arguments.paths):
        folder = path if path.is_dir() else path.parent
        if not arguments.course and is_kit(folder):
            advice = say(
                "{folder} is a kit: run `lessonproof grade` in it with no path, or add --course FILE",
                folder=folder.absolute(),
            )
            raise InputError(advice)
    return False


def run(arguments: Namespace) -> int:
    is_in_a_kit = choose_kit(arguments)
    if bool(arguments.paths) == bool(arguments.group):
        raise InputError(say("give either submissions or --class PATH"))
    if arguments.group and arguments.show_hidden:
        raise InputError(say("--show-hidden does not go with --class, whose pages go to students"))
    if arguments.json:
        require_replaceable(Path(arguments.json), "submissions")
    if arguments.group:
        from .grade_class import run as grade_class

        return grade_class(arguments)
    for option in CLASS_ONLY:
        if getattr(arguments, option):
            raise InputError(say("--{option} goes with --class", option=option.replace("_", "-")))
    paths = list(map(Path, arguments.paths))
    for path in paths:
        if not path.exists():
            raise InputError(say("{path}: no such file or folder", path=path))
        if arguments.json and path.resolve() == Path(arguments.json).resolve():
            raise InputError(say("{path}: the report would overwrite this submission", path=path))
    terms = terms_from(vars(arguments), paths)
    cases, grades = Cases(terms.seed), []
    for path in paths:
        submission = work_in_kit(path, terms.exam) if is_in_a_kit else read_submission(path)
        grades.append(grade(submission, terms, cases))
        text = feedback(grades[-1], terms.exam, terms.seed, terms.language, arguments.verbose)
        print(text, end="\n" if path is paths[-1] else "\n\n", flush=True)
    if arguments.json:
        write_json(Path(arguments.json), as_json(terms.seed, grades, terms.exam))
    if any(one.faulty for one in grades):
        return 2
    return 1 if any(one.score < one.max_score for one in grades) else 0
