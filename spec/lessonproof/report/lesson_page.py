"""The lessons themselves as a page: the findings on top, then the text with every number marked."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from markupsafe import Markup

from ..language.messages import say
from ..language.text import Language, in_language, printable
from ..lesson.document import Region
from ..lesson.findings import STATES, Mark, Report, State
from .lesson_text import SEVERITY_NAMES, STATE_NAMES, gravity, verdict
from .marked_text import Insert, as_written, from_markdown
from .templating import render

MEANINGS = {
    "verified": say("the code prints it, or the ledger computes it"),
    "wrong": say("it differs from what the code or the ledger gives"),
    "errata": say("it is known to be wrong"),
    "carried": say("it rests on a figure from a lesson that is not here"),
    "traced": say("it agrees with the figure that it seems to quote"),
    "unchecked": say("nothing stands behind it, or it was not compared"),
}
NUMBER = Markup('<span class="n {state}" id="{id}" tabindex="-1" title="{name}: {source}">{text}</span>')


@dataclass(frozen=True)
class Stop:
    """A finding, or a task that a fix left. The reader goes from each to the next."""

    number: int
    style: str
    label: str
    place: str
    message: str
    region: Region | None
    line: int | None


@dataclass(frozen=True)
class Number:
    """A mark in the reader's language. A claim or a picture has no text."""

    id: str
    mark: Mark
    text: str
    place: str
    source: str


@dataclass(frozen=True)
class Passage:
    """A region, or its lines up to one that has a finding."""

    kind: str
    html: Markup
    stops: list[Stop]


@dataclass(frozen=True)
class LessonView:
    report: Report
    verdict: str
    stops: list[Stop]
    numbers: dict[State, list[Number]]
    regions: list[tuple[Region, list[Passage]]]


def place_of(line: int | None, cell: int | None, language: Language) -> str:
    if cell:
        return say("cell {cell}, line {line}", cell=cell, line=line or 1)[language]
    return say("line {line}", line=line)[language] if line else ""


def stops_of(report: Report, language: Language, numbering: Iterator[int]) -> list[Stop]:
    """The gravest first. What a fix left comes before all else, as the author has just asked for it."""
    tasks = report.tasks if report.fixing else ()
    entries = [(task, "task", say("needs a person"), None) for task in tasks]
    findings = sorted(report.findings, key=gravity)
    found = [(one, one.severity, SEVERITY_NAMES[one.severity], one.rule) for one in findings]
    return [
        Stop(
            next(numbering),
            style,
            f"{name[language]} {rule}" if rule else name[language],
            place_of(one.line, one.cell, language),
            printable(in_language(one.message, language)),
            one.region,
            one.line,
        )
        for one, style, name, rule in entries + found
    ]


def number_of(mark: Mark, serial: int, language: Language) -> Number:
    text = place = ""
    if region := mark.region:
        text = region.text[mark.start : mark.end]
        place = place_of(region.line_at(mark.start), region.cell, language)
    return Number(f"n{serial}", mark, text, place, printable(in_language(mark.detail, language)))


def inserts_for(numbers: Sequence[Number], start: int, end: int, language: Language) -> list[Insert]:
    """`numbers` are in the order of their text. The positions of the result count from `start`."""
    first, last = (bisect_left(numbers, edge, key=lambda one: one.mark.start) for edge in (start, end))
    inserts = []
    for number in numbers[first:last]:
        mark = number.mark
        html = NUMBER.format(state=mark.state, name=STATE_NAMES[mark.state][language], **vars(number))
        inserts.append((mark.start - start, mark.end - start, html))
    return inserts


def listing(region: Region, numbers: list[Number], stops: list[Stop], language: Language) -> list[Passage]:
    """Code or output is cut after each line that has a finding, so that the two are seen together."""
    ends = [*region.breaks, len(region.text)]
    below: dict[int, list[Stop]] = defaultdict(list, {ends[-1]: []})
    for stop in stops:
        row = (stop.line or region.line) - region.line
        below[ends[min(row, len(ends) - 1)]].append(stop)
    passages, start = [], 0
    for end in sorted(below):
        html = as_written(region.text[start:end], inserts_for(numbers, start, end, language))
        passages.append(Passage("listing", html, below[end]))
        start = end + 1
    return passages


def prose(
    region: Region, numbers: list[Number], stops: list[Stop], language: Language, is_markdown: bool
) -> Passage:
    is_heading = region.kind == "heading"
    text = region.text.lstrip("# ") if is_heading else region.text
    inserts = inserts_for(numbers, len(region.text) - len(text), len(region.text), language)
    html = from_markdown(text, inserts, inline=is_heading) if is_markdown else None
    kind = "heading" if is_heading else "markdown" if html else "plain"
    return Passage(kind, html or as_written(text, inserts), stops)


def view_of(report: Report, stops: list[Stop], numbers: list[Number], language: Language) -> LessonView:
    numbers_in, stops_in = defaultdict(list), defaultdict(list)
    for number in sorted(numbers, key=lambda one: one.mark.start):
        numbers_in[number.mark.region].append(number)
    for stop in stops:
        stops_in[stop.region].append(stop)
    is_markdown = not report.path.lower().endswith(".txt")
    regions = []
    for region in report.lesson.regions if report.lesson else ():
        if region.kind in ("code", "output"):
            passages = listing(region, numbers_in[region], stops_in[region], language)
        else:
            passages = [prose(region, numbers_in[region], stops_in[region], language, is_markdown)]
        regions.append((region, passages))
    by_state = {state: [one for one in numbers if one.mark.state == state] for state in STATES}
    return LessonView(report, verdict(report)[language], stops, by_state, regions)


def lesson_page(reports: Sequence[Report], language: Language = "en") -> str:
    stop_numbers, serials = count(1), count(1)
    lessons = []
    for report in reports:
        numbers = [number_of(mark, next(serials), language) for mark in report.marks]
        lessons.append(view_of(report, stops_of(report, language, stop_numbers), numbers, language))
    total = sum(len(lesson.stops) for lesson in lessons)
    return render("lesson.html", language, lessons=lessons, total=total, names=STATE_NAMES, meanings=MEANINGS)
