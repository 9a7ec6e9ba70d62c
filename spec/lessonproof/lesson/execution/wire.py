"""The messages between the checker and the process that runs a lesson."""

from typing import Any

import msgspec

from ...system.notebook import Output

MAX_OUTPUT = 1_000_000  # Characters, in one run.
Named = list[tuple[str, int | float]]  # Expressions of the code, with their values.


class Plan(msgspec.Struct, frozen=True):
    """What to observe."""

    variables: dict[str, str] = {}
    table: str | None = None
    splits: dict[str, str] = {}
    calls: list[str] = []
    values: list[str] = []
    probes: list[str] = []
    spec: dict[str, Any] = {}
    held_out: list[str] = []
    alter: tuple[int, list[int]] | None = None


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
    """The value of one expression in the lesson's namespace; `at` is a block and a line in it."""

    value: Any = None
    error: str | None = None
    at: tuple[int, int] | None = None
    changes_in: int | None = None  # The first block after which it has another value.


class Observation(msgspec.Struct, frozen=True, tag=True):
    """The last message of a run that reached its end."""

    learned: dict[str, Answer]
    table_step: int = 0
    splits: dict[str, Answer] = {}
    variables: dict[str, Answer] = {}
    probes: dict[str, Answer] = {}
