"""Drafts the ledger of a new lesson. A match of values is a guess, so the ledger is marked as a draft."""

import keyword
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations
from typing import Any

import tomlkit

from ...language.numerals import Numeral, find_numerals
from ...language.text import Language, shorten
from ...language.words import find_words
from ...pack.expressions import FUNCTIONS, exact
from ..document import Lesson, Region
from ..execution.runner import Run
from ..execution.wire import Observation
from .trace import scale_of, stands_for

NEARBY = 12  # Differences and ratios are sought among this many of the figures last mentioned.
HEADER = """A draft. Each `is` is only a match of values: read it, and bind the numbers that have none.
Then delete `draft`, and the bound numbers count as verified instead of traced."""


@dataclass
class Figure:
    name: str
    value: Fraction
    variable: str | None  # None for a printed value.
    entry: dict[str, Any] | None = None
    used: bool = False


class Drafter:
    def __init__(self, run: Run, observation: Observation, language: Language) -> None:
        self.language = language
        self.taken = set(FUNCTIONS) | set(keyword.kwlist) | {"carried"}
        # Plain variables first: they are the likeliest to be what the prose means.
        variables = sorted(
            observation.survey.items(), key=lambda item: (item[0].count("["), len(item[0]) < 2)
        )
        self.variables = [
            Figure(self.name(source), Fraction(exact(value)), source) for source, value in variables
        ]
        self.printed: dict[int, list[Figure]] = {}
        self.outputs: list[dict[str, Any]] = []
        self.recent: list[Figure] = []
        for index, result in enumerate(run.results):
            entries = []
            for place, numeral in enumerate(find_numerals(result.text, "code"), start=1):
                entries.append({"says": numeral.text})
                figure = Figure(f"printed.block{index + 1}.n{place}", numeral.value, None, entries[-1])
                # A variable has the digits that printing rounded away.
                behind = next(
                    (own for own in self.variables if numeral.places > 1 and numeral.fits(own.value)), None
                )
                self.printed.setdefault(index, []).append(behind or figure)
            if entries:
                self.outputs.append({"id": f"block{index + 1}", "numbers": entries})

    def name(self, source: str) -> str:
        ascii_only = (
            unicodedata.normalize("NFKD", source.replace("ı", "i")).encode("ascii", "ignore").decode()
        )
        name = re.sub(r"\W+", "_", ascii_only).strip("_").lower()
        while name in self.taken or not name[:1].isalpha():
            name = f"own_{name}"
        self.taken.add(name)
        return name

    def use(self, *figures: Figure) -> None:
        for figure in figures:
            figure.used = True
            if figure.entry:
                figure.entry["defines"] = figure.name
            self.recent = [figure, *(other for other in self.recent if other is not figure)][:NEARBY]

    def direct(self, numeral: Numeral, scale: int, blocks_before: int) -> str | None:
        by_distance = sorted(
            self.printed, key=lambda index: (index >= blocks_before, abs(index - blocks_before))
        )
        named = [figure for figure in self.variables if "[" not in (figure.variable or "")]
        printed = [figure for index in by_distance for figure in self.printed[index]]
        for figure in [*named, *printed, *self.variables]:
            for by in dict.fromkeys([scale, 1]):
                if stands_for(numeral, figure.value, by):
                    self.use(figure)
                    return figure.name if by == 1 else f"{by} * {figure.name}"
        return None

    def derived(self, numeral: Numeral, scale: int, blocks_before: int) -> str | None:
        pool = self.recent + self.printed.get(blocks_before - 1, [])[-NEARBY:]
        for operator in "-/":
            for first, second in sorted(permutations(range(len(pool)), 2), key=sum):
                a, b = pool[first], pool[second]
                if not b.value or a.value == b.value:
                    continue
                value = a.value - b.value if operator == "-" else a.value / b.value
                # Points of accuracy are hundredths too, though no percent sign says so.
                for by in [scale, 100] if operator == "-" and numeral.places else [scale]:
                    if stands_for(numeral, value, by):
                        self.use(b, a)
                        expression = f"{a.name} {operator} {b.name}"
                        return expression if by == 1 else f"{by} * ({expression})"
        return None

    def paragraph(self, region: Region, blocks_before: int) -> list[dict[str, Any]]:
        numerals = [
            (numeral, scale_of(region, numeral)) for numeral in find_numerals(region.readable, self.language)
        ]
        direct = [self.direct(numeral, scale, blocks_before) for numeral, scale in numerals]
        entries: dict[int, dict[str, Any]] = {}
        for (numeral, scale), expression in zip(numerals, direct):
            expression = expression or self.derived(numeral, scale, blocks_before)
            entries[numeral.start] = {"says": numeral.text} | ({"is": expression} if expression else {})
        for word in find_words(region.readable, self.language):
            if (
                word.value > 2 and not word.doubtful and word.following
            ):  # Smaller ones are mostly figures of speech.
                entries[word.start] = {"word": word.value, "of": word.following}
        return [entry for _, entry in sorted(entries.items())]

    def paragraphs(self, lesson: Lesson) -> Iterator[dict[str, Any]]:
        blocks = count = 0
        for region in lesson.regions:
            blocks += region.kind == "code"
            if region.kind in ("heading", "prose") and (numbers := self.paragraph(region, blocks)):
                count += 1
                yield {"id": f"p{count}", "numbers": numbers}


def as_tables(passages: list[dict[str, Any]]) -> Any:
    tables = tomlkit.aot()
    for passage in passages:
        numbers = tomlkit.array().multiline(True)
        for entry in passage["numbers"]:
            numbers.append(tomlkit.inline_table())
            numbers[-1].update(entry)
        tables.append({"id": passage["id"], "numbers": numbers})
    return tables


def draft_ledger(
    lesson: Lesson, run: Run, observation: Observation, language: Language
) -> tuple[str, int, int]:
    """The ledger's text, how many numbers it binds, and how many it lists."""
    drafter = Drafter(run, observation, language)
    paragraphs = list(drafter.paragraphs(lesson))
    document = tomlkit.document()
    for line in HEADER.split("\n"):
        document.add(tomlkit.comment(line))
    document.update({"format": 1, "draft": True, "title": shorten(lesson.title, 120), "language": language})
    document["variables"] = {figure.name: figure.variable for figure in drafter.variables if figure.used}
    if any("defines" in entry for block in drafter.outputs for entry in block["numbers"]):
        document["output"] = as_tables(drafter.outputs)
    if paragraphs:
        document["paragraph"] = as_tables(paragraphs)
    entries = [entry for paragraph in paragraphs for entry in paragraph["numbers"]]
    return tomlkit.dumps(document), sum("is" in entry for entry in entries), len(entries)
