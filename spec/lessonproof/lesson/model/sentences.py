"""A lesson's prose as sentences, and the numbers that they mention."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from ...language.labels import plain
from ...language.numerals import LARGEST, Numeral, find_numerals
from ...language.text import Language
from ...language.words import Word, find_words, guess_language
from .document import Lesson, Region

SENTENCE_END = re.compile(
    r"(?<![0-9])[.!?][*_)”\"]*\s+|[.!?][*_)”\"]*\s+(?=[A-ZÇĞİÖŞÜ0-9*%])|\n(?=\s*(?:[-*•|]|[0-9]+[.)])\s|\n)"
)
CLAUSE_END = re.compile(r"[,;:()—|]")
CONJUNCTIONS = {"and", "but", "while", "whereas", "yet", "against", "versus", "ve", "ama", "iken", "oysa"}
LETTERS = re.compile(r"[^\W\d_](?:[^\W_]|[\u0300-\u036f])*")
SUFFIX = re.compile(r"[*_`$%]*['’ʼ]([^\W\d_][\w\u0300-\u036f]*?)_*(?![\w\u0300-\u036f])")
ORDINAL = re.compile(r"(st|nd|rd|th)\b")
PERCENT_BEFORE = re.compile(r"(?:%|[Yy]üzde\s)[\s*_$]*\Z")
PERCENT_AFTER = re.compile(r"[ \xa0\\$*]*%(?![0-9])|[*$]*\s+per ?cent\b")
TABLE_RULE = re.compile(r"(?=.*\|)[\s>|:]*-[\s|:-]*")
NO_RESULT = re.compile(r"[^\s0-9]*[ \xa0]?<!--\s*(?:no result|sonuç değil)\s*-->", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Token:
    text: str  # A word without case or accents, or `#` for a number.
    start: int
    clause: int
    numeral: Numeral | None = None
    word: Word | None = None  # If it is a number in words.


@dataclass(frozen=True, eq=False)
class Sentence:
    region: Region
    start: int
    end: int
    tokens: tuple[Token, ...]
    language: Language
    blocks_before: int
    follows_block: bool  # No heading stands between it and the last block.
    groups_thousands: bool  # The lesson writes 1,000 and not 1000.

    @cached_property
    def mentions(self) -> list["Mention"]:
        return [
            Mention(self, place, token.numeral, token.word)
            for place, token in enumerate(self.tokens)
            if token.numeral
        ]

    @cached_property
    def wording(self) -> tuple[str, ...]:
        """What a fix leaves as it is: its words, and which of its numbers are percentages."""
        percents = {mention.place for mention in self.mentions if mention.percent}
        return tuple("#%" if place in percents else token.text for place, token in enumerate(self.tokens))

    def __str__(self) -> str:
        return " ".join(self.region.text[self.start : self.end].split())


@dataclass(frozen=True, eq=False)
class Mention:
    """A number in a sentence. Its positions are those of the region."""

    sentence: Sentence
    place: int  # Among the sentence's tokens.
    numeral: Numeral
    word: Word | None

    @property
    def region(self) -> Region:
        return self.sentence.region

    @cached_property
    def value(self) -> float:
        return float(self.numeral.value)

    @property
    def text_before(self) -> str:
        return self.region.readable[max(self.numeral.start - 60, 0) : self.numeral.start]

    @property
    def text_after(self) -> str:
        return self.region.readable[self.numeral.end : self.numeral.end + 60]

    @cached_property
    def percent(self) -> bool:
        return bool(PERCENT_BEFORE.search(self.text_before) or PERCENT_AFTER.match(self.text_after))

    @cached_property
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
        pattern = SUFFIX if self.sentence.language == "tr" else ORDINAL
        return None if self.word else pattern.match(self.region.readable, self.numeral.end)

    @property
    def end(self) -> int:
        """Where the number ends, after its suffix."""
        return self.ending.end(1) if self.ending else self.numeral.end

    @property
    def written(self) -> str:
        """The number as the lesson has it, with its suffix."""
        return self.region.text[self.numeral.start : self.end]

    @property
    def is_doubtful(self) -> bool:
        """`one` and `bir` are mostly no numbers, so they count only where the ledger lists them."""
        return bool(self.word and self.word.doubtful)

    @property
    def is_marked(self) -> bool:
        """Whether a comment after it says that it is no result."""
        return NO_RESULT.match(self.region.text, self.numeral.end) is not None

    @cached_property
    def table_labels(self) -> tuple[str, str]:
        """In a Markdown table: the header of its column, and the first cell of its row."""
        *above, start = self.region.visible[: self.numeral.start].split("\n")
        rules = [place for place, line in enumerate(above) if place and TABLE_RULE.fullmatch(line)]
        if not rules:
            return "", ""
        header, before = (
            line.lstrip(" >").removeprefix("|").split("|") for line in (above[rules[-1] - 1], start)
        )
        column = len(before) - 1
        return header[column] if column < len(header) else "", before[0] if column else ""

    def is_like(self, other: "Mention") -> bool:
        """Whether a reader could compare the two."""
        return self.percent == other.percent and self.whole == other.whole

    def words(self, first: int, last: int) -> str:
        """The words of its clause, from `first` to `last` tokens away. Negative places are before it."""
        tokens = self.sentence.tokens
        near = tokens[max(self.place + first, 0) : max(self.place + last + 1, 0)]
        return " ".join(token.text for token in near if token.clause == tokens[self.place].clause)


def find_tokens(region: Region, language: Language) -> Iterator[Token]:
    """The region's words and numbers. Inline code gives its words, but not its numbers."""
    text = region.visible
    pieces: list[tuple[int, int, Numeral | None, Word | None]] = []
    for numeral in find_numerals(region.readable, language):
        if abs(numeral.value) < LARGEST:
            pieces.append((numeral.start, numeral.end, numeral, None))
    for word in find_words(region.readable, language):
        spelled = Numeral(text[word.start : word.end], Fraction(word.value), 0, start=word.start)
        pieces.append((word.start, word.end, spelled, word))
    pieces += [(found.start(), found.end(), None, None) for found in LETTERS.finditer(text)]
    clause = position = 0
    for start, end, number, number_word in sorted(pieces, key=lambda piece: piece[0]):
        gap = text[position:start]
        is_ending = position and not number and re.fullmatch(r"[*_`$%]*['’ʼ]|", gap)
        if start >= position and not is_ending:
            letters = "#" if number else plain(text[start:end])
            clause += letters in CONJUNCTIONS or CLAUSE_END.search(gap) is not None
            yield Token(letters, start, clause, number, number_word)
        position = max(position, end)


def split_sentences(
    region: Region, language: Language, blocks: int = 0, follows: bool = False, groups: bool = False
) -> Iterator[Sentence]:
    ends = (found.end() for found in SENTENCE_END.finditer(region.readable))
    tokens = list(find_tokens(region, language))[::-1]
    for start, end in pairwise([0, *ends, len(region.text)]):
        own = []
        while tokens and tokens[-1].start < end:
            own.append(tokens.pop())
        if own:
            yield Sentence(region, start, end, tuple(own), language, blocks, follows, groups)


def language_of(lesson: Lesson, stated: Language | None) -> Language:
    return stated or guess_language(" ".join(region.text for region in lesson.prose))


def find_sentences(lesson: Lesson, language: Language) -> list[Sentence]:
    numerals = (numeral for region in lesson.prose for numeral in find_numerals(region.readable, language))
    groups_thousands = any(numeral.grouped for numeral in numerals)
    starts = {block.code for block in lesson.blocks}
    sentences: list[Sentence] = []
    blocks, follows_block = 0, False
    for region in lesson.regions:
        if region in starts:
            blocks, follows_block = blocks + 1, True
        elif region.kind in ("heading", "prose"):
            follows_block &= region.kind != "heading"
            sentences += split_sentences(region, language, blocks, follows_block, groups_thousands)
    return sentences
