"""The messages between the checker and the process that runs a lesson. Standard library only.

A `Launch` goes down as a pickle. What comes up is JSON, a line for each message, which the checker validates.
"""

import json
from dataclasses import dataclass, field, is_dataclass
from typing import Any, Literal

from .events import Alteration, At, Trace

MAX_OUTPUT = 1_000_000  # Characters, in one run.
Named = list[tuple[str, int | float]]  # Expressions of the code, with their values.


@dataclass(frozen=True)
class Plan:
    """What to observe. Expressions are evaluated in the lesson's namespace."""

    variables: dict[str, str] = field(default_factory=dict)
    spec: dict[str, Any] = field(default_factory=dict)
    asked: dict[str, dict[str, Any]] = field(default_factory=dict)  # Expressions, each with its own `spec`.
    probes: list[str] = field(default_factory=list)  # Expressions whose truth is.
    values: list[str] = field(default_factory=list)  # Expressions whose fingerprints are.
    calls: list[str] = field(default_factory=list)  # Functions, for a fingerprint of all that they return.
    splits: dict[str, str] = field(default_factory=dict)
    sends_rows: bool = False  # Those of `splits`.
    first_rows: list[str] = field(default_factory=list)  # Variables whose rows are sent as they first are.
    traces: bool = False
    alterations: list[Alteration] = field(default_factory=list)
    generators: dict[str, Any] = field(default_factory=dict)  # As in the own run's trace.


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
    lacks: str | None = None  # The name that the lesson does not define, if that is the error.


@dataclass(frozen=True)
class Observation:
    """The last message of a run that reached its end."""

    learned: dict[str, Answer]
    splits: dict[str, Answer] = field(default_factory=dict)
    variables: dict[str, Answer] = field(default_factory=dict)
    asked: dict[str, Answer] = field(default_factory=dict)
    probes: dict[str, Answer] = field(default_factory=dict)
    first_rows: dict[str, Answer] = field(default_factory=dict)
    trace: Trace = field(default_factory=Trace)


Message = Ending | Observation | Refusal


def plain(value: object) -> object:
    if is_dataclass(value):
        return vars(value)
    return list(value) if isinstance(value, set | frozenset) else str(value)


def encode(message: Message) -> bytes:
    return json.dumps([type(message).__name__, message], default=plain, skipkeys=True).encode() + b"\n"
