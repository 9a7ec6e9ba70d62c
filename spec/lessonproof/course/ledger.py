"""What a lesson's ledger may hold."""

from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any, Literal

import msgspec

from ..language.text import Language, Text, say
from .course_errors import converted
from .expressions import ADDRESS
from .observe import Observe
from .schema import Name, Table
from .toml import parse_toml

FORMAT = 3
# Among the suggestions for a number: that it should stay as it is, and that none of the others may be right.
NO_RESULT, UNKNOWN = "no result", "unknown"


class Entry(Table, frozen=True, omit_defaults=True):
    """One number of a lesson, and what it stands for."""

    says: str | None = None
    word: int | None = None
    of: str | None = None
    expression: str | list[str] | None = msgspec.field(default=None, name="is")
    setting: str | None = None  # A digest of the code and the words with which a source was confirmed.
    rank: list[str] = []  # For each address of its sources, where the figure stood in its column.
    in_full: bool = False  # It was confirmed with all the digits that its figure showed.
    defines: str | None = None
    erratum: Text | None = None
    result: bool = True  # False for a number that is only a number.
    output: str | None = None  # For a result with no source: a digest of the output that it was true of.
    ask: bool = False  # It is an open question.
    maybe: list[str] = []  # Suggestions that nobody has confirmed, the best first.

    def __post_init__(self) -> None:
        if (self.says is None) == (self.word is None):
            raise ValueError(say("a number needs one of `says` and `word`"))

    @property
    def sources(self) -> list[str]:
        """The expressions that its author has confirmed. It follows them while they agree."""
        return [self.expression] if isinstance(self.expression, str) else self.expression or []

    @property
    def is_bare(self) -> bool:
        return self.result and not (self.sources or self.output or self.ask or self.maybe)


class Worded(Table, frozen=True):
    """A sentence, known by its words."""

    text: str
    numbers: list[Entry]


class Passage(Table, frozen=True):
    """A paragraph or an output block, known by its numbers."""

    id: Name
    numbers: list[Entry]


class Claim(Table, frozen=True):
    id: Name
    statement: Text
    holds: str
    kind: Literal["claim", "erratum", "note"] = "claim"
    paragraphs: list[str] = []
    wording: list[str] = []  # An erratum is open while the lesson has one of these phrases.
    evidence: Text | None = None
    rule: str | None = None


class Ledger(Table, frozen=True):
    format: Literal[3] = 3
    title: str = ""
    language: Language | None = None
    pack: str | None = None
    complete: bool = False  # It must list every numeral.
    carried: dict[str, int | float] = {}
    variables: dict[str, str] = {}
    outputs: list[Passage] = msgspec.field(default_factory=list, name="output")
    paragraphs: list[Passage] = msgspec.field(default_factory=list, name="paragraph")
    sentences: list[Worded] = msgspec.field(default_factory=list, name="sentence")
    claims: list[Claim] = msgspec.field(default_factory=list, name="claim")
    observe: Observe | None = None

    @property
    def carried_names(self) -> dict[str, int | float]:
        return {f"carried.{name}": value for name, value in self.carried.items()}

    @property
    def stands_alone(self) -> bool:
        """Whether its figures can be computed without running the lesson."""
        entries = [entry for passage in (*self.outputs, *self.paragraphs) for entry in passage.numbers]
        expressions = [claim.holds for claim in self.claims]
        expressions += [source for entry in entries for source in entry.sources]
        has_addresses = any(map(ADDRESS.search, expressions))
        return not (self.variables or has_addresses or any(entry.defines for entry in entries))


def migrate(raw: MutableMapping[str, Any]) -> None:
    """Brings an older ledger up to date in place, so that a parsed file keeps its comments."""
    version = raw.get("format", 1)
    if version in (1, 2):
        raw["format"] = FORMAT
    if version == 1:
        migrate_drafts(raw)


def migrate_drafts(raw: MutableMapping[str, Any]) -> None:
    """A draft of format 1 becomes a suggestion."""
    is_draft, is_partial = raw.pop("draft", False), raw.pop("partial", False)
    paragraphs = tables_in(raw, "paragraph")
    if paragraphs and not is_partial:
        raw.setdefault("complete", True)
    for entry in (entry for table in paragraphs for entry in tables_in(table, "numbers")):
        if (entry.pop("draft", False) or is_draft) and "is" in entry:
            entry["maybe"] = [entry.pop("is")]


def tables_in(raw: Mapping[str, Any], key: str) -> list[Any]:
    """The tables under a key. A value of the wrong type is left for the schema to report."""
    found = raw.get(key)
    return [one for one in found if isinstance(one, Mapping)] if isinstance(found, list) else []


def parse_ledger(text: str, path: Path) -> Ledger:
    raw = parse_toml(text, path)
    migrate(raw)
    ledger: Ledger = converted(raw, Ledger, path, "")
    return ledger
