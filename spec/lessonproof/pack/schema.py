"""What the TOML files of a pack may hold."""

from typing import Annotated, Literal

import msgspec

from ..language.text import Language, Text

Name = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_-]*$")]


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
    checks: list[Check] = msgspec.field(default_factory=list, name="check")


class Subject(Table, frozen=True):
    """One name that a student hands in."""

    name: str
    part: Name
    signature: str
    doc: Text
    methods: list[str] = []
    builds_on: list[str] = []  # Names whose mistakes may show in this one too.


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


class Learned(Table, frozen=True):
    """A value, or all that a function returns, which may depend on the named sets alone."""

    rule: str
    sources: list[str] = msgspec.field(name="from")
    value: str | None = None
    calls: str | None = None
    needs: str | None = None

    def __post_init__(self) -> None:
        if (self.value is None) == (self.calls is None):
            raise ValueError("A learned thing needs one of `value` and `calls`")

    @property
    def key(self) -> str:
        return self.value or self.calls or ""


class Probe(Table, frozen=True):
    rule: str
    holds: str
    otherwise: str


class Record(Table, frozen=True):
    """Which of a lesson's names moved when each held-out set was changed, and which never did."""

    independent: list[str] = []
    depends: dict[str, list[str]] = {}
    rules: LeakRules | None = None

    @property
    def names(self) -> set[str]:
        return set(self.independent).union(*self.depends.values())


class Observe(Table, frozen=True):
    splits: dict[str, str | Annotated[list[str], msgspec.Meta(min_length=1)]]  # Rows first, then labels.
    table: str | None = None
    before_split: Literal["all", "measures", "nothing"] = "all"
    record: Record | None = None
    rule: str | None = None
    learned: list[Learned] = []
    probes: list[Probe] = msgspec.field(default_factory=list, name="probe")

    @property
    def variables(self) -> dict[str, list[str]]:
        return {part: [names] if isinstance(names, str) else names for part, names in self.splits.items()}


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
