"""What a submission's process may see and do."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from ..language.text import say
from . import landlock
from .errors import InputError
from .files import MEGABYTE

METHODS = ("bubblewrap", "landlock", "none")
LIMITS = {"RLIMIT_AS": 2048 * MEGABYTE, "RLIMIT_FSIZE": 32 * MEGABYTE, "RLIMIT_CORE": 0}
SYSTEM = (
    "/usr",
    "/bin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/localtime",
)
DEVICES = ("/dev/urandom", "/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu")
PASSED_ON = ("LD_LIBRARY_PATH", "SYSTEMROOT", "OPENBLAS_CORETYPE")


def libraries() -> list[str]:
    return [
        path
        for path in sys.path
        if Path(path).name in ("site-packages", "dist-packages") and Path(path).exists()
    ]


def outermost(paths: set[Path]) -> list[Path]:
    return sorted(path for path in paths if paths.isdisjoint(path.parents))


def readable() -> list[Path]:
    paths = map(Path, (*SYSTEM, sys.base_prefix, sys.prefix, *libraries()))
    return outermost({path for path in paths if path.exists()})


def environment(home: Path) -> dict[str, str]:
    fixed = {"PATH": os.defpath, "LANG": "C.UTF-8", "MPLBACKEND": "Agg", "PYTHONHASHSEED": "0"}
    fixed |= {"PYTHONUTF8": "1", "PYTHONIOENCODING": "utf-8:replace"}
    fixed |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    fixed |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(home))
    fixed |= dict.fromkeys(("USER", "USERNAME"), "student")
    return fixed | {name: os.environ[name] for name in PASSED_ON if name in os.environ}


def masked(hidden: list[Path]) -> list[Path]:
    """The hidden paths that lie in a readable tree, as that tree names them. Python itself must stay."""
    needed = [Path(path).resolve() for path in (sys.executable, os.__file__, *libraries())]
    roots = {root: root.resolve() for root in readable()}
    found = set()
    for path in map(Path.resolve, hidden):
        if not path.exists() or any(one.is_relative_to(path) for one in needed):
            continue
        for root, real in roots.items():
            if path.is_relative_to(real):
                found.add(root / path.relative_to(real))
    return outermost(found)


def links_to_python() -> Iterator[Path]:
    """A virtual environment may reach its Python through links that lie outside both."""
    path = Path(sys.executable)
    while path.is_symlink():
        if set(readable()).isdisjoint(path.parents):
            yield path
        path = Path(os.path.normpath(path.parent / path.readlink()))


def bubblewrap(scratch: Path, start: Path, hidden: list[Path]) -> list[str]:
    command = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    for path in map(str, readable()):
        command += ["--ro-bind", path, path]
    for link in links_to_python():
        command += ["--symlink", str(link.resolve()), str(link)]
    for mask in masked(hidden):
        if mask.is_dir():
            command += ["--tmpfs", str(mask), "--remount-ro", str(mask)]
        else:
            command += ["--ro-bind", os.devnull, str(mask)]
    command += ["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]
    command += ["--bind", str(scratch), str(scratch)]
    return [*command, "--remount-ro", "/", "--chdir", str(start)]


def around(root: Path, hidden: list[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a tree that holds something hidden is allowed piece by piece."""
    if not any(path.is_relative_to(root) for path in hidden):
        yield root
    elif root not in hidden:
        for child in root.iterdir():
            if not child.is_symlink():
                yield from around(child, hidden)


def landlock_rules(scratch: Path, hidden: list[Path]) -> dict[str, list[str]]:
    masks = masked(hidden)
    return {
        "readable": [str(path) for root in readable() for path in around(root, masks)] + list(DEVICES),
        "listable": list(map(str, readable())),
        "writable": [str(scratch), os.devnull],
    }


def bubblewrap_works() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        command = [*bubblewrap(scratch, scratch, []), sys.executable, "-S", "-c", ""]
        try:
            return not subprocess.run(
                command, env=environment(scratch), capture_output=True, timeout=30
            ).returncode
        except (OSError, subprocess.TimeoutExpired):
            return False


@cache
def choose(wanted: str | None = None) -> str:
    """The strongest method that works here, or the one asked for."""
    works: dict[str, Callable[[], int]] = {
        "bubblewrap": bubblewrap_works,
        "landlock": landlock.version,
        "none": lambda: True,
    }
    for method in [wanted] if wanted else METHODS:
        if works[method]():
            return method
    raise InputError(say("--confinement {method} does not work on this machine", method=wanted))


def protections(method: str) -> list[str]:
    """What is limited or stopped."""
    active = ["time", "output"]
    if sys.platform != "win32":
        active.append("file-size")
    if sys.platform == "linux":
        active.append("memory")
    if method == "bubblewrap":
        active += ["files", "network", "signals", "processes"]
    if method == "landlock":
        active.append("files")
        if landlock.version() >= landlock.TCP_FROM:
            active.append("tcp")
        if landlock.version() >= landlock.SCOPES_FROM:
            active.append("signals")
    return active


def gaps(method: str) -> list[str]:
    """What stays open, though the name of a protection suggests otherwise."""
    if method != "landlock":
        return []
    found = ["file-metadata"]
    if landlock.version() < landlock.TRUNCATE_FROM:
        found.append("truncate")
    if landlock.version() >= landlock.TCP_FROM:
        found.append("other-sockets")
    return found
