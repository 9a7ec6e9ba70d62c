"""A course's files of checks, copied to where the grader can import them."""

import contextlib
import io
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from ...course.assignment import OwnCheck, inside_path
from ...course.exam import Exam

# Imports and pytest keep state in the process, and a Dask worker has threads.
ONE_AT_A_TIME = threading.RLock()


def forget_modules(folder: Path, known: set[str]) -> None:
    for module in set(sys.modules) - known:
        spec = vars(sys.modules[module]).get("__spec__") if sys.modules[module] else None
        places = [spec.origin, *(spec.submodule_search_locations or [])] if spec else []
        if any(place and Path(place).is_relative_to(folder) for place in places):
            del sys.modules[module]


@contextlib.contextmanager
def copied(exam: Exam, check: OwnCheck) -> Iterator[tuple[Path, io.StringIO]]:
    """Yields a folder of the check's files, and what it prints. Its imports are forgotten afterwards."""
    with (
        ONE_AT_A_TIME,
        tempfile.TemporaryDirectory(prefix="lessonproof-", ignore_cleanup_errors=True) as name,
    ):
        folder, printed = Path(name).resolve() / "course", io.StringIO()
        for file, content in exam.check_files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content)
        known, path = set(sys.modules), sys.path
        sys.path = [str((folder / inside_path(check.file)).parent), str(folder), *path]
        try:
            with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
                yield folder, printed
        finally:
            sys.path = path
            forget_modules(folder, known)
