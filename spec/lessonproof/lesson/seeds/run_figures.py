"""What a lesson's own runs give for a ledger's names, and for the numbers of its prose."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...course.expressions import ADDRESS, ExpressionError, Lookup, Unfound, evaluate
from ...course.ledger import NO_RESULT
from ...language.text import say
from ..model.document import Lesson
from ..model.findings import Report
from ..model.ledger_file import LedgerFile
from ..model.questions import Choice
from ..model.sentences import Mention, find_sentences
from ..prose.choices import Chooser
from ..prose.figures.addresses import Figures
from ..prose.figures.figure import Figure, Stage
from ..prose.figures.history import history_of
from ..prose.figures.stages import blocks_reached
from ..prose.ledger.outputs import own_figures, printed_values
from ..prose.respelling import says
from ..prose.suggest.ranker import Ranker
from ..run.runs import Run

SURE_DIGITS = 3  # A number with fewer may equal a printed figure by chance.


def figures_of(lesson: Lesson, run: Run) -> Figures:
    """The figures of the blocks that the run finished."""
    finished = zip(lesson.blocks[: blocks_reached(lesson, run)], run.results)
    return Figures(
        [Stage(block.code.text, one.text, one.unrounded, one.variables) for block, one in finished]
    )


def without_the_header_number(figure: Figure, figures: Figures) -> str:
    """The figure's name without a number from its header: `top-61 hits` may become `top-55 hits`."""
    numbers = (one.text for one in figures.all if one.is_in_a_header and one.block == figure.block)
    return next(
        ("".join(figure.name.rsplit(text, 1)) for text in numbers if text in figure.name), figure.name
    )


def counterpart(address: str, own: Figures, other: Figures) -> Figure:
    """The figure in another run. A number in its column's header may be another there."""
    with contextlib.suppress(Unfound):
        return other.at(address)
    figure = own.at(address)
    if any(one.is_in_a_header and one.block == figure.block for one in own.all):
        label = without_the_header_number(figure, own)
        printed = (one for one in other.all if (one.origin, one.block) == ("printed", figure.block))
        if len(found := [one for one in printed if without_the_header_number(one, other) == label]) == 1:
            return found[0]
    return other.at(address)


def lookup_in(
    run: Run, own: Figures, figures: Figures, source: LedgerFile | None, aliases: Mapping[str, str]
) -> Lookup:
    """A lookup of what this run gave. It never asks the pack's reference, which is not the lesson."""
    names = {}
    if source:
        names = source.pack.parameters | printed_values(run, source.ledger) | own_figures(run, source.ledger)

    def value(name: str) -> Any:
        if name in names:
            return names[name]
        if ADDRESS.fullmatch(address := aliases.get(name, name)):
            return counterpart(address, own, figures).value
        raise Unfound(say("it needs `{name}`, which the lesson does not print", name=name))

    return value


def guesses_for(report: Report, lesson: Lesson, figures: Figures, lookup: Lookup) -> dict[Mention, Choice]:
    """For each number, the source that it would be traced to if the lesson had no ledger."""
    mentions = {(one.mention.region, one.mention.numeral.start): one.mention for one in report.outcomes}
    sentences = find_sentences(lesson, report.language)
    ranker = Ranker(sentences, history_of(figures, figures.stages, knows_code=False))
    chooser, found = Chooser(figures, lookup), {}
    for mention in ranker.numbers:
        guess, key = ranker.guess(mention), (mention.region, mention.numeral.start)
        choices = chooser.of_guess(guess) if key in mentions and guess.source else []
        for choice in reversed(choices):
            if choice.text == says(mention) and choice.sources not in ((), (NO_RESULT,)):
                found[mentions[key]] = choice
    return found


def aliases_in(report: Report, guesses: Mapping[Mention, Choice]) -> dict[str, str]:
    """Where the ledger calls a number by a pack's name and the output shows it, the name is that figure."""
    aliases: dict[str, str] = {}
    for outcome in report.outcomes:
        guess, sources = guesses.get(outcome.mention), outcome.entry.sources
        if guess is None or guess.is_weak or outcome.mention.digits < SURE_DIGITS:
            continue
        name, address = " or ".join(sources), " or ".join(guess.sources)
        if re.fullmatch(r"[\w.]+", name) and len(guess.sources) == 1 and ADDRESS.fullmatch(address):
            aliases.setdefault(name, address)
    return aliases


def sources_in(
    report: Report, guesses: Mapping[Mention, Choice], own: Lookup
) -> Iterator[tuple[Mention, list[str]]]:
    """Each number's sources: first the confirmed ones that the run gives, then the likeliest guesses."""
    for outcome in (outcome for outcome in report.outcomes if outcome.entry.result):
        sources = []
        for source in outcome.entry.sources:
            with contextlib.suppress(ExpressionError):
                evaluate(source, own)
                sources.append(source)
        if guess := guesses.get(outcome.mention):
            sources += [*guess.sources, *guess.others]
        if sources and not sources[0].startswith("key("):
            yield outcome.mention, sources
