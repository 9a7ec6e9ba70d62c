"""Binds the numerals of a lesson's prose to its ledger."""

from collections import defaultdict

from ...language.numerals import Numeral, find_numerals
from ...language.text import Language
from ...pack.expressions import Lookup
from ...pack.schema import Ledger
from ..document import Lesson, Span
from ..findings import Kind, Mark, Report
from .binding import Bound, bind, pair_up
from .listed_words import match_words

Homes = dict[str, list[Span]]  # Where each paragraph of the ledger stands in the lesson.


def record(report: Report, kind: Kind, span: Span, written: Numeral, bound: Bound, draft: bool) -> None:
    verdict = bound.judge(written)
    state = "traced" if draft and verdict.state == "verified" else verdict.state
    report.marks.append(Mark(kind, state, verdict.detail, span, written.start, written.end, verdict.right))
    if finding := bound.finding(written, verdict):
        report.say(*finding, span, written.start)


def judge_prose(report: Report, lesson: Lesson, ledger: Ledger, language: Language, lookup: Lookup) -> Homes:
    spans = lesson.prose
    passages = [bind(paragraph, language, lookup) for paragraph in ledger.paragraphs]
    found = [list(find_numerals(span.readable, language)) for span in spans]
    homes: Homes = defaultdict(list)
    paired = pair_up([span.readable for span in spans], found, passages)
    placed = {id(bound) for entries in paired for bound in entries}
    spare = {
        b.says.value: b.passage
        for passage in passages
        for b in passage
        if b.entry.says and id(b) not in placed
    }
    for span, numerals, entries in zip(spans, found, paired):
        for numeral, bound in zip(numerals, entries):
            if bound:
                record(report, "numerals", span, numeral, bound, ledger.draft)
                homes[bound.passage] += [] if span in homes[bound.passage] else [span]
            else:
                detail = "bound to nothing in the ledger"
                report.marks.append(Mark("numerals", "unchecked", detail, span, numeral.start, numeral.end))
                advice = f'list it as {{ says = "{numeral.text}", is = "..." }}'
                if numeral.value in spare:
                    advice = f"its paragraph `{spare[numeral.value]}` has it in another order"
                report.say("error", f"{numeral.text} is {detail}; {advice}", span, numeral.start)
    for bound, home, written in match_words(spans, passages, homes, language):
        if home and written:
            record(report, "words", home, written, bound, ledger.draft)
        elif home:
            report.say(
                "warning", f"the number word for {bound.says.text} is no longer in this paragraph", home
            )
    for paragraph in ledger.paragraphs:
        if paragraph.numbers and not homes[paragraph.id]:
            report.say("note", f"the ledger's paragraph `{paragraph.id}` is no longer in the lesson")
    return homes
