"""What the words beside a number say about it, in English and Turkish. Patterns are of plain words."""

import math
import re
from functools import lru_cache
from itertools import pairwise

from ...language.labels import idea, likeness
from ..figures.printed import Labels
from .mentions import Mention

remembered = lru_cache(maxsize=1024)  # Each is asked once for every figure that a number may quote.


def words(pattern: str) -> re.Pattern[str]:
    return re.compile(r"\b(?:" + "|".join(part.replace("_", " ") for part in pattern.split()) + r")\b")


DIFFERENCE = words(
    r"""gap differ\w* above below more less fewer better worse higher lower ahead behind gain\w* extra
    improv\w* by range sav\w+ remain\w* other rest left lost los\w+ miss\w* points? drop margin
    fark\w* ust\w* alt[i]n\w* uzer\w* fazla\w* eksik\w* daha gec\w+ geri\w* kal\w+ kazan\w* kay[ib]\w*
    puan\w* tasarruf\w* genisli\w+ away apart width spread"""
)
SUM = words(
    r"total\w* in_all together altogether overall both either combined toplam\w* birlikte hepsi\w* kalan"
)
RATIO = words(r"times fold factor ratio kat kati\w* katlik misli biri oran\w*")
CHANGE = words(
    r"""relative lift reduc\w+ increase\w* decrease\w* improve\w* more less fewer higher lower faster slower
    cut\w* drop\w* gr[eo]w\w* goreli artis\w* art[it]\w+ azal\w+ dusus\w* daha iyiles\w+"""
)
EXTREME = words(
    r"best worst highest lowest largest smallest most least cheapest top peak\w* optim\w+ tuned "
    r"bottom\w* min max minimum maximum chosen winn\w+ secilen en_(?!az\b)\w+"
)
RANGE = words(r"between rang\w+ var(?:y|ies) arasinda")
ROOT = words(r"square_root root_mean rmse karekok\w*")
MISSES = words(r"wrong\w* errors? mistakes? miss\w+ fail\w* yanil\w+ yanlis\w* hata\w* kac[ia]\w+")
POINTS = words(r"points? percent\w* pp puan\w*")
ROUGHLY = words(r"about around roughly approx\w* nearly almost some close_to near yaklasik neredeyse kabaca")
ROUGHLY_AFTER = words(r"or_so civar\w* dolay\w* yakin\w*")
AT_LEAST = words(r"over above more_than at_least exceeds? better_than en_az")
AT_LEAST_AFTER = words(r"uzeri\w* ustu\w* fazla\w* askin as[ai]\w* or_more")
AT_MOST = words(r"under below less_than fewer_than at_most within en_cok en_fazla")
AT_MOST_AFTER = words(r"altin\w* az azi\w* or_less")
ELSEWHERE = words(
    r"""(?:previous|last|earlier|next|other)_(?:\S+_)?(?:lesson|chapter|notebook|week|time|lecture)s?
    (?:onceki|gecen|sonraki)_(?:\S+_)?(?:ders|hafta|bolum)\w*"""
)
# What the course is measured in, more often than what its code measures.
OTHER_UNITS = words(
    r"""(?:second|minute|hour|day|week|month|year|page|exercise|lesson|chapter|line|question)s?
    (?:saniye|dakika|saat|hafta|yil|sayfa|alistirma|ders|soru|odev)\w* gun(?:de|luk|u)? ay(?:da|lik)?"""
)
DATED, DATED_AFTER = words(r"in since from by until year"), words(r"yil\w* sene\w* guz bahar")
NAMED_THING = re.compile(
    r"(?i:\b(?:version|sürümü?|release|CC[ -]BY\S*|L?GPL|Apache|BSD|licen[sc]e|Python|scikit-learn|sklearn"
    r"|pandas|numpy|scipy|matplotlib|seaborn|IPython|Jupyter|PyTorch|TensorFlow|Keras"
    r"|section|chapter|figure|fig\.|equation|eq\.|page|pp?\.|lecture|video|part|PEP|ISBN|arXiv))[*`]*[\s:>=v-]+\Z"
)
LIST_OF_NUMBERS = re.compile(r"[(\[][0-9]+(?:,[0-9]+)+[)\]]")
MULTIPLIERS = {
    "thousand": 1e3,
    "k": 1e3,
    "million": 1e6,
    "billion": 1e9,
    "bin": 1e3,
    "milyon": 1e6,
    "milyar": 1e9,
}


@lru_cache(maxsize=4096)
def says(mention: Mention, pattern: re.Pattern[str]) -> bool:
    """Whether its clause has one of these words. A Turkish clause may share the next one's verb."""
    after = mention.clause(mention.after)
    if not after and mention.language == "tr" and mention.text_after.startswith(","):
        after = " ".join(token.word for token in mention.after if token.clause == mention.token.clause + 1)
    return bool(pattern.search(f"{mention.clause(mention.before)} # {after}"))


def flanked(mention: Mention, before: re.Pattern[str], after: re.Pattern[str]) -> bool:
    leading = mention.clause(mention.before, 3).removesuffix(" yuzde")
    led = any(found.end() == len(leading) for found in before.finditer(leading))
    return led or bool(after.match(mention.clause(mention.after, 2)))


@remembered
def is_rough(mention: Mention) -> bool:
    return flanked(mention, ROUGHLY, ROUGHLY_AFTER) or mention.text_before.endswith(("~", "≈", "≈ "))


@remembered
def bound(mention: Mention) -> int:
    """1 for "over 90%", -1 for "under 90%", and else 0."""
    if (
        mention.language == "tr"
        and not mention.ending
        and not mention.clause(mention.before, 2).startswith("en ")
    ):
        return 0  # "0,02 üstünde" is a difference; a bound is "0,02’nin üstünde".
    return flanked(mention, AT_LEAST, AT_LEAST_AFTER) - flanked(mention, AT_MOST, AT_MOST_AFTER)


def multiplier(mention: Mention) -> float:
    following = mention.paragraph.text[mention.numeral.end :][:10].split()
    return MULTIPLIERS.get(following[0].rstrip(".,;:?!)"), 1) if following else 1


@remembered
def speaks_of_another_lesson(mention: Mention) -> bool:
    return bool(ELSEWHERE.search(mention.sentence))


@remembered
def other_unit(mention: Mention) -> str | None:
    if may_be_a_year(mention) and (flanked(mention, DATED, DATED_AFTER) or mention.ending):
        return "year"
    unit = OTHER_UNITS.match(mention.clause(mention.after, 1)) if mention.whole else None
    if unit is None:
        return None
    # Where "2.5 minutes" stands too, minutes are what the lesson measures.
    pairs = pairwise(mention.tokens[max(mention.place - 60, 0) : mention.place + 60])
    is_measured = any(
        number.is_number and "." in number.word and noun.word == unit[0] for number, noun in pairs
    )
    return None if is_measured else idea(unit[0])


def counts_something_else(mention: Mention, labels: Labels) -> bool:
    """As "3 minutes" does, beside a figure whose labels say nothing of minutes."""
    unit = other_unit(mention)
    return unit is not None and not any(likeness(label, unit) for label in labels)


@remembered
def names_something(mention: Mention) -> bool:
    """A version, a licence, an equation, part of a date or a time, or a shape such as (8,8)."""
    around = mention.text_before[-1:] + mention.numeral.text + mention.text_after[:1]
    if mention.language == "en" and not mention.numeral.grouped and LIST_OF_NUMBERS.fullmatch(around):
        return True
    joined = re.search(r"[0-9][.:]\Z|[^\W\d]-\Z", mention.text_before) or re.match(
        r"[.:][0-9]", mention.text_after
    )
    is_equation = (
        re.search(r"\b(?:in|see|[Ee]quation)\s+\(\Z", mention.text_before) and mention.text_after[:1] == ")"
    )
    return bool(is_equation or joined or NAMED_THING.search(mention.text_before))


def is_mathematics(mention: Mention) -> bool:
    """π or e, or a number that goes on for ever, as 0.333... does."""
    is_known = any(
        abs(mention.value - constant) < 10.0 ** -max(mention.numeral.places, 0)
        for constant in (math.pi, math.e)
    )
    return mention.text_after.startswith(("...", "…")) or (mention.digits > 3 and is_known)


def is_an_operand(mention: Mention) -> bool:
    """Of a sum that the prose works out by hand."""
    return bool(
        re.search(r"\s[*×·/+]\s\Z", mention.text_before) or re.match(r"\s[*×·/+]\s", mention.text_after)
    )


def may_be_a_year(mention: Mention) -> bool:
    return mention.whole and not mention.numeral.grouped and 1500 <= mention.value <= 2100
