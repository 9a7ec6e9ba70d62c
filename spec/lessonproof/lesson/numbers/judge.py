"""Holds a lesson's prose against its figures and its ledger."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import Any

from ...language.messages import say
from ...pack.expressions import ADDRESS, Blocked, Lookup, Unfound
from ...pack.ledger import Ledger
from ..document import Lesson, Region
from ..findings import Finding, Kind, Mark, Step, finding_at
from ..questions import Outcome, Question
from ..sentences import Mention, Sentence
from .choices import Chooser
from .directions import contradictions
from .figures.addresses import Figures
from .figures.history import History
from .ledger.binding import said_by
from .ledger.claims import judge_claims
from .ledger.entries import entry_for, is_edited
from .ledger.listing import Listed, Listing, find_listing
from .ledger.pending import pending_numbers
from .spelling import forms_of, misfit_suffix, value_of
from .suggest.ranker import Guess, Neighbours, Ranker
from .turning import Change, has_turned
from .verdicts import Judge, Verdict, may_be_stale


@dataclass(frozen=True)
class Past:
    """The lesson at the revision of `--since`."""

    sentences: Sequence[Sentence]
    history: History
    neighbours: Neighbours


@dataclass(frozen=True)
class Evidence:
    """All that the prose is held against."""

    history: History  # From the stored output to the run.
    reached: int  # The blocks that ran to their end.
    neighbours: Neighbours = dict
    past: Past | None = None
    # The spec's value for each number that states a rule.
    stated: Mapping[tuple[Region, int], Fraction] = field(default_factory=dict)
    unsure_names: set[str] = field(default_factory=set)


def with_addresses(lookup: Lookup, figures: Figures) -> Lookup:
    @cache
    def value(name: str) -> Any:
        if not ADDRESS.fullmatch(name):
            return lookup(name)
        try:
            figure = figures.at(name)
        except Unfound as error:
            if all(stage.is_settled for stage in figures.stages):
                raise
            raise Blocked(error.args[0]) from error
        if "lesson=" not in name and not figures.stages[figure.block].is_settled:
            raise Blocked(say("the output that it quotes is not up to date"))
        return figure.value

    return value


def guesser(sentences: Sequence[Sentence], evidence: Evidence) -> Callable[[Mention], Guess]:
    """With `--since`, a number that has been changed since then is held against today's figures alone."""
    today, past = Ranker(sentences, evidence.history, evidence.neighbours), evidence.past
    if past is None:
        return cache(today.guess)
    since = Ranker(sentences, past.history, past.neighbours)
    old = [mention for sentence in past.sentences for mention in sentence.mentions]
    wordings, texts = {one.sentence.wording for one in old}, {one.numeral.text for one in old}
    places = {(one.sentence.wording, one.place, one.numeral.text) for one in old}

    def guess(mention: Mention) -> Guess:
        wording, text = mention.sentence.wording, mention.numeral.text
        if wording in wordings:
            is_old = (wording, mention.place, text) in places
        else:
            is_old = text in texts and today.guess(mention).source is None
        return since.guess(mention) if is_old and since.guess(mention).may_be_stale else today.guess(mention)

    return cache(guess)


def is_meant(listed: Listed) -> bool:
    """A sentence lists some words only to tell them from others."""
    return listed.home.key == "paragraph" or not listed.entry.is_bare


def judge_sentence(
    sentence: Sentence,
    judge: Judge,
    listing: Listing,
    ledger: Ledger,
    pending: set[Mention],
    evidence: Evidence,
) -> list[Verdict]:
    entries = listing.numbers
    # A ledger that was written out in full has listed every word that is a number.
    lists_words = ledger.complete and bool(ledger.paragraphs)
    mentions = [
        one
        for one in sentence.mentions
        if not (one.is_doubtful or (one.word and lists_words)) or (one in entries and is_meant(entries[one]))
    ]
    edited = sum(is_edited(one, entries[one].entry) for one in mentions if one in entries)
    has_run = evidence.reached >= (sentence.blocks_before or len(evidence.history.present.stages))
    verdicts = []
    for mention in mentions:
        listed = entries.get(mention)
        entry = listed.entry if listed else entry_for(mention)
        stated = evidence.stated.get((mention.region, mention.numeral.start))
        is_stated = stated is not None
        if mention.is_marked or (is_stated and (not entry.sources or stated != mention.numeral.value)):
            verdict = Verdict(mention, "unchecked", say("it is no result"), entry)
        elif mention in pending and not entry.sources:
            verdict = may_be_stale(mention, entry, judge.choices(mention, entry.maybe))
        elif not (has_run or entry.ask or entry.sources):
            verdict = Verdict(mention, "unchecked", say("not reached"), entry)
        elif listed:
            verdict = judge.listed(mention, listed, edited, ledger.complete)
        else:
            verdict = judge.unlisted(mention, ledger.complete)
        if is_stated and verdict.right:  # A rule's statement never follows the code.
            verdict = replace(verdict, right=None, entry=entry)
        verdicts.append(verdict)
    if not has_turned(list(changes_in(verdicts, entries))):
        return verdicts
    doubt = say("the words of its sentence may no longer hold")
    return [judge.held_back(one, entries[one.mention].entry, doubt) if one.right else one for one in verdicts]


def changes_in(verdicts: Sequence[Verdict], entries: Mapping[Mention, Listed]) -> Iterator[Change]:
    """One that is asked about will be seen with its sentence, and a key is compared with nothing."""
    for verdict in verdicts:
        mention, language = verdict.mention, verdict.mention.sentence.language
        is_a_key = any(source.startswith("key(") for source in verdict.entry.sources)
        if verdict.right:
            old = said_by(entries[mention].entry, language).value
            yield Change(mention, old, value_of(verdict.right, language) or Fraction())
        elif verdict.question != "open" and not is_a_key:
            yield Change(mention, mention.numeral.value, mention.numeral.value)


def question_ids(path: Path, sentences: Sequence[Sentence]) -> dict[Mention, str]:
    """The same from one check to the next. Two equal sentences are told apart by their order."""
    lesson, ids, seen = path.resolve().parts[-2:], {}, Counter[str]()
    for mention in (one for sentence in sentences for one in sentence.mentions):
        sign = f"{lesson} {mention.sentence.wording} {mention.place} {mention.numeral.text}"
        seen[sign] += 1
        ids[mention] = hashlib.sha256(f"{sign} {seen[sign]}".encode(errors="replace")).hexdigest()[:10]
    return ids


def question_of(verdict: Verdict, judge: Judge, name: str) -> Question:
    return Question(
        name,
        verdict.mention,
        why=verdict.finding[2] if verdict.finding else verdict.detail,
        doubt=verdict.doubt,
        choices=verdict.choices,
        is_open=verdict.question == "open",
        output=judge.output_above(verdict.mention),
        choice_for=partial(judge.chooser.of_expression, verdict.mention),
    )


def shown(verdict: Verdict, is_listed: bool) -> Step:
    """A number word counts only where something is said of it."""
    mention = verdict.mention
    if not mention.word or is_listed or verdict.finding:
        kind: Kind = "words" if mention.word else "numerals"
        yield Mark(
            kind, verdict.state, verdict.detail, mention.region, mention.numeral.start, mention.numeral.end
        )
    if verdict.finding:
        severity, name, message = verdict.finding
        yield finding_at(severity, message, mention.region, mention.numeral.start, kind=name)


def remarks_on(sentence: Sentence, verdicts: Sequence[Verdict]) -> Step:
    """A number that is about to change is left out, as its remark may go with it."""
    settled = {one.mention for one in verdicts if not one.right and one.question != "open"}
    remarks = [(one, misfit_suffix(one), "suffix") for one in sentence.mentions if one in settled]
    if len(settled) == len(verdicts):
        remarks += [(mention, message, "direction") for mention, message in contradictions(sentence)]
    for mention, message, kind in remarks:
        if message:
            yield finding_at("warning", message, mention.region, mention.numeral.start, kind=kind)


def spare_entries(ledger: Ledger, listing: Listing) -> Iterator[Finding]:
    for listed in listing.spare:
        entry, home = listed.entry, listed.home
        if home.key == "sentence" and entry.sources:
            message = say(
                "the ledger's {says} of “{text}” is no longer in the lesson",
                says=entry.says or entry.word,
                text=ledger.sentences[home.table].text,
            )
            yield Finding("note", message, kind="spare-entry")
        elif home.key == "paragraph" and entry.word is not None:
            message = say("the number word for {text} is no longer in this paragraph", text=entry.word)
            for region in listing.homes[ledger.paragraphs[home.table].id][:1]:
                yield finding_at("warning", message, region, kind="spare-entry")
    for paragraph in ledger.paragraphs:
        if paragraph.numbers and not listing.homes[paragraph.id]:
            message = say("the ledger's paragraph `{id}` is no longer in the lesson", id=paragraph.id)
            yield Finding("note", message, kind="spare-entry")


def judge_numbers(
    lesson: Lesson, sentences: Sequence[Sentence], ledger: Ledger, lookup: Lookup, evidence: Evidence
) -> Step:
    """`lookup` knows addresses too. A lesson with no ledger has an empty one."""
    figures = evidence.history.present
    labels = (
        {label for one in figures.all if one.is_shown for label in one.labels} if ledger.sentences else set()
    )
    listing = find_listing(ledger, sentences, lookup, labels)
    chooser = Chooser(figures, lookup)
    judge = Judge(chooser, guesser(sentences, evidence), evidence.unsure_names)
    pending, ids = pending_numbers(lesson.path, sentences), question_ids(lesson.path, sentences)
    for sentence in (one for one in sentences if not one.region.included):
        verdicts = judge_sentence(sentence, judge, listing, ledger, pending, evidence)
        yield from remarks_on(sentence, verdicts)
        for verdict in verdicts:
            mention = verdict.mention
            listed = listing.numbers.get(mention)
            is_held_by_a_rule = (mention.region, mention.numeral.start) in evidence.stated
            if not (is_held_by_a_rule and verdict.state == "unchecked"):
                yield from shown(verdict, is_listed=listed is not None)
            if verdict.question:
                yield question_of(verdict, judge, ids[mention])
            written = forms_of(mention, verdict.right)[0] if verdict.right else None
            yield Outcome(mention, verdict.entry, listed.home if listed else None, written)
    yield from spare_entries(ledger, listing)
    yield from judge_claims(ledger.claims, lesson, lookup, listing.homes)
