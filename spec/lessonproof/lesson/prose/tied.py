"""Judges the numbers that no ledger binds, by the figures that they are tied to."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from ...language.messages import say
from ...language.numerals import find_numerals
from ...language.text import Language, Text
from ...pack.ledger import Question
from ..document import Lesson, Region, Rewrite
from ..figures.figure import Stage
from ..figures.index import Index
from ..findings import Kind, Mark, Severity, State, Step, Task, finding_at
from ..ties.review import Remark, Review, review
from ..ties.verdicts import Standing, Verdict
from ..wording.mentions import Mention, Paragraph, find_mentions
from ..wording.spelling import end_of, written
from .pending import still_open

NO_RESULT = re.compile(r"\S*[ \xa0]?<!--\s*(?:no result|sonuç değil)\s*-->", re.IGNORECASE)
STATES: dict[Standing, State] = {"traced": "traced", "stale": "wrong", "unsure": "wrong"}
SEVERITIES: dict[Standing, Severity] = {
    "stale": "error",
    "unsure": "error",
    "suspect": "warning",
    "doubted": "warning",
}
Place = tuple[Region, int]


class Prose:
    """A lesson's paragraphs and their numbers, and the way back from a number to its region."""

    def __init__(self, lesson: Lesson, language: Language) -> None:
        self.language = language
        self.paragraphs = dict(paragraphs_of(lesson, language))
        self.regions = {paragraph: region for region, paragraph in self.paragraphs.items()}
        self.mentions = [one for paragraph in self.regions for one in mentions_of(paragraph, language)]

    def place(self, mention: Mention) -> Place:
        return self.regions[mention.paragraph], mention.numeral.start

    def is_marked(self, mention: Mention) -> bool:
        """Whether its author says that it is no result."""
        text = self.regions[mention.paragraph].text
        marker = "<!--" in text and NO_RESULT.match(text, mention.numeral.end)
        return bool(marker and not re.search("[0-9]", marker[0]))

    def review(self, stages: Sequence[Stage], elsewhere: Callable[[], Index] | None = None) -> Review:
        return review([one for one in self.mentions if not self.is_marked(one)], stages, elsewhere)


@lru_cache(maxsize=1024)
def paragraph_for(text: str, blocks: int, follows_block: bool, groups: bool, occurrence: int) -> Paragraph:
    """Under `--watch`, a paragraph that was not edited is the same one, and its words are not read again."""
    return Paragraph(text, blocks, follows_block, groups)


mentions_of = lru_cache(maxsize=1024)(find_mentions)


def paragraphs_of(lesson: Lesson, language: Language) -> Iterator[tuple[Region, Paragraph]]:
    numerals = (numeral for region in lesson.prose for numeral in find_numerals(region.readable, language))
    groups_thousands = any(numeral.grouped for numeral in numerals)
    blocks, follows_block = 0, False
    seen: Counter[str] = Counter()
    starts = {block.code for block in lesson.blocks}
    for region in lesson.regions:
        if region in starts:
            blocks, follows_block = blocks + 1, True
        elif region.kind in ("heading", "prose"):
            follows_block &= region.kind != "heading"
            seen[region.readable] += 1
            yield (
                region,
                paragraph_for(
                    region.readable, blocks, follows_block, groups_thousands, seen[region.readable]
                ),
            )


def as_of(then: Prose, old: Review, new: Review) -> Review:
    """Of the verdicts by an earlier version's figures and by today's, the one that fits each number's age."""
    before: dict[str, set[str]] = {}
    for mention in then.mentions:
        before.setdefault(mention.wording, set()).add(mention.numeral.text)
    texts = {mention.numeral.text for mention in then.mentions}

    def is_old(today: Verdict) -> bool:
        mention = today.mention
        if mention.wording in before:
            return mention.numeral.text in before[mention.wording]
        return mention.numeral.text in texts and today.standing not in ("traced", "stale")

    aged = {verdict.mention for verdict in new.verdicts if is_old(verdict)}
    verdicts = [past if past.mention in aged else today for past, today in zip(old.verdicts, new.verdicts)]
    remarks = [*new.remarks, *(one for one in old.remarks if one.turned and one.mention in aged)]
    return replace(old, verdicts=verdicts, remarks=remarks)


@dataclass(frozen=True)
class Ties:
    """What the ties say of a lesson's prose, as findings."""

    prose: Prose
    verdicts: dict[Mention, Verdict]
    remarks: Sequence[Remark]
    questions: dict[Mention, Question]  # Those that an earlier fix left about a number.
    wordings: dict[Mention, Question]  # And about a sentence.
    moved: bool
    reached: int  # Prose after this many blocks speaks of code that did not run.

    def judge(self, mention: Mention) -> Step:
        region, start = self.prose.place(mention)
        kind: Kind = "words" if mention.word else "numerals"
        verdict = self.verdicts.get(mention) or Verdict(mention, "plain", say("it is no result"))
        if question := self.questions.get(mention):
            state: State = "wrong" if question.severity == "error" else "unchecked"
            yield Mark(kind, state, question.why, region, start, mention.numeral.end)
            yield from self.ask(mention, question)
            return
        if mention.paragraph.blocks_before > self.reached and verdict.standing in (
            "traced",
            "doubted",
            "plain",
        ):
            verdict = Verdict(mention, "plain", say("not reached"))
        if not mention.word or verdict.standing not in ("plain", "traced"):
            yield Mark(
                kind,
                STATES.get(verdict.standing, "unchecked"),
                verdict.message,
                region,
                start,
                mention.numeral.end,
            )
        if verdict.standing not in SEVERITIES:
            return
        severity = SEVERITIES[verdict.standing]
        if verdict.standing in ("unsure", "suspect"):
            yield from self.ask(mention, question_about(mention, severity, verdict.message))
            return
        yield finding_at(severity, verdict.message, region, start)
        if verdict.replacement:
            yield Rewrite(region, start, end_of(mention), verdict.replacement)
        elif self.moved:  # Among the new figures it might find a source by chance.
            yield question_about(mention, severity, verdict.message)

    def ask(self, mention: Mention, question: Question) -> Step:
        region, start = self.prose.place(mention)
        yield finding_at(question.severity, question.why, region, start)
        yield question
        if question.says:
            yield Task(say("decide what {written} should say", written=written(mention)), region, start)
        else:
            yield Task(say("see that the words of this sentence still hold"), region, start)

    def judge_wording(self) -> Step:
        for mention, question in self.wordings.items():
            yield from self.ask(mention, question)
        for remark in self.remarks:
            verdict = self.verdicts.get(remark.mention)
            if remark.turned:
                question = Question(sentence=remark.mention.wording, severity="warning", why=remark.message)
                yield from self.ask(remark.mention, question)
            elif not (verdict and verdict.replacement):
                yield finding_at("warning", remark.message, *self.prose.place(remark.mention))


def question_about(mention: Mention, severity: Severity, why: Text) -> Question:
    return Question(says=mention.numeral.text, sentence=mention.wording, severity=severity, why=why)


def ties_of(prose: Prose, found: Review, pending: Sequence[Question], reached: int) -> Ties:
    left = list(still_open(pending, prose.mentions))
    return Ties(
        prose,
        {verdict.mention: verdict for verdict in found.verdicts},
        found.remarks,
        {mention: question for mention, question in left if question.says},
        {mention: question for mention, question in left if not question.says},
        found.moved,
        reached,
    )
