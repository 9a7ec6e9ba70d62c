"""Where a lesson's prose states a rule. Its numbers there follow the spec, never the code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from ...course.course import Course
from ...course.expressions import exact, show
from ...course.schema import Rule
from ...language.numerals import Numeral, find_numerals
from ...language.text import Language, say
from ..model.document import Lesson, Region
from ..model.findings import Findings, Mark, finding_at
from .scope import Rules

ITEM = r"[ \t>]*(?:[-*+•]|[0-9]{1,2}[.)])[ \t]+"
OPENING = re.compile(
    rf"(?m)^(?P<item>{ITEM})?[ \t>#]*[*_`\[(]*(?P<id>[^\W_]\w*?(?:-\w+?)*)[*_`\])]*(?P<end>[.:]|\s)"
)
NEXT_ITEM = re.compile(rf"\n(?:{ITEM}|\s*\n)")
SEED = {"seed", "tohu"}
STEM = 4  # Letters that two forms of one word share, as `eşik` and `eşiği` nearly do.


@dataclass(frozen=True)
class Bullet:
    region: Region
    rule: str
    start: int  # Just after the rule's id.
    end: int


@dataclass(frozen=True)
class Stated:
    """A numeral of a bullet, with the spec's value for it."""

    region: Region
    numeral: Numeral
    rule: str
    expected: Fraction


@dataclass(frozen=True)
class Wanted:
    """A number of the spec, or a list of them, with the words that it goes by."""

    values: list[Fraction]
    words: set[str]
    is_seed: bool = False  # A wrong seed need not be near the right one.


def letters_of(rule: str) -> str:
    return rule.rstrip("0123456789")


def bullets_in(lesson: Lesson, course: Course) -> Iterator[Bullet]:
    """Items and paragraphs that open with the id of a rule, or with what is spelled like one."""
    families = {letters_of(rule) for rule in course.rules if letters_of(rule) not in ("", rule)}
    for region in lesson.prose:
        openings = [
            found
            for found in OPENING.finditer(region.text)
            if (found["id"] in course.rules or letters_of(found["id"]) in families - {found["id"]})
            and not found["id"].isdigit()
            and (found["item"] or found["end"] in ".:")
        ]
        for found, limit in zip(openings, [*(one.start() for one in openings[1:]), len(region.text)]):
            following = NEXT_ITEM.search(region.text, found.end("id"), limit)
            yield Bullet(region, found["id"], found.end("id"), following.start() if following else limit)


def stems(text: str) -> list[str]:
    softened = text.replace("İ", "i").lower().replace("ğ", "k")
    return [word[:STEM] for word in re.findall(r"[^\W\d_]{3,}", softened)]


def words_beside(text: str, numeral: Numeral) -> set[str]:
    """The word before it and the word after it, within its clause."""
    before = re.split(r"[;:.,!?]\s|[0-9]", text[: numeral.start])[-1]
    after = re.split(r"[;.,!?](?:\s|$)|[0-9]", text[numeral.end :])[0]
    return {*stems(before)[-1:], *stems(after)[:1]} - {"the", "and", "for", "bir", "ile"}


def wanted_as(values: list[Fraction], words: set[str]) -> Wanted:
    return Wanted(values, words | SEED, is_seed=True) if words & SEED else Wanted(values, words)


def wanted_by(rule: Rule, course: Course) -> list[Wanted]:
    """The numbers that a bullet may state: the rule's parameters, and any other number of its statement."""
    beside: dict[Fraction, set[str]] = {}
    for language in ("en", "tr"):
        text = course.words(rule.statement, language)
        for numeral in find_numerals(text, "en" if text == course.words(rule.statement, "en") else language):
            beside.setdefault(numeral.value, set()).update(words_beside(text, numeral))
    wanted = []
    for name, value in course.parameters_of(rule, whole_tables=False).items():
        values = exact(value if isinstance(value, list) else [value])
        if values and all(type(one) in (int, Fraction) for one in values):
            words = set(stems(name)).union(*(beside.get(one, ()) for one in values))
            wanted.append(wanted_as(list(map(Fraction, values)), words))
    known = {value for one in wanted for value in one.values}
    return wanted + [wanted_as([value], words) for value, words in beside.items() if value not in known]


def in_its_unit(text: str, numeral: Numeral, value: Fraction) -> Fraction:
    """The spec's value, as a percentage if the numeral is written as one."""
    before, after = text[: numeral.start].rstrip().lower(), text[numeral.end :].lstrip()
    is_percent = before.endswith(("%", "yüzde")) or after.startswith(("%", "percent"))
    return 100 * value if is_percent and 0 < value <= 1 and numeral.value != value else value


def runs_in(text: str, numerals: list[Numeral]) -> list[list[Numeral]]:
    """Numerals that are listed together, as in `756/252/252`."""
    runs: list[list[Numeral]] = []
    for numeral in numerals:
        if runs and re.fullmatch(r"\s*[/,;–-]?\s*(?:and|ve)?\s*", text[runs[-1][-1].end : numeral.start]):
            runs[-1].append(numeral)
        else:
            runs.append([numeral])
    return runs


def is_spelled_like(numeral: Numeral, value: Fraction) -> bool:
    """Whether it has the value's digits and decimals. A small whole number could be anything."""
    if value.denominator > 1:
        return numeral.places == len(show(value, 12).partition(".")[2]) and int(numeral.value) == int(value)
    return numeral.places == 0 and value >= 100 and len(str(numeral.value)) == len(str(value))


def is_near(numeral: Numeral, value: Fraction) -> bool:
    return abs(value) / 10 < abs(numeral.value) < abs(value) * 10


def paired_list(text: str, numerals: list[Numeral], values: list[Fraction]) -> dict[Numeral, Fraction]:
    """Pairs a list of the spec with the first run of numerals that resembles it, unless a run is right."""
    runs = [run for run in runs_in(text, numerals) if len(run) == len(values)]
    if any([one.value for one in run] == values for run in runs):
        return {}
    for run in runs:
        said = [numeral.value for numeral in run]
        is_alike = all(map(is_spelled_like, run, values)) or not set(said).isdisjoint(values)
        if is_alike and sum(said) not in {1, 100} - {sum(values)}:
            return {numeral: in_its_unit(text, numeral, value) for numeral, value in zip(run, values)}
    return {}


def paired_number(text: str, free: list[Numeral], wanted: Wanted) -> dict[Numeral, Fraction]:
    """Pairs a value with the numeral beside one of its words, or else the only one that resembles it."""
    (value,) = wanted.values
    meant = {numeral: in_its_unit(text, numeral, value) for numeral in free}
    named = [one for one in free if wanted.words & words_beside(text, one)]
    named = [one for one in named if wanted.is_seed or is_near(one, meant[one])]
    alike = [one for one in free if is_spelled_like(one, value) or meant[one] != value]
    return {one: meant[one] for one in named[:1] or (alike if len(alike) == 1 else [])}


def pairs_in(text: str, numerals: list[Numeral], wanted: list[Wanted]) -> dict[Numeral, Fraction]:
    """The spec's value for each numeral that states one. Right ones are paired first, then wrong ones."""
    right = {
        (one, v)
        for one in numerals
        for each in wanted
        for v in each.values
        if one.value == in_its_unit(text, one, v)
    }
    pairs = {numeral: numeral.value for numeral, _ in right}
    for each in (each for each in wanted if len(each.values) > 1):
        pairs |= paired_list(text, numerals, each.values)
    given = {value for _, value in right}
    missing = [each for each in wanted if len(each.values) == 1 and each.values[0] not in given]
    # A bullet that leaves out several of the rule's numbers speaks of other things.
    is_restated = len(missing) in (1, len(numerals) - len(pairs))
    for each in (each for each in missing if is_restated or each.is_seed):
        pairs |= paired_number(text, [one for one in numerals if one not in pairs], each)
    return {numeral: pairs[numeral] for numeral in numerals if numeral in pairs}


def stated_numbers(lesson: Lesson, rules: Rules, language: Language) -> Iterator[Stated]:
    for bullet in bullets_in(lesson, rules.course):
        if rule := rules.course.rules.get(bullet.rule):
            text = " " * bullet.start + bullet.region.readable[bullet.start : bullet.end]
            pairs = pairs_in(text, list(find_numerals(text, language)), wanted_by(rule, rules.course))
            yield from (Stated(bullet.region, numeral, rule.id, value) for numeral, value in pairs.items())


def judge_bullets(lesson: Lesson, rules: Rules, language: Language) -> Findings:
    for bullet in bullets_in(lesson, rules.course):
        if bullet.rule not in rules.course.rules:
            message = say("the course has no rule {rule}", rule=bullet.rule)
            yield finding_at("warning", message, bullet.region, bullet.start, kind="unknown-rule")
    for one in stated_numbers(lesson, rules, language):
        numeral, place = one.numeral, (one.region, one.numeral.start, one.numeral.end)
        if numeral.value == one.expected:
            yield Mark("numerals", "verified", say("as the rule {rule} has it", rule=one.rule), *place)
            continue
        message = say(
            "the rule is stated with {says}, and the spec has {right}",
            says=numeral.text,
            right=show(one.expected, 12),
        )
        yield Mark("numerals", "wrong", message, *place)
        yield finding_at("error", message, one.region, numeral.start, one.rule, kind="misstated-rule")
