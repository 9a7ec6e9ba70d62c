"""Holds a lesson's prose against its figures and its ledger."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial

from ...course.ledger import Entry, Ledger
from ...language.text import say
from ..model.document import Lesson, Region
from ..model.findings import Finding, Findings, Kind, Mark, finding_at
from ..model.questions import NumberOutcome, Question
from ..model.sentences import Mention, Sentence
from .choices import Chooser
from .directions import contradictions
from .figures.history import History
from .ledger.binding import said_by
from .ledger.claims import judge_claims
from .ledger.entries import entry_for, is_edited
from .ledger.find_entries import LedgerMatch, Listed, find_entries
from .ledger.lookups import LedgerValues
from .ledger.pending import pending_numbers
from .number_verdicts import NumberJudge, Verdict, may_be_stale
from .respelling import forms_of, misfit_suffix, value_of
from .reversals import ValueChange, has_turned
from .settings import Settings
from .suggest.ranker import Guess, Neighbours, Ranker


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
    values: LedgerValues
    reached: int  # The blocks that ran to their end.
    neighbours: Neighbours = dict
    past: Past | None = None
    # The spec's value for each number that states a rule.
    stated: Mapping[tuple[Region, int], Fraction] = field(default_factory=dict)


def guesser(sentences: Sequence[Sentence], evidence: Evidence) -> Callable[[Mention], Guess]:
    """The function that guesses at a number. With `--since` it uses the old figures for unchanged numbers."""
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
    """Whether the entry says something. A sentence lists some number words only to tell them from others."""
    return listed.home.key == "paragraph" or not listed.entry.is_bare


def judge_sentence(
    sentence: Sentence,
    judge: NumberJudge,
    matched: LedgerMatch,
    ledger: Ledger,
    pending: set[Mention],
    evidence: Evidence,
) -> list[Verdict]:
    entries = matched.numbers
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
        is_computed = (
            bool(entry.sources) and stated == mention.numeral.value and not evidence.values.by_own_run
        )
        if mention.is_marked or (is_stated and not is_computed):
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
    return held_together(verdicts, judge, entries)


def held_together(
    verdicts: list[Verdict], judge: NumberJudge, entries: Mapping[Mention, Listed]
) -> list[Verdict]:
    """Holds back the numbers whose sentence may have become false, though each follows its source."""
    is_turned = has_turned(list(changes_in(verdicts, entries)))
    moving = [one.mention for one in verdicts if one.state == "wrong"]
    held = []
    for verdict in verdicts:
        mention, is_stale, doubt = verdict.mention, bool(verdict.right), None
        if is_stale and is_turned:
            doubt = say("the words of its sentence may no longer hold")
        elif verdict.follows_its_source and judge.settings.has_another_rank(
            mention, verdict.entry, is_stale, moving
        ):
            doubt = say("its figure has another rank in its column now")
        held.append(judge.held_back(verdict, entries[mention].entry, doubt) if doubt else verdict)
    return held


def entry_of(verdict: Verdict, settings: Settings, is_lesson_true: bool) -> Entry:
    """What the ledger is to hold. An entry of an older ledger gets its first setting from a true lesson."""
    mention, entry = verdict.mention, verdict.entry
    if not verdict.follows_its_source:
        return entry
    if entry.setting or (is_lesson_true and not settings.names_another(mention, entry.sources)):
        return settings.stamped(mention, entry)
    return entry


def changes_in(verdicts: Sequence[Verdict], entries: Mapping[Mention, Listed]) -> Iterator[ValueChange]:
    """The old and new value of each number, except open questions and keys of rows."""
    for verdict in verdicts:
        mention, language = verdict.mention, verdict.mention.sentence.language
        is_a_key = any(source.startswith("key(") for source in verdict.entry.sources)
        if verdict.right:
            old = said_by(entries[mention].entry, language).value
            yield ValueChange(mention, old, value_of(verdict.right, language) or Fraction())
        elif verdict.question != "open" and not is_a_key:
            yield ValueChange(mention, mention.numeral.value, mention.numeral.value)


def question_ids(lesson: Lesson, sentences: Sequence[Sentence]) -> dict[Mention, str]:
    """Ids that are the same in each check and any folder. Equal sentences are told apart by their order."""
    name, ids, seen = f"{lesson.path.name} {lesson.title}", {}, Counter[str]()
    for mention in (one for sentence in sentences for one in sentence.mentions):
        sign = f"{name} {mention.sentence.wording} {mention.place} {mention.numeral.text}"
        seen[sign] += 1
        ids[mention] = hashlib.sha256(f"{sign} {seen[sign]}".encode(errors="replace")).hexdigest()[:10]
    return ids


def question_of(verdict: Verdict, judge: NumberJudge, name: str) -> Question:
    return Question(
        name,
        verdict.mention,
        why=verdict.finding[2] if verdict.finding else verdict.detail,
        doubt=verdict.doubt,
        choices=verdict.choices,
        is_open=verdict.question == "open",
        output=judge.output_above(verdict.mention),
        choice_for=partial(judge.chooser.of_expression, verdict.mention),
        places_for=partial(judge.chooser.places_for, verdict.mention),
        lines_for=judge.chooser.lines_for,
        stamped=partial(judge.settings.stamped, verdict.mention),
    )


def shown(verdict: Verdict, is_listed: bool) -> Findings:
    """The mark and the finding for a number. A number word is marked only if something is known of it."""
    mention = verdict.mention
    if not mention.word or is_listed or verdict.finding:
        kind: Kind = "words" if mention.word else "numerals"
        yield Mark(
            kind, verdict.state, verdict.detail, mention.region, mention.numeral.start, mention.numeral.end
        )
    if verdict.finding:
        severity, name, message = verdict.finding
        yield finding_at(severity, message, mention.region, mention.numeral.start, kind=name)


def remarks_on(sentence: Sentence, verdicts: Sequence[Verdict]) -> Findings:
    """Warnings on suffixes and direction words. A number that is about to change gets none yet."""
    settled = {one.mention for one in verdicts if not one.right and one.question != "open"}
    remarks = [(one, misfit_suffix(one), "suffix") for one in sentence.mentions if one in settled]
    if len(settled) == len(verdicts):
        remarks += [(mention, message, "direction") for mention, message in contradictions(sentence)]
    for mention, message, kind in remarks:
        if message:
            yield finding_at("warning", message, mention.region, mention.numeral.start, kind=kind)


def spare_entries(ledger: Ledger, matched: LedgerMatch) -> Iterator[Finding]:
    for listed in matched.spare:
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
            for region in matched.homes[ledger.paragraphs[home.table].id][:1]:
                yield finding_at("warning", message, region, kind="spare-entry")
    for paragraph in ledger.paragraphs:
        if paragraph.numbers and not matched.homes[paragraph.id]:
            message = say("the ledger's paragraph `{id}` is no longer in the lesson", id=paragraph.id)
            yield Finding("note", message, kind="spare-entry")


def judge_numbers(
    lesson: Lesson, sentences: Sequence[Sentence], ledger: Ledger, evidence: Evidence
) -> Findings:
    """Yields a verdict's marks, questions and outcomes for each number. With no ledger, pass an empty one."""
    figures, lookup = evidence.history.present, evidence.values.lookup
    labels = (
        {label for one in figures.all if one.is_shown for label in one.labels} if ledger.sentences else set()
    )
    matched = find_entries(ledger, sentences, lookup, labels)
    chooser = Chooser(figures, lookup)
    settings = Settings(lesson, {mention: one.entry for mention, one in matched.numbers.items()}, figures)
    judge = NumberJudge(chooser, settings, guesser(sentences, evidence), evidence.history, evidence.values)
    pending, ids = pending_numbers(lesson.path, sentences), question_ids(lesson, sentences)
    judged = {
        sentence: judge_sentence(sentence, judge, matched, ledger, pending, evidence)
        for sentence in sentences
        if not sentence.region.included
    }
    is_true = not evidence.history.before and all(
        one.state != "wrong" for own in judged.values() for one in own
    )
    for sentence, verdicts in judged.items():
        yield from remarks_on(sentence, verdicts)
        for verdict in verdicts:
            mention = verdict.mention
            listed = matched.numbers.get(mention)
            is_held_by_a_rule = (mention.region, mention.numeral.start) in evidence.stated
            if not (is_held_by_a_rule and verdict.state == "unchecked"):
                yield from shown(verdict, is_listed=listed is not None)
            if verdict.question:
                yield question_of(verdict, judge, ids[mention])
            written = forms_of(mention, verdict.right)[0] if verdict.right else None
            yield NumberOutcome(
                mention, entry_of(verdict, settings, is_true), listed.home if listed else None, written
            )
    yield from spare_entries(ledger, matched)
    for found in judge_claims(ledger.claims, lesson, lookup, matched.homes):
        # The claims were made of the reference's figures, and the disagreement is an error already.
        if evidence.values.by_own_run and isinstance(found, Finding) and found.severity == "error":
            found = replace(found, severity="warning")
        yield found
