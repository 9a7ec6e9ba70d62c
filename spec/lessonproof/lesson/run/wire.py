"""The messages between the checker and the process that runs a lesson. Standard library only.

A `Launch` goes down as a pickle. What comes up is JSON, a line for each message, which the checker validates.
"""

import json
from dataclasses import dataclass, field, is_dataclass
from typing import Any, Literal

MAX_OUTPUT = 1_000_000  # Characters, in one run.
Named = list[tuple[str, int | float]]  # Expressions of the code, with their values.


At = tuple[int, int]  # A block, and a line in it from 1.
Reach = Literal["all", "measures", "nothing"]  # Which columns are changed before the table is split.


@dataclass(frozen=True)
class Target:
    """A table that holds a set's rows, as one statement of the lesson's own run left it."""

    name: str
    step: int
    size: int
    places: list[int]
    columns: dict[str, str]  # The digest of each.
    labels: dict[str, dict[int, Any]]  # For each column with few values, what its held-out cells become.
    rest: str  # The digest of its other rows.
    is_whole: bool  # False while the table was still being made.


@dataclass(frozen=True)
class Located:
    table: str | None
    splits: dict[str, list[str]]
    targets: dict[str, list[Target]]  # For each held-out set.
    outside: list[str]  # The sets whose rows were not found in the table.
    rows: dict[str, list[int]]  # A checksum of each row of each set.
    numbered: str | None  # If the sets are lists of row numbers, the table whose rows they count.
    strata: dict[str, list[int]]  # For each stratified split, the class of each row.


@dataclass(frozen=True)
class Alteration:
    targets: list[Target]
    reach: Reach
    numbered: str | None
    strata: dict[str, list[int]]


@dataclass(frozen=True)
class Plan:
    """What to observe."""

    variables: dict[str, str] = field(default_factory=dict)
    table: str | None = None
    splits: dict[str, list[str]] = field(default_factory=dict)
    finds_sets: bool = False  # In place of `table` and `splits`.
    sends_rows: bool = False
    follows_names: bool = False
    calls: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    probes: list[str] = field(default_factory=list)
    spec: dict[str, Any] = field(default_factory=dict)
    held_out: dict[str, list[str]] = field(
        default_factory=dict
    )  # For each set to alter, what may move with it.
    reach: Reach = "all"
    alter: Alteration | None = None


@dataclass(frozen=True)
class Code:
    source: str  # Empty for a block that is skipped.
    may_raise: bool


@dataclass(frozen=True)
class Job:
    folder: str
    blocks: list[Code]
    kernel: bool
    plan: Plan
    hash_seed: int = 0
    is_further: bool = False  # Not the author's own run.

    @property
    def code(self) -> str:
        return "\n".join(block.source for block in self.blocks)


@dataclass(frozen=True)
class ScratchCopy:
    """Where a further run lives, as it sees it. See `Mirror`."""

    root: str
    originals: str | None
    confinement: str
    named: list[str]  # The words of its code that look like a path.


@dataclass(frozen=True)
class Launch:
    job: Job
    copy: ScratchCopy | None
    checker: int | None  # The process to end with, if it can be seen from here.
    clean_up: list[str]  # The command that ends what the lesson started, should the checker be killed.


@dataclass(frozen=True)
class Effects:
    """What Python saw the author's own run do."""

    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    starts_programs: bool = False


@dataclass(frozen=True)
class Refusal:
    """The last message of a further run that was about to leave a trace."""

    deed: Literal["writes", "starts", "sends"]
    target: str = ""


@dataclass(frozen=True)
class Raised:
    type: str
    message: str
    line: int


@dataclass(frozen=True)
class Ending:
    """How one block ended. A kernel sends its outputs by Jupyter's own channel."""

    outputs: list[dict[str, Any]] = field(default_factory=list)
    raised: Raised | None = None
    unrounded: Named = field(default_factory=list)  # What it gave to be printed.
    variables: Named = field(default_factory=list)  # Those that it set.
    effects: Effects = field(default_factory=Effects)


@dataclass(frozen=True)
class Answer:
    """The value of one expression in the lesson's namespace."""

    value: Any = None
    error: str | None = None
    at: At | None = None
    changes_in: int | None = None  # The first block after which it has another value.


@dataclass(frozen=True)
class Part:
    """A simple statement, or the heading of a compound one."""

    reads: dict[str, At]
    binds: list[str] = field(default_factory=list)
    counters: list[str] = field(default_factory=list)  # Those of a `for`.
    chooses: bool = False  # It picks the best of several.
    stops: bool = False  # It decides when its loop ends.


@dataclass(frozen=True)
class Statement:
    """A top-level statement. Its place among all of them is its step."""

    at: At
    parts: list[Part]


@dataclass(frozen=True)
class Value:
    fingerprint: str
    rows: int | None
    is_single: bool  # One number or word.


@dataclass(frozen=True)
class LeakyFit:
    at: At
    estimator: str
    rows: int
    scored_at: At


@dataclass(frozen=True)
class Observation:
    """The last message of a run that reached its end."""

    learned: dict[str, Answer]
    splits: dict[str, Answer] = field(default_factory=dict)
    variables: dict[str, Answer] = field(default_factory=dict)
    probes: dict[str, Answer] = field(default_factory=dict)
    located: Located | None = None
    rows: dict[str, list[int]] = field(default_factory=dict)  # As in `Located`.
    statements: list[Statement] = field(default_factory=list)
    values: dict[int, dict[str, Value]] = field(
        default_factory=dict
    )  # After each step, of the names that it used.
    mixed: list[tuple[int, str]] = field(
        default_factory=list
    )  # Steps and tables in which other rows than the altered ones moved.
    fault: str | None = None  # Why the sets could not be followed.
    fits: list[LeakyFit] = field(default_factory=list)


Message = Ending | Located | Observation | Refusal  # `Located` is sent early, so that altered runs can start.


def plain(value: object) -> object:
    if is_dataclass(value):
        return vars(value)
    return list(value) if isinstance(value, set | frozenset) else str(value)


def encode(message: Message) -> bytes:
    return json.dumps([type(message).__name__, message], default=plain, skipkeys=True).encode() + b"\n"
