from argparse import Namespace
from pathlib import Path

from ..grading.exam.grader import grade, terms_from
from ..grading.exam.results import as_json
from ..grading.submission.unpack import read_submission
from ..kit import Cases
from ..report.feedback import feedback
from ..system.errors import InputError
from ..system.files import require_replaceable, write_json

CLASS_ONLY = ("out", "gradebook", "column", "keep_grades", "scheduler")


def run(arguments: Namespace) -> int:
    if bool(arguments.paths) == bool(arguments.group):
        raise InputError("give either submissions or --class PATH")
    if arguments.json:
        require_replaceable(Path(arguments.json), "submissions")
    if arguments.group:
        from .grade_class import run as grade_class

        return grade_class(arguments)
    for option in CLASS_ONLY:
        if getattr(arguments, option):
            raise InputError(f"--{option.replace('_', '-')} goes with --class")
    paths = list(map(Path, arguments.paths))
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if arguments.json and path.resolve() == Path(arguments.json).resolve():
            raise InputError(f"{path}: the report would overwrite this submission")
    terms = terms_from(vars(arguments), paths)
    cases, grades = Cases(terms.seed), []
    for path in paths:
        grades.append(grade(read_submission(path), terms, cases))
        text = feedback(grades[-1], terms.spec, terms.seed, terms.language, arguments.verbose)
        print(text, end="\n" if path is paths[-1] else "\n\n", flush=True)
    if arguments.json:
        write_json(Path(arguments.json), as_json(terms.seed, grades, terms.spec))
    if any(one.faulty for one in grades):
        return 2
    return 1 if any(one.score < one.max_score for one in grades) else 0
