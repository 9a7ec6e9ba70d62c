"""The observer of a traced run. It rewrites each block, and is called between top-level statements."""

import ast
import builtins
import contextlib
import functools
import gc
import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ....system.syntax import walk
from ...run.child.evaluation import answer
from ...run.child.events import At, Seeding
from ...run.child.messages import Answer, LessonJob, TracePlan, WatchedRun
from .fingerprint import fingerprint, is_a
from .hooks import Tracer
from .notes import NOTE, Notes
from .recorder import Recorder
from .rewrite import OPEN, TRACER, Rewriter
from .seeding import watch_seeds
from .thresholds import Thresholds

STEP = "__lessonproof_step__"


def as_rows(value: Any) -> list[dict[Any, Any]]:
    if is_a(value, "pandas", "DataFrame"):
        value = value.to_dict("records")
    if not isinstance(value, list | tuple) or not all(isinstance(row, dict) for row in value):
        raise TypeError("to be held against the course's, a set must be a list of dicts or a DataFrame")
    return [dict(row) for row in value]


class Observer(ast.NodeTransformer):
    def __init__(self, namespace: dict[str, Any], job: LessonJob, plan: TracePlan) -> None:
        self.namespace, self.job, self.plan = namespace, job, plan
        self.block = self.lines_above = 0
        self.running: At | None = None  # The statement.
        self.imports: set[At] = set()
        self.returns = {name: hashlib.sha256() for name in plan.calls}
        self.recorders: dict[str, Any] = {}
        self.first_rows: dict[str, Answer] = {}
        self.recorder = Recorder(plan.alterations, plan.generators)
        self.tracer = Tracer(namespace, Rewriter(self.at), self.recorder)
        self.notes = Notes(self.recorder.trace.events)
        self.thresholds = Thresholds(self.notes, self.at)
        self.seedings: list[Seeding] = []
        setattr(builtins, STEP, self.step)
        gc.set_threshold(20_000)  # The trace is many objects that stay in use, and slows each collection.

    def answer(self, expression: str, convert: Callable[[Any], Any]) -> Answer:
        return answer(expression, convert, self.namespace, self.plan.spec)

    def at(self, line: int) -> At:
        return self.block, self.lines_above + line

    def enter(self, block: int) -> None:
        source = self.job.blocks[block].source
        blank = source[: len(source) - len(source.lstrip())].count("\n")
        self.block, self.lines_above = block, blank if self.job.kernel else 0  # IPython drops those lines.

    def visit_Module(self, node: ast.Module) -> ast.Module:
        """Rewrites a block, or the code under a magic such as `%%time` within the running block."""
        if self.running and "timeit" in self.job.blocks[self.block].source:
            return node  # It is run thousands of times, and sets nothing.
        if self.running:
            is_cell_magic = self.job.blocks[self.block].source.lstrip().startswith("%%")
            self.lines_above = self.running[1] - (0 if is_cell_magic else 1)
        if self.plan.notes_cuts:
            self.thresholds.watch(node)
        if self.plan.notes_seeds:
            self.seedings += watch_seeds(node, self.notes, self.at, self.job.code)
        for part in walk(node) if self.plan.alterations else ():
            # An assertion is about the true rows, so it may fail on altered ones.
            if isinstance(part, ast.Assert):
                part.test = ast.BoolOp(ast.Or(), [part.test, ast.Constant(True)])
        body: list[ast.stmt] = []
        for statement in node.body:
            at = self.at(statement.lineno)
            if isinstance(statement, ast.Import | ast.ImportFrom):
                self.imports.add(at)
            if statement is node.body[0]:
                self.step(at)  # No call is put before the first statement, which may be a docstring.
            elif getattr(statement, "module", None) != "__future__":
                call = ast.Call(ast.Name(STEP, ast.Load()), [ast.Constant(at)], [])  # type: ignore[arg-type]
                body.append(ast.copy_location(ast.Expr(call), statement))
            body += self.tracer.rewriter.block([statement])
        return ast.fix_missing_locations(ast.Module(body, []))

    def step(self, following: At | None) -> None:
        """Called between top-level statements. `following` is the place of the next, if there is one."""
        was_an_import, self.running = self.running in self.imports, following
        # Not among the builtins, so that a function which is pickled for a worker takes them along.
        self.namespace.update({TRACER: self.tracer, OPEN: self.tracer.open, NOTE: self.notes})
        self.recorder.keep_generators()
        if self.plan.notes_seeds:
            self.recorder.note_generators(was_an_import)
        for name in self.returns:
            function = self.namespace.get(name)
            if callable(function) and function is not self.recorders.get(name):
                self.namespace[name] = self.recorders[name] = self.recording(name, function)
        for name in (self.namespace.keys() & self.plan.first_rows) - self.first_rows.keys():
            self.first_rows[name] = self.answer(name, as_rows)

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

    def leave(self) -> None:
        self.step(None)
        self.tracer.rest()

    def trace_formula(self, source: str) -> None:
        """A ledger may give a set as an expression, which is then traced as if it were a variable."""
        events = self.recorder.trace.events
        count = len(events)
        with contextlib.suppress(Exception):  # Its answer says what is wrong.
            exec(compile(self.visit(ast.parse(f"_ = {source}")), "<ledger>", "exec"), self.namespace)
        for event in events[count:][-1:]:
            event.name = source

    def finish(self) -> WatchedRun:
        plan = self.plan
        for source in plan.splits.values():
            if not source.isidentifier():
                self.trace_formula(source)
        self.tracer.rest()
        learned = {source: self.answer(source, fingerprint) for source in plan.values}
        for name, returned in self.returns.items():
            learned[name] = replace(self.answer(name, callable), value=returned.hexdigest())
        convert = as_rows if plan.sends_rows else lambda _: None
        splits = {part: self.answer(source, convert) for part, source in plan.splits.items()}
        self.notes.finish()
        return WatchedRun(
            self.recorder.trace,
            learned,
            splits,
            self.first_rows,
            self.thresholds.cuts,
            self.seedings,
            self.recorder.used_generators,
        )
