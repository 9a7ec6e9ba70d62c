import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

import msgspec

from ..course.expressions import ADDRESS
from ..language.text import Language, Text, reader_language, say
from ..lesson.find.selection import course_folder, select_lessons
from ..lesson.fix.saving import LessonFiles
from ..lesson.model.findings import Report
from ..lesson.model.questions import Choice, Question
from ..lesson.prose.review_answers import answered, by_value, no_result, taken_on_trust, typed_choice
from ..report.terminal import tell
from ..system.errors import InputError
from ..system.files import decode, read_bytes
from .check import options_of, print_reports, status_of
from .running import checker_for

Answers = Mapping[str, str | None]
MAX_MEGABYTES = 5


def read_answers(path: Path) -> Answers:
    """Reads the JSON of `--answers`. A bare number counts as it is typed, with all its digits."""
    try:
        given = msgspec.json.decode(
            decode(read_bytes(path, MAX_MEGABYTES), path), type=dict[str, msgspec.Raw]
        )
    except msgspec.MsgspecError as error:
        message = say(
            '{path}: it must be a JSON object, as in {{"ID": "86.5"}} ({error})', path=path, error=error
        )
        raise InputError(message) from error
    texts = {name: bytes(raw).decode() for name, raw in given.items()}
    return {name: msgspec.json.decode(text) if text[0] in '"n' else text for name, text in texts.items()}


def choices_from(answers: Answers, reports: Sequence[Report]) -> dict[Question, Choice]:
    """Turns every answer into a choice, so that a wrong one is refused before anything is written."""
    questions = {question.id: question for report in reports for question in report.questions}
    counts = Counter(question.id for report in reports for question in report.questions)
    choices = {}
    for name, text in answers.items():
        if name not in questions:
            raise InputError(say("no question has the id {id}; `check --json` lists them", id=name))
        if counts[name] > 1:
            raise InputError(
                say("the id {id} stands in several lessons; answer one lesson at a time", id=name)
            )
        choice = no_result(questions[name]) if text is None else by_value(questions[name], text)
        if text and ADDRESS.search(text):
            choice = typed_choice(questions[name], text)
        if choice is None:
            raise InputError(say("the answer to {id} is no number: {text}", id=name, text=text))
        choices[questions[name]] = choice
    return choices


def apply_choices(report: Report, choices: Mapping[Question, Choice], trusts: bool = False) -> list[Text]:
    """Saves the answers, and returns those that could not be. `trusts` takes first choices for the rest."""
    assert report.lesson
    outcomes, left = {outcome.mention: outcome for outcome in report.outcomes}, []
    for question in report.questions:
        outcome = outcomes[question.mention]
        try:
            if question in choices:
                outcomes[question.mention] = answered(question, outcome, choices[question])
            elif trusts and question.is_open:
                outcomes[question.mention] = taken_on_trust(question, outcome)
        except InputError as error:
            left.append(say("{path}: {key}: {cause}", path=report.path, key=question.id, cause=error.cause))
    LessonFiles(report, report.lesson).save(list(outcomes.values()))
    return left


def ask_in_terminal(report: Report, language: Language) -> bool:
    """Each sentence is saved as it is answered. False if the author has quit."""
    from ..report.prompt import Quit, ask_sentence

    assert report.lesson
    files, outcomes = (
        LessonFiles(report, report.lesson),
        {outcome.mention: outcome for outcome in report.outcomes},
    )
    files.save(report.outcomes)
    questions = report.open_questions or report.questions
    sentences = [list(own) for _, own in groupby(questions, key=lambda one: one.mention.sentence)]
    if sentences and not report.open_questions:
        tell(
            say("{path}: no question is open; these results are not confirmed yet", path=report.path),
            language,
        )
    for place, own in enumerate(sentences, start=1):
        try:
            choices = ask_sentence(report.path, own, outcomes, f"{place}/{len(sentences)}", language)
        except Quit:
            return False
        outcomes |= {
            one.mention: answered(one, outcomes[one.mention], choice) for one, choice in choices.items()
        }
        if choices:
            files.save(list(outcomes.values()))
    return True


def run(arguments: Namespace) -> int:
    language = reader_language(arguments.lang)
    is_scripted = arguments.yes or arguments.answers
    if not is_scripted and not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError(say("review needs a terminal; in a script, give --answers FILE or --yes"))
    answers = read_answers(Path(arguments.answers)) if arguments.answers else {}
    options = options_of(arguments)
    with checker_for(arguments, options) as checker:
        paths = arguments.paths or [course_folder(options.course)]
        lessons = select_lessons(paths, checker.open, options.course, skip_others=False).lessons
        reports = checker.check_all(lessons)
        choices = choices_from(answers, reports)
        for report in (one for one in reports if one.usable):
            try:
                if is_scripted:
                    for message in apply_choices(report, choices, arguments.yes):
                        tell(message, language)
                elif not ask_in_terminal(report, language):
                    break
            except InputError as error:
                tell(say("{path}: not saved: {cause}", path=report.path, cause=error.cause), language)
                return 2
        reports = checker.check_all([checker.open(opened.name) for opened in lessons])
    print_reports(reports, language)
    return status_of(reports)
