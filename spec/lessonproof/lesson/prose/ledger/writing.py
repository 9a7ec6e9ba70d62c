"""Writes outcomes into a ledger's text. Its comments stay, and so does all that was not asked about."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec
import tomlkit
from tomlkit.items import AoT

from ....course.ledger import FORMAT, Entry, migrate
from ....course.toml import keeping_comments
from ....language.text import Language, say
from ....language.words import in_words
from ...model.questions import NumberOutcome
from ...model.sentences import Mention, Sentence
from .entries import entry_for, says_it


def empty_ledger(language: Language) -> str:
    header = say(
        "What the numbers of this lesson's prose stand for. `lessonproof review` keeps it; so may you."
    )
    return f"# {header[language]}\n" + tomlkit.dumps({"format": FORMAT, "language": language})


def as_toml(value: Any) -> Any:
    """The value as inline TOML. A text with double quotes gets single ones, and so needs no backslashes."""
    if isinstance(value, str):
        return tomlkit.string(value, literal='"' in value and "'" not in value and value.isprintable())
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(as_toml, value))
        return array
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: as_toml(item) for key, item in value.items()})
        return table
    return value


def put_entry(numbers: Any, place: int, entry: Entry) -> None:
    keys = msgspec.to_builtins(entry)
    if numbers[place].unwrap() == keys:
        return
    if isinstance(numbers, AoT):
        for key in numbers[place].keys() - keys.keys():
            del numbers[place][key]
        numbers[place].update({key: as_toml(value) for key, value in keys.items()})
    else:
        numbers[place] = as_toml(keys)


def stored_text(mention: Mention, outcome: NumberOutcome | None) -> str:
    """The number as the ledger's sentence must have it: as its entry does, even if the lesson mistypes it."""
    if outcome and outcome.written:
        return outcome.written
    if outcome is None or says_it(outcome.entry, mention):
        return mention.written
    return outcome.entry.says or in_words(outcome.entry.word or 0, mention.sentence.language)


def new_text(sentence: Sentence, outcomes: Mapping[Mention, NumberOutcome]) -> str:
    visible, text, position = sentence.region.visible, "", sentence.start
    for mention in sentence.mentions:
        text += visible[position : mention.numeral.start] + stored_text(mention, outcomes.get(mention))
        position = mention.end
    return re.sub(r"\A(?:[#>*•-]+ )+", "", " ".join((text + visible[position : sentence.end]).split()))


def entries_of(sentence: Sentence, outcomes: Mapping[Mention, NumberOutcome]) -> Iterator[Entry]:
    """An entry for each numeral, and for each number word that is needed to tell the answered ones apart."""
    entries = [outcomes[one].entry if one in outcomes else entry_for(one) for one in sentence.mentions]
    meant = {entry.word for entry in entries if not entry.is_bare}
    return (entry for entry in entries if entry.word is None or entry.word in meant)


def fill_table(table: Any, text: str, entries: Sequence[Entry]) -> None:
    if table.get("text") != text:
        table["text"] = as_toml(text)
    if len(table.get("numbers", ())) == len(entries):
        for place, entry in enumerate(entries):
            put_entry(table["numbers"], place, entry)
    else:
        table["numbers"] = as_toml(msgspec.to_builtins(entries)).multiline(True)


def holds_an_answer(table: Any) -> bool:
    return any(not entry.keys() <= {"says", "word", "ask", "maybe"} for entry in table["numbers"])


def write_sentences(document: Any, outcomes: Iterable[NumberOutcome], keeps_spare: bool) -> None:
    """A new table follows that of the sentence before it, so that two branches seldom write in one place."""
    by_sentence: dict[Sentence, dict[Mention, NumberOutcome]] = defaultdict(dict)
    for outcome in outcomes:
        by_sentence[outcome.mention.sentence][outcome.mention] = outcome
    old = list(document.get("sentence", ()))
    met = {one.home.table for own in by_sentence.values() for one in own.values() if one.home}
    kept = {
        place
        for place, table in enumerate(old)
        if place not in met and (keeps_spare or holds_an_answer(table))
    }
    added, last = defaultdict(list), -1
    for sentence, own in by_sentence.items():
        entries = list(entries_of(sentence, own))
        if all(entry.is_bare for entry in entries) and not (entries and document.get("complete")):
            continue
        free = (one.home.table for one in own.values() if one.home and one.home.table not in kept)
        if (place := next(free, None)) is None:
            table = tomlkit.table()
            table.trivia.indent = "\n"
            added[last].append(table)
        else:
            kept.add(last := place)
            table = old[place]
        fill_table(table, new_text(sentence, own), entries)
    if "sentence" not in document:
        document["sentence"] = tomlkit.aot()
    tables = document["sentence"]
    for place in reversed(range(-1, len(old))):
        for table in reversed(added[place]):
            tables.insert(place + 1, table if isinstance(tables, AoT) else as_toml(table.unwrap()))
        if place >= 0 and place not in kept:
            del tables[place]
    if not tables:
        del document["sentence"]


def with_outcomes(text: str, outcomes: Sequence[NumberOutcome], keeps_spare: bool) -> str:
    """The outcomes are in reading order. With `keeps_spare`, questions about other sentences stay."""
    document: Any = tomlkit.parse(text)
    migrate(document)
    unchanged = document.unwrap()
    in_sentences = []
    for outcome in outcomes:
        if outcome.home and outcome.home.key == "paragraph":
            put_entry(document["paragraph"][outcome.home.table]["numbers"], outcome.home.place, outcome.entry)
        else:
            in_sentences.append(outcome)
    write_sentences(document, in_sentences, keeps_spare)
    return text if document.unwrap() == unchanged else keeping_comments(text, tomlkit.dumps(document))
