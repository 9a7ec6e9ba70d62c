"""Refuses the imports that an assignment forbids, however the submission spells them."""

import builtins
import importlib
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Sequence
from types import FrameType
from typing import Any

# These import what their caller names, so it is the caller who asks.
GO_BETWEENS = ("importlib", "_frozen_importlib", "_frozen_importlib_external", "pkgutil", "pydoc", "runpy")


class ForbiddenImport(ImportError):
    pass


class ImportGuard:
    """A library may import what the submission may not: NumPy needs `random` in any assignment."""

    def __init__(self, forbidden: Sequence[str], libraries: Sequence[str]) -> None:
        self.forbidden = forbidden
        harness = os.path.dirname(__file__)  # It unpickles the checks' arguments.
        self.trusted = ("<frozen ", sysconfig.get_path("stdlib"), harness, *libraries)

    def asked_by_library(self) -> bool:
        frame: FrameType | None = sys._getframe()
        while frame:
            module = str(frame.f_globals.get("__name__"))
            if module != __name__ and module.partition(".")[0] not in GO_BETWEENS:
                return frame.f_code.co_filename.startswith(self.trusted)
            frame = frame.f_back
        return True

    def examine(self, *names: str) -> None:
        for module in self.forbidden:
            if any(f"{name}.".startswith(f"{module}.") for name in names) and not self.asked_by_library():
                raise ForbiddenImport(module, name=module)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        """The way of any module that is not loaded yet."""
        self.examine(name)

    def install(self) -> None:
        """A module that is loaded already passes no finder, so both ways to import are wrapped too."""
        plain_import, import_module = builtins.__import__, importlib.import_module

        def guarded_import(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> Any:
            if not level:
                self.examine(name, *(f"{name}.{member}" for member in fromlist or ()))
            return plain_import(name, globals, locals, fromlist, level)

        def guarded_import_module(name: str, package: str | None = None) -> Any:
            self.examine(importlib.util.resolve_name(name, package))
            return import_module(name, package)

        vars(builtins)["__import__"] = guarded_import
        vars(importlib).update(__import__=guarded_import, import_module=guarded_import_module)
        sys.meta_path.insert(0, self)
