"""How a change to one held-out set spread through a lesson's names."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ..run.altered import moved_names
from ..run.wire import At, Observation, Part


@dataclass(frozen=True)
class Move:
    """A statement gave a name a value that depends on the set."""

    step: int
    name: str
    is_reuse: bool  # The name had held a value that did not.


@dataclass(frozen=True)
class Cause:
    at: At
    source: str | None  # The name through which that line reads the set.
    chooses: bool


class Flow:
    def __init__(
        self, part: str, own: Observation, altered: Observation, control: Observation | None
    ) -> None:
        assert own.located, "a run is altered only once its sets are located"
        self.own, self.statements = own, own.statements
        self.size = len(own.located.rows[part])
        self.tables = {target.name for target in own.located.targets[part]}
        self.variables = own.located.splits.get(part, [])
        self.mixed = set(altered.mixed)
        self.counters = {name for one in self.statements for part in one.parts for name in part.counters}
        self.unsteady = self.with_what_follows(moved_names(own, control)) if control else set()
        self.moved = moved_names(own, altered) - self.unsteady
        self.moves = list(self.find_moves())

    def parts(self, step: int) -> list[Part]:
        return self.statements[step].parts if step < len(self.statements) else []

    def binds(self, step: int) -> set[str]:
        return {name for part in self.parts(step) for name in part.binds}

    def with_what_follows(self, unsteady: set[tuple[int, str]]) -> set[tuple[int, str]]:
        """What is made from a random value may be the same in two runs by luck."""
        names: set[str] = set()
        for step, values in sorted(self.own.values.items()):
            names |= {name for name in values if (step, name) in unsteady}
            for part in self.parts(step):
                if names & part.reads.keys():
                    names.update(part.binds)
            unsteady |= {(step, name) for name in names}
        return unsteady

    def find_moves(self) -> Iterator[Move]:
        was_moved: dict[str, bool] = {}
        for step, values in sorted(self.own.values.items()):
            for name in values:
                is_moved = (step, name) in self.moved
                is_changed = not was_moved.get(name) or name in self.binds(step) or (step, name) in self.mixed
                if is_moved and is_changed and name not in self.counters:
                    yield Move(step, name, is_reuse=was_moved.get(name) is False)
                was_moved[name] = is_moved

    def is_table(self, move: Move) -> bool:
        """It holds the set's rows, and no other row of it has moved."""
        return move.name in self.tables and (move.step, move.name) not in self.mixed

    def is_by_row(self, move: Move) -> bool:
        """One item for each held-out row, as predictions are."""
        return self.own.values[move.step][move.name].rows == self.size

    def latest(self, name: str, before: int) -> Move | None:
        return next((move for move in reversed(self.moves) if move.name == name and move.step < before), None)

    def is_computed(self, move: Move) -> bool:
        """Not so a variable that merely holds one of the rows that we changed."""
        return any(self.latest(name, move.step) for part in self.parts(move.step) for name in part.reads)

    def makers(self, move: Move) -> list[Part]:
        parts = self.parts(move.step)
        own = [part for part in parts if move.name in part.binds]
        return [part for part in parts if part.stops] + own if own else parts

    def users(self, move: Move) -> Iterator[Part]:
        """The later statements that read the value, or what is made from it."""
        names = {move.name}
        for step in range(move.step + 1, len(self.statements)):
            for part in self.parts(step):
                if names & part.reads.keys():
                    names.update(part.binds)
                    yield part

    def choices(self) -> Iterator[tuple[Move, Cause]]:
        """What is picked by reading the set, and then used on it. Other rows may give the same pick."""
        for step in range(len(self.statements)):
            sources = [
                (name, part.reads[name])
                for part in self.parts(step)
                for name in self.variables
                if name in part.reads
            ]
            for part in self.parts(step):
                if not (part.chooses and self.reaches(part, step)):
                    continue
                for name in part.binds:
                    move = Move(step, name, is_reuse=False)
                    if any(user.reads.keys() & self.variables for user in self.users(move)):
                        yield move, Cause(sources[0][1], sources[0][0], chooses=True)

    def reaches(self, choice: Part, step: int) -> bool:
        """Whether the choice reads the set, itself or through what its own statement works out."""
        names = set(self.variables)
        for part in self.parts(step):
            if part is choice:
                break
            if names & part.reads.keys():
                names.update(part.binds)
        return bool(names & choice.reads.keys())

    def is_stray(self, move: Move, allowed: Collection[str]) -> bool:
        if move.name in self.tables:
            return not self.is_table(move)
        return move.name not in allowed and not self.is_by_row(move)

    def cause(self, move: Move, allowed: Collection[str]) -> Cause:
        """Goes back through the names that should not have moved either, to the line that read the set."""
        seen, chooses = {move}, False
        while True:
            parts = self.makers(move)
            chooses = chooses or any(part.chooses for part in parts)
            reads = [
                (name, at)
                for part in parts
                for name, at in part.reads.items()
                if (move.step, name) in self.moved and name not in self.counters
            ]
            sources = [self.latest(name, move.step + (name != move.name)) for name, _ in reads]
            strays = [one for one in sources if one and one not in seen and self.is_stray(one, allowed)]
            if not strays:
                break
            move = min(strays, key=lambda one: one.step)
            seen.add(move)
        made_here = {one.name for one in seen} - self.tables
        for name, at in reads:
            if name not in made_here:
                return Cause(at, name, chooses)
        return Cause(self.statements[move.step].at, None, chooses)
