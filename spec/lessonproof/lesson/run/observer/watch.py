"""The observer itself. It is given each block to prepare, and is called between top-level statements."""

import ast
import builtins
import functools
import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..wire import Answer, At, Job, Located, Observation, Statement
from .answers import FUNCTIONS, Answerer, as_number, as_rows, words_in
from .estimators import fits
from .estimators.fit_calls import FitCalls
from .fingerprint import fingerprint
from .statements import Reader

if TYPE_CHECKING:
    from .follower import Follower

STEP = "__lessonproof_step__"


class Observer(ast.NodeTransformer):
    def __init__(self, namespace: dict[str, Any], job: Job, announce: Callable[[Located], None]) -> None:
        self.namespace, self.job, self.plan = namespace, job, job.plan
        self.answerer = Answerer(namespace, self.plan.spec)
        self.reader = Reader(self.at)
        self.block = self.lines_above = 0
        self.statements: list[Statement] = []
        self.running: int | None = None
        self.variables: dict[str, Answer] = {}
        self.variables_by_word: dict[str, list[str]] = {}
        for name, source in self.plan.variables.items():
            for word in words_in(re.sub(r"\b\d\w*", "", source)):
                self.variables_by_word.setdefault(word, []).append(name)
        self.returns = {name: hashlib.sha256() for name in self.plan.calls}
        self.recorders: dict[str, Any] = {}
        self.fault: str | None = None
        self.follower: Follower | None = None
        if self.plan.splits or self.plan.finds_sets:
            from . import follower

            self.follower = follower.Follower(namespace, self.plan, announce)
        uses_sklearn = any("sklearn" in block.source for block in job.blocks)
        self.fit_calls = FitCalls(self.at) if uses_sklearn and not job.plan.alter else None
        setattr(builtins, STEP, self.step)

    def at(self, line: int) -> At:
        return self.block, self.lines_above + line

    def enter(self, block: int) -> None:
        source = self.job.blocks[block].source
        blank = source[: len(source) - len(source.lstrip())].count("\n")
        self.block, self.lines_above = block, blank if self.job.kernel else 0  # IPython drops those lines.

    def visit_Module(self, node: ast.Module) -> ast.Module:
        """A block, or the code under a magic such as `%%time` in the block that is running."""
        if self.running is not None:
            is_cell_magic = self.job.blocks[self.block].source.lstrip().startswith("%%")
            self.lines_above = self.statements[self.running].at[1] - (0 if is_cell_magic else 1)
        first = len(self.statements)
        body: list[ast.stmt] = []
        for statement in node.body:
            step = self.register(statement)
            if step > first and getattr(statement, "module", None) != "__future__":
                call = ast.Call(ast.Name(STEP, ast.Load()), [ast.Constant(step)], [])
                body.append(ast.copy_location(ast.Expr(call), statement))
            if self.plan.alter and isinstance(statement, ast.Assert):
                statement = ast.copy_location(ast.Pass(), statement)  # It speaks of the true rows.
            body.append(self.fit_calls.visit(statement) if self.fit_calls else statement)
        if body:
            self.step(first)  # No call is put before the first statement, which may be a docstring.
        return ast.fix_missing_locations(ast.Module(body, []))

    def register(self, statement: ast.stmt) -> int:
        step = len(self.statements)
        needs_parts = self.follower and (self.follower.history or self.plan.follows_names)
        parts = list(self.reader.parts(statement, {})) if needs_parts else []
        self.statements.append(Statement(self.at(statement.lineno), parts))
        if self.follower:
            self.follower.prepare(step, statement)
        return step

    def step(self, following: int | None) -> None:
        """The running statement has ended."""
        ended, self.running = self.running, following
        if ended is None:
            return
        self.answerer.note_new_names(self.statements[ended].at)
        for name in self.returns:
            function = self.namespace.get(name)
            if callable(function) and function is not self.recorders.get(name):
                self.namespace[name] = self.recorders[name] = self.recording(name, function)
        self.follow(lambda follower: follower.after(ended, self.statements[ended]))

    def follow(self, action: Callable[["Follower"], None]) -> None:
        """A table that we cannot read or write must not fail the lesson."""
        if self.follower and not self.fault:
            try:
                action(self.follower)
            except Exception as error:
                self.fault = f"{type(error).__name__}: {error}"

    def recording(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def record(*arguments: Any, **keywords: Any) -> Any:
            result = function(*arguments, **keywords)
            try:
                self.returns[name].update(fingerprint(result).encode())
            except Exception as error:
                raise TypeError(f"what {name} returns cannot be observed: {error}") from None
            return result

        return record

    def variables_in_reach(self) -> Iterable[str]:
        """Those that the block names, so that a long lesson does not ask for all after each block."""
        if self.block == len(self.job.blocks) - 1:
            return self.plan.variables
        words = words_in(self.job.blocks[self.block].source) - FUNCTIONS.keys()
        return {name for word in words for name in self.variables_by_word.get(word, ())}

    def leave(self) -> None:
        """A figure keeps the first value that a block leaves it, as later blocks often reuse a name."""
        self.step(None)
        for name in self.variables_in_reach():
            first, now = self.variables.get(name), self.answerer.answer(self.plan.variables[name], as_number)
            if first is None or first.error:
                self.variables[name] = now
            elif now.value != first.value and first.changes_in is None:
                self.variables[name] = replace(first, changes_in=self.block)

    def finish(self) -> Observation:
        plan, answer, follower = self.plan, self.answerer.answer, self.follower
        end = len(self.statements)
        self.follow(lambda it: it.finish(end, lambda source: answer(source, lambda value: value).value))
        learned = {source: answer(source, fingerprint) for source in plan.values}
        for name, returned in self.returns.items():
            learned[name] = replace(answer(name, callable), value=returned.hexdigest())
        convert = as_rows if plan.sends_rows else lambda _: None
        return Observation(
            learned,
            splits={part: answer(names[0], convert) for part, names in plan.splits.items()},
            variables=self.variables,
            probes={probe: answer(probe, bool) for probe in plan.probes},
            located=follower.located if follower else None,
            rows=follower.rows if follower else {},
            statements=self.statements if plan.follows_names else [],
            values=follower.values if follower else {},
            mixed=follower.alterer.mixed if follower and follower.alterer else [],
            fault=self.fault,
            fits=fits.LOG.leaks(),
        )
