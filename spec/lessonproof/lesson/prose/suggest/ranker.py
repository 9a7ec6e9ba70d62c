"""Weighs all that a number may mean. `python -m bench.prose.fit` fits the weights."""

import math
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from ...model.sentences import Mention, Sentence
from ..figures.history import History
from .context_words import BESIDE, Wording
from .index import Index, is_set_in_code
from .meanings import Candidate, Number, is_a_date_or_time, numbers_of

WEIGHTS = Path(__file__).with_name("weights.toml")
ASK_FROM = 0.03  # The chance of being stale. A question costs a key, and a stale number the reader's trust.
OFFER_WORDS_FROM = 0.1
ASK_WORDS_FROM = 0.01  # The fit has few number words that are results, and underrates them.
# Where nothing has changed. True lessons have many numbers of unknown source, so a miss counts more.
WARN_FROM, MISS_COUNTS, WARN_SLIGHT_FROM = 0.65, 3, 0.3
# For a named seed, a size that the code sets, or another lesson's figure.
# The fit has too few of those, so this chance is set.
POINTED_TO = 0.8
Neighbours = Callable[[], dict[str, History]]  # The other lessons of the folder, by their file names.


@cache
def weights() -> dict[str, float]:
    return tomllib.loads(WEIGHTS.read_text("utf-8"))


def ranked(candidates: Sequence[Candidate]) -> list[tuple[float, Candidate]]:
    """The candidates, each with its probability, the likeliest first."""
    table = weights()
    scores = [sum(table.get(name, 0) * value for name, value in one.features.items()) for one in candidates]
    top = max(scores)
    odds = [math.exp(score - top) for score in scores]
    total = sum(odds)
    return sorted(((odd / total, one) for odd, one in zip(odds, candidates)), key=lambda pair: -pair[0])


@dataclass(frozen=True)
class Guess:
    mention: Mention
    candidates: list[tuple[float, Candidate]]
    history: History
    neighbours: Neighbours

    def history_for(self, candidate: Candidate) -> History:
        return self.neighbours()[candidate.lesson] if candidate.lesson else self.history

    def says_in_full(self, candidate: Candidate) -> bool:
        """Whether the number had all the digits of the old figure, and the new one is not rounded either."""
        figure = candidate.figures[0]
        is_plain = not candidate.operation and candidate.reading.scale == 1 and figure.is_shown_in_full
        return is_plain and self.history_for(candidate).then(figure).value == self.mention.value

    def has_gone_stale(self, candidate: Candidate) -> bool:
        """Whether the change has made the number untrue, supposing that it means this candidate."""
        history, above = self.history_for(candidate), self.mention.sentence.blocks_before
        if candidate.is_unknown:
            has_changed = any(block < above or not above for block in history.moved_blocks)
            return has_changed and history.suggests_more and not is_a_date_or_time(self.mention)
        if not candidate.figures or not (candidate.fits or history.suggests_more or history.gone):
            return False
        if candidate.value is None or not history.gone.isdisjoint(candidate.figures):
            return True
        has_moved = any(history.has_moved(one) or history.may_have_moved(one) for one in candidate.figures)
        if self.says_in_full(candidate):
            return has_moved and candidate.value != self.mention.value
        return has_moved and not self.mention.numeral.fits(candidate.value)

    @cached_property
    def may_be_stale(self) -> bool:
        """Whether to ask about it. A number that was already wrong before the change is not stale."""
        chance, missed = self.missed
        if missed and chance > 0.5 and missed.figures[0].is_shown:
            return False
        stale = sum(chance for chance, one in self.candidates if self.has_gone_stale(one))
        return stale >= (ASK_WORDS_FROM if self.mention.word else ASK_FROM)

    @cached_property
    def stands_above(self) -> bool:
        """Whether some earlier output has this number, however unlikely a source that is."""
        fitting = (one for _, one in self.candidates if one.fits and not one.operation)
        return any(
            one.figures[0].origin == "printed" and one.figures[0].block < self.mention.sentence.blocks_before
            for one in fitting
            if not one.reading.oddity
        )

    @cached_property
    def may_be_wrong(self) -> bool:
        """Whether to warn of it. One digit, a year or a number below silent code needs a likely figure."""
        above = self.history.present.stages[: self.mention.sentence.blocks_before][-1:]
        # As in (0,1).
        is_a_pair = self.mention.sentence.language == "en" and self.mention.numeral.mark == ","
        is_slight = self.mention.digits < 2 or is_a_date_or_time(self.mention)
        misses = sum(chance for chance, one in self.candidates if one.figures and not one.fits)
        unknown = sum(chance for chance, one in self.candidates if one.is_unknown)
        if self.stands_above:
            unknown = 0
        if is_slight or any(not stage.output.strip() for stage in above):
            return not is_a_pair and (self.is_mistyped or misses >= WARN_SLIGHT_FROM)
        return not is_a_pair and (self.is_mistyped or MISS_COUNTS * misses + unknown >= WARN_FROM)

    @cached_property
    def missed(self) -> tuple[float, Candidate | None]:
        """The likeliest figure that it is meant for and does not say, with its chance."""
        return next(
            ((chance, one) for chance, one in self.candidates if one.figures and not one.fits), (0, None)
        )

    @cached_property
    def is_mistyped(self) -> bool:
        """Whether it probably misses one figure. A lower chance is enough beside that figure's label."""
        chance, missed = self.missed
        is_named = missed is not None and missed.features.get("label", 0) >= BESIDE and self.source is None
        return chance > (0.25 if is_named else 0.5)

    @cached_property
    def may_be_a_count(self) -> bool:
        """Whether it is a number in words that a printed figure may give. A low chance is enough."""
        plain = (chance for chance, one in self.candidates if one.fits and one.figures[0].is_shown)
        return self.mention.word is not None and sum(plain) >= OFFER_WORDS_FROM

    @cached_property
    def source(self) -> Candidate | None:
        """The likeliest candidate that the number equals, if it probably means one of those."""
        fitting = [(chance, one) for chance, one in self.candidates if one.fits]
        return fitting[0][1] if sum(chance for chance, _ in fitting) > 0.5 else None


def wordings_of(sentences: Sequence[Sentence]) -> Iterator[Wording]:
    for place, sentence in enumerate(sentences):
        earlier = (
            sentences[place - 1].tokens if place and sentences[place - 1].region is sentence.region else ()
        )
        for mention in sentence.mentions:
            if not (mention.is_doubtful or mention.is_marked):
                yield Wording(mention, earlier)


class Ranker:
    """Guesses what each number means. It works only when asked, as a ledger may list every number."""

    def __init__(
        self, sentences: Sequence[Sentence], history: History, neighbours: Neighbours = dict
    ) -> None:
        self.sentences, self.history, self.neighbours = sentences, history, neighbours

    @cached_property
    def numbers(self) -> dict[Mention, Number]:
        wordings = list(wordings_of(self.sentences))
        return {number.mention: number for number in numbers_of(wordings, self.history)}

    @cached_property
    def indexes(self) -> dict[str, Index]:
        return {name: Index(history) for name, history in self.neighbours().items()}

    def in_other_lessons(self, number: Number) -> Iterator[Candidate]:
        """Equal figures of other lessons. The sentence must point to them, as a course has any number."""
        reading = number.readings[0]
        for name, index in self.indexes.items():
            for figure in index.fitting(number.mention, reading):
                if figure.origin == "printed" and (
                    number.agreement(figure) or "elsewhere" in number.wording.cues
                ):
                    yield Candidate({"fits": 1}, (figure,), reading, lesson=name)

    def guess(self, mention: Mention) -> Guess:
        number = self.numbers.get(mention)
        candidates = ranked(number.candidates()) if number else [(1.0, Candidate({"no result": 1}))]
        guess = Guess(mention, candidates, self.history, self.neighbours)
        pointed = []
        if number and number.wording.names_the_seed:
            seeds = [
                one for _, one in candidates if len(one.figures) == 1 and "seed" in one.figures[0].labels
            ]
            pointed = [one for one in seeds if one.fits]
            if not pointed and not guess.source:
                pointed = [one for one in seeds if one.features.get("misses the seed")]
        elif number and not guess.source:
            sizes = [one for one in number.fitting if is_set_in_code(one) and one.value == mention.value]
            pointed = [number.quoting(one, number.fitting[one]) for one in sizes]
            if not pointed and mention.digits >= 3:
                pointed = list(self.in_other_lessons(number))
        if not pointed:
            return guess
        first = [(POINTED_TO / len(pointed), one) for one in pointed]
        return replace(
            guess, candidates=first + [((1 - POINTED_TO) * chance, one) for chance, one in candidates]
        )
