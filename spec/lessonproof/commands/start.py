import os
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ..course.course_file import FILE_NAME
from ..course.exam import CourseCopy
from ..grading.exam.terms import require_runnable, terms_from
from ..language.text import reader_language, say
from ..report.starter import has_marks
from ..report.student_kit import SEED, course_language, student_kit
from ..system.errors import InputError
from ..system.files import write_atomically


def run(arguments: Namespace) -> int:
    folder, terms = Path(arguments.folder), terms_from(vars(arguments) | {"seed": SEED}, [])
    terms = replace(terms, language=arguments.lang or course_language(terms.exam) or terms.language)
    files = student_kit(terms)
    for name in files:
        if os.path.lexists(folder / name):
            raise InputError(say("{path} is already there, and was left alone", path=folder / name))
    if FILE_NAME in files:  # A visible check may need a file that only a hidden one lists.
        kit = CourseCopy(FILE_NAME, files[FILE_NAME].decode(), terms.exam.name, tuple(files.items()))
        require_runnable(replace(terms, course=kit))
    for name, content in files.items():
        write_atomically(folder / name, content)
    for name in () if has_marks(terms.exam) else terms.exam.outline.constants_left_out():
        warning = say(
            "warning: a docstring names {name}, which the starter lacks. "
            "To hand it out, mark the parts to write with `# BEGIN SOLUTION` and `# END SOLUTION`",
            name=name,
        )
        print(warning[reader_language(arguments.lang)], file=sys.stderr)
    print(folder / next(iter(files)))
    return 0
