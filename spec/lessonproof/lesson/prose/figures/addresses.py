"""How a ledger names a figure: by its labels, as in `printed("forest test")`, and never by its place."""

import ast
import json
import keyword
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import combinations
from typing import Any

from ....course.expressions import ADDRESS, ExpressionError, Unfound, parsed
from ....language.labels import plain
from ....language.numerals import Numeral, parse_numeral
from ....language.text import say
from ....system.grouping import grouped
from .figure import Figure, Stage, find_figures

AddressTerms = dict[str, Any]
TERMS = ("under", "code", "cell", "item", "column", "lesson")
ONE_FIGURE = re.compile(rf"(?P<percent>100 \* )?(?P<address>{ADDRESS.pattern})")
MOST_CHARACTERS = 12  # Of a figure that a sentence would quote in full. A longer one is a raw float.


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"-?[0-9]+(?:\.[0-9]+)?%?|[^\W_]+", plain(name)))


def name_key(figure: Figure) -> tuple[str, ...]:
    """The figure's name for looking it up. Printed words are sorted, as a new layout may reorder them."""
    return tuple(sorted(words_of(figure.name))) if figure.is_shown else (figure.name,)


def spelled(origin: str, name: str, terms: AddressTerms) -> str:
    def quoted(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    arguments = [quoted(name)] if name else []
    arguments += [f"{term}={quoted(value)}" for term, value in terms.items()]
    return f"{origin}({', '.join(arguments)})"


class Figures:
    """A lesson's figures. `elsewhere` gives those of the other lessons in its folder, by their file names."""

    def __init__(self, stages: Sequence[Stage], elsewhere: Callable[[], dict[str, "Figures"]] = dict) -> None:
        self.stages, self.elsewhere = stages, elsewhere
        self.found: dict[str, list[Figure]] = {}  # A long lesson may print one label hundreds of times.

    @cached_property
    def all(self) -> list[Figure]:
        return find_figures(self.stages)

    @cached_property
    def by_name(self) -> dict[Hashable, list[Figure]]:
        return grouped(self.all, lambda one: (one.origin, name_key(one)))

    @cached_property
    def by_column(self) -> dict[Hashable, list[Figure]]:
        return grouped((one for one in self.all if one.origin == "printed"), lambda one: one.column)

    @cached_property
    def by_row(self) -> dict[Hashable, list[Figure]]:
        return grouped((one for one in self.all if one.origin == "printed"), lambda one: one.row)

    def mates_of(self, figure: Figure) -> list[Figure]:
        """The printed figures of its row and its column."""
        return [*self.by_row.get(figure.row, ()), *self.by_column.get(figure.column, ())]

    @cached_property
    def code_words(self) -> list[dict[str, None]]:
        return [dict.fromkeys(re.findall(r"[^\W\d]\w+", stage.code)) for stage in self.stages]

    @cached_property
    def blocks_by_word(self) -> dict[str, set[int]]:
        table = defaultdict(set)
        for block, words in enumerate(self.code_words):
            for word in words:
                table[word].add(block)
        return table

    def find(self, origin: Any, name: str, terms: AddressTerms) -> list[Figure]:
        address = repr((origin, name, terms))
        if address not in self.found:
            self.found[address] = self.search(origin, name, terms)
        return self.found[address]

    def search(self, origin: Any, name: str, terms: AddressTerms) -> list[Figure]:
        found = self.by_name.get((origin, name_key(Figure(origin, name, 0, 0))), [])
        if "code" in terms:
            found = [one for one in found if one.code == terms["code"]]
        if "cell" in terms:
            blocks = self.blocks_by_word.get(terms["cell"], ())
            found = [one for one in found if one.block in blocks]
        if "under" in terms:
            found = [one for one in found if words_of(one.under) == words_of(terms["under"])]
        column, item = words_of(terms.get("column", "")), terms.get("item")
        found = [one for one in found if one.item == item and words_of(one.beside or "") == column]
        # A confusion matrix has both "cat dog" and "dog cat".
        return [one for one in found if words_of(one.name) == words_of(name)] or found

    def further_terms(self, figure: Figure, namesakes: Sequence[Figure]) -> Iterator[tuple[str, str]]:
        if figure.under:
            yield "under", figure.under
        if figure.code:
            yield "code", figure.code
        others = {one.block for one in namesakes} - {figure.block}
        for word in self.code_words[figure.block] if others else ():
            if not keyword.iskeyword(word) and others.isdisjoint(self.blocks_by_word[word]):
                yield "cell", word
                return

    def address_of(self, figure: Figure, lesson: str = "") -> str | None:
        """The shortest address that finds this figure alone, or None. An unnamed one needs its code."""
        terms: AddressTerms = {"item": figure.item, "column": figure.beside}
        terms = {term: value for term, value in terms.items() if value is not None}
        further = list(self.further_terms(figure, self.find(figure.origin, figure.name, terms)))
        for count in range(len(further) + 1):
            for chosen in map(dict, combinations(further, count)):
                is_named = figure.name or "under" in chosen or "code" in chosen
                if is_named and self.find(figure.origin, figure.name, chosen | terms) == [figure]:
                    return spelled(
                        figure.origin, figure.name, chosen | terms | ({"lesson": lesson} if lesson else {})
                    )
        return None

    def at(self, address: str) -> Figure:
        return self.locate(address)[1]

    def as_shown(self, source: str) -> Numeral | None:
        """The figure with all the digits that the output shows. None unless the source is one figure."""
        found = ONE_FIGURE.fullmatch(source.strip())
        if found is None:
            return None
        figure = self.at(found["address"])
        text = figure.text or repr(figure.value)
        shown = parse_numeral(text.removesuffix("%"), "code")
        if shown is None or "e" in text.lower() or len(text) > MOST_CHARACTERS:
            return None
        shift = 2 * (bool(found["percent"]) - text.endswith("%"))
        places = 0 if figure.whole else max(shown.places - shift, 0)
        return replace(shown, value=shown.value * Fraction(10) ** shift, places=places)

    def locate(self, address: str) -> tuple["Figures", Figure]:
        """The figure at an address, together with the figures of the lesson that has it."""
        call = parsed(address)
        assert isinstance(call, ast.Call), "expressions hand on only their calls"
        names = [getattr(argument, "value", None) for argument in call.args] or [""]
        terms = {str(one.arg): getattr(one.value, "value", None) for one in call.keywords}
        texts = [*names, *(value for term, value in terms.items() if term != "item")]
        if len(names) > 1 or not terms.keys() <= set(TERMS) or not all(isinstance(one, str) for one in texts):
            raise ExpressionError(
                say(
                    "`{address}` takes one name in quotes, and {terms}",
                    address=address,
                    terms=", ".join(TERMS),
                )
            )
        home = self.elsewhere().get(str(terms["lesson"])) if terms.get("lesson") else self
        found = home.find(ast.unparse(call.func), str(names[0]), terms) if home else []
        if not home or not found:
            raise Unfound(say("the code no longer gives {address}", address=address))
        if len({figure.value for figure in found}) > 1:
            named = "; ".join(home.describe(figure) for figure in found[:3])
            raise Unfound(
                say(
                    "{address} now fits {count} figures: {named}",
                    address=address,
                    count=len(found),
                    named=named,
                )
            )
        return home, found[0]

    def describe(self, figure: Figure) -> str:
        return f"{figure.text or format(figure.value, '.6g')} ({self.address_of(figure) or figure.name})"
