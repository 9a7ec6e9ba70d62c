"""The messages between the grader and the child.

Orders go as pickles. Replies come as lines of JSON, since the grader must not trust them.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Place(NamedTuple):
    """Where a top-level statement starts."""

    unit: int
    line: int
    column: int


class Supplier(NamedTuple):
    """Another file of the submission, which has names that the module lacks."""

    file: str
    units: range
    names: list[str]
    stubs: list[str]  # Those that the module has, but still as the starter had them.


class Job(NamedTuple):
    """The first order: what to load, and within which bounds."""

    units: list[tuple[str, str]]  # The name and source of the module, or of each cell.
    suppliers: list[dict[str, Any]]  # The fields of each. Their units follow the module's own.
    file: str
    folder: str
    skip: list[tuple[int, ...]]  # The places of statements to leave out.
    cautious_from: tuple[int, ...] | None  # Past this place, statements that run code are left out.
    private: list[str]
    forbidden: list[str]
    libraries: list[str]
    limits: dict[str, int]
    landlock: dict[str, list[str]] | None


class Handle:
    """In an order, it stands for an object that the child holds. The child unpickles it as that object."""

    def __init__(self, number: int) -> None:
        self.number = number

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Handle, (self.number,)


class Request(NamedTuple):
    """Calls `name` of the object behind `handle`, or of the module. With no arguments, it reads it."""

    handle: int | None
    name: str | None
    arguments: Sequence[Any] | None = None
    keywords: Mapping[str, Any] = {}
    watch: Sequence[int] = ()  # The arguments to send back if the call changes them. Keywords count last.


class Unfold(NamedTuple):
    """Asks for the data in a generator."""

    handle: int


class Paste(NamedTuple):
    """Runs code as if it stood at the end of the module."""

    source: str


class Forget(NamedTuple):
    """Lets go of the objects behind all handles. It has no reply."""


class Started(NamedTuple):
    """The child is confined, and none of the submission has run yet."""


class Running(NamedTuple):
    place: Place
    imports: bool


class Loaded(NamedTuple):
    names: list[str]


class Returned(NamedTuple):
    value: Any
    watched: list[Any]  # None for each that is unchanged.
    argument: int | None = None  # The place of the watched argument that it returned.
    where: str = ""  # Of a function that returned None.
    attributes: list[tuple[list[int | str], dict[str, Any]]] = []  # What it set on the objects that it got.


class Raised(NamedTuple):
    kind: str
    message: str
    where: str
    depth: int  # How many of the submission's own frames it passed.
    classes: list[str]  # The built-in classes that it is an instance of, the nearest first.
    ancestry: list[str]  # All its classes, each with its module.
    module: str | None  # The one that could not be imported.
    errno: int | None

    @property
    def what(self) -> str:
        return f"{self.kind}: {self.message}" if self.message else self.kind


Order = Job | Request | Unfold | Paste | Forget
Reply = Started | Running | Loaded | Returned | Raised
ORDERS: dict[str, Any] = {kind.__name__: kind for kind in (Job, Request, Unfold, Paste, Forget)}
REPLIES: dict[str, Any] = {kind.__name__: kind for kind in (Started, Running, Loaded, Returned, Raised)}


def packed(message: Order | Reply) -> tuple[str, tuple[Any, ...]]:
    """Without its class, which has another import path on the other side."""
    return type(message).__name__, tuple(message)
