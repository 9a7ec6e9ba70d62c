"""An entry of the ledger beside the number that it stands for."""

from collections.abc import Sequence

from msgspec import structs

from ....course.ledger import Entry
from ...model.sentences import Mention
from ..respelling import says, value_of
from .binding import said_by


def entry_for(mention: Mention) -> Entry:
    return Entry(word=mention.word.value) if mention.word else Entry(says=mention.numeral.text)


def says_it(entry: Entry, mention: Mention) -> bool:
    is_same_form = (entry.word is None) == (mention.word is None)
    return is_same_form and said_by(entry, mention.sentence.language).value == mention.numeral.value


def saying(entry: Entry, mention: Mention, text: str) -> Entry:
    """The entry, changed to say this text."""
    value = value_of(text, mention.sentence.language)
    if value is not None and not text[-1].isdigit():
        return structs.replace(entry, says=None, word=int(value))
    return structs.replace(entry, says=text, word=None, of=None)


def is_edited(mention: Mention, entry: Entry) -> bool:
    return said_by(entry, mention.sentence.language).value != mention.numeral.value


def as_written(mention: Mention, entry: Entry) -> Entry:
    return saying(entry, mention, says(mention)) if is_edited(mention, entry) else entry


def with_sources(entry: Entry, sources: Sequence[str]) -> Entry:
    """The entry with other sources. Its setting is dropped, as that belonged to the old ones."""
    if list(sources) == entry.sources:
        return entry
    expression = sources[0] if len(sources) == 1 else list(sources) or None
    return structs.replace(entry, expression=expression, setting=None, rank=[], in_full=False)
