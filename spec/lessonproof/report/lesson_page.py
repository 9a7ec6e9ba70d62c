"""Lessons as a page: what needs their author on top, then their text with every number marked."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, groupby

from markupsafe import Markup

from ..language.text import Language, Text, in_language, printable, say
from ..language.words import guess_language
from ..lesson.model.document import Region
from ..lesson.model.findings import STATES, Finding, Mark, Report, State
from ..lesson.model.questions import Question
from ..lesson.prose.choices import described
from ..lesson.prose.review_answers import forms_for
from ..system.grouping import grouped
from .lesson_text import SEVERITY_NAMES, STATE_NAMES, gravity, verdict
from .marked_text import Insert, as_written, from_markdown
from .rewritten import Rewritten, changes_between
from .rule_table import STATES as RULE_STATES
from .templating import render, with_code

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
    rule: str | None


@dataclass(frozen=True)
class ShownMark:
    """A mark in the reader's language. A claim or a picture has no text."""

    id: str
    mark: Mark
    text: str
    place: str
    source: str


@dataclass(frozen=True)
class ShownPassage:
    """A region, or its lines up to one that has a finding."""

    kind: str
    html: Markup
    stops: list[Stop]


@dataclass(frozen=True)
class ShownQuestion:
    """An open question."""

    written: str
    link: str  # The id of its number in the text.
    doubt: str
    choices: list[tuple[str, str]]  # What it may read, and the source of that.


@dataclass(frozen=True)
class AskedSentence:
    place: str
    html: Markup
    questions: list[ShownQuestion]


@dataclass(frozen=True)
class LessonView:
    report: Report
    verdict: str
    tally: list[tuple[str, str]]  # Each with the part of the page that it counts.
    changes: list[tuple[str, Rewritten]]  # Each with its place.
    sentences: list[AskedSentence]
    stops: list[Stop]
    numbers: dict[State, list[ShownMark]]
    regions: list[tuple[Region, list[ShownPassage]]]


def besides_questions(report: Report) -> list[Finding]:
    """A question is shown as one, with its choices, and not as a finding too."""
    return [finding for finding in report.findings if finding.kind != "question"]


def stops_of(report: Report, language: Language, numbering: Iterator[int]) -> list[Stop]:
    """The findings, the gravest first. Before them come the tasks that a fix has just left."""
    tasks = report.tasks if report.fixing else ()
    entries = [(task, "task", say("needs a person"), None) for task in tasks]
    findings = sorted(besides_questions(report), key=gravity)
    found = [(one, one.severity, SEVERITY_NAMES[one.severity], one.rule) for one in findings]
    return [
        Stop(
            next(numbering),
            style,
            f"{name[language]} {rule}" if rule else name[language],
            one.region.place_of(one.line)[language] if one.region and one.line else "",
            printable(in_language(one.message, language)),
            one.region,
            one.line,
            rule,
        )
        for one, style, name, rule in entries + found
    ]


def number_of(mark: Mark, serial: int, language: Language) -> ShownMark:
    text = place = ""
    if region := mark.region:
        text = region.text[mark.start : mark.end]
        place = region.place_of(region.line_at(mark.start))[language]
    return ShownMark(f"n{serial}", mark, text, place, printable(in_language(mark.detail, language)))


def inserts_for(numbers: Sequence[ShownMark], start: int, end: int, language: Language) -> list[Insert]:
    """`numbers` are in the order of their text. The positions of the result count from `start`."""
    first, last = (bisect_left(numbers, edge, key=lambda one: one.mark.start) for edge in (start, end))
    inserts = []
    for number in numbers[first:last]:
        mark = number.mark
        html = NUMBER.format(state=mark.state, name=STATE_NAMES[mark.state][language], **vars(number))
        inserts.append((mark.start - start, mark.end - start, html))
    return inserts


def listing(
    region: Region, numbers: list[ShownMark], stops: list[Stop], language: Language
) -> list[ShownPassage]:
    """Cuts code or output after each line that has a finding, so that the two are seen together."""
    ends = [*region.breaks, len(region.text)]
    below: dict[int, list[Stop]] = defaultdict(list, {ends[-1]: []})
    for stop in stops:
        row = (stop.line or region.line) - region.line
        below[ends[min(row, len(ends) - 1)]].append(stop)
    passages, start = [], 0
    for end in sorted(below):
        html = as_written(region.text[start:end], inserts_for(numbers, start, end, language))
        passages.append(ShownPassage("listing", html, below[end]))
        start = end + 1
    return passages


def prose(
    region: Region, numbers: list[ShownMark], stops: list[Stop], language: Language, is_markdown: bool
) -> ShownPassage:
    is_heading = region.kind == "heading"
    text = region.text.lstrip("# ") if is_heading else region.text
    inserts = inserts_for(numbers, len(region.text) - len(text), len(region.text), language)
    html = from_markdown(text, inserts, inline=is_heading) if is_markdown else None
    kind = "heading" if is_heading else "markdown" if html else "plain"
    return ShownPassage(kind, html or as_written(text, inserts), stops)


def asked_of(question: Question, link: str, language: Language) -> ShownQuestion:
    choices = [
        (" / ".join(forms_for(question, choice)), printable(in_language(described(choice), language)))
        for choice in question.choices
    ]
    doubt = printable(in_language(question.doubt or "", language))
    return ShownQuestion(question.mention.written, link, doubt, choices)


def sentences_of(report: Report, numbers: list[ShownMark], language: Language) -> Iterator[AskedSentence]:
    ids = {(one.mark.region, one.mark.start): one.id for one in numbers}
    for sentence, own in groupby(report.open_questions, key=lambda one: one.mention.sentence):
        region, start = sentence.region, sentence.start
        asked, inserts = [], []
        for question in own:
            mention = question.mention
            asked.append(asked_of(question, ids.get((region, mention.numeral.start), ""), language))
            bold = Markup("<b>{}</b>").format(mention.written)
            inserts.append((mention.numeral.start - start, mention.end - start, bold))
        place = region.place_of(region.line_at(start + inserts[0][0]))[language]
        yield AskedSentence(place, as_written(region.text[start : sentence.end], inserts), asked)


def changes_of(report: Report, language: Language) -> list[tuple[str, Rewritten]]:
    if not (report.before and report.before.lesson and report.lesson):
        return []
    changes = changes_between(report.before.lesson, report.lesson)
    return [(one.region.place_of(one.line)[language], one) for one in changes]


def tally_of(report: Report, changes: int, language: Language) -> list[tuple[str, str]]:
    severities = Counter(finding.severity for finding in besides_questions(report))
    counts = [
        (say("errors"), severities["error"], "overview"),
        (say("questions"), len(report.open_questions), "questions"),
        (say("needs a person"), len(report.tasks) if report.fixing else 0, "overview"),
        (say("warnings"), severities["warning"], "overview"),
        (say("rewritten"), changes, "rewritten"),
    ]
    return [(f"{name[language]}: {number}", part) for name, number, part in counts if number]


def view_of(report: Report, stops: list[Stop], numbers: list[ShownMark], language: Language) -> LessonView:
    numbers_in = grouped(sorted(numbers, key=lambda one: one.mark.start), lambda one: one.mark.region)
    stops_in = grouped(stops, lambda one: one.region)
    is_markdown = not report.path.lower().endswith(".txt")
    regions = []
    for region in report.lesson.regions if report.lesson else ():
        if region.kind in ("code", "output"):
            passages = listing(region, numbers_in[region], stops_in[region], language)
        else:
            passages = [prose(region, numbers_in[region], stops_in[region], language, is_markdown)]
        regions.append((region, passages))
    by_state = {state: [one for one in numbers if one.mark.state == state] for state in STATES}
    changes = changes_of(report, language)
    tally, sentences = tally_of(report, len(changes), language), list(sentences_of(report, numbers, language))
    return LessonView(report, verdict(report)[language], tally, changes, sentences, stops, by_state, regions)


def statement_of(statement: Text | None, language: Language) -> Markup:
    """A course may state its rules in one language only."""
    if statement is None:
        return Markup()
    written_in = guess_language(statement.en) if statement.en == statement.tr else language
    return Markup('<span lang="{}">{}</span>').format(written_in, with_code(statement[language]))


def urgency(report: Report) -> tuple[bool, bool]:
    """A sort key: failing lessons come first, then those with a warning."""
    return report.ok, all(finding.severity != "warning" for finding in report.findings)


def lesson_page(reports: Sequence[Report], language: Language = "en") -> str:
    stop_numbers, serials = count(1), count(1)
    lessons = []
    for report in sorted(reports, key=urgency):
        numbers = [number_of(mark, next(serials), language) for mark in report.marks]
        lessons.append(view_of(report, stops_of(report, language, stop_numbers), numbers, language))
    return render(
        "lesson.html",
        language,
        lessons=lessons,
        total=sum(len(lesson.stops) for lesson in lessons),
        failed=sum(not report.ok for report in reports),
        rules={one.rule: one.statement for report in reports for one in report.verdicts},
        text=lambda message: printable(in_language(message, language)),
        statement=partial(statement_of, language=language),
        rule_states=RULE_STATES,
        names=STATE_NAMES,
        meanings=MEANINGS,
    )
