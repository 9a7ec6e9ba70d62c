"""The messages between the checker and the process that runs a lesson. Standard library only.

A `Launch` goes down as a pickle. What comes up is JSON, a line for each message, which the checker validates.
A trace's lists of numbers are too long for that, and come in a file of their own.
"""

import json
from array import array
from dataclasses import dataclass, field, is_dataclass
from pathlib import Path
from typing import Any, Literal

from .events import Alteration, Cut, Seeding, Trace

MAX_OUTPUT = 1_000_000  # Characters, in one run.
PROBES = "[observe]"
LIBRARY_FOLDERS = ("site-packages", "dist-packages")
Named = list[tuple[str, int | float]]  # Expressions of the code, with their values.
ShowsValue = Literal["always", "if silent", "never"]  # When a block shows its last expression's value.


@dataclass(frozen=True)
class Tests:
    """The expressions of one rule, or of a ledger's probes. Each rule may have other parameters."""

    expressions: list[str]
    spec: dict[str, Any]


@dataclass(frozen=True)
class Plan:
    """Expressions to evaluate in the lesson's namespace."""

    variables: dict[str, str] = field(default_factory=dict)  # A ledger's `[variables]`, by name.
    spec: dict[str, Any] = field(default_factory=dict)  # The parameters that the variables may read.
    asked: dict[str, Tests] = field(default_factory=dict)  # By the id of the rule, or `PROBES`.


@dataclass(frozen=True)
class TracePlan:
    """What a traced run is to report beside its trace, and which rows it is to change."""

    values: list[str] = field(default_factory=list)  # Expressions whose values are fingerprinted.
    calls: list[str] = field(default_factory=list)  # Functions whose results are fingerprinted.
    spec: dict[str, Any] = field(default_factory=dict)
    splits: dict[str, str] = field(default_factory=dict)  # The expression of each set.
    sends_rows: bool = False  # Whether the rows of `splits` are sent.
    first_rows: list[str] = field(default_factory=list)  # Variables whose rows are sent as they first are.
    alterations: list[Alteration] = field(default_factory=list)
    # The states in which the watched run found the global generators.
    generators: dict[str, Any] = field(default_factory=dict)
    notes_cuts: bool = False
    notes_seeds: bool = False


@dataclass(frozen=True)
class BlockCode:
    source: str  # Empty for a block that is skipped.
    may_raise: bool
    shows_value: ShowsValue = "never"


@dataclass(frozen=True)
class LessonJob:
    file: str  # The lesson's.
    folder: str  # Where it runs.
    blocks: list[BlockCode]
    kernel: bool
    plan: Plan = field(default_factory=Plan)
    tracing: TracePlan | None = None  # Never in the author's own run.
    hash_seed: int = 0
    environment: dict[str, str] = field(default_factory=dict)  # Variables that its project sets.

    @property
    def code(self) -> str:
        return "\n".join(block.source for block in self.blocks)


@dataclass(frozen=True)
class ScratchCopy:
    """The scratch copy that a further run works in, with paths as that run sees them. See `Mirror`."""

    root: str
    originals: str | None
    confinement: str
    named: list[str]  # The words of its code that look like a path.


@dataclass(frozen=True)
class Launch:
    job: LessonJob
    copy: ScratchCopy | None
    checker: int | None  # The id of the checker's process, if this one can see it. It ends when that does.
    clean_up: list[str]  # The command that ends what the lesson started, should the checker be killed.


@dataclass(frozen=True)
class Effects:
    """What Python saw the author's own run do."""

    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    made: set[str] = field(default_factory=set)  # Created or emptied before the run first read them.
    starts_programs: bool = False
    connects: bool = False  # To a server.
    newest_library: int = 0  # When the newest of the installed files that it read was changed.


@dataclass(frozen=True)
class Refusal:
    """The last message of a further run that was about to leave a trace."""

    deed: Literal["writes", "starts", "sends", "listens"]
    target: str = ""


@dataclass(frozen=True)
class BlockError:
    type: str
    message: str
    line: int


@dataclass(frozen=True)
class Ending:
    """How one block ended. A kernel sends its outputs by Jupyter's own channel."""

    outputs: list[dict[str, Any]] = field(default_factory=list)
    raised: BlockError | None = None
    unrounded: Named = field(default_factory=list)  # What it gave to be printed.
    variables: Named = field(default_factory=list)  # The numbers in the variables that it set.
    effects: Effects = field(default_factory=Effects)


@dataclass(frozen=True)
class Answer:
    """The value of one expression in the lesson's namespace."""

    value: Any = None
    error: str | None = None
    changes_in: int | None = None  # The first block after which it has another value.
    lacks: str | None = None  # The name that the lesson does not define, if that is the error.
    is_true: bool | None = None  # Of a test. None if its value is neither true nor false.


@dataclass(frozen=True)
class WatchedRun:
    """What a traced run saw."""

    trace: Trace
    learned: dict[str, Answer]  # The fingerprints of its plan's `values` and `calls`.
    splits: dict[str, Answer]
    first_rows: dict[str, Answer]
    cuts: list[Cut]
    seedings: list[Seeding]
    used_generators: dict[str, int]  # Of each global one that was used, a checksum of its last state.


@dataclass(frozen=True)
class Observation:
    """The last message of a run that reached its end."""

    variables: dict[str, Answer] = field(default_factory=dict)
    asked: dict[str, dict[str, Answer]] = field(default_factory=dict)  # As in `Plan`, then by expression.
    watched: WatchedRun | None = None


ChildMessage = Ending | Observation | Refusal


def plain(value: object) -> object:
    if is_dataclass(value):
        return vars(value)
    return list(value) if isinstance(value, set | frozenset) else str(value)


def encode(message: ChildMessage) -> bytes:
    return json.dumps([type(message).__name__, message], default=plain, skipkeys=True).encode() + b"\n"


def write_lists(path: Path, lists: "list[array[int]]") -> None:
    with path.open("wb") as file:
        for numbers in lists:
            file.write(len(numbers).to_bytes(4))
            file.write(numbers)


def read_lists(path: Path) -> "list[array[int]]":
    lists = []
    with path.open("rb") as file:
        while count := file.read(4):
            lists.append(array("I", file.read(4 * int.from_bytes(count))))
    return lists
