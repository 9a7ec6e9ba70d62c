"""Finds the entry that a ledger has for each number of the prose."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from msgspec.structs import replace

from ....course.expressions import Lookup
from ....course.ledger import Entry, Ledger
from ....language.labels import IGNORED, idea
from ....language.text import Language
from ...model.document import Region
from ...model.questions import Home
from ...model.sentences import Mention, Sentence, split_sentences
from .binding import bind, pair_up
from .entries import says_it, with_sources
from .number_words import match_words

# The share of its words that a sentence keeps: to be the same one, and to be trusted without a question.
REWORDED, RETOUCHED = 0.6, 0.7
MOST_COMPARED = 200  # Sentences that a lost one is compared with.


@dataclass(frozen=True)
class Listed:
    entry: Entry
    home: Home

    def in_doubt(self, ask: bool = False) -> "Listed":
        """The entry with its sources made suggestions, as its sentence may now mean something else."""
        suggested = [*self.entry.sources, *self.entry.maybe]
        ask = self.entry.ask or (ask and bool(self.entry.sources))
        return Listed(replace(with_sources(self.entry, ()), result=True, maybe=suggested, ask=ask), self.home)


@dataclass
class LedgerMatch:
    numbers: dict[Mention, Listed] = field(default_factory=dict)
    homes: dict[str, list[Region]] = field(default_factory=lambda: defaultdict(list))  # Of each paragraph.
    spare: list[Listed] = field(default_factory=list)  # Entries that no number stands for.


@dataclass(frozen=True)
class StoredSentence:
    """A sentence as the ledger has it."""

    sentence: Sentence
    entries: dict[Mention, Listed]


def stored_sentences(ledger: Ledger, language: Language, spare: list[Listed]) -> Iterator[StoredSentence]:
    for table, worded in enumerate(ledger.sentences):
        waiting = [
            Listed(entry, Home("sentence", table, place)) for place, entry in enumerate(worded.numbers)
        ]
        for sentence in split_sentences(Region("prose", worded.text, 1), language):
            entries = {}
            for mention in sentence.mentions:
                own = (one for one in waiting if says_it(one.entry, mention))
                if listed := next(own, None):
                    entries[mention] = listed
                    waiting.remove(listed)
            yield StoredSentence(sentence, entries)
        spare += waiting


def values_of(sentence: Sentence) -> tuple[object, ...]:
    return tuple(mention.numeral.value for mention in sentence.mentions)


def match_by_wording(
    stored: list[StoredSentence], sentences: list[Sentence]
) -> Iterator[tuple[StoredSentence, Sentence, bool]]:
    """Pairs sentences with the same words, and removes them from both lists.

    If equal sentences are not equally many on both sides, none of their pairs is sure.
    """
    for sign in (lambda one: (one.wording, values_of(one)), lambda one: one.wording):
        ours, theirs = defaultdict(list), defaultdict(list)
        for sentence in sentences:
            ours[sign(sentence)].append(sentence)
        for old in stored:
            theirs[sign(old.sentence)].append(old)
        taken: set[Sentence] = set()
        for mark, olds in theirs.items():
            for old, new in zip(olds, ours[mark]):
                taken |= {old.sentence, new}
                yield old, new, len(olds) == len(ours[mark])
        stored[:] = [old for old in stored if old.sentence not in taken]
        sentences[:] = [sentence for sentence in sentences if sentence not in taken]


def surroundings(mention: Mention) -> tuple[list[str], bool, list[str]]:
    """The two words on either side that are not filler, and whether the number is a percentage."""
    before, after = mention.sentence.wording[: mention.place], mention.sentence.wording[mention.place + 1 :]
    telling = [[word for word in side if word not in IGNORED] for side in (before, after)]
    return telling[0][-2:], mention.percent, telling[1][:2]


def match_reworded(
    stored: Sequence[StoredSentence], sentences: Sequence[Sentence], labels: set[str]
) -> Iterator[tuple[Listed, Mention, bool, bool]]:
    """Pairs the numbers of reworded, split or merged sentences, the likeliest pairs first.

    With each pair come whether it is sure, and whether a percent sign was added or removed.
    """
    offers = []
    for old in stored:
        vocabulary = set(old.sentence.wording)
        values = set(values_of(old.sentence))
        alike = sorted(
            sentences,
            key=lambda one: (values.isdisjoint(values_of(one)), -len(vocabulary & set(one.wording))),
        )
        for sentence in alike[:MOST_COMPARED]:
            share = SequenceMatcher(None, old.sentence.wording, sentence.wording, autojunk=False).ratio()
            names_another = not labels.isdisjoint(map(idea, vocabulary ^ set(sentence.wording)))
            for was, listed in old.entries.items():
                for mention in sentence.mentions:
                    is_same = says_it(listed.entry, mention)
                    is_in_place = surroundings(was) == surroundings(mention)
                    is_telling = was.digits > 1.5 or share >= REWORDED / 2
                    if (is_same and is_telling) or (share >= REWORDED and not mention.is_doubtful):
                        is_sure = is_same and is_in_place and share >= RETOUCHED and not names_another
                        has_another_unit = is_same and share >= REWORDED and was.percent != mention.percent
                        fit = 2 * is_same + is_in_place + share
                        offers.append((fit, (listed, mention, is_sure, has_another_unit)))
    for _, pair in sorted(offers, key=lambda offer: -offer[0]):
        yield pair


def list_sentences(
    matched: LedgerMatch, ledger: Ledger, sentences: Sequence[Sentence], labels: set[str]
) -> None:
    stored = list(stored_sentences(ledger, sentences[0].language if sentences else "en", matched.spare))
    free = [sentence for sentence in sentences if sentence.mentions]
    for old, new, is_sure in match_by_wording(stored, free):
        for was, mention in zip(old.sentence.mentions, new.mentions):
            if listed := old.entries.get(was):
                matched.numbers[mention] = listed if is_sure else listed.in_doubt()
    placed = set()
    for listed, mention, is_sure, has_another_unit in match_reworded(stored, free, labels):
        if listed.home not in placed and mention not in matched.numbers:
            placed.add(listed.home)
            matched.numbers[mention] = listed if is_sure else listed.in_doubt(ask=has_another_unit)
    matched.spare += [one for old in stored for one in old.entries.values() if one.home not in placed]


def list_paragraphs(
    matched: LedgerMatch, ledger: Ledger, sentences: Sequence[Sentence], lookup: Lookup
) -> None:
    language = sentences[0].language if sentences else "en"
    passages = [bind(paragraph, language, lookup) for paragraph in ledger.paragraphs]
    taken = {mention for mention, listed in matched.numbers.items() if not listed.entry.is_bare}
    regions: dict[Region, list[Mention]] = defaultdict(list)
    for sentence in sentences:
        regions[sentence.region] += [one for one in sentence.mentions if one not in taken]
    numerals = [[one for one in mentions if not one.word] for mentions in regions.values()]
    found = [[one.numeral for one in own] for own in numerals]
    paired = pair_up([region.readable for region in regions], found, passages)
    pairs = [
        (bound, one) for own, bounds in zip(numerals, paired) for one, bound in zip(own, bounds) if bound
    ]
    for passage, region in dict.fromkeys((bound.passage, mention.region) for bound, mention in pairs):
        matched.homes[passage].append(region)
    pairs += match_words(regions, passages, matched.homes)
    mentions = {(bound.passage, bound.place): mention for bound, mention in pairs}
    for table, paragraph in enumerate(ledger.paragraphs):
        for place, entry in enumerate(paragraph.numbers):
            listed = Listed(entry, Home("paragraph", table, place))
            if mention := mentions.get((paragraph.id, place)):
                matched.numbers[mention] = listed
            else:
                matched.spare.append(listed)


def find_entries(
    ledger: Ledger, sentences: Sequence[Sentence], lookup: Lookup, labels: set[str]
) -> LedgerMatch:
    """`labels` are those of the lesson's figures: a sentence that gains or loses one may mean another."""
    matched = LedgerMatch()
    if ledger.sentences:
        list_sentences(matched, ledger, sentences, labels)
    if ledger.paragraphs:
        list_paragraphs(matched, ledger, sentences, lookup)
    return matched
