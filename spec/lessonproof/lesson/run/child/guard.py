"""In a further run's process: leads each write into the mirror, and ends the run if it cannot."""

import contextlib
import os
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from .effects import Listener, callers, path_of
from .messages import Refusal, ScratchCopy
from .mirror import Mirror

# These reach a server from C, with no event.
DRIVERS = {"psycopg", "psycopg2", "MySQLdb", "mariadb", "_mysql_connector", "pyodbc", "pymssql", "oracledb"}
SENDS = re.compile(rb"(?:POST|PUT|PATCH|DELETE) \S+ HTTP/1")
EAGER_COPY = 64 * 2**20


def may_connect() -> bool:
    """Whether an HTTP client connects, whose requests we see, or asyncio, which connects to itself."""
    return any(
        name.startswith(("http.client.", "urllib3.")) or name.endswith("socketpair") for name in callers()
    )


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
        """Copies a path that the code names beforehand, as a C library or a program raises no audit event."""
        with contextlib.suppress(OSError):
            is_costly = path.is_file() and (path.stat().st_size > EAGER_COPY or os.access(path, os.X_OK))
            self.mirror.bring_in(path.parent if is_costly else path)

    def hide_links(self) -> None:
        """Patches `realpath`, so that `Path("../data").resolve()` does not lead out of the mirror."""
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
            if not may_connect():
                self.refuse(Refusal("sends", str(address[0])))
        elif event == "socket.bind" and isinstance(address := arguments[1], tuple) and address[1]:
            self.refuse(Refusal("listens", str(address[1])))  # An own run may need that port just now.
        elif event == "http.client.send" and isinstance(arguments[1], bytes) and SENDS.match(arguments[1]):
            self.refuse(Refusal("sends", arguments[0].host))

    def open_inner_folders(self, folder: Path) -> None:
        """Makes the folder's subfolders real, as `os.walk` and `rglob` pass over links to folders."""
        if self.mirror.holds(folder) and "site-packages" not in folder.parts:
            with contextlib.suppress(OSError):
                for name in os.listdir(folder):
                    if os.path.isdir(folder / name):
                        self.is_ours(folder / name, follow=False)
