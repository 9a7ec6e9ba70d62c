"""The messages between the checker and the process that runs a lesson."""

from typing import Any, Literal

import msgspec

from ...system.notebook import Output

MAX_OUTPUT = 1_000_000  # Characters, in one run.
Named = list[tuple[str, int | float]]  # Expressions of the code, with their values.


At = tuple[int, int]  # A block, and a line in it from 1.
Reach = Literal["all", "measures", "nothing"]  # Which columns are changed before the table is split.
LOCATED = "located.json"  # Written as soon as the sets are known, so that the altered runs can start.


class Target(msgspec.Struct, frozen=True):
    """A table that holds a set's rows, as one statement of the lesson's own run left it."""

    name: str
    step: int
    size: int
    places: list[int]
    columns: dict[str, str]  # The digest of each.
    labels: dict[str, dict[int, Any]]  # For each column with few values, what its held-out cells become.
    rest: str  # The digest of its other rows.
    is_whole: bool  # False while the table was still being made.


class Located(msgspec.Struct, frozen=True):
    table: str | None
    splits: dict[str, list[str]]
    targets: dict[str, list[Target]]  # For each held-out set.
    outside: list[str]  # The sets whose rows were not found in the table.
    rows: dict[str, list[int]]  # A checksum of each row of each set.
    numbered: str | None  # If the sets are lists of row numbers, the table whose rows they count.
    strata: dict[str, list[int]]  # For each stratified split, the class of each row.


class Alteration(msgspec.Struct, frozen=True):
    targets: list[Target]
    reach: Reach
    numbered: str | None
    strata: dict[str, list[int]]


class Plan(msgspec.Struct, frozen=True):
    """What to observe."""

    variables: dict[str, str] = {}
    table: str | None = None
    splits: dict[str, list[str]] = {}
    finds_sets: bool = False  # In place of `table` and `splits`.
    sends_rows: bool = False
    follows_names: bool = False
    calls: list[str] = []
    values: list[str] = []
    probes: list[str] = []
    spec: dict[str, Any] = {}
    held_out: dict[str, list[str]] = {}  # For each set to alter, what may move with it.
    reach: Reach = "all"
    alter: Alteration | None = None


class Code(msgspec.Struct, frozen=True):
    source: str  # Empty for a block that is skipped.
    may_raise: bool


class Job(msgspec.Struct, frozen=True):
    folder: str
    blocks: list[Code]
    kernel: bool
    plan: Plan
    hash_seed: int = 0
    copy_of: str | None = None  # The author's folder, if `folder` is a copy of it.


class Raised(msgspec.Struct, frozen=True):
    type: str
    message: str
    line: int


class Ending(msgspec.Struct, frozen=True, tag=True):
    """How one block ended. A kernel sends its outputs by Jupyter's own channel."""

    outputs: list[Output] = []
    raised: Raised | None = None
    unrounded: Named = []  # What it gave to be printed.
    variables: Named = []  # Those that it set.


class Answer(msgspec.Struct, frozen=True):
    """The value of one expression in the lesson's namespace."""

    value: Any = None
    error: str | None = None
    at: At | None = None
    changes_in: int | None = None  # The first block after which it has another value.


class Part(msgspec.Struct, frozen=True):
    """A simple statement, or the heading of a compound one."""

    reads: dict[str, At]
    binds: list[str] = []
    counters: list[str] = []  # Those of a `for`.
    chooses: bool = False  # It picks the best of several.
    stops: bool = False  # It decides when its loop ends.


class Statement(msgspec.Struct, frozen=True):
    """A top-level statement. Its place among all of them is its step."""

    at: At
    parts: list[Part]


class Value(msgspec.Struct, frozen=True, array_like=True):
    fingerprint: str
    rows: int | None
    is_single: bool  # One number or word.


class LeakyFit(msgspec.Struct, frozen=True):
    at: At
    estimator: str
    rows: int
    scored_at: At


class Observation(msgspec.Struct, frozen=True, tag=True):
    """The last message of a run that reached its end."""

    learned: dict[str, Answer]
    splits: dict[str, Answer] = {}
    variables: dict[str, Answer] = {}
    probes: dict[str, Answer] = {}
    located: Located | None = None
    rows: dict[str, list[int]] = {}  # As in `Located`.
    statements: list[Statement] = []
    values: dict[int, dict[str, Value]] = {}  # After each step, of the names that it used.
    mixed: list[tuple[int, str]] = []  # Steps and tables in which other rows than the altered ones moved.
    fault: str | None = None  # Why the sets could not be followed.
    fits: list[LeakyFit] = []
