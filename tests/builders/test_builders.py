"""Quarto and MyST-NB are the oracle: `check` runs the cells that they run, and passes if they do.

`LESSONPROOF_PROJECTS=FIRST:END` picks other seeds.
"""

import os
import re
import shutil
import subprocess

import pytest

from .projects import Myst, Quarto

SEEDS = range(*map(int, os.environ.get("LESSONPROOF_PROJECTS", "0:6").split(":")))
# Sphinx goes on after a cell has failed or a file is missing, and only says so.
SPHINX_FAILED = re.compile(r"Executing notebook failed|Directive \"include\"")


def cells_run(root):
    log = root / "ran"
    lines = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return set(lines)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", [Quarto, Myst])
def test_check_runs_what_the_builder_runs(cli, tmp_path, kind, seed):
    root = tmp_path / "project"
    project = kind(seed, root)
    command = project.draw()
    project.write()
    built = subprocess.run(command, cwd=root, capture_output=True, text=True)
    said, theirs = built.stdout + built.stderr, cells_run(root)
    has_passed = built.returncode == 0 and not SPHINX_FAILED.search(said)
    assert has_passed or "ZeroDivision" in said or SPHINX_FAILED.search(said), said

    shutil.rmtree(root)
    project.write()
    checked = cli("check", "project", "--no-cache")
    ours = cells_run(root)
    if built.returncode:  # It has stopped at the page, so it has not come to some of the others.
        ours -= {line for line in ours - theirs if line.startswith("other")}
    assert (ours, checked.status) == (theirs, 0 if has_passed else 1), checked.out + checked.err + said
