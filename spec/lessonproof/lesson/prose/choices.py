"""Turns guesses, and the expressions of a ledger, into choices for the author."""

import ast
import contextlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from ...course.expressions import (
    ADDRESS,
    Blocked,
    Derivation,
    ExpressionError,
    Lookup,
    evaluate_number,
    parsed,
)
from ...course.ledger import NO_RESULT, UNKNOWN
from ...language.numerals import parse_numeral
from ...language.text import Language, Message, Text, joined, say
from ..model.questions import Choice, Excerpt
from ..model.sentences import Mention
from .figures.addresses import ONE_FIGURE, Figures
from .respelling import respell, says, spell, value_of
from .suggest.index import nearest
from .suggest.meanings import Candidate
from .suggest.ranker import Guess

MOST_CHOICES, MOST_RIVALS, MOST_PLACES = 5, 4, 8
FAINTEST = 0.003  # A less likely source is not shown.
SURE = 8  # How many times as likely as an unknown source.
CLEAR = 2 / 3  # The share of a text's chance that its source must have, to be plainly the one.
RIVAL = 0.05  # A source is kept beside a likelier one that gives the same, down to this share of its chance.
ROLES = {
    "greatest": say("the greatest"),
    "least": say("the least"),
    "total": say("the sum of"),
    "rows": say("the rows of"),
}


def expression_of(candidate: Candidate, guess: Guess) -> str | None:
    figures = guess.history_for(candidate).present
    addresses = [figures.address_of(figure, candidate.lesson) for figure in candidate.figures]
    if None in addresses:
        return None
    formula = candidate.operation.formula if candidate.operation else "{0}"
    return candidate.reading.expression(formula.format(*addresses), is_compound=bool(candidate.operation))


def in_short(source: str) -> Text:
    """For a person: `100 * printed("test accuracy")` is "100 * test accuracy"."""

    def name(found: re.Match[str], language: Language) -> str:
        call = parsed(found[0])
        assert isinstance(call, ast.Call)
        given = [*call.args, *(term.value for term in call.keywords)]
        terms = [str(getattr(one, "value", "")) for one in given]
        words = f"{terms[0]} ({', '.join(terms[1:])})" if terms[1:] else "".join(terms)
        role = ROLES.get(ast.unparse(call.func))
        return f"{role[language]} {words}" if role else words

    if source == NO_RESULT:
        return say("no result")
    return Text.in_each(lambda language: ADDRESS.sub(partial(name, language=language), source))


def described(choice: Choice) -> Message:
    """The choice's sources, in words for the author."""
    return joined(map(in_short, choice.sources), say(" or ")) if choice.sources else say("no source")


class Chooser:
    def __init__(self, figures: Figures, lookup: Lookup) -> None:
        self.figures, self.lookup = figures, lookup

    def is_a_tie(self, one: str, other: str) -> bool:
        """Whether both sources are single printed figures of equal value, as the sizes of two sets may be."""
        pair = [ONE_FIGURE.fullmatch(source) for source in (one, other)]
        figures = [self.figures.at(found["address"]) for found in pair if found]
        return [one.origin for one in figures] == ["printed"] * 2 and figures[0].value == figures[1].value

    def choice(self, text: str, sources: Sequence[str]) -> Choice:
        """Of several sources for one text, the first is meant. Only those that tie with it are kept."""
        own = [one for one in sources if one == sources[0] or self.is_a_tie(sources[0], one)]
        return Choice(text, tuple(own), tuple(one for one in sources if one not in own))

    def text_of(self, mention: Mention, source: str, in_full: bool) -> str:
        """What the number should read. With `in_full` it gets all the digits that its figure now shows."""
        value, numeral = evaluate_number(source, self.lookup).value, mention.numeral
        shown = self.figures.as_shown(source) if in_full and not mention.word else None
        if shown is None or (numeral.places >= shown.places and numeral.fits(value)):
            return spell(mention, value)
        return says(mention) if shown.value == numeral.value else respell(mention, shown.value, shown.places)

    def places_for(self, mention: Mention, text: str) -> list[Choice]:
        """A choice for each printed figure that reads so, the nearest first."""
        printed = (one for one in self.figures.all if one.origin in ("printed", "key"))
        scale = 100 if mention.percent else 1
        numeral = parse_numeral(text, mention.sentence.language)
        value = value_of(text, mention.sentence.language)
        alike = [
            one for one in printed if (numeral.fits(one.value * scale) if numeral else one.value == value)
        ]
        addresses = filter(None, map(self.figures.address_of, nearest(alike, mention, MOST_PLACES)))
        return [Choice(text, (f"100 * {address}" if mention.percent else address,)) for address in addresses]

    def lines_for(self, choice: Choice) -> list[Excerpt]:
        """The printed line behind each figure of its first source."""
        excerpts = []
        for address in ADDRESS.findall(" ".join(choice.sources[:1])):
            figures, figure = self.figures.locate(address)
            if figure.place:
                number, start = figure.place
                line = figures.stages[figure.block].output.split("\n")[number]
                end = start + len(figure.text.removesuffix("%"))
                excerpts.append(Excerpt(line[:start], line[start:end], line[end:]))
        return excerpts

    def moved(self, derivation: Derivation, address: str, step: float) -> Fraction:
        """How far the value moves if one of its figures does."""
        inputs = derivation.inputs | {address: derivation.inputs[address] + Fraction(step)}
        return abs(
            Fraction(evaluate_number(derivation.expression, inputs.__getitem__).value - derivation.value)
        )

    def lacks_digits(self, mention: Mention, derivation: Derivation) -> bool:
        """Whether it depends on digits that the code has rounded away. 13.75 may be 13.7 or 13.8."""
        addresses = (name for name in derivation.inputs if ADDRESS.fullmatch(name) and "lesson=" not in name)
        figures = {address: self.figures.at(address) for address in addresses}
        try:
            reach = sum(
                self.moved(derivation, name, one.slack * 0.999) for name, one in figures.items() if one.slack
            )
        except ExpressionError:
            return True
        if any("round" in self.figures.stages[one.block].code for one in figures.values()):
            reach += Fraction(10) ** -(mention.numeral.places + 6)
        return spell(mention, derivation.value - reach) != spell(mention, derivation.value + reach)

    def of_expression(self, mention: Mention, typed: str) -> Choice:
        """The choice for a typed expression. A bare name is looked up as a label, and `or` lists several."""

        def address(name: re.Match[str]) -> str:
            for origin in ("printed", "variable", "constant"):
                if not name["call"] and len(found := self.figures.find(origin, name[0], {})) == 1:
                    return self.figures.address_of(found[0]) or name[0]
            return name[0]

        source = re.sub(rf"(?P<call>{ADDRESS.pattern})|(?<![\w.])[^\W\d]\w*(?![\w.(])", address, typed)
        text, tree = spell(mention, evaluate_number(source, self.lookup).value), parsed(source)
        if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.Or):
            return Choice(
                text, tuple(str(ast.get_source_segment(source.strip(), one)) for one in tree.values)
            )
        return Choice(text, (source,))

    def of_ledger(self, mention: Mention, sources: Sequence[str], in_full: bool = False) -> list[Choice]:
        """A choice for each text that the sources give, in order. One that cannot be computed is left out."""
        groups: dict[tuple[str, bool], list[str]] = defaultdict(list)
        for source in dict.fromkeys(one for one in sources if one != UNKNOWN):
            if source == NO_RESULT:
                groups[says(mention), False].append(source)
                continue
            with contextlib.suppress(ExpressionError):
                groups[self.text_of(mention, source, in_full), True].append(source)
        return [
            replace(self.choice(text, own), is_weak=UNKNOWN in sources) for (text, _), own in groups.items()
        ]

    def of_guess(self, guess: Guess) -> list[Choice]:
        """The ranker's guesses as choices. Sources that give the same text are one choice."""
        mention = guess.mention
        groups: dict[tuple[str, bool], list[tuple[float, str | None]]] = defaultdict(list)
        for chance, candidate in guess.candidates:
            if chance < FAINTEST:
                break
            if candidate.is_unknown or not guess.history.gone.isdisjoint(candidate.figures):
                continue
            if not candidate.figures:
                groups[says(mention), False].append((chance, NO_RESULT))
            elif candidate.value is not None:
                text, source = spell(mention, candidate.value), expression_of(candidate, guess)
                if source and guess.says_in_full(candidate):
                    with contextlib.suppress(Blocked):  # Its block did not run, or is not up to date.
                        text = self.text_of(mention, source, in_full=True)
                if source is None and text == says(mention) and candidate.figures[0].origin == "constant":
                    groups[text, False].append((chance, NO_RESULT))
                else:
                    groups[text, True].append((chance, source))
        unknown = sum(chance for chance, candidate in guess.candidates if candidate.is_unknown)
        choices = []
        for (text, _), own in sorted(groups.items(), key=lambda pair: -sum(chance for chance, _ in pair[1])):
            rivals = dict.fromkeys(source for chance, source in own if chance >= RIVAL * own[0][0])
            sources = [source for source in rivals if source][:MOST_RIVALS]
            # If the likeliest has no address, a lesser one is only suggested.
            choice = self.choice(text, sources) if own[0][1] else Choice(text, (), tuple(sources))
            total = sum(chance for chance, _ in own)
            meant = sum(chance for chance, source in own if source in choice.sources)
            choices.append(replace(choice, is_weak=total < SURE * unknown or meant < CLEAR * total))
        return choices[:MOST_CHOICES]
