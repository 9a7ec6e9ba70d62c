"""Which Python runs a lesson."""

import json
import os
import platform
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ...language.text import say
from ...system.errors import InputError
from .child.messages import LIBRARY_FOLDERS

OLDEST = (3, 11)
# Left by the installers that give a tool its own Python.
RECEIPTS = ("uv-receipt.toml", "pipx_metadata.json")
# It must parse on any Python, to be able to say that this one is too old.
QUESTION = """import importlib.util, json, platform, sys
has_kernel = bool(importlib.util.find_spec("ipykernel"))
print(json.dumps([sys.executable, platform.python_version(), has_kernel, sys.path]))"""


@dataclass(frozen=True)
class Python:
    path: str
    version: str
    has_kernel: bool
    import_path: list[str] = field(compare=False)

    @property
    def libraries(self) -> tuple[str, ...]:
        """The folders that packages are installed in."""
        return tuple(path for path in self.import_path if os.path.basename(path) in LIBRARY_FOLDERS)

    def require_kernel(self) -> None:
        if not self.has_kernel:
            raise InputError(
                say(
                    "this lesson needs a Jupyter kernel, and {python} has none. Install it with "
                    "`{python} -m pip install ipykernel` or `uv pip install --python {python} ipykernel`, "
                    "or name another Python with --python",
                    python=self.path,
                )
            )


OURS = Python(sys.executable, platform.python_version(), True, sys.path)


def active_environment() -> str | None:
    """The active environment, unless it is our own.

    Conda's base is active in every shell, so it counts only if we were installed apart, as a tool.
    """
    is_apart = any(Path(sys.prefix, name).exists() for name in RECEIPTS)
    is_default = os.environ.get("CONDA_DEFAULT_ENV") == "base" and not is_apart
    active = os.environ.get("VIRTUAL_ENV") or (None if is_default else os.environ.get("CONDA_PREFIX"))
    return active if active and Path(active).resolve() != Path(sys.prefix).resolve() else None


def program_of(name: str) -> str:
    """The Python that a path, a command or an environment names. A link stays: it picks the environment."""
    path = Path(os.path.expanduser(name))
    within = [path / program for program in ("bin/python", "Scripts/python.exe", "python.exe")]
    found = next(filter(None, (shutil.which(str(one)) for one in (*within, os.path.expanduser(name)))), None)
    if found is None:
        raise InputError(say("{name}: there is no Python here to run the lessons on", name=name))
    return os.path.abspath(found)


@cache
def asked(program: str) -> Python:
    try:
        ran = subprocess.run(
            [program, "-c", "import sys; del sys.path[0]\n" + QUESTION],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            timeout=60,
        )
        python = Python(*json.loads(ran.stdout.splitlines()[-1]))
    except (OSError, subprocess.TimeoutExpired, ValueError, IndexError, TypeError):
        raise InputError(say("{name}: this does not start as a Python", name=program)) from None
    if tuple(map(int, python.version.split(".")[:2])) < OLDEST:
        raise InputError(
            say(
                "{name} is Python {version}; lessons need 3.11 or later", name=program, version=python.version
            )
        )
    return python


def find_python(name: str | None) -> Python:
    """The Python that is named, or else that of the active environment, or else ours."""
    name = name or active_environment()
    return asked(program_of(name)) if name else OURS
