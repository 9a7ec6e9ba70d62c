"""What a trace holds, and how a further run is told to change its rows."""

from dataclasses import dataclass, field
from typing import Any, Literal

At = tuple[int, int]  # A block, and a line in it from 1.
Read = tuple[int, At, bool]  # An earlier event, the line that read it, and whether it was an argument there.
StepTrait = Literal[
    "again",  # Its first read is what the same variable or object held before.
    "column",  # An array or a Series with one dimension.
    "compares",  # It tests which of two is greater.
    "cross-validates",
    "draws",  # It makes random numbers.
    "ends",  # A variable as a loop or branch left it.
    "estimator",  # Of scikit-learn.
    "filters",  # It keeps only the rows that meet a condition.
    "item",  # One row, in a loop or a call. It stands for its table.
    "labels",  # A comparison made it, under a name like `y`.
    "looks-up",  # A subscript, or a test of equality.
    "looped",  # It was made in a loop.
    "numbers",  # Distinct whole numbers, which may count rows. Its `rows` are those numbers.
    "picks",  # It takes the best of several, as `argmax` does.
    "ranks",  # Its result may stay the same when its input changes, as a median's may.
    "repeats",  # A table with more equal rows than chance gives.
    "resumes",  # A fit that keeps what the model had learned.
    "single",  # One number or word.
]


@dataclass
class Event:
    """One value that the lesson made. A collection of tables gives an event for each."""

    key: str  # The same in every run of the code.
    at: At
    callers: list[At]  # The calls that it was made within, outermost first.
    reads: list[Read]
    traits: list[StepTrait]
    name: str = ""
    digest: str | None = None  # None if the value cannot be looked at, as a generator cannot.
    operand: int | None = None  # The event of its receiver, first argument or subscripted value.
    # For a table, places in `Trace.lists`:
    rows: int | None = None  # A checksum of each row.
    labels: int | None = None  # Each row's index, or its identity.
    places: int | None = None  # Where each row stood in the operand.


@dataclass
class Noted:
    """An expression whose numbers were noted."""

    at: At
    numbers: list[float | int | None] = field(default_factory=list)
    last_event: int | None = None  # How many events there were when it was last evaluated, if it ever was.


@dataclass
class Cut(Noted):
    """A comparison with a threshold. Its `numbers` are the thresholds that it took."""

    includes_tie: bool = False  # A score that equals it gets class 1.
    is_of_a_score: bool = False  # Its names say that a model's score is compared.
    is_of_a_column: bool = False  # It compares a field that has a name of its own, and no score's.
    has_bins: bool = False  # Its numbers are the edges of bins.
    is_unclear: bool = False  # It tests for a low score, and which class that gets cannot be told.
    only_looks: bool = False  # The outcome is counted or picks rows, and is no class.


@dataclass
class Seeding(Noted):
    """A seed that is given to a call."""

    is_of_a_generator: bool = False  # A generator that is given None takes its seed from the system.


@dataclass
class Trace:
    events: list[Event] = field(default_factory=list)
    lists: list[Any] = field(default_factory=list)  # Each is an `array` of 32-bit numbers.
    generators: dict[str, Any] = field(default_factory=dict)  # The first state of each global one.
    is_cut_short: bool = False  # The tables were too many or too large.
    fault: str | None = None


@dataclass(frozen=True)
class Alteration:
    """After the event `since`, change the rows at these places in each of these events' tables."""

    since: str
    places: dict[str, list[int]]
    is_gentle: bool = False  # A cell gets a value that its column already has.
    spares_labels: bool = False
