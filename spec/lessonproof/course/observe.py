"""What a ledger's `[observe]` may hold."""

from typing import Annotated, Literal

import msgspec

from ..language.text import say
from .schema import LeakRules, Table


class Learned(Table, frozen=True):
    """A value, or all that a function returns, which may depend on the named sets alone."""

    rule: str
    sources: list[str] = msgspec.field(name="from")
    value: str | None = None
    calls: str | None = None
    needs: str | None = None

    def __post_init__(self) -> None:
        if (self.value is None) == (self.calls is None):
            raise ValueError(say("a learned thing needs one of `value` and `calls`"))

    @property
    def key(self) -> str:
        return self.value or self.calls or ""


class Probe(Table, frozen=True):
    rule: str
    holds: str
    otherwise: str

    @property
    def question(self) -> str:
        """In brackets, as it may span lines and end in a comment."""
        return f"({self.holds}\n)"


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
    def rules(self) -> list[str]:
        """The ids of the rules that it observes."""
        on_leaks = self.record.rules if self.record else None
        named = [self.rule, *(one.rule for one in self.learned), *(one.rule for one in self.probes)]
        return list(filter(None, [*named, *((on_leaks.learning, on_leaks.choosing) if on_leaks else ())]))

    @property
    def variables(self) -> dict[str, list[str]]:
        return {part: [names] if isinstance(names, str) else names for part, names in self.splits.items()}
