"""Digests of installed code. They go by content, as a package may change and keep its version number."""

import contextlib
import hashlib
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

IMPORT = re.compile(rb"^\s*(?:from|import) +(\w+)", re.MULTILINE)
OUR_FOLDER = Path(__file__).parents[1]


def digest_of_files(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(paths):
        digest.update(bytes(path))
        with contextlib.suppress(OSError):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*.*") if path.suffix != ".pyc" and ".hypothesis" not in path.parts]


@cache
def our_version() -> str:
    return digest_of_files(files_in(OUR_FOLDER))


@cache
def libraries_version(folders: tuple[str, ...]) -> str:
    """An installer lists each package's files, with their hashes, in its `RECORD`."""
    packages = (path for folder in folders for path in Path(folder).glob("*-info"))
    return digest_of_files(package / "RECORD" for package in packages)


@cache
def package_version(name: str, libraries: tuple[str, ...]) -> str:
    """Of one that may be edited in place, with all such that it imports. Installed libraries are left out."""
    files: list[Path] = []
    names = [name]
    for name in names:
        spec = None if name in sys.stdlib_module_names or name == OUR_FOLDER.name else find_spec(name)
        if spec is None or spec.origin is None or spec.origin.startswith(libraries):
            continue
        origin = Path(spec.origin)
        own = files_in(origin.parent) if spec.submodule_search_locations else [origin]
        files += own
        imported = {
            word.decode()
            for path in own
            if path.suffix == ".py"
            for word in IMPORT.findall(path.read_bytes())
        }
        names += sorted(imported - {*names, "__main__"})
    return digest_of_files(files)
