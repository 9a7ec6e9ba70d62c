"""What the TOML files of a pack may hold."""

from typing import Annotated, Literal

import msgspec

from ..language.text import Text

Name = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_-]*$")]
Words = str | Text  # One language for every reader, or both.


def as_text(words: Words) -> Text:
    return words if isinstance(words, Text) else Text.verbatim(words)


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class Check(Table, frozen=True):
    """Stands for the function `test_<id>` among the pack's checks."""

    id: Name
    subject: str
    points: Annotated[int, msgspec.Meta(ge=0)]
    statement: Text
    compares: bool = False
    after: list[str] = []


class Rule(Table, frozen=True):
    id: Name
    title: Text
    statement: Text
    why: Text
    mistake: Text
    limit: Text | None = None
    parameters: list[str] = []
    figures: list[str] = []
    holds: str | list[str] = []  # What must be true of each lesson that the rule applies to.
    checks: list[Check] = msgspec.field(default_factory=list, name="check")

    @property
    def expressions(self) -> list[str]:
        return [self.holds] if isinstance(self.holds, str) else self.holds


class Subject(Table, frozen=True):
    """One name that a student hands in."""

    name: str
    part: Name
    signature: str
    doc: Text
    methods: list[str] = []  # Stored packs have it. Nothing reads it.
    builds_on: list[str] = []  # Names whose mistakes may show in this one too.
    optional: bool = False  # Outside the 100 points: only an assignment's `points` asks for it.


class Contract(Table, frozen=True):
    intro: Text
    preamble: str = ""
    parts: dict[str, Text] = {}  # What feedback calls them.
    subjects: list[Subject] = msgspec.field(default_factory=list, name="subject")


class Group(Table, frozen=True):
    """The figures whose names share a first part."""

    source: Text
    ours: bool = False


class Algorithm(Table, frozen=True):
    id: Name
    title: Text
    body: Text


class Algorithms(Table, frozen=True):
    algorithms: list[Algorithm] = msgspec.field(name="algorithm")


class LeakRules(Table, frozen=True):
    """The rules that a leak breaks."""

    learning: str
    choosing: str


class Manifest(Table, frozen=True):
    format: Literal[1]
    title: Text
    private: list[str] = []
    headline: list[str] = []
    leaks: LeakRules | None = None
    figures: dict[str, Group] = {}
