"""Binds the numerals of a lesson's prose to its ledger."""

import re
from collections import defaultdict

from ...language.numerals import Numeral, find_numerals
from ...language.text import Language
from ...pack.expressions import Lookup
from ...pack.schema import Ledger
from ..document import Lesson, Region, Rewrite
from ..findings import Finding, Kind, Mark, Step, Task, finding_at
from .binding import Bound, bind, pair_up
from .claims import judge_claim
from .listed_words import match_words

Homes = dict[str, list[Region]]  # Where each paragraph of the ledger stands in the lesson.


def spoken_ending(numeral: str) -> str:
    """The digits that a Turkish suffix agrees with."""
    found = re.search(r"[1-9]0*$|0$", re.sub(r"\.(?=\d{3}\b)", "", numeral))
    return found[0] if found else ""


def record(kind: Kind, region: Region, written: Numeral, bound: Bound, draft: bool) -> Step:
    verdict = bound.judge(written)
    state = "traced" if draft and verdict.state == "verified" else verdict.state
    yield Mark(kind, state, verdict.detail, region, written.start, written.end)
    if finding := bound.finding(written, verdict):
        yield finding_at(*finding, region, written.start)
    if verdict.right and kind == "words":
        yield Task(f"write the number word '{written.text}' as {verdict.right}", region, written.start)
    elif verdict.right:
        yield Rewrite(region, written.start, written.end, verdict.right)
        suffix = re.match(r"[*_`]*['’ʼ]\w+", region.text[written.end :])
        if suffix and spoken_ending(written.text) != spoken_ending(verdict.right):
            yield Task(f"the suffix of {verdict.right}{suffix[0]} may no longer agree", region, written.start)


def judge_prose(lesson: Lesson, ledger: Ledger, language: Language, lookup: Lookup) -> Step:
    regions = lesson.prose
    passages = [bind(paragraph, language, lookup) for paragraph in ledger.paragraphs]
    found = [list(find_numerals(region.readable, language)) for region in regions]
    homes: Homes = defaultdict(list)
    paired = pair_up([region.readable for region in regions], found, passages)
    placed = {id(bound) for entries in paired for bound in entries}
    spare = {
        b.says.value: b.passage
        for passage in passages
        for b in passage
        if b.entry.says and id(b) not in placed
    }
    for region, numerals, entries in zip(regions, found, paired):
        for numeral, bound in zip(numerals, entries):
            if bound:
                yield from record("numerals", region, numeral, bound, ledger.draft)
                homes[bound.passage] += [] if region in homes[bound.passage] else [region]
            else:
                detail = "bound to nothing in the ledger"
                yield Mark("numerals", "unchecked", detail, region, numeral.start, numeral.end)
                advice = f'list it as {{ says = "{numeral.text}", is = "..." }}'
                if numeral.value in spare:
                    advice = f"its paragraph `{spare[numeral.value]}` has it in another order"
                yield finding_at("error", f"{numeral.text} is {detail}; {advice}", region, numeral.start)
    for bound, home, written in match_words(regions, passages, homes, language):
        if home and written:
            yield from record("words", home, written, bound, ledger.draft)
        elif home:
            yield finding_at(
                "warning", f"the number word for {bound.says.text} is no longer in this paragraph", home
            )
    for paragraph in ledger.paragraphs:
        if paragraph.numbers and not homes[paragraph.id]:
            yield Finding("note", f"the ledger's paragraph `{paragraph.id}` is no longer in the lesson")
    for claim in ledger.claims:
        places = [homes[paragraph][0] for paragraph in claim.paragraphs if homes[paragraph]]
        yield from judge_claim(claim, lookup, places)
