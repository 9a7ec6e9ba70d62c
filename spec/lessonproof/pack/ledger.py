"""What a lesson's ledger may hold."""

from typing import Literal

import msgspec

from ..language.text import Language, Text
from .observe import Observe
from .schema import Name, Table


class Entry(Table, frozen=True):
    """One number of a lesson, and what it stands for."""

    says: str | None = None
    word: int | None = None
    of: str | None = None
    expression: str | None = msgspec.field(default=None, name="is")
    defines: str | None = None
    erratum: Text | None = None
    result: bool = True  # False for a number that is only a number.
    draft: bool = False  # Its expression is a proposal.

    def __post_init__(self) -> None:
        if (self.says is None) == (self.word is None):
            raise ValueError("A number needs one of `says` and `word`")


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
    format: Literal[1] = 1
    title: str = ""
    language: Language | None = None
    pack: str | None = None
    draft: bool = False
    partial: bool = False  # It need not list every numeral.
    carried: dict[str, int | float] = {}
    variables: dict[str, str] = {}
    outputs: list[Passage] = msgspec.field(default_factory=list, name="output")
    paragraphs: list[Passage] = msgspec.field(default_factory=list, name="paragraph")
    claims: list[Claim] = msgspec.field(default_factory=list, name="claim")
    observe: Observe | None = None

    @property
    def carried_names(self) -> dict[str, int | float]:
        return {f"carried.{name}": value for name, value in self.carried.items()}

    @property
    def stands_alone(self) -> bool:
        """Whether its figures can be computed without running the lesson."""
        return not (self.variables or any(entry.defines for block in self.outputs for entry in block.numbers))


class Question(Table, frozen=True, kw_only=True, omit_defaults=True):
    """A number that `--fix` left for a person, or without `says` the wording of its sentence."""

    says: str | None = None
    sentence: str
    severity: Literal["error", "warning", "note"]
    why: Text


class Pending(Table, frozen=True):
    format: Literal[1] = 1
    questions: list[Question] = msgspec.field(default_factory=list, name="question")
