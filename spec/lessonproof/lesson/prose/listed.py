"""Binds the numbers of a lesson's prose to its ledger. What the ledger leaves open falls to the ties."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from ...language.messages import say
from ...language.numerals import Numeral, find_numerals, parse_numeral
from ...language.text import Language
from ...pack.expressions import Lookup
from ...pack.ledger import Ledger
from ..document import Lesson, Region, Rewrite
from ..findings import Finding, Kind, Mark, Step, Task, finding_at
from ..wording.mentions import Mention, find_mentions
from ..wording.spelling import end_of, in_letters, with_ending
from .binding import Bound, bind, pair_up
from .claims import judge_claim, places_of_wording
from .listed_words import match_words
from .tied import Prose, Ties


@dataclass(frozen=True)
class Listed:
    """A number of the lesson, and its entry if the ledger has one."""

    kind: Kind
    region: Region
    written: Numeral
    bound: Bound | None


@dataclass(frozen=True)
class Listing:
    numbers: list[Listed]
    homes: dict[str, list[Region]]  # Where each paragraph of the ledger stands in the lesson.
    spare: list[Bound]  # The entries that no number stands for.


def find_listing(lesson: Lesson, ledger: Ledger, language: Language, lookup: Lookup) -> Listing:
    regions = lesson.prose
    passages = [bind(paragraph, language, lookup) for paragraph in ledger.paragraphs]
    found = [list(find_numerals(region.readable, language)) for region in regions]
    paired = pair_up([region.readable for region in regions], found, passages)
    homes: dict[str, list[Region]] = defaultdict(list)
    numbers = []
    for region, numerals, entries in zip(regions, found, paired):
        numbers += [Listed("numerals", region, numeral, bound) for numeral, bound in zip(numerals, entries)]
        for passage in dict.fromkeys(bound.passage for bound in entries if bound):
            homes[passage].append(region)
    for bound, home, written in match_words(regions, passages, homes, language):
        if home and written:
            numbers.append(Listed("words", home, written, bound))
    placed = {id(number.bound) for number in numbers}
    return Listing(
        numbers, homes, [bound for passage in passages for bound in passage if id(bound) not in placed]
    )


class Judge:
    def __init__(self, ledger: Ledger, prose: Prose, ties: Callable[[], Ties]) -> None:
        """The ties are only worked out if some number needs them."""
        self.ledger, self.prose, self.ties = ledger, prose, ties
        self.mentions = {prose.place(mention): mention for mention in prose.mentions}
        self.lists_all = bool(ledger.paragraphs) and not ledger.partial

    def mention(self, number: Listed) -> Mention | None:
        start = number.written.start
        if (number.region, start) in self.mentions:
            return self.mentions[number.region, start]
        doubtful = find_mentions(self.prose.paragraphs[number.region], self.prose.language, doubtful=True)
        return next((mention for mention in doubtful if mention.numeral.start == start), None)

    def unlisted(self, number: Listed, spare: dict[Fraction, str]) -> Step:
        region, written, mention = number.region, number.written, self.mention(number)
        if mention and (not self.lists_all or self.prose.is_marked(mention)):
            yield from self.ties().judge(mention)
            return
        yield Mark(
            "numerals", "unchecked", say("bound to nothing in the ledger"), region, written.start, written.end
        )
        advice = say("`lessonproof adopt --update` lists it")
        if written.value in spare:
            advice = say("its paragraph `{id}` has it in another order", id=spare[written.value])
        message = say("{text} is bound to nothing in the ledger; {advice}", text=written.text, advice=advice)
        yield finding_at("error", message, region, written.start)

    def listed(self, number: Listed, bound: Bound) -> Step:
        region, written, mention = number.region, number.written, self.mention(number)
        if not bound.entry.result or (mention and self.prose.is_marked(mention)):
            yield Mark(number.kind, "unchecked", say("it is no result"), region, written.start, written.end)
            return
        if mention and bound.derivation is None and self.ties_decide(mention, bound):
            yield from self.ties().judge(mention)
            return
        is_draft = self.ledger.draft or bound.entry.draft
        ruling = bound.judge(written)
        state = "traced" if is_draft and ruling.state == "verified" else ruling.state
        yield Mark(number.kind, state, ruling.detail, region, written.start, written.end)
        if finding := bound.finding(written, ruling):
            yield finding_at(*finding, region, written.start)
        if ruling.right:
            yield self.correction(number, mention, ruling.right, is_draft)

    def ties_decide(self, mention: Mention, bound: Bound) -> bool:
        """Of a number that is listed with no expression, and so can only be seen to change."""
        ties = self.ties()
        standing = ties.verdicts[mention].standing if mention in ties.verdicts else "plain"
        if mention in ties.questions or standing in ("stale", "unsure"):
            return True
        if mention.numeral.value == bound.says.value:
            return standing == "suspect" or (standing == "traced" and not mention.word)
        return standing == "traced"

    def correction(
        self, number: Listed, mention: Mention | None, right: str, is_draft: bool
    ) -> Rewrite | Task:
        region, written = number.region, number.written
        value = parse_numeral(right, self.prose.language)
        forms = []
        if mention and value and (not is_draft or self.ties_allow(mention, value.value)):
            forms = in_letters(mention, value.value) if mention.word else with_ending(mention, right)
        if mention and len(forms) == 1:
            return Rewrite(region, written.start, end_of(mention), forms[0])
        choices = " / ".join(forms) or right
        return Task(
            say("decide whether {written} should say {right}", written=written.text, right=choices),
            region,
            written.start,
        )

    def ties_allow(self, mention: Mention, value: Fraction) -> bool:
        """A draft's binding may be a chance match, so it is not enough to rewrite a number."""
        verdict = self.ties().verdicts.get(mention)
        if verdict is None or verdict.standing in ("unsure", "traced"):
            return False
        return verdict.value == value if verdict.standing == "stale" else mention.digits >= 3


def judge_prose(
    lesson: Lesson, ledger: Ledger, lookup: Lookup, prose: Prose, ties: Callable[[], Ties]
) -> Step:
    listing = find_listing(lesson, ledger, prose.language, lookup)
    judge, homes = Judge(ledger, prose, ties), listing.homes
    spare = {bound.says.value: bound.passage for bound in listing.spare if bound.entry.says}
    for number in listing.numbers:
        yield from judge.listed(number, number.bound) if number.bound else judge.unlisted(number, spare)
    if ledger.draft or not judge.lists_all:
        listed = {(number.region, number.written.start) for number in listing.numbers}
        for place, mention in judge.mentions.items():
            if place not in listed:
                yield from ties().judge(mention)
    if ledger.draft or not judge.lists_all or not ledger.claims:
        yield from ties().judge_wording()
    for bound in listing.spare:
        if bound.entry.word is not None and homes[bound.passage]:
            message = say("the number word for {text} is no longer in this paragraph", text=bound.says.text)
            yield finding_at("warning", message, homes[bound.passage][0])
    for paragraph in ledger.paragraphs:
        if paragraph.numbers and not homes[paragraph.id]:
            yield Finding(
                "note", say("the ledger's paragraph `{id}` is no longer in the lesson", id=paragraph.id)
            )
    for claim in ledger.claims:
        places = [homes[paragraph][0] for paragraph in claim.paragraphs if homes[paragraph]]
        if claim.wording:
            places = places_of_wording(claim, lesson)
        if places or not claim.wording:
            yield from judge_claim(claim, lookup, places)
