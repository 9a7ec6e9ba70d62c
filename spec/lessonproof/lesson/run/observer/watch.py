"""The observer itself. It is given each block to prepare, and is called between top-level statements."""

import ast
import builtins
import contextlib
import functools
import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ..events import At
from ..wire import Answer, Job, Observation
from .answers import FUNCTIONS, Answerer, as_number, as_plain, as_rows, words_in
from .fingerprint import fingerprint
from .recorder import Recorder
from .rewrite import OPEN, TRACER, Rewriter
from .syntax import walk
from .tracer import Tracer

STEP = "__lessonproof_step__"


class Observer(ast.NodeTransformer):
    def __init__(self, namespace: dict[str, Any], job: Job) -> None:
        self.namespace, self.job, self.plan = namespace, job, job.plan
        self.answerer = Answerer(namespace, self.plan.spec)
        self.block = self.lines_above = 0
        self.running: At | None = None  # The statement.
        self.variables: dict[str, Answer] = {}
        self.variables_by_word: dict[str, list[str]] = {}
        for name, source in self.plan.variables.items():
            for word in words_in(re.sub(r"\b\d\w*", "", source)):
                self.variables_by_word.setdefault(word, []).append(name)
        self.returns = {name: hashlib.sha256() for name in self.plan.calls}
        self.recorders: dict[str, Any] = {}
        self.first_rows: dict[str, Answer] = {}
        self.recorder = Recorder(self.plan.alterations, self.plan.generators)
        self.tracer = Tracer(namespace, Rewriter(self.at), self.recorder)
        setattr(builtins, STEP, self.step)

    def at(self, line: int) -> At:
        return self.block, self.lines_above + line

    def enter(self, block: int) -> None:
        source = self.job.blocks[block].source
        blank = source[: len(source) - len(source.lstrip())].count("\n")
        self.block, self.lines_above = block, blank if self.job.kernel else 0  # IPython drops those lines.

    def visit_Module(self, node: ast.Module) -> ast.Module:
        """A block, or the code under a magic such as `%%time` in the block that is running."""
        if self.running and "timeit" in self.job.blocks[self.block].source:
            return node  # It is run thousands of times, and sets nothing.
        if self.running:
            is_cell_magic = self.job.blocks[self.block].source.lstrip().startswith("%%")
            self.lines_above = self.running[1] - (0 if is_cell_magic else 1)
        for part in walk(node) if self.plan.alterations else ():
            if isinstance(part, ast.Assert):  # It speaks of the true rows.
                part.test = ast.BoolOp(ast.Or(), [part.test, ast.Constant(True)])
        body: list[ast.stmt] = []
        for statement in node.body:
            at = self.at(statement.lineno)
            if statement is node.body[0]:
                self.step(at)  # No call is put before the first statement, which may be a docstring.
            elif getattr(statement, "module", None) != "__future__":
                call = ast.Call(ast.Name(STEP, ast.Load()), [ast.Constant(at)], [])  # type: ignore[arg-type]
                body.append(ast.copy_location(ast.Expr(call), statement))
            body += self.tracer.rewriter.block([statement]) if self.plan.traces else [statement]
        return ast.fix_missing_locations(ast.Module(body, []))

    def step(self, following: At | None) -> None:
        """The running statement has ended."""
        ended, self.running = self.running, following
        if ended:
            self.answerer.note_new_names(ended)
        if self.plan.traces:
            # Not among the builtins, so that a function which is pickled for a worker takes them along.
            self.namespace.update({TRACER: self.tracer, OPEN: self.tracer.open})
            self.recorder.keep_generators()
        for name in self.returns:
            function = self.namespace.get(name)
            if callable(function) and function is not self.recorders.get(name):
                self.namespace[name] = self.recorders[name] = self.recording(name, function)
        for name in (self.namespace.keys() & self.plan.first_rows) - self.first_rows.keys():
            self.first_rows[name] = self.answerer.answer(name, as_rows)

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
        self.tracer.rest()
        for name in self.variables_in_reach():
            first, now = self.variables.get(name), self.answerer.answer(self.plan.variables[name], as_number)
            if first is None or first.error:
                self.variables[name] = now
            elif now.value != first.value and first.changes_in is None:
                self.variables[name] = replace(first, changes_in=self.block)

    def trace_formula(self, source: str) -> None:
        """A ledger may give a set as an expression, which is then traced as if it were a variable."""
        events = self.recorder.trace.events
        count = len(events)
        with contextlib.suppress(Exception):  # Its answer says what is wrong.
            exec(compile(self.visit(ast.parse(f"_ = {source}")), "<ledger>", "exec"), self.namespace)
        for event in events[count:][-1:]:
            event.name = source

    def finish(self) -> Observation:
        plan, answer = self.plan, self.answerer.answer
        for source in plan.splits.values():
            if plan.traces and not source.isidentifier():
                self.trace_formula(source)
        self.tracer.rest()
        learned = {source: answer(source, fingerprint) for source in plan.values}
        for name, returned in self.returns.items():
            learned[name] = replace(answer(name, callable), value=returned.hexdigest())
        convert = as_rows if plan.sends_rows else lambda _: None
        return Observation(
            learned,
            splits={part: answer(source, convert) for part, source in plan.splits.items()},
            variables=self.variables,
            asked={source: answer(source, as_plain, spec) for source, spec in plan.asked.items()},
            probes={probe: answer(probe, bool) for probe in plan.probes},
            first_rows=self.first_rows,
            trace=self.recorder.trace,
        )
