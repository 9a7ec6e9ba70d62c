import sys
from argparse import Namespace
from pathlib import Path

from ..language.messages import reader_language
from ..language.text import in_language, printable
from ..lesson.check import language_of
from ..lesson.ledgers import find_ledger
from ..lesson.read.files import read_lesson
from ..lesson.seeds.of_lesson import survey_lesson
from ..lesson.seeds.of_pack import survey_pack
from ..lesson.seeds.survey import Survey
from ..pack.loader import load_pack
from ..report.seeds import print_survey, seeds_page
from ..system.errors import InputError
from ..system.files import require_replaceable, write_atomically
from .running import runner_for


def survey_file(name: str, arguments: Namespace) -> Survey:
    lesson = read_lesson(Path(name))
    source = find_ledger(lesson, None, arguments.pack, Path(arguments.course) if arguments.course else None)
    if source:
        source.lint(None)
    # `--lang` is the reader's alone, so that a Turkish report can be had of an English lesson.
    language = language_of(lesson, source.ledger.language if source else None)
    with runner_for(arguments) as runner:
        return survey_lesson(runner, lesson, source, language, arguments.seed_name, arguments.count)


def run(arguments: Namespace) -> int:
    language = reader_language(arguments.lang)
    if arguments.html:
        require_replaceable(Path(arguments.html), "html")
    surveys, status = [], 0
    if not arguments.paths:
        surveys.append(survey_pack(load_pack(arguments.pack), arguments.count, arguments.jobs))
    for name in arguments.paths:
        try:
            surveys.append(survey_file(name, arguments))
        except InputError as error:
            print(printable(f"{name}: {in_language(error.args[0], language)}"), file=sys.stderr)
            status = 2
    if arguments.html and surveys:
        write_atomically(Path(arguments.html), seeds_page(surveys, language))
    for place, survey in enumerate(surveys):
        if place:
            print()
        print_survey(survey, language)
    return status
