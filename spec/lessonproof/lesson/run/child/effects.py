"""In the lesson's process: what its code does to files, programs and servers, by Python's audit events."""

import contextlib
import os
import re
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from .messages import LIBRARY_FOLDERS, Effects

WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# For each event, which arguments are paths that it changes: through a last link, or that link itself.
CHANGES_TARGET = dict.fromkeys(
    ("os.chmod", "os.chown", "os.chflags", "os.utime", "os.truncate", "os.setxattr", "os.removexattr"), (0,)
) | {"shutil.rmtree": (0,), "os.link": (0, 1)}
CHANGES_NAME = {
    "os.mkdir": (0,),
    "os.remove": (0,),
    "os.rmdir": (0,),
    "os.rename": (0, 1),
    "os.symlink": (1,),
}
STARTS = {
    "subprocess.Popen",
    "os.system",
    "os.exec",
    "os.spawn",
    "os.posix_spawn",
    "os.startfile",
    "os.forkpty",
}
# These start a process with no event, and are imported only to do so.
SPAWNERS = {f"multiprocessing.popen_{way}" for way in ("spawn_posix", "spawn_win32", "forkserver")}
PLUMBING = ("lessonproof.", "subprocess.", "os.", "importlib", "_frozen_importlib", "multiprocessing")
# These libraries start programs only to ask about the machine, which changes nothing.
ASKERS = ("joblib", "matplotlib.font_manager", "platform", "ctypes", "numpy", "uuid")
EVENTS = {"open", "import", "sqlite3.connect", "os.chdir", "os.scandir", "socket.connect", "http.client.send"}
EVENTS |= {"socket.bind", *CHANGES_TARGET, *CHANGES_NAME, *STARTS}


def callers() -> Iterator[str]:
    """The functions on the stack, each as `module.function`, the nearest first."""
    frame: Any = sys._getframe()
    while frame:
        yield f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}"
        frame = frame.f_back


def is_asking_about_the_machine() -> bool:
    return next((name for name in callers() if not name.startswith(PLUMBING)), "").startswith(ASKERS)


def path_of(name: object) -> Path | None:
    """The absolute path, or None for a file descriptor."""
    if not isinstance(name, str | bytes | os.PathLike):
        return None
    return Path(os.fsdecode(name)).absolute()


def database_of(name: object) -> Path | None:
    """The file that SQLite may write to."""
    if isinstance(name, str) and name.startswith("file:"):
        address = urlsplit(name)
        name = "" if re.search("mode=(ro|memory)", address.query) else unquote(address.path)
    return None if name in ("", ":memory:") else path_of(name)


class Listener(ABC):
    """Hears Python's audit events, and calls a method for each kind. Its own use of files is not heard."""

    def __init__(self) -> None:
        self.busy = threading.local()

    def listen(self) -> None:
        def hear(event: str, arguments: tuple[Any, ...]) -> None:
            if event in EVENTS and not getattr(self.busy, "now", False):
                self.busy.now = True
                try:
                    self.sort(event, arguments)
                finally:
                    self.busy.now = False

        sys.addaudithook(hear)

    def sort(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (path := path_of(arguments[0])):
            if arguments[2] & (os.O_TRUNC | os.O_EXCL):
                self.makes(path)
            if arguments[2] & WRITES:
                self.writes(path, follow=True)
            else:
                self.reads(path)
        elif event in CHANGES_TARGET or event in CHANGES_NAME:
            for place in CHANGES_TARGET.get(event) or CHANGES_NAME[event]:
                path = path_of(arguments[place])
                if path and not (event == "os.mkdir" and os.path.isdir(path)):
                    self.writes(path, follow=event in CHANGES_TARGET)
        elif event == "sqlite3.connect" and (path := database_of(arguments[0])):
            self.connects(path)
        elif event in STARTS or (event == "import" and arguments[0] in SPAWNERS):
            if not is_asking_about_the_machine():
                self.starts_a_program()
        else:
            self.other(event, arguments)

    @abstractmethod
    def reads(self, path: Path) -> None: ...

    @abstractmethod
    def writes(self, path: Path, follow: bool) -> None: ...

    @abstractmethod
    def connects(self, database: Path) -> None: ...

    @abstractmethod
    def starts_a_program(self) -> None: ...

    def makes(self, path: Path) -> None:
        """The code is about to create the file, or to empty it."""
        return

    def other(self, event: str, arguments: tuple[Any, ...]) -> None:
        return

    def take(self) -> Effects:
        return Effects()


class Witness(Listener):
    """Notes what the author's own run reads and writes, apart from the files of Python and its libraries."""

    def __init__(self, scratch: Path) -> None:
        super().__init__()
        libraries = [path for path in sys.path if os.path.basename(path) in LIBRARY_FOLDERS]
        self.libraries = tuple(libraries)
        python = [os.path.dirname(os.__file__), *libraries]
        tops = (*python, str(scratch), str(Path(__file__).parents[3]), "/dev", "/proc", "/sys")
        self.ignored = tuple(os.path.join(top, "") for top in tops)
        self.effects = Effects()
        self.opened: set[Path] = set()

    def note(self, paths: set[str], path: Path) -> None:
        name = str(path)
        if not name.startswith(self.ignored) and "__pycache__" not in name:
            paths.add(name)

    def reads(self, path: Path) -> None:
        # If the cached file is used, the module's source is not opened.
        if path.parent.name == "__pycache__":
            path = path.parent.with_name(path.name.partition(".")[0] + ".py")
        self.opened.add(path)
        self.note(self.effects.read, path)
        if str(path).startswith(self.libraries):
            with contextlib.suppress(OSError):
                newest = max(self.effects.newest_library, path.stat().st_mtime_ns)
                self.effects = replace(self.effects, newest_library=newest)

    def makes(self, path: Path) -> None:
        if path not in self.opened:
            self.note(self.effects.made, path)

    def writes(self, path: Path, follow: bool) -> None:
        self.opened.add(path)
        # Such a name is random, so no other run meets it. Every Jupyter kernel writes one as it starts.
        if not any(name.startswith("tempfile.") for name in callers()):
            self.note(self.effects.written, path)

    def connects(self, database: Path) -> None:
        self.note(self.effects.read, database)
        self.note(self.effects.written, database)

    def starts_a_program(self) -> None:
        self.effects = replace(self.effects, starts_programs=True)

    def other(self, event: str, arguments: tuple[Any, ...]) -> None:
        # On Windows, asyncio makes a pair of sockets by connecting to itself.
        if event == "socket.connect" and not any(name.endswith("socketpair") for name in callers()):
            self.effects = replace(self.effects, connects=True)

    def take(self) -> Effects:
        taken, self.effects = self.effects, Effects()
        return taken
