"""Turns ties into a ledger's expressions. A tie may be a chance match, so each is only a proposal."""

import keyword
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction

from ...language.labels import plain
from ...language.numerals import Numeral, find_numerals
from ...pack.expressions import FUNCTIONS, ExpressionError, evaluate_number, exact
from ..figures.figure import Figure, Stage
from ..ties.tie import Candidate, Tie

Source = (
    str | tuple[int, int]
)  # An expression over the lesson's variables, or a block and a place in its output.


class Proposer:
    def __init__(self, stages: Sequence[Stage], taken: Iterable[str], known: dict[Source, str]) -> None:
        """`known` has the names that the ledger already gives to sources."""
        self.printed: list[list[Numeral]] = [list(find_numerals(stage.output, "code")) for stage in stages]
        self.first_values: dict[str, float] = {}  # A ledger's variable keeps its first value.
        for stage in stages:
            for expression, value in stage.variables:
                self.first_values.setdefault(expression, value)
        self.taken = {*taken, *known.values(), *FUNCTIONS, *keyword.kwlist, "carried", "printed"}
        self.names = dict(known)
        self.values: dict[str, Fraction] = {}
        self.used: dict[Source, str] = {}

    def source_of(self, figure: Figure) -> Source | None:
        """A variable has the digits that printing rounded away."""
        variable = figure.variable or (figure.name if figure.origin == "constant" else None)
        if variable and figure.new and self.first_values.get(variable) == figure.new.value:
            return variable
        return (figure.block, figure.place) if figure.origin == "printed" else None

    def name_for(self, source: Source) -> str:
        if source not in self.names:
            words = source if isinstance(source, str) else f"block{source[0] + 1}_n{source[1] + 1}"
            name = re.sub(r"[^a-z0-9]+", "_", plain(words)).strip("_")
            while name in self.taken or not name[:1].isalpha():
                name = f"own_{name}"
            self.taken.add(name)
            self.names[source] = name
        value = (
            self.first_values[source] if isinstance(source, str) else self.printed[source[0]][source[1]].value
        )
        self.values[self.names[source]] = exact(value)
        return self.names[source]

    def expression(self, figure: Figure) -> str:
        if figure.operands:
            parts = (
                f"({self.expression(one)})" if one.operands else self.expression(one)
                for one in figure.operands
            )
            return figure.formula.format(*parts)
        source = self.source_of(figure)
        assert source is not None
        name = self.name_for(source)
        return f"({name} / 100)" if figure.percent and not isinstance(source, str) else name

    def scaled(self, candidate: Candidate) -> str:
        expression, scale = self.expression(candidate.figure), candidate.reading.scale
        if scale == 1:
            return expression
        if scale == 100 and re.fullmatch(r"\(\w+ / 100\)", expression):
            return expression[1:].removesuffix(" / 100)")
        if candidate.figure.operands:
            expression = f"({expression})"
        return f"{scale:g} * {expression}" if abs(scale) >= 1 else f"{expression} / {1 / scale:.0f}"

    def propose(self, tie: Tie) -> str | None:
        """The best candidate that can be written down, and then gives the number as it is written."""
        for candidate in tie.good if tie.strength >= -1 and tie.mention.digits > 2 or tie.figures else ():
            sources = [self.source_of(leaf) for leaf in candidate.figure.leaves]
            if None in sources:
                continue
            expression = self.scaled(candidate)
            try:
                value = evaluate_number(expression, self.values.__getitem__).value
            except ExpressionError:
                continue
            if tie.mention.numeral.fits(value):
                self.used |= {source: self.names[source] for source in sources if source is not None}
                return expression
        return None
