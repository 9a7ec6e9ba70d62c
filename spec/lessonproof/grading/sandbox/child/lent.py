"""Values for a course's own checks. They keep their keys, and each container can be handed back as it was."""

from collections.abc import Mapping, Sequence, Set
from typing import Any

from . import wire
from .values import HANDLE, PLAIN, objects, plain

MAX_DEPTH = 50


def lend(value: Any, path: tuple[int, ...] = ()) -> Any:
    """A plain value as it is. Anything else as its handle and type, with its contents if it is data."""
    kind = type(value)
    if kind in PLAIN:
        return value
    lent = {HANDLE: id(value), "type": kind.__name__}
    inner = (*path, id(value))
    if len(path) < MAX_DEPTH and id(value) not in path and not callable(value) and not hasattr(kind, "fit"):
        if isinstance(value, Mapping):
            lent["pairs"] = [[lend(key, inner), lend(item, inner)] for key, item in value.items()]
        elif isinstance(value, Set):
            lent["members"] = [lend(item, inner) for item in value]
        elif isinstance(value, Sequence) and not isinstance(value, str | bytes):
            lent["items"] = [lend(item, inner) for item in value]
        elif hasattr(kind, "tolist") and getattr(value, "ndim", 1) > 0:  # An array or a Series.
            lent["items"] = [lend(item, inner) for item in value.tolist()]
        elif type(scalar := plain(value)) in PLAIN:
            return scalar
    objects[id(value)] = value
    return lent


def taken_back(value: Any) -> Any:
    """An argument, with each handle in it replaced by its object."""
    if type(value) is dict and HANDLE in value:
        return objects[value[HANDLE]]
    if type(value) is dict:
        return {key: taken_back(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(taken_back, value))
    return value


def contents(lent: Any) -> Any:
    """Without the handles, which differ each time that an array is read."""
    if isinstance(lent, dict):
        return {key: contents(item) for key, item in lent.items() if key != HANDLE}
    return list(map(contents, lent)) if isinstance(lent, list) else lent


def use(module: Any, order: wire.Use) -> wire.Returned:
    """`watched` has each argument that the call changed, and None for each of the others."""
    target = module if order.handle is None else objects[order.handle]
    if order.name == "__iter__":
        return wire.Returned(lend(list(target)), [])
    if order.name:
        target = getattr(target, order.name)
    if order.arguments is None:
        return wire.Returned(lend(target), [])
    arguments, keywords = taken_back(order.arguments), taken_back(order.keywords)
    given = [*arguments, *keywords.values()]
    before = [contents(lend(argument)) for argument in given]
    value = lend(target(*arguments, **keywords))
    after = map(lend, given)
    return wire.Returned(value, [None if contents(new) == old else new for old, new in zip(before, after)])
