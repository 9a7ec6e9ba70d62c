"""What an author's answer to a question makes of the number and of its entry."""

import re
from dataclasses import replace

from msgspec import structs

from ...course.expressions import ExpressionError
from ...course.ledger import NO_RESULT, Ledger
from ...language.text import say
from ...system.errors import InputError
from ..model.questions import Choice, NumberOutcome, Question
from .figures.addresses import ONE_FIGURE
from .ledger.entries import saying, with_sources
from .respelling import forms_of, says, spell, value_of

TELLING_DIGITS = 3  # A shorter number is given by some figure or sum by chance.
SUFFIXED = re.compile(r"(.*[0-9])(?:['’ʼ][^\W\d_]+|st|nd|rd|th)")


def no_result(question: Question) -> Choice:
    return Choice(says(question.mention), (NO_RESULT,))


def forms_for(question: Question, choice: Choice) -> list[str]:
    return [choice.written] if choice.written else forms_of(question.mention, choice.text)


def by_value(question: Question, typed: str) -> Choice | None:
    """The choice that gives this number, or one with no source. None if the text is no number."""
    mention, language = question.mention, question.mention.sentence.language
    typed = typed.strip().strip("%").strip()
    for choice in question.choices:
        if typed != choice.text and typed in forms_of(mention, choice.text):
            return replace(by_value(question, choice.text) or choice, written=typed)
    suffixed = SUFFIXED.fullmatch(typed)
    text = suffixed[1] if suffixed else typed
    value = value_of(text, language) if text else None
    if value is None:
        return None
    if value.denominator == 1 and (mention.word or not text[-1].isdigit()) and not suffixed:
        text = spell(mention, value)
    sourced = (one for one in question.choices if one.sources != (NO_RESULT,))
    found = next((one for one in sourced if value_of(one.text, language) == value), Choice(text))
    is_one_of_many = bool(found.others) and not any(map(ONE_FIGURE.fullmatch, found.sources))
    is_plain = question.choices[:1] == (found,) and not found.is_weak and not is_one_of_many
    is_chance = not is_plain and len(re.sub(r"\D", "", text).lstrip("0")) < TELLING_DIGITS
    return replace(found, text=text, written=typed if suffixed else None, is_chance=is_chance)


def typed_choice(question: Question, typed: str) -> Choice:
    """The choice for what the author typed: a number, or an expression as a ledger has them."""
    try:
        return by_value(question, typed) or question.choice_for(typed.strip())
    except ExpressionError as error:
        raise InputError(error.cause) from error


def answered(question: Question, outcome: NumberOutcome, choice: Choice) -> NumberOutcome:
    """The outcome of an answer: the number is rewritten, and the ledger records its source."""
    mention, forms = question.mention, forms_for(question, choice)
    if len(forms) != 1:
        raise InputError(
            say(
                "the suffix of {text} is in doubt; give the number with it: {forms}",
                text=choice.text,
                forms=" / ".join(forms) or mention.written,
            )
        )
    entry = structs.replace(
        saying(outcome.entry, mention, choice.text), ask=False, maybe=[], output=None, result=True
    )
    if choice.sources == (NO_RESULT,):
        entry = structs.replace(with_sources(entry, ()), result=False)
    elif choice.sources and not choice.is_chance:
        entry = question.stamped(with_sources(entry, choice.sources))
    else:
        entry = structs.replace(
            with_sources(entry, ()), output=question.output, maybe=[*choice.sources, *choice.others]
        )
    return replace(outcome, entry=entry, written=forms[0] if forms[0] != mention.written else None)


def taken_on_trust(question: Question, outcome: NumberOutcome) -> NumberOutcome:
    """For `--yes`: writes the first choice and confirms nothing. A source whose setting holds stays."""
    choice = question.choices[0] if question.choices else None
    forms = forms_for(question, choice) if choice else []
    if not choice or not forms:
        return outcome
    entry = structs.replace(saying(outcome.entry, question.mention, choice.text), ask=False, maybe=[])
    kept = [source for source in entry.sources if source in choice.sources]
    entry = with_sources(entry, kept)
    today = question.stamped(entry)
    if (today.setting, today.rank) != (entry.setting, entry.rank):
        entry = structs.replace(with_sources(entry, ()), maybe=kept)
    return replace(outcome, entry=entry, written=forms[0] if forms[0] != question.mention.written else None)


def suggested(outcome: NumberOutcome, question: Question | None, ledger: Ledger) -> NumberOutcome:
    """For `adopt`: the ledger takes down the best suggestion, and the lesson stays as it is."""
    home, entry = outcome.home, outcome.entry
    if home and (outcome.written or entry.ask):
        tables = ledger.paragraphs if home.key == "paragraph" else ledger.sentences
        stored = tables[home.table].numbers[home.place]
        entry = structs.replace(entry, ask=False, maybe=[]) if stored.is_bare else stored
    if entry.is_bare and question and question.choices and question.choices[0].text == says(outcome.mention):
        first = question.choices[0]
        entry = structs.replace(
            entry, maybe=[one for one in (*first.sources, *first.others) if one != NO_RESULT]
        )
    return replace(outcome, entry=entry, written=None)
