"""Running a submission as a user other than root, where the grader is root."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from ...system import confinement

NOBODY = 65534


def as_user(user: int | None, scratch: Path) -> dict[str, Any]:
    """Hands the scratch folder over, and gives the arguments that start a process as that user."""
    if user is None or sys.platform == "win32":
        return {}
    # Never twice: by then the submission may have put a link to any file in it.
    if scratch.stat().st_uid != user:
        for path in (*scratch.rglob("*"), scratch):
            os.chown(path, user, user, follow_symlinks=False)
    return {"user": user, "group": user, "extra_groups": []}


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def unprivileged_user(method: str) -> int | None:
    """The user to run submissions as. None if we are not root, or only root can run this Python."""
    if not is_root():
        return None
    trial = f"import os\nfor folder in {confinement.libraries()!r}: os.listdir(folder)"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        wrapper = confinement.bubblewrap(scratch, scratch, []) if method == "bubblewrap" else []
        try:
            subprocess.run(
                [*wrapper, sys.executable, "-c", trial],
                cwd=scratch,
                env=confinement.environment(scratch),
                capture_output=True,
                timeout=30,
                check=True,
                **as_user(NOBODY, scratch),
            )
        except (OSError, subprocess.SubprocessError):
            return None
    return NOBODY
