"""Loads a submission and answers calls."""

import __future__

import ast
import builtins
import contextlib
import copy
import importlib
import inspect
import json
import os
import pickle
import sys
import traceback
import types
from collections.abc import Callable
from functools import partial
from typing import Any

from ....system.orphan import exit_with_parent
from . import wire
from .attributes import Lent
from .imports import ImportGuard
from .values import ancestry, encoded, unfolded

SendReply = Callable[[wire.Reply], None]
objects: dict[int, Any] = {}  # By their handles.


def is_fitted(model: Any) -> bool:
    exceptions = importlib.import_module("sklearn.exceptions")
    try:
        importlib.import_module("sklearn.utils.validation").check_is_fitted(model)
    except exceptions.NotFittedError:
        return False
    return True


# Called in place of these methods: where an object lacks one, they use Python's default or raise its error.
BUILT_IN: dict[str | None, Any] = {
    "__iter__": iter,
    "__next__": next,
    "__len__": len,
    "__str__": str,
    "__setattr__": setattr,
    "__deepcopy__": copy.deepcopy,
    "__instancecheck__": lambda kind, value: isinstance(value, kind),
    "__sklearn_clone__": lambda model: importlib.import_module("sklearn.base").clone(model),
    "__sklearn_is_fitted__": is_fitted,
}


class OrderReader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        is_handle = module.endswith(".child.wire") and name == wire.Handle.__name__
        return objects.get if is_handle else super().find_class(module, name)


class Channel:
    """Takes over the standard input and output, so that the submission's own use of them does no harm."""

    def __init__(self) -> None:
        self.orders, self.replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)  # The submission's prints go where the parent keeps a little of them.

    def receive(self) -> Any:
        kind, fields = OrderReader(self.orders).load()
        return wire.ORDERS[kind](*fields)

    def send(self, reply: wire.Reply) -> None:
        with contextlib.suppress(Exception):  # The submission may have closed or replaced it.
            sys.stdout.flush()
        self.replies.write(json.dumps(wire.packed(reply)).encode() + b"\n")
        self.replies.flush()


def confine(job: wire.Job) -> None:
    if sys.platform != "win32":
        import resource

        for name, limit in job.limits.items():
            with contextlib.suppress(ValueError, OSError):  # Already lower, or macOS.
                resource.setrlimit(getattr(resource, name), (limit, limit))
    if job.landlock:
        from ....system.landlock import restrict
        from .semaphores import use_unnamed_locks

        restrict(**job.landlock, allow_tcp=False)
        use_unnamed_locks()
    if sys.platform == "linux" and sys.version_info >= (3, 14):
        import multiprocessing

        multiprocessing.set_start_method("fork")  # A fresh process could not import the submission.


def display(*values: object, **options: object) -> None:
    """Notebooks have this name without an import."""
    for value in values:
        print(value)


def describe(error: BaseException, job: wire.Job, where: str = "") -> wire.Raised:
    """The exception, and the last line of the submission's own that it passed."""
    sources = dict(job.units)
    own = []
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename in sources:
            lines = sources[frame.filename].split("\n")
            own.append(f"{frame.filename}:{frame.lineno}: {lines[(frame.lineno or 1) - 1].strip()}")
        elif frame.filename.startswith(job.folder):
            own.append(f"{os.path.basename(frame.filename)}:{frame.lineno}: {frame.line}")
    classes = [base.__name__ for base in type(error).__mro__ if base.__module__ == "builtins"]
    return wire.Raised(
        kind=type(error).__name__,
        message=str(error)[:300],
        where=own[-1] if own else where,
        depth=len(own),
        classes=classes,
        ancestry=ancestry(type(error)),
        module=error.name if isinstance(error, ImportError) else None,
        errno=error.errno if isinstance(error, OSError) and isinstance(error.errno, int) else None,
    )


def runs_code(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return False
    return any(isinstance(node, ast.Call | ast.While) for node in ast.walk(statement))


def starts_with_an_import(statement: ast.stmt) -> bool:
    """Whether it is an import, or a `try` or an `if` whose first statement is one."""
    if isinstance(statement, ast.Try | ast.If):
        return starts_with_an_import(statement.body[0])
    return isinstance(statement, ast.Import | ast.ImportFrom)


def left_out(statement: ast.stmt, place: wire.Place, job: wire.Job) -> bool:
    if place in job.skip:
        return True
    return job.cautious_from is not None and place > job.cautious_from and runs_code(statement)


def load(job: wire.Job, report: SendReply) -> types.ModuleType:
    suppliers = [wire.Supplier(**fields) for fields in job.suppliers]
    own = range(suppliers[0].units.start if suppliers else len(job.units))
    module = load_file("submission", job.file, own, job, report)
    for number, supplier in enumerate(suppliers):
        wanted = [name for name in supplier.names if name in supplier.stubs or name not in vars(module)]
        if wanted:
            file = os.path.join(job.folder, supplier.file)
            sys.path.append(os.path.dirname(file))
            other = vars(load_file(f"submission_{number}", file, supplier.units, job, report))
            vars(module).update({name: other[name] for name in wanted if name in other})
    return module


def load_file(
    module_name: str, file: str, units: range, job: wire.Job, report: SendReply
) -> types.ModuleType:
    """One statement at a time, so that an accident at top level costs only that statement."""
    module = sys.modules[module_name] = types.ModuleType(module_name)
    module.__file__, module.__package__, module.__path__ = file, module_name, [os.getcwd()]
    flags = 0
    for unit in units:
        name, source = job.units[unit]
        for statement in ast.parse(source, name).body:
            place = wire.Place(unit, statement.lineno, statement.col_offset)
            if left_out(statement, place, job):
                continue
            report(wire.Running(place, starts_with_an_import(statement)))
            try:
                code = compile(ast.Module([statement], []), name, "exec", flags, dont_inherit=True)
                flags |= code.co_flags & __future__.annotations.compiler_flag
                exec(code, vars(module))
            except BaseException as error:
                report(describe(error, job, f"{name}:{statement.lineno}"))
    return module


def answer(module: types.ModuleType, order: wire.Request | wire.Unfold | wire.Paste) -> wire.Returned:
    if isinstance(order, wire.Paste):
        exec(order.source, vars(module))
        return wire.Returned(None, [])
    target: Any = module if order.handle is None else objects[order.handle]
    if isinstance(order, wire.Unfold):
        return wire.Returned(encoded(unfolded(target)), [])
    if order.name in BUILT_IN:
        target = partial(BUILT_IN[order.name], target)
    elif order.name:
        target = getattr(target, order.name)
    if order.arguments is None:
        return wire.Returned(encoded(target, objects), [])
    given = [*order.arguments, *order.keywords.values()]
    # As text, since NaN does not equal itself.
    before = [repr(encoded(given[place])) for place in order.watch]
    lent = Lent([one if place in order.watch else None for place, one in enumerate(given)], objects)
    result = target(*order.arguments, **order.keywords)
    after = [given[place] for place in order.watch]
    changed = [
        None if repr(encoded(new)) == old else encoded(new, objects) for old, new in zip(before, after)
    ]
    argument = next((place for place in order.watch if given[place] is result), None)
    code = getattr(inspect.unwrap(target), "__code__", None) if result is None else None
    where = f"{code.co_filename}:{code.co_firstlineno}" if code else ""
    return wire.Returned(encoded(result, objects), changed, argument, where, list(lent.changes()))


def main() -> None:
    channel = Channel()
    job: wire.Job = channel.receive()
    confine(job)
    exit_with_parent()
    sys.path[:] = [os.getcwd(), job.folder, *sys.path[1:], *job.libraries]
    sys.modules.update(dict.fromkeys(job.private))  # type: ignore[arg-type]  # None blocks an import.
    vars(builtins)["display"] = display
    if job.forbidden:
        ImportGuard(job.forbidden, job.libraries).install()
    channel.send(wire.Started())
    module = load(job, channel.send)
    channel.send(wire.Loaded([name for name in vars(module) if isinstance(name, str)]))
    while True:
        order = channel.receive()
        if isinstance(order, wire.Forget):
            objects.clear()
            continue
        try:
            channel.send(answer(module, order))
        except BaseException as error:
            channel.send(describe(error, job))
