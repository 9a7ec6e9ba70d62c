"""In the lesson's process: what its code does to files, programs and servers, by Python's audit events.

The author's own run is only listened to. A further run has each write led into its mirror, and is ended
where that cannot be done.
"""

import contextlib
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import unquote, urlsplit

from .mirror import Mirror
from .wire import Effects, Refusal, ScratchCopy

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
# These reach a server from C, with no event.
DRIVERS = {"psycopg", "psycopg2", "MySQLdb", "mariadb", "_mysql_connector", "pyodbc", "pymssql", "oracledb"}
PLUMBING = ("lessonproof.", "subprocess", "os", "importlib", "_frozen_importlib", "multiprocessing")
# What they start only asks about the machine. With no confinement, joblib is told to start no worker.
ASKERS = ("joblib", "matplotlib.font_manager", "platform", "ctypes", "numpy", "uuid")
SENDS = re.compile(rb"(?:POST|PUT|PATCH|DELETE) \S+ HTTP/1")
EAGER_COPY = 64 * 2**20
EVENTS = {"open", "import", "sqlite3.connect", "os.chdir", "os.scandir", "socket.connect", "http.client.send"}
EVENTS |= {*CHANGES_TARGET, *CHANGES_NAME, *STARTS}


def callers() -> Iterator[str]:
    frame: Any = sys._getframe()
    while frame:
        yield str(frame.f_globals.get("__name__"))
        frame = frame.f_back


def is_asking_about_the_machine() -> bool:
    return next((name for name in callers() if not name.startswith(PLUMBING)), "").startswith(ASKERS)


def is_downloading() -> bool:
    """These clients raise an event for each request, so one that would change something can be told."""
    return any(name.startswith(("http.client", "urllib3")) for name in callers())


def path_of(name: object) -> Path | None:
    """None for a descriptor."""
    if not isinstance(name, str | bytes | os.PathLike):
        return None
    return Path(os.fsdecode(name)).absolute()


def database_of(name: object) -> Path | None:
    """The file that SQLite may write to."""
    if isinstance(name, str) and name.startswith("file:"):
        address = urlsplit(name)
        name = "" if re.search("mode=(ro|memory)", address.query) else unquote(address.path)
    return None if name in ("", ":memory:") else path_of(name)


class Listener:
    """Sorts the events. Its own work on files raises none."""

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

    def reads(self, path: Path) -> None:
        raise NotImplementedError

    def writes(self, path: Path, follow: bool) -> None:
        raise NotImplementedError

    def connects(self, database: Path) -> None:
        raise NotImplementedError

    def starts_a_program(self) -> None:
        raise NotImplementedError

    def other(self, event: str, arguments: tuple[Any, ...]) -> None:
        pass

    def take(self) -> Effects:
        return Effects()


class Witness(Listener):
    """Notes what the author's own run reads and writes, apart from Python's own files."""

    def __init__(self, scratch: Path) -> None:
        super().__init__()
        tops = (sys.prefix, sys.base_prefix, scratch, Path(__file__).parents[2], "/dev", "/proc", "/sys")
        self.ignored = tuple(os.path.join(top, "") for top in tops)
        self.effects = Effects()

    def note(self, paths: set[str], path: Path) -> None:
        name = str(path)
        if not name.startswith(self.ignored) and "__pycache__" not in name:
            paths.add(name)

    def reads(self, path: Path) -> None:
        if path.parent.name == "__pycache__":  # With it, the module itself is not opened.
            path = path.parent.with_name(path.name.partition(".")[0] + ".py")
        self.note(self.effects.read, path)

    def writes(self, path: Path, follow: bool) -> None:
        self.note(self.effects.written, path)

    def connects(self, database: Path) -> None:
        self.note(self.effects.read, database)
        self.note(self.effects.written, database)

    def starts_a_program(self) -> None:
        self.effects = Effects(self.effects.read, self.effects.written, starts_programs=True)

    def take(self) -> Effects:
        taken, self.effects = self.effects, Effects()
        return taken


class Guard(Listener):
    """Keeps a further run within its mirror."""

    def __init__(self, copy: ScratchCopy, scratch: Path, refuse: Callable[[Refusal], NoReturn]) -> None:
        super().__init__()
        self.copy, self.scratch, self.refuse = copy, scratch, refuse
        self.mirror = Mirror(Path(copy.root), Path(copy.originals) if copy.originals else None)
        self.lock = threading.Lock()

    def listen(self) -> None:
        for word in self.copy.named:
            self.prepare(Path(os.path.expanduser(word)).absolute())
        self.hide_links()
        super().listen()

    def prepare(self, path: Path) -> None:
        """A C library or another program raises no event, so what the code names is copied beforehand."""
        with contextlib.suppress(OSError):
            is_costly = path.is_file() and (path.stat().st_size > EAGER_COPY or os.access(path, os.X_OK))
            self.mirror.bring_in(path.parent if is_costly else path)

    def hide_links(self) -> None:
        """`Path("../data").resolve()` must not lead out of the mirror."""
        realpath = os.path.realpath

        def within_mirror(name: Any, **options: Any) -> Any:
            real = realpath(name, **options)
            if not isinstance(real, str) or self.mirror.holds(Path(real)):
                return real
            if self.mirror.originals:
                return real.removeprefix(str(self.mirror.originals)) or os.sep
            return str(self.mirror.place_of(Path(real))) if self.mirror.holds(Path(name).absolute()) else real

        os.path.realpath = within_mirror  # type: ignore[assignment]

    def is_ours(self, path: Path, follow: bool = True) -> bool:
        with self.lock:
            place = self.mirror.bring_in(path, follow)
        return self.mirror.holds(place) or place.is_relative_to(self.scratch) or self.is_device(path)

    @staticmethod
    def is_device(path: Path) -> bool:
        return path.parts[1:2] == ("dev",) or path.name.lower() == "nul"

    def reads(self, path: Path) -> None:
        # With a folder's descriptor, files can be changed by names that we cannot place.
        if os.path.isdir(path) and not self.is_ours(path) and self.copy.confinement == "none":
            self.refuse(Refusal("writes", str(path)))

    def writes(self, path: Path, follow: bool) -> None:
        if "__pycache__" in path.parts and not self.mirror.holds(path):
            raise PermissionError(f"{path} is read-only")  # A compiler's cache, which it can do without.
        if not self.is_ours(path, follow):
            self.refuse(Refusal("writes", str(path)))

    def connects(self, database: Path) -> None:
        # Under confinement a database elsewhere can be read, and the system stops a write.
        if not self.is_ours(database) and self.copy.confinement == "none":
            self.refuse(Refusal("writes", str(database)))

    def starts_a_program(self) -> None:
        if self.copy.confinement == "none":
            self.refuse(Refusal("starts"))

    def other(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "os.chdir" and (path := path_of(arguments[0])):
            self.is_ours(path)
        elif event == "os.scandir" and (path := path_of(arguments[0] or ".")):
            self.open_inner_folders(path)
        elif event == "import" and arguments[0] in DRIVERS:
            self.refuse(Refusal("sends", arguments[0]))
        elif event == "socket.connect" and isinstance(address := arguments[1], tuple):
            if not is_downloading():
                self.refuse(Refusal("sends", str(address[0])))
        elif event == "http.client.send" and isinstance(arguments[1], bytes) and SENDS.match(arguments[1]):
            self.refuse(Refusal("sends", arguments[0].host))

    def open_inner_folders(self, folder: Path) -> None:
        """`os.walk` and `rglob` pass over a link to a folder."""
        if self.mirror.holds(folder) and "site-packages" not in folder.parts:
            with contextlib.suppress(OSError):
                for name in os.listdir(folder):
                    if os.path.isdir(folder / name):
                        self.is_ours(folder / name, follow=False)
