"""What a submission's process may see and do."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from ...system.errors import InputError
from ...system.files import MEGABYTE
from .child import landlock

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


def readable() -> list[Path]:
    paths = sorted({Path(path) for path in (*SYSTEM, sys.base_prefix, sys.prefix, *libraries())})
    return [path for path in paths if path.exists() and not set(path.parents) & set(paths)]


def environment(home: Path) -> dict[str, str]:
    fixed = {"PATH": os.defpath, "LANG": "C.UTF-8", "MPLBACKEND": "Agg", "PYTHONHASHSEED": "0"}
    fixed |= {"PYTHONUTF8": "1", "PYTHONIOENCODING": "utf-8:replace"}
    fixed |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    fixed |= dict.fromkeys(("HOME", "TMPDIR", "TEMP"), str(home))
    return fixed | {name: os.environ[name] for name in PASSED_ON if name in os.environ}


def masked(hidden: list[Path]) -> list[Path]:
    """The hidden paths that lie in a readable tree, as that tree names them. Python itself must stay."""
    needed = [Path(path).resolve() for path in (sys.executable, os.__file__, *libraries())]
    found = {
        root / path.relative_to(root.resolve())
        for path in map(Path.resolve, hidden)
        for root in readable()
        if path.exists()
        and path.is_relative_to(root.resolve())
        and not any(n.is_relative_to(path) for n in needed)
    }
    return sorted(path for path in found if not set(path.parents) & found)


def bubblewrap(scratch: Path, start: Path, hidden: list[Path]) -> list[str]:
    command = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    for path in map(str, readable()):
        command += ["--ro-bind", path, path]
    for mask in masked(hidden):
        name = str(mask)
        command += (
            ["--tmpfs", name, "--remount-ro", name] if mask.is_dir() else ["--ro-bind", os.devnull, name]
        )
    command += [
        "--proc",
        "/proc",
        "--remount-ro",
        "/proc",
        "--dev",
        "/dev",
        "--bind",
        str(scratch),
        str(scratch),
    ]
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
    raise InputError(f"--confinement {wanted} does not work on this machine")


def protections(method: str) -> list[str]:
    active = (
        ["time", "output"]
        + ["file-size"] * (sys.platform != "win32")
        + ["memory"] * (sys.platform == "linux")
    )
    if method == "landlock":
        abi = landlock.version()
        return (
            active
            + ["files"]
            + ["tcp"] * (abi >= landlock.TCP_FROM)
            + ["signals"] * (abi >= landlock.SCOPES_FROM)
        )
    return active + ["files", "network", "signals", "processes"] * (method == "bubblewrap")
