"""Digests of installed code. They go by content, as a package may change and keep its version number."""

import ast
import contextlib
import hashlib
import importlib.metadata
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from .syntax import parse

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
    """A digest of the installed packages, from the hashes that each one's `RECORD` lists."""
    packages = (path for folder in folders for path in Path(folder).glob("*-info"))
    return digest_of_files(package / "RECORD" for package in packages)


def imports_of(path: Path) -> Iterator[str]:
    """The top-level packages that a module imports."""
    tree = parse(path.read_text("utf-8-sig", "replace"))
    for node in ast.walk(tree) if isinstance(tree, ast.Module) else ():
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def files_of(package: str, libraries: tuple[str, ...]) -> list[Path]:
    """The files of a package that is edited in place. An installed one is left to `libraries_version`."""
    if package in (*sys.stdlib_module_names, OUR_FOLDER.name, "__main__") or not (spec := find_spec(package)):
        return []
    places = [
        place
        for place in spec.submodule_search_locations or [spec.origin or ""]
        if not place.startswith(libraries)
    ]
    return [
        path
        for place in map(Path, filter(None, places))
        for path in (files_in(place) if place.is_dir() else [place])
    ]


@cache
def package_version(package: str, libraries: tuple[str, ...]) -> str:
    """A digest of a package that is edited in place, and of each such package that it imports."""
    files: list[Path] = []
    packages = [package]
    for name in packages:
        own = files_of(name, libraries)
        files += own
        packages += sorted(
            {one for path in own if path.suffix == ".py" for one in imports_of(path)} - {*packages}
        )
    return digest_of_files(files)


def names_to_install(modules: Sequence[str]) -> list[str]:
    """`scikit-learn` for `sklearn`. Python's own modules are left out."""
    installed = importlib.metadata.packages_distributions() if modules else {}  # It reads every package.
    return [name for module in modules for name in installed.get(module.partition(".")[0], [])[:1]]
