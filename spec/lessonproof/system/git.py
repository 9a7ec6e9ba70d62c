"""Asking git."""

import os
import subprocess
from pathlib import Path


def git(folder: Path, *arguments: str) -> bytes | None:
    """What the command prints, or None if it fails or git is not installed."""
    # A hook is given these as paths that hold only at the top of the repository.
    own = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE")}
    try:
        return subprocess.check_output(
            ["git", *arguments], cwd=folder, env=own, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
    except (OSError, subprocess.CalledProcessError):
        return None
