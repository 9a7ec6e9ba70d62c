"""Drafts a lesson's ledger, or adds to one and keeps all that it holds, comments too."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import tomlkit
from tomlkit.items import AoT

from ...language.messages import say
from ...language.text import Language, shorten
from ...pack.expressions import Lookup
from ...pack.ledger import Ledger
from ..document import Lesson, Region
from ..figures.stages import stages_of
from ..run.runner import Run
from .binding import Bound
from .listed import Listed, find_listing
from .printed import printed_entries
from .proposals import Proposer, Source
from .tied import Prose


@dataclass(frozen=True)
class Adopted:
    text: str
    added: int  # Entries for prose numbers,
    proposed: int  # and those of them that have an expression.
    spare: int  # Entries that stand for no number any more.


def empty_ledger(lesson: Lesson, language: Language, pack: str) -> str:
    header = say(
        "A draft. Each `is` is only a proposal: read it, and bind the numbers that have none.\n"
        "Then delete `draft`, and the bound numbers count as verified instead of traced."
    )
    keys = {
        "format": 1,
        "draft": True,
        "title": shorten(lesson.title, 120),
        "language": language,
        "pack": pack,
    }
    return "".join(f"# {line}\n" for line in header[language].split("\n")) + tomlkit.dumps(keys)


def inline(keys: dict[str, Any]) -> Any:
    table = tomlkit.inline_table()
    table.update(keys)
    return table


class Passages:
    """The ledger's paragraphs or outputs, as TOML that can be changed in place."""

    def __init__(self, document: Any, key: str, prefix: str) -> None:
        self.document, self.key = document, key
        self.by_id = {table["id"]: table for table in document.get(key, [])}
        self.free_ids = (name for number in count(1) if (name := f"{prefix}{number}") not in self.by_id)

    def entry(self, bound: Bound) -> Any:
        return self.by_id[bound.passage]["numbers"][bound.place]

    def insert(self, passage: str, place: int, entry: dict[str, Any]) -> None:
        numbers = self.by_id[passage]["numbers"]
        numbers.insert(place, entry if isinstance(numbers, AoT) else inline(entry))

    def append(self, entries: Sequence[dict[str, Any]]) -> None:
        numbers = tomlkit.array().multiline(True)
        numbers.extend(map(inline, entries))
        if self.key not in self.document:
            self.document.add(tomlkit.nl())
            self.document[self.key] = tomlkit.aot()
        tables, passage = self.document[self.key], {"id": next(self.free_ids), "numbers": numbers}
        tables.append(passage if isinstance(tables, AoT) else inline(passage))


def known_sources(ledger: Ledger, printed: list[list[Bound | None]]) -> Iterator[tuple[Source, str]]:
    yield from ((expression, name) for name, expression in ledger.variables.items())
    for block, entries in enumerate(printed):
        for place, bound in enumerate(entries):
            if bound and bound.entry.defines:
                yield (block, place), bound.entry.defines


def define_sources(document: Any, proposer: Proposer, printed: list[list[Bound | None]]) -> None:
    """Once one printed figure is named, every output is listed: together they tell which block is which."""
    for source, variable in proposer.used.items():
        if isinstance(source, str) and variable not in document.get("variables", {}):
            document.setdefault("variables", {})[variable] = source
    if all(isinstance(source, str) for source in proposer.used) and "output" not in document:
        return
    outputs = Passages(document, "output", "block")
    for block, (numerals, entries) in enumerate(zip(proposer.printed, printed)):
        fresh = []
        for place, (numeral, bound) in enumerate(zip(numerals, entries)):
            name = proposer.used.get((block, place))
            if bound is None:
                fresh.append({"says": numeral.text} | ({"defines": name} if name else {}))
                continue
            if name and not bound.entry.defines:
                outputs.entry(bound)["defines"] = name
            if bound.entry.expression is None and bound.says.value != numeral.value:
                outputs.entry(bound)["says"] = numeral.text
        if fresh:
            outputs.append(fresh)


def renew(entry: Any, number: Listed, bound: Bound) -> None:
    """Takes down a number as it now stands, unless its expression says that it is wrong."""
    written = number.written
    if written.value == bound.says.value or bound.entry.erratum:
        return
    if bound.derivation is None or bound.judge(written).state != "wrong":
        entry["says" if bound.entry.says else "word"] = (
            written.text if bound.entry.says else int(written.value)
        )


def add_entries(
    paragraphs: Passages, numbers: list[Listed], fresh: dict[Region, dict[int, dict[str, Any]]]
) -> None:
    """A new entry follows the one before it in its paragraph. A paragraph that has none is added whole."""
    listed: dict[Region, dict[int, Bound]] = defaultdict(dict)
    for number in numbers:
        if number.bound:
            listed[number.region][number.written.start] = number.bound
    insertions = []
    for region, entries in fresh.items():
        if not listed[region]:
            paragraphs.append([entry for _, entry in sorted(entries.items())])
            continue
        for start, entry in entries.items():
            earlier = max((other for other in listed[region] if other < start), default=None)
            beside = listed[region][min(listed[region]) if earlier is None else earlier]
            insertions.append((beside.place + (earlier is not None), start, beside.passage, entry))
    for place, _, passage, entry in sorted(insertions, key=lambda one: one[:2], reverse=True):
        paragraphs.insert(passage, place, entry)


def extend_ledger(
    text: str, ledger: Ledger, lookup: Lookup, reserved: set[str], lesson: Lesson, run: Run, prose: Prose
) -> Adopted:
    """`text` is the ledger's file, and `reserved` are the names that its pack gives."""
    document = tomlkit.parse(text)
    paragraphs = Passages(document, "paragraph", "p")
    listing, printed = (
        find_listing(lesson, ledger, prose.language, lookup),
        printed_entries(run, ledger, None),
    )
    stages = stages_of(lesson, run)
    proposer = Proposer(stages, reserved, dict(known_sources(ledger, printed)))
    fresh: dict[Region, dict[int, dict[str, Any]]] = defaultdict(dict)
    for number in listing.numbers:
        if number.bound:
            renew(paragraphs.entry(number.bound), number, number.bound)
        else:
            fresh[number.region][number.written.start] = {"says": number.written.text}
    known = {(number.region, number.written.start) for number in listing.numbers if number.bound}
    for tie in prose.review(stages).ties:
        (region, start), word = prose.place(tie.mention), tie.mention.word
        if (region, start) not in known and (expression := proposer.propose(tie)):
            entry = {"word": word.value, "of": word.following} if word else fresh[region][start]
            fresh[region][start] = entry | {"is": expression} | ({} if ledger.draft else {"draft": True})
    define_sources(document, proposer, printed)
    add_entries(
        paragraphs, listing.numbers, {region: fresh[region] for region in lesson.prose if region in fresh}
    )
    entries = [entry for own in fresh.values() for entry in own.values()]
    return Adopted(
        tomlkit.dumps(document), len(entries), sum("is" in entry for entry in entries), len(listing.spare)
    )
