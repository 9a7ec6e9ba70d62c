"""Why output varies from run to run: the call to blame, followed through the names that it reaches."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from ...language.text import Text, say
from ...system.syntax import changed_in_place, dotted, names_set_by
from ..model.document import as_typed
from ..run.sources import tree_of

CLOCK = re.compile(
    r"\b(?:time|time_ns|perf_counter|monotonic|process_time|now|today|ctime|strftime|summary)\(|timeit|verbose"
    r"|cross_validate|SearchCV"
)
# One call of `seed` would settle all of these, so they are one cause.
DRAW = re.compile(r"random\.|\brand[a-z]*$|\b(?:shuffle|choices?|permutation)$|\bsample(?:_\w+)?$")
GENERATOR = re.compile(r"\b(?:default_rng|RandomState|Random)$")
RANDOM_STEP = re.compile(
    r"train_test_split|ShuffleSplit|resample$|\bmake_(?:classification|regression|blobs|moons|circles)"
    r"|Forest|KMeans|Tree[CR]|Boost|Bagging|Randomized|MLP|SGD|TSNE|uuid|secrets|urandom"
)
UNORDERED = re.compile(r"\b(?:set|frozenset|hash|id|listdir|i?glob|iterdir)$")

NO_SEED = say("random numbers with no seed")
THE_CLOCK = say("the clock")
THE_ORDER = say("the order of a set, or a hash")
PAST_THE_SEED = say("a random step that the seed does not reach")
UNKNOWN = say("a file or a process that changes")
LIKELIEST_FIRST = (NO_SEED, THE_CLOCK, PAST_THE_SEED, THE_ORDER)


@dataclass(frozen=True, order=True)
class Cause:
    """A call that may make output vary. Causes sort with the likeliest first."""

    rank: int
    block: int
    line: int  # From 1, in its block.

    @property
    def what(self) -> Text:
        return LIKELIEST_FIRST[self.rank]


def keyword(call: ast.Call, *names: str) -> object:
    """The value of a call's keyword argument if it is a literal, else its node. None if it is not given."""
    values = (one.value for one in call.keywords if one.arg in names)
    return next((value.value if isinstance(value, ast.Constant) else value for value in values), None)


def changed_by(statement: ast.stmt) -> set[str]:
    """The names that the statement, or one within it, sets or changes in place."""
    inner = [one for one in ast.walk(statement) if isinstance(one, ast.stmt)]
    return {name for one in inner for name in (*names_set_by(one), *changed_in_place(one))}


@dataclass
class CauseFinder:
    """Follows a lesson's statements in order."""

    reached: dict[str, Cause] = field(default_factory=dict)  # By the name that it has reached.
    modules: set[str] = field(default_factory=set)
    seeded_generators: set[str] = field(default_factory=set)
    is_seeded: bool = False
    first_draw: Cause | None = None

    def source_of(self, call: ast.Call) -> Text | None:
        name = dotted(call.func)
        if name.endswith("seed"):
            self.is_seeded |= bool(call.args or call.keywords)
            return None
        if keyword(call, "random_state", "seed", "rng") is not None or keyword(call, "shuffle") is False:
            return None
        if GENERATOR.search(name):
            return None if call.args else NO_SEED
        if name.partition(".")[0] in self.seeded_generators:
            return None
        if DRAW.search(name) or RANDOM_STEP.search(name) or keyword(call, "shuffle"):
            return PAST_THE_SEED if self.is_seeded else NO_SEED
        if CLOCK.search(f"{name}(") or keyword(call, "verbose"):
            return THE_CLOCK
        return THE_ORDER if UNORDERED.search(name) else None

    def causes_in(self, statement: ast.stmt, block: int) -> Iterator[Cause]:
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and node.id in self.reached:
                if isinstance(node.ctx, ast.Load) or isinstance(statement, ast.AugAssign):
                    yield self.reached[node.id]
            elif isinstance(node, ast.Set | ast.SetComp):
                yield Cause(LIKELIEST_FIRST.index(THE_ORDER), block, node.lineno)
            elif isinstance(node, ast.Call) and (what := self.source_of(node)):
                cause, name = Cause(LIKELIEST_FIRST.index(what), block, node.lineno), dotted(node.func)
                if what is NO_SEED and DRAW.search(name) and not GENERATOR.search(name):
                    cause = self.first_draw = self.first_draw or cause
                yield cause

    def follow(self, statement: ast.stmt, block: int) -> Cause | None:
        match statement:
            case ast.Import() | ast.ImportFrom():
                self.modules.update(names_set_by(statement))
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call() as call):
                if GENERATOR.search(dotted(call.func)) and (call.args or call.keywords):
                    self.seeded_generators.add(name)
        cause = min(self.causes_in(statement, block), default=None)
        for name in changed_by(statement) - self.modules:
            if cause:
                self.reached[name] = cause
            else:
                self.reached.pop(name, None)
        return cause


@lru_cache(maxsize=16)
def causes_by_block(sources: tuple[str, ...]) -> list[frozenset[Cause]]:
    """What may make each block's output vary. Read from the code, it only explains what runs show."""
    finder, found = CauseFinder(), []
    for block, source in enumerate(sources):
        tree = tree_of(as_typed(source), keep_timed=True)
        causes = (finder.follow(statement, block) for statement in (tree.body if tree else ()))
        found.append(frozenset(filter(None, causes)))
    return found
