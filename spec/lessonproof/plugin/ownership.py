"""Whether a pytest option is the project's own."""

import re
from collections.abc import Iterator
from pathlib import Path

import pytest


def first_conftests(config: pytest.Config) -> Iterator[Path]:
    """The conftest.py files that pytest would load before it reads the options."""
    here = config.invocation_params.dir
    named = [here / argument.partition("::")[0] for argument in config.known_args_namespace.file_or_dir]
    configured = [config.rootpath / path for path in config.getini("testpaths")]
    for anchor in (here, *named, *configured):
        for folder in (anchor, *anchor.parents):
            yield folder / "conftest.py"
            if folder == config.rootpath:
                break
        yield from anchor.glob("test*/conftest.py")


def belongs_to_project(flag: str, config: pytest.Config, parser: pytest.Parser) -> bool:
    """A conftest.py is read and not run, as it may be a student's."""
    _, unknown = parser.parse_known_and_unknown_args([f"{flag}=x"])
    if not unknown:  # Another plugin's.
        return True
    adds_it = re.compile(rf"""addoption\(\s*(?:["'][\w-]+["']\s*,\s*)*["']{flag}["']""".encode())
    return any(path.is_file() and adds_it.search(path.read_bytes()) for path in first_conftests(config))
