"""What a grade depends on, besides the submission and the terms."""

import hashlib
import platform
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from ...course.exam import Exam
from ...system.confinement import libraries


def digest(files: list[Path]) -> str:
    total = hashlib.sha256()
    for file in files:
        total.update(file.read_bytes())
    return total.hexdigest()[:16]


def sources(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in (".py", ".toml", ".po"))


@cache
def versions(exam: Exam) -> dict[str, str]:
    """Python, the code that grades, and each package that a submission may import.

    The code is known by a digest, as an edit to it need not change a version number.
    """
    packages = exam.packages.values()
    installed = {f"package:{one.name}": one.version for one in distributions(path=libraries())}
    return {
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        "system": f"{platform.system()} {platform.machine()}",
        "grader": digest([file for folder in packages for file in sources(folder)]),
        **({"course": exam.copy.digest} if exam.copy else {}),
        **dict(sorted(installed.items())),
    }
