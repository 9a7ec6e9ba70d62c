"""What a rule may ask of a lesson, as `lesson.NAME`. Each fact notes the line that it comes from."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ...language.messages import say
from ...language.text import Message
from ..document import Lesson
from ..leaks.report import FirstSplit, LeakReport
from ..leaks.search import Leak
from ..run.events import At
from ..run.observer.syntax import called, traits_of
from ..run.sources import sources_of, trees_of
from ..seeds.literals import find_seeds, named_nodes

DRAWS = re.compile(r"\b(random|Random|default_rng|gauss|randint|shuffle|sample|train_test_split)\b")
MIRRORED = {ast.Gt: ast.Lt, ast.GtE: ast.LtE, ast.Lt: ast.Gt, ast.LtE: ast.GtE}


class Unknown(Exception):
    """The lesson has no such thing, so the rule does not apply. `is_doubt` if it may have, unseen."""

    def __init__(self, why: Message, is_doubt: bool = False) -> None:
        self.why, self.is_doubt = why, is_doubt


class Leaks(list[Leak]):
    def __init__(self, leaks: list[Leak], facts: "Facts") -> None:
        super().__init__(leaks)
        self._facts = facts
        facts.leaks_read = leaks

    @property
    def learning(self) -> "Leaks":
        return Leaks([leak for leak in self if leak.kind != "choosing"], self._facts)

    @property
    def choosing(self) -> "Leaks":
        return Leaks([leak for leak in self if leak.kind == "choosing"], self._facts)


def draws(call: ast.Call) -> bool:
    options = [ast.unparse(keyword) for keyword in call.keywords]
    is_random = bool(DRAWS.search(ast.unparse(call.func))) or "shuffle=True" in options
    return is_random and "shuffle=False" not in options


def numbers_in(trees: list[ast.Module]) -> dict[str, float]:
    """The names that are given one number only: constants, and the defaults of arguments."""
    given: dict[str, set[float]] = defaultdict(set)
    for node, name in (pair for tree in trees for pair in named_nodes(tree, {})):
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            given[name].add(node.value)
    return {name: values.pop() for name, values in given.items() if name and len(values) == 1}


def cuts_in(tree: ast.AST, numbers: dict[str, float]) -> Iterator[tuple[int, float, bool]]:
    """Each comparison that sorts a score by a number: its line, the number, and whether that is class 1."""
    choices = [one for one in ast.walk(tree) if isinstance(one, ast.IfExp)]
    give_zero = [one.test for one in choices if getattr(one.body, "value", None) == 0]
    for node in ast.walk(tree):
        if not isinstance(node, ast.Compare) or len(node.ops) > 1 or type(node.ops[0]) not in MIRRORED:
            continue
        left, right, order = node.left, node.comparators[0], type(node.ops[0])
        for score, cut, sign in ((left, right, order), (right, left, MIRRORED[order])):
            number = cut.value if isinstance(cut, ast.Constant) else numbers.get(getattr(cut, "id", ""))
            # A draw or a distance is no score, and a bare `x < 0.5` says nothing of classes.
            is_score = not (
                "draws" in traits_of(score) or called(score) == "abs" or isinstance(score, ast.Constant)
            )
            if (
                isinstance(number, int | float)
                and is_score
                and (sign in (ast.Gt, ast.GtE) or node in give_zero)
            ):
                yield node.lineno, number, sign in (ast.GtE, ast.Lt)


class Facts:
    def __init__(self, lesson: Lesson, report: LeakReport) -> None:
        self.lesson, self.sources, self.report = lesson, sources_of(lesson), report
        self.places: list[tuple[At, object]] = []  # Of what was read, each with the value there.
        self.leaks_read: list[Leak] | None = None

    @cached_property
    def trees(self) -> list[tuple[int, ast.Module]]:
        return trees_of(self.sources)

    @property
    def seeds(self) -> list[int]:
        found = find_seeds(self.sources, ())
        self.places += [((seed.block, seed.line), seed.value) for seed in found]
        if found:
            return list(dict.fromkeys(seed.value for seed in found))
        for block, tree in self.trees:
            for node in ast.walk(tree):
                if isinstance(node, ast.Call) and draws(node):
                    self.places.append(((block, node.lineno), None))
                    return []
        raise Unknown(say("it draws no random numbers"))

    def split(self) -> FirstSplit:
        first = self.report.first_split
        if first is None:
            self.require_sight()
            raise Unknown(say("it does not split its rows into sets"))
        self.places.append((first.at, None))
        return first

    def require_sight(self) -> None:
        if self.report.obstacles:
            raise Unknown(self.report.obstacles[0], is_doubt=True)

    @property
    def sizes(self) -> list[int]:
        return self.split().sizes

    @property
    def leaks(self) -> Leaks:
        if not self.report.leaks:
            self.require_sight()
        if not self.report.holds_rows_out:
            raise Unknown(say("it holds no rows out"))
        return Leaks(self.report.leaks, self)

    def class_at(self, threshold: float) -> int:
        numbers = numbers_in([tree for _, tree in self.trees])
        cuts = [
            (block, *cut)
            for block, tree in self.trees
            for cut in cuts_in(tree, numbers)
            if cut[1] == threshold
        ]
        if not cuts:
            raise Unknown(say("it compares nothing with {threshold}", threshold=threshold))
        block, line, _, is_included = max(cuts, key=lambda cut: cut[3])
        self.places.append(((block, line), None))
        return int(is_included)

    @property
    def has_course_sets(self) -> bool:
        answer = self.split().has_course_sets
        if not isinstance(answer, bool):
            raise Unknown(answer)
        return answer
