"""What the words around a number say of it: which labels they repeat, and a few cues."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from ....language.labels import IGNORED, forms_of, idea, labels_in, likeness, number_label, words
from ...model.sentences import Mention, Token

REACH = 30  # Tokens on either side that may speak of a number.
# How much a word says of a number, by where it stands.
BESIDE, IN_CLAUSE, PAST_A_NUMBER, EARLIER, LATER, SENTENCE_BEFORE = 1.0, 0.7, 0.5, 0.35, 0.15, 0.15
CUES = {
    "difference": words(
        r"""gap differ\w* above below more less fewer better worse higher lower ahead behind gain\w* extra
        improv\w* by sav\w+ remain\w* other rest left points? drop margin apart width
        fark\w* ust\w* altin\w* uzer\w* fazla\w* eksik\w* daha gec\w+ geri\w* kal\w+ kazan\w* puan\w*"""
    ),
    "sum": words(r"total\w* in_all together altogether overall combined toplam\w* birlikte"),
    "ratio": words(r"times fold factor ratio per kat kati\w* misli basina"),
    "level": words(r"intervals? confidence level guven\w* aralig?\w*"),
    "extreme": words(
        r"""best worst highest lowest \w+iggest largest smallest most least cheapest top peak\w* optim\w+
        bottom\w* minimum maximum chosen winn\w+ wins between rang\w+ secilen arasinda
        runner\w* second_(?:place|best) ranks? ranked lead\w*
        ikinci(?:si|lik\w*|_sira\w*) kazanan\w* en_(?!az\b)\w+"""
    ),
    "elsewhere": words(
        r"""(?:previous|last|earlier)_(?:\S+_)?(?:lesson|chapter|notebook|week)s?
        (?:onceki|gecen)_(?:\S+_)?(?:ders|hafta)\w*"""
    ),
    "aside": words(
        r"""exercises? homework try suppose imagine paper study survey book reported published
        alistirma\w* odev\w* dene(?:yin|yiniz) varsay(?!ilan)\w+ diyelim
        makale\w* calisma\w* arastirma\w* kita[pb]\w*"""
    ),
}
ROUGHLY = words(r"about around roughly approx\w* nearly almost yaklasik neredeyse kabaca civar\w*")
AT_LEAST = words(r"over above more_than at_least en_az")
AT_MOST = words(r"under below less_than fewer_than at_most en_cok en_fazla")
TIME = words(r"(?:second|minute|hour|day|week|month|year|page)s? (?:saniye|dakika|saat|hafta|yil|sayfa)\w*")
MULTIPLIERS = {"k": 1000, "million": 10**6, "milyon": 10**6, "billion": 10**9, "milyar": 10**9}


def label_of(token: Token) -> str:
    is_a_number = token.numeral and not (token.word and token.word.doubtful)
    return number_label(float(token.numeral.value)) if token.numeral and is_a_number else token.text


class Wording:
    def __init__(self, mention: Mention, earlier: Iterable[Token]) -> None:
        """`earlier` are the tokens of the sentence before, in its paragraph."""
        self.mention = mention
        tokens, place = mention.sentence.tokens, mention.place
        weighed = [(token.text, SENTENCE_BEFORE) for token in earlier]
        weighed += self.weigh(reversed(tokens[max(place - REACH, 0) : place]), EARLIER)
        weighed += self.weigh(tokens[place + 1 : place + 1 + REACH], LATER)
        weighed += [(word, BESIDE) for word in labels_in(mention.table_labels[0])]
        self.context: dict[str, dict[str, float]] = {}  # By their first letters.
        for word, weight in weighed:
            for form in (word, *forms_of(word)):
                alike = self.context.setdefault(form[:3], {})
                alike[form] = max(weight, alike.get(form, 0))
        self.repeated: dict[str, float] = {}

    def weigh(self, side: Iterable[Token], outside: float) -> Iterator[tuple[str, float]]:
        clause, past_a_number = self.mention.sentence.tokens[self.mention.place].clause, False
        for distance, token in enumerate(one for one in side if one.text not in IGNORED):
            if token.clause != clause:
                yield label_of(token), outside
            elif past_a_number:
                yield label_of(token), PAST_A_NUMBER
            else:
                yield label_of(token), BESIDE if distance < 2 else IN_CLAUSE
            past_a_number |= label_of(token)[1:] != "" and token.numeral is not None

    def repeats(self, label: str) -> float:
        """How plainly the words around it repeat this label, from 0 to 1."""
        if label not in self.repeated:
            alike = self.context.get(label[:3], {})
            self.repeated[label] = max(
                (weight * likeness(label, word) for word, weight in alike.items()), default=0
            )
        return self.repeated[label]

    def agreement(self, labels: Mapping[str, float]) -> float:
        """Of a figure's labels, the three that the sentence repeats most plainly count."""
        weights = sorted(self.repeats(label) * weight for label, weight in labels.items())
        return sum(weight * share for weight, share in zip(reversed(weights), (1, 0.8, 0.5)))

    @cached_property
    def cues(self) -> set[str]:
        clause, sentence = self.mention.words(-REACH, REACH), " ".join(self.mention.sentence.wording)
        of_sentence = ("extreme", "elsewhere", "aside")
        return {
            cue for cue, pattern in CUES.items() if pattern.search(sentence if cue in of_sentence else clause)
        }

    @cached_property
    def is_rough(self) -> bool:
        return bool(
            ROUGHLY.search(self.mention.words(-2, 1)) or re.search(r"[~≈] ?\Z", self.mention.text_before)
        )

    @cached_property
    def bound(self) -> str:
        """`floor` for "over 90%", and `ceil` for "under 90%"."""
        before = self.mention.words(-2, -1)
        return "floor" if AT_LEAST.search(before) else "ceil" if AT_MOST.search(before) else ""

    @cached_property
    def multiplier(self) -> int:
        return MULTIPLIERS.get(self.mention.words(1, 1), 1)

    @cached_property
    def names_the_seed(self) -> bool:
        """True of the 7 in "with seed 7", and false of the 400 in "400 rows with seed 7"."""
        before = [word for word in self.mention.words(-3, -1).split() if word not in IGNORED]
        return "seed" in map(idea, [*before[-1:], self.mention.words(1, 1)])

    @cached_property
    def is_in_a_row(self) -> bool:
        """Whether it is among data that the prose lists, as in "106 101 98 80", outside a table."""
        tokens, place = self.mention.sentence.tokens, self.mention.place
        marks = "".join("1" if one.numeral else " " for one in tokens[max(place - 3, 0) : place + 4])
        return "1111" in marks and not any(self.mention.table_labels)

    @cached_property
    def is_a_time(self) -> bool:
        return TIME.match(self.mention.words(1, 1)) is not None
