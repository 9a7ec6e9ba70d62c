"""Rewrites a lesson's code so that the tracer hears of each value that it makes.

Only the first round of a loop is traced, unless it goes through the sets, and the first call of a function
from each traced statement. Both have their body twice, so the other rounds and calls run the code as it was
written. No frame of ours is on the stack during a call, so warnings and tracebacks stay as they are.
"""

import ast
import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from ....system.syntax import COMPREHENSIONS, called, changed_in_place, children_of, free_names, stored, walk
from ...run.child.events import At, StepTrait
from .notes import NOTE
from .step_traits import assigns_labels, outcomes_of, traits_of

TRACER, OPEN = "__lessonproof_tracer__", "__lessonproof_open__"
NOTED = (ast.Call, ast.Subscript, ast.Attribute, ast.BinOp, ast.UnaryOp, ast.Compare, *COMPREHENSIONS)
SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Return, ast.Delete)
DEEPEST_BLOCK = 8
Use = tuple[str | int, At]  # A variable or the site of an inner expression, and its line.


@dataclass
class Site:
    """A place in the code that reports to the tracer."""

    at: At
    uses: list[Use] = field(default_factory=list)
    traits: list[StepTrait] = field(default_factory=list)
    operands: list[str | int] = field(default_factory=list)
    # The variables or sites whose objects it may change.
    changes: list[str | int] = field(default_factory=list)
    binds: list[str] = field(default_factory=list)
    deletes: list[str] = field(default_factory=list)
    mentions: list[str] = field(default_factory=list)  # All the variables of a statement.
    # For a loop or a branch: a site for each variable that it sets.
    outcomes: list[int] = field(default_factory=list)
    call: str = ""
    is_subscript: bool = False


def hook(method: str, place: ast.AST, site: int, *values: ast.expr) -> ast.Call:
    function = ast.Attribute(ast.Name(TRACER, ast.Load()), method, ast.Load())
    return ast.copy_location(ast.Call(function, [ast.Constant(site), *values], []), place)


def hook_line(method: str, place: ast.AST, site: int) -> ast.stmt:
    return ast.copy_location(ast.Expr(hook(method, place, site)), place)


def if_open(methods: str, place: ast.AST, site: int, traced: list[ast.stmt], plain: list[ast.stmt]) -> ast.If:
    """An `if` that runs the traced body, between the two hooks in `methods`, or else the plain body."""
    method, last = methods.split()
    traced = [ast.copy_location(ast.Try(traced, [], [], [hook_line(last, place, site)]), place)]
    is_open = ast.Compare(ast.Constant(site), [ast.In()], [ast.Name(OPEN, ast.Load())])
    test = ast.BoolOp(ast.And(), [is_open, hook(method, place, site)])
    return ast.copy_location(ast.If(test, traced, plain), place)


class Rewriter:
    def __init__(self, at: Callable[[int], At]) -> None:
        self.at = at
        self.sites: list[Site] = []
        self.functions: list[int] = []
        self.numbers: dict[ast.AST, int] = {}  # The site of each expression that was rewritten.

    def add(self, site: Site) -> int:
        self.sites.append(site)
        return len(self.sites) - 1

    def names(self, names: Iterable[ast.Name]) -> list[Use]:
        return [(name.id, self.at(name.lineno)) for name in names if isinstance(name.ctx, ast.Load)]

    def within(self, node: ast.AST, uses: list[Use]) -> None:
        """Rewrites the node's own expressions, and adds what they use."""
        for name, value in ast.iter_fields(node):
            if isinstance(value, list):
                setattr(node, name, [self.expression(one, uses) for one in value])
            else:
                setattr(node, name, self.expression(value, uses))

    def expression(self, node: Any, uses: list[Use]) -> Any:
        if not isinstance(node, ast.expr | ast.keyword | ast.withitem):
            return node
        if isinstance(node, ast.Name | ast.Lambda):
            uses += self.names(free_names(node))
        elif isinstance(node, NOTED) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            if getattr(node, "attr", "") in ("loc", "iloc") or called(node) == NOTE:
                self.within(node, uses)
                return node
            number = self.add(self.site_of(node))
            uses.append((number, self.sites[number].at))
            noted = hook("note", node, number, node)
            self.numbers[noted] = number
            return noted
        else:
            self.within(node, uses)
        return node

    def source(self, node: ast.AST) -> list[str | int]:
        if getattr(node, "attr", "") in ("loc", "iloc"):
            node = node.value  # type: ignore[attr-defined]
        return (
            [node.id] if isinstance(node, ast.Name) else [self.numbers[node]] if node in self.numbers else []
        )

    def site_of(self, node: ast.expr) -> Site:
        line = node.func.end_lineno if isinstance(node, ast.Call) else node.lineno
        site = Site(self.at(line or node.lineno), traits=traits_of(node), call=called(node))
        if isinstance(node, COMPREHENSIONS):
            first, rows = node.generators[0], node.generators[0].iter
            first.iter = ast.Constant(None)
            others = self.names(free_names(node))
            first.iter = self.expression(rows, site.uses)
            site.uses += others
        elif isinstance(node, ast.Call):
            if isinstance(node.func, ast.Attribute):
                node.func.value = self.expression(node.func.value, site.uses)
                site.operands += self.source(node.func.value)
                site.changes += site.operands if "fit" in site.call else []
            else:
                node.func = self.expression(node.func, site.uses)
            node.args = [self.expression(one, site.uses) for one in node.args]
            node.keywords = [self.expression(one, site.uses) for one in node.keywords]
            site.operands += self.source(node.args[0]) if node.args else []
        else:
            self.within(node, site.uses)
        if isinstance(node, ast.Subscript):
            site.operands, site.is_subscript = self.source(node.value), True
            node.slice = ast.Subscript(ast.Name(TRACER, ast.Load()), node.slice, ast.Load())
        return site

    def simple(self, node: ast.stmt) -> list[ast.stmt]:
        site = Site(self.at(node.lineno), binds=stored(node), changes=list(changed_in_place(node)))
        site.deletes = [name.id for name in free_names(node) if isinstance(name.ctx, ast.Del)]
        site.mentions = [name.id for name in free_names(node)]
        site.traits += ["labels"] if assigns_labels(node) else []
        if isinstance(node, ast.AugAssign):
            site.uses += [(name, site.at) for name in site.binds]
        if isinstance(node, ast.AnnAssign):
            node.value = self.expression(node.value, site.uses)
        else:
            self.within(node, site.uses)
        if isinstance(node, ast.Expr) and node.value in self.numbers:
            site.uses += self.sites[self.numbers[node.value]].uses
        number = self.add(site)
        start = hook_line("start", node, number)
        if isinstance(node, ast.Expr | ast.Return) and node.value:  # Its value may be shown or returned.
            node.value = hook("give" if isinstance(node, ast.Return) else "end", node, number, node.value)
            return [start, node]
        return [start, node, hook_line("end", node, number)]

    def compound(self, node: Any) -> list[ast.stmt]:
        at, traits = self.at(node.lineno), traits_of(node)
        heading = Site(at, binds=stored(node.target) if isinstance(node, ast.For) else [])
        number = self.add(heading)
        for name, reads, is_choice in outcomes_of(node):
            own: list[StepTrait] = ["ends", "picks"] if is_choice else ["ends"]
            heading.outcomes.append(self.add(Site(at, self.names(reads), own + traits, binds=[name])))
        top = getattr(node, "iter", None) or getattr(node, "test", None)
        heading.mentions = [name.id for name in free_names(top)] if top else []
        plain = copied(node.body) if isinstance(node, ast.For | ast.While) else []
        if not isinstance(node, ast.While):
            self.within(node, heading.uses)
        for part in (node, *getattr(node, "handlers", ())):
            for name in ("body", "orelse", "finalbody"):
                if hasattr(part, name):
                    setattr(part, name, self.block(getattr(part, name)))
        if plain:
            node.body = [if_open("round pause", node, number, node.body, plain)]
        return [
            hook_line("loop" if plain else "start", node, number),
            node,
            hook_line("settle", node, number),
        ]

    def function(self, node: ast.FunctionDef) -> None:
        """Rewrites a function, unless it has a decorator, which may compile it, or is a generator."""
        untraceable = (ast.Yield, ast.YieldFrom, ast.Nonlocal)
        inner = [one for line in node.body for one in walk(line)]
        head = [one for one in node.body if isinstance(one, ast.Global)]
        if node.decorator_list or any(isinstance(one, untraceable) for one in inner):
            return
        if len(head) < sum(isinstance(one, ast.Global) for one in inner):
            return
        opening = [*node.body[: ast.get_docstring(node) is not None], *head]
        body = [one for one in node.body if one not in opening]
        parameters = [one.arg for one in walk(node.args) if isinstance(one, ast.arg)]
        own = {name for line in body for name in stored(line)} - {name for one in head for name in one.names}
        number = self.add(Site(self.at(node.lineno), binds=parameters, changes=[*own, *parameters]))
        self.functions.append(number)
        if body:
            node.body = [
                *opening,
                if_open("enter leave", node, number, self.block(copied(body)), body),
            ]

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        rewritten: list[ast.stmt] = []
        for node in statements:
            if isinstance(node, SIMPLE) and not is_docstring(node):
                rewritten += self.simple(node)
            elif isinstance(node, ast.For | ast.While | ast.If | ast.With | ast.Try) and can_be_doubled(node):
                rewritten += self.compound(node)
            else:
                for one in node.body if isinstance(node, ast.ClassDef) else [node]:
                    if isinstance(one, ast.FunctionDef):
                        self.function(one)
                rewritten.append(node)
        return rewritten


def depth_of(node: ast.AST) -> int:
    inner = max((depth_of(one) for one in children_of(node) if isinstance(one, ast.stmt)), default=0)
    return inner + isinstance(node, ast.For | ast.While | ast.With | ast.Try)


def can_be_doubled(node: ast.stmt) -> bool:
    """Python limits how deep blocks may nest, and wants a `global` before the name's first use."""
    return depth_of(node) <= DEEPEST_BLOCK and not any(isinstance(one, ast.Global) for one in walk(node))


def is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def copied(statements: list[ast.stmt]) -> list[ast.stmt]:
    return list(pickle.loads(pickle.dumps(statements)))  # Far quicker than `copy.deepcopy`.
