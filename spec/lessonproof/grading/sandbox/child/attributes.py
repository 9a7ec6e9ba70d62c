"""What a call does to the objects that it is given, as when it fits a model that belongs to the check."""

from collections.abc import Iterator
from typing import Any

from .values import Objects, Opaque, encoded

MAX_DEPTH = 6
DATA = ("builtins", "numpy", "pandas", "scipy")  # A change to their values is seen in their contents.
Route = list[int | str]  # From the arguments to an object: places among items, and names of attributes.
Attributes = dict[str, tuple[Any, str]]  # Each attribute's value, and its contents as text.


def has_attributes(value: Any) -> bool:
    if issubclass(type(value), Opaque) or callable(value) or not hasattr(value, "__dict__"):
        return False
    return type(value).__module__.partition(".")[0] not in DATA and not isinstance(value, list | tuple | dict)


def parts_of(value: Any) -> dict[Any, Any]:
    if type(value) in (list, tuple, dict):
        return dict(enumerate(value.values() if isinstance(value, dict) else value))
    return dict(vars(value)) if has_attributes(value) else {}


def at_end_of(route: Route, value: Any) -> Any:
    for step in route:
        value = parts_of(value).get(step)
    return value


def objects_in(value: Any, route: Route) -> Iterator[tuple[Route, Any]]:
    if has_attributes(value):
        yield route, value
    for step, part in parts_of(value).items() if len(route) < MAX_DEPTH else ():
        if not isinstance(part, int | float | str | None):
            yield from objects_in(part, [*route, step])


def state_of(value: Any) -> Attributes:
    return {name: (part, repr(encoded(part))) for name, part in vars(value).items()}


class Lent:
    """The objects among a call's arguments, as they were before it."""

    def __init__(self, arguments: list[Any], objects: Objects) -> None:
        self.objects = objects
        theirs = [None if id(argument) in objects else argument for argument in arguments]
        self.before = [(route, value, state_of(value)) for route, value in objects_in(theirs, [])]

    def changes(self) -> Iterator[tuple[Route, dict[str, Any]]]:
        """For each object, the attributes that the call has set."""
        for route, value, old in self.before:
            changed = {
                name: encoded(part, self.objects)
                for name, (part, text) in state_of(value).items()
                if name not in old or old[name][0] is not part or old[name][1] != text
            }
            if changed:
                yield route, changed
