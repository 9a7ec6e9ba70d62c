import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from ..course.loader import load_pack
from ..language.text import Text, printable, reader_language, say
from ..lesson.check import Options
from ..lesson.find.selection import select_lessons
from ..lesson.seeds.of_lesson import survey_lesson
from ..lesson.seeds.of_pack import survey_pack
from ..lesson.seeds.survey import Survey
from ..report.seed_survey import print_survey, seeds_page
from ..system.errors import InputError
from ..system.files import require_replaceable, write_atomically
from .running import checker_for


def survey_files(arguments: Namespace) -> Iterator[Survey | Text]:
    """For each lesson its survey, or why there is none."""
    options = Options(pack=arguments.pack, course=Path(arguments.course) if arguments.course else None)
    with checker_for(arguments, options) as checker:
        lessons = select_lessons(arguments.paths, checker.open, options.course, skip_others=False).lessons
        for report in checker.check_all(lessons):
            try:
                if not report.usable:
                    raise InputError(report.findings[0].message)
                yield survey_lesson(checker.runner, report, arguments.seed_name, arguments.count)
            except InputError as error:
                yield say("{path}: {cause}", path=report.path, cause=error.cause)


def run(arguments: Namespace) -> int:
    language = reader_language(arguments.lang)
    if arguments.html:
        require_replaceable(Path(arguments.html), "html")
    surveys, refusals = [], []
    if not arguments.paths:
        surveys.append(survey_pack(load_pack(arguments.pack), arguments.count, arguments.jobs))
    for found in survey_files(arguments) if arguments.paths else ():
        if isinstance(found, Survey):
            surveys.append(found)
        else:
            print(printable(found[language]), file=sys.stderr)
            refusals.append(found)
    if arguments.html and (surveys or len(refusals) > 1):
        write_atomically(Path(arguments.html), seeds_page(surveys, language, refusals))
    for place, survey in enumerate(surveys):
        if place:
            print()
        print_survey(survey, language)
    return 2 if refusals else 0
