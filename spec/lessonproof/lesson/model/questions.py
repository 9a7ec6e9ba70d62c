"""What is asked about a number of the prose, and what the lesson and its ledger are to hold for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ...course.ledger import Entry
from ...language.text import Message
from .sentences import Mention


@dataclass(frozen=True)
class Choice:
    """What a number may read, and the sources that give that."""

    text: str  # As the prose spells it, with no suffix.
    # Expressions of a ledger; `NO_RESULT`; or none, if its figure has no address.
    sources: tuple[str, ...] = ()
    others: tuple[str, ...] = ()  # Less likely sources that give the same text. Enter does not confirm them.
    written: str | None = None  # The text with its suffix, if the author has given one.
    is_weak: bool = False  # The ranker is not sure of it.
    is_chance: bool = False  # Its sources may give the answer by chance, so they stay suggestions.


@dataclass(frozen=True, eq=False)
class Question:
    id: str
    mention: Mention
    why: Message
    doubt: Message | None  # Why a number that was confirmed is asked about again.
    choices: tuple[Choice, ...]  # The best first.
    is_open: bool  # False for a result that is true, and only offered to be confirmed.
    output: str  # A digest of the output above it.
    choice_for: Callable[[str], Choice]  # For an expression that the author types.
    places_for: Callable[[str], list[Choice]]  # For a number that the author types: where it is printed.
    lines_for: Callable[[Choice], list["Excerpt"]]
    stamped: Callable[[Entry], Entry]  # Gives an entry today's setting.


class Excerpt(NamedTuple):
    """A line of output, in three parts."""

    before: str
    figure: str
    after: str


class Home(NamedTuple):
    """Where an entry stands in its ledger."""

    key: Literal["paragraph", "sentence"]
    table: int
    place: int


@dataclass(frozen=True)
class NumberOutcome:
    """What a fix or a review makes of one number."""

    mention: Mention
    entry: Entry
    home: Home | None = None
    written: str | None = None  # Its new text, with its suffix.
