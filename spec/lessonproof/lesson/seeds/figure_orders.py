"""What a lesson asserts of its figures, as expressions that other seeds can put to the test."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise

from ...course.expressions import ADDRESS, ExpressionError, Lookup, evaluate, parsed
from ...language.text import Message, say
from ..model.sentences import Mention
from ..prose.choices import in_short
from ..prose.directions import sign, stated_direction
from ..prose.suggest.context_words import CUES


@dataclass(frozen=True)
class FigureOrder:
    """An order between two figures that a sentence quotes. The sentence's words are not read."""

    mention: Mention
    holds: str
    statement: Message


def order_of(
    mention: Mention, first: str, second: str, shown: tuple[str, str], lookup: Lookup
) -> FigureOrder:
    order = "<=>"[sign(evaluate(f"({first}) - ({second})", lookup).value) + 1]
    statement = say(
        "{first} {order} {second} (here {ours} and {theirs})",
        first=in_short(first),
        order=order,
        second=in_short(second),
        ours=shown[0],
        theirs=shown[1],
    )
    return FigureOrder(mention, f"({first}) {order.replace('=', '==')} ({second})", statement)


def of_one(mention: Mention, sources: list[str], lookup: Lookup) -> Iterator[FigureOrder]:
    """What one number asserts: the sign of a difference, or that a figure is its column's best."""
    for node in ast.walk(parsed(sources[0])):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
            sides = [str(ast.get_source_segment(sources[0].strip(), one)) for one in (node.left, node.right)]
            if not any(isinstance(one, ast.Constant) for one in (node.left, node.right)):
                ours, theirs = (f"{float(evaluate(side, lookup).value):.4g}" for side in sides)
                yield order_of(mention, sides[0], sides[1], (ours, theirs), lookup)
            break
    addresses = [found[0] for source in sources for found in [ADDRESS.search(source)] if found]
    roles = [one for one in addresses if one.startswith(("greatest(", "least(")) and "column=" not in one]
    rows = [one for one in addresses if one.startswith("printed(")]
    if roles and rows and CUES["extreme"].search(" ".join(mention.sentence.wording)):
        statement = say("{figure} is the greatest of its column", figure=in_short(rows[0]))
        if roles[0].startswith("least("):
            statement = say("{figure} is the least of its column", figure=in_short(rows[0]))
        yield FigureOrder(mention, f"{rows[0]} == {roles[0]}", statement)


def sides_of(holds: str) -> Iterator[tuple[str, str]]:
    """The two sides of each comparison in it."""
    for node in ast.walk(parsed(holds)):
        if isinstance(node, ast.Compare):
            sides = (
                str(ast.get_source_segment(holds.strip(), one)) for one in (node.left, *node.comparators)
            )
            yield from pairwise(sides)


def find_comparisons(sources: Mapping[Mention, list[str]], lookup: Lookup) -> Iterator[FigureOrder]:
    """Two decimals side by side are taken for a comparison. Two counts seldom are one."""
    for _, own in groupby(sources.items(), key=lambda pair: pair[0].sentence):
        quoted = list(own)
        try:
            for mention, its in quoted:
                yield from of_one(mention, its, lookup)
            for (first, ours), (second, theirs) in pairwise(quoted):
                is_alike = first.is_like(second) and first.numeral.places == second.numeral.places
                is_plain = not any(" - " in its[0] for its in (ours, theirs))
                is_counted = first.whole and not stated_direction(first, second)
                if is_alike and is_plain and not is_counted and ours[0] != theirs[0]:
                    yield order_of(
                        first, ours[0], theirs[0], (first.numeral.text, second.numeral.text), lookup
                    )
        except ExpressionError:
            continue  # The lesson's own run does not give it.
