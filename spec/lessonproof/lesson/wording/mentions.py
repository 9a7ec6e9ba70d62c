"""The numbers of the prose, each with what its sentence says about it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import takewhile

from ...language.labels import IGNORED, forms_of, labels_in, likeness, number_label, plain
from ...language.numerals import Numeral, find_numerals
from ...language.text import Language
from ...language.words import Word, find_words
from ..figures.printed import Labels, fraction_labels

REACH = 30  # Words on either side that may speak of a number.
# How much a word says of a number, by where it stands.
BESIDE, IN_CLAUSE, PAST_A_NUMBER, EARLIER, LATER, SENTENCE_BEFORE = 3.0, 2.2, 1.5, 1.0, 0.4, 0.5
SENTENCE_END = re.compile(r"(?<![0-9])[.!?][*_)”\"]*\s|[.!?]\s+(?=[A-ZÇĞİÖŞÜ0-9*%])|\n\s*(?:[-*•|]\s|\n)")
CLAUSE_END = re.compile(r"[,;:()—]")
CONJUNCTIONS = {"and", "but", "while", "whereas", "yet", "against", "versus", "ve", "ama", "iken", "oysa"}
SUFFIX = re.compile(r"[*_`$%]*['’ʼ]([^\W\d_][\w\u0300-\u036f]*?)_*(?![\w\u0300-\u036f])")
ORDINAL = re.compile(r"(st|nd|rd|th)\b")
PERCENT_BEFORE = re.compile(r"(?:%|[Yy]üzde\s)[\s*_$]*\Z")
PERCENT_AFTER = re.compile(r"[ \xa0\\$*]*%(?![0-9])|[*$]*\s+per ?cent\b")


@dataclass(frozen=True, eq=False)
class Paragraph:
    text: str  # With its markup blanked.
    blocks_before: int
    follows_block: bool  # No heading stands between it and the last block.
    groups_thousands: bool = False  # The lesson writes 1,000 and not 1000.


@dataclass(frozen=True, slots=True)
class Token:
    word: str  # Plain; a number's label, for a number.
    start: int
    end: int
    sentence: int
    clause: int

    @property
    def is_number(self) -> bool:
        return self.word[0] == "#"


@dataclass(frozen=True, eq=False)
class Mention:
    paragraph: Paragraph
    numeral: Numeral
    word: Word | None  # If it is written in words.
    language: Language
    tokens: Sequence[Token]  # Those of the paragraph.
    place: int  # Its own, among them.
    fraction: str | None  # The label of the other half, if it is half of a fraction.
    repeated: dict[str, float] = field(default_factory=dict)  # The answers of `repeats` so far.

    @cached_property
    def value(self) -> float:
        return float(self.numeral.value)

    @property
    def token(self) -> Token:
        return self.tokens[self.place]

    @cached_property
    def text_before(self) -> str:
        return self.paragraph.text[max(self.numeral.start - 60, 0) : self.numeral.start]

    @cached_property
    def text_after(self) -> str:
        return self.paragraph.text[self.numeral.end : self.numeral.end + 60]

    @cached_property
    def percent(self) -> bool:
        return bool(PERCENT_BEFORE.search(self.text_before) or PERCENT_AFTER.match(self.text_after))

    @property
    def whole(self) -> bool:
        return self.numeral.places == 0 and not self.percent

    @cached_property
    def digits(self) -> float:
        """How many digits tell it from other numbers: 0.0240 has three, and 70 one and a half."""
        digits = str(int(abs(self.numeral.value) * Fraction(10) ** self.numeral.places))
        if self.numeral.places > 0 and (self.numeral.value.denominator > 1 or len(digits) > 2):
            return len(digits)
        telling = len(digits.rstrip("0"))
        return max(telling, 1) + 0.5 * (telling < len(digits) > 1)

    @cached_property
    def ending(self) -> re.Match[str] | None:
        """Its Turkish suffix or English ordinal ending, as group 1."""
        pattern = SUFFIX if self.language == "tr" else ORDINAL
        return None if self.word else pattern.match(self.paragraph.text, self.numeral.end)

    @cached_property
    def before(self) -> list[Token]:
        """The earlier tokens of its sentence, nearest first."""
        near = self.tokens[max(self.place - REACH, 0) : self.place]
        return [token for token in reversed(near) if token.sentence == self.token.sentence]

    @cached_property
    def after(self) -> list[Token]:
        near = self.tokens[self.place + 1 : self.place + 1 + REACH]
        return [token for token in near if token.sentence == self.token.sentence]

    @cached_property
    def sentence(self) -> str:
        """Its plain words, with a # for each number."""
        tokens = [*reversed(self.before), self.token, *self.after]
        return " ".join("#" if token.is_number else token.word for token in tokens)

    @cached_property
    def wording(self) -> str:
        """Its sentence with a # for itself and no other number: what a fix leaves as it is."""
        tokens = [*reversed(self.before), self.token, *self.after]
        kept = [token for token in tokens if token is self.token or not is_a_number(token.word)]
        # Numbers that follow each other are told apart by how many stand just before them.
        run = len(list(takewhile(lambda token: is_a_number(token.word), self.before)))
        return " ".join("#" * (run + 1) if token is self.token else token.word for token in kept)

    def clause(self, side: list[Token], words: int = REACH) -> str:
        """The plain words of its clause on one side, in the order in which they stand."""
        own = sorted((t for t in side[:words] if t.clause == self.token.clause), key=lambda t: t.start)
        return " ".join("#" if token.is_number else token.word for token in own)

    @cached_property
    def context(self) -> dict[str, dict[str, float]]:
        """The words around it and how much each says of it, by their first letters."""
        earlier = self.tokens[max(self.place - REACH, 0) : self.place - len(self.before)]
        weighed = [(token.word, SENTENCE_BEFORE) for token in earlier if not token.is_number]
        later = LATER if self.clause(self.before) or self.clause(self.after) else EARLIER
        weighed += [*self.weigh(self.before, EARLIER), *self.weigh(self.after, later)]
        weighed += [(word, BESIDE) for word in self.column_heading()]
        if self.fraction:
            weighed.append((self.fraction, 2 * BESIDE))
        context: dict[str, dict[str, float]] = {}
        for word, weight in weighed:
            for form in (word, *forms_of(word)):
                alike = context.setdefault(form[:3], {})
                alike[form] = max(weight, alike.get(form, 0))
        return context

    def weigh(self, side: list[Token], outside: float) -> Iterator[tuple[str, float]]:
        distance, past_a_number = 0, False
        for token in side:
            if token.word in IGNORED:
                continue
            distance += 1
            if token.clause != self.token.clause:
                yield token.word, outside
            elif past_a_number:
                yield token.word, PAST_A_NUMBER
            else:
                yield token.word, BESIDE if distance <= 2 else IN_CLAUSE
            past_a_number |= token.is_number

    def column_heading(self) -> list[str]:
        """In a Markdown table, the words over its cell."""
        text = self.paragraph.text
        if not text.lstrip().startswith("|"):
            return []
        column = text.count("|", text.rfind("\n", 0, self.numeral.start) + 1, self.numeral.start)
        cells = text.lstrip().partition("\n")[0].split("|")
        return labels_in(cells[column]) if column < len(cells) else []

    def repeats(self, label: str) -> float:
        """How plainly the words around it repeat this label."""
        alike = self.context.get(label[:3])
        if not alike:
            return 0
        if label not in self.repeated:
            self.repeated[label] = max(weight * likeness(label, word) for word, weight in alike.items())
        return self.repeated[label]

    def agreement(self, labels: Labels) -> float:
        """Of a figure's labels, the three that are repeated most plainly count."""
        weights = [self.repeats(label) * weight for label, weight in labels.items()]
        first, second, third, *_ = [*sorted(weights, reverse=True), 0, 0, 0]
        return first + 0.8 * second + 0.5 * third


def is_a_number(word: str) -> bool:
    """Even `bir` and `one`, which a fix may write for another number."""
    return word[0] == "#" or word == "one" or re.fullmatch("bir(?:i.*|e|de|den)?", word) is not None


def find_tokens(text: str, numerals: list[Numeral]) -> list[Token]:
    pieces = [
        (numeral.start, numeral.end, number_label(float(numeral.value)) if numeral.places <= 2 else "#")
        for numeral in numerals
    ]
    pieces += [
        (found.start(), found.end(), "")
        for found in re.finditer(r"[^\W\d_](?:[^\W_]|[\u0300-\u036f])*", text)
    ]
    tokens: list[Token] = []
    sentence = clause = position = 0
    for start, end, label in sorted(pieces, key=lambda piece: (piece[0], not piece[2])):
        gap = text[position:start]
        is_ending = tokens and not label and re.fullmatch(r"[*_`$%]*['’ʼ]|", gap)
        if start >= position and not is_ending:
            word = label or plain(text[start:end])
            ended = SENTENCE_END.search(text, position, start + 1) is not None
            sentence += ended
            clause += ended or word in CONJUNCTIONS or CLAUSE_END.search(gap) is not None
            tokens.append(Token(word, start, end, sentence, clause))
        position = max(position, end)
    return tokens


def find_mentions(paragraph: Paragraph, language: Language, doubtful: bool = False) -> list[Mention]:
    """With `doubtful`, also the words that are mostly no numbers."""
    text = paragraph.text
    numbers: dict[int, tuple[Numeral, Word | None]] = {
        numeral.start: (numeral, None)
        for numeral in find_numerals(text, language)
        if abs(numeral.value) < 1e300
    }
    for word in find_words(text, language):
        if doubtful or not word.doubtful:
            numeral = Numeral(text[word.start : word.end], Fraction(word.value), 0, start=word.start)
            numbers[word.start] = numeral, word
    if not numbers:
        return []
    tokens = find_tokens(text, [numeral for numeral, _ in numbers.values()])
    fractions = fraction_labels(text)
    return [
        Mention(paragraph, *numbers[token.start], language, tokens, place, fractions.get(token.start))
        for place, token in enumerate(tokens)
        if token.is_number
    ]
