import shlex
from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

import msgspec
import tomlkit

from ..course.exam import Exam
from ..course.loader import installed
from ..grading.exam.terms import terms_from
from ..report.templating import render
from ..system.code_versions import names_to_install
from ..system.files import require_replaceable, write_atomically, zipped
from .autograder import UNFINISHED, AutograderOptions, GradescopeResults

SCRIPTS = ("setup.sh", "run_autograder")
TIMEOUT = 25  # Seconds a call; each of the pack's names may then hang within Gradescope's ten minutes.


def sources(exam: Exam) -> Iterator[tuple[str, bytes | str]]:
    """The installed packages as a project that pip can build, since no index has them."""
    for package, folder in exam.packages.items():
        for path in sorted(folder.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                yield f"{package}/{path.relative_to(folder).as_posix()}", path.read_bytes()
    own = distribution("lessonproof")
    entry_points = {name: module for name, module in installed().items() if module in exam.packages}
    project = {
        "name": own.name,
        "version": own.version,
        "dependencies": [need for need in own.requires or [] if "extra ==" not in need],
        "entry-points": {"lessonproof.packs": entry_points},
    }
    wheel = {"hatch": {"build": {"packages": list(exam.packages), "ignore-vcs": True}}}
    backend = {"requires": ["hatchling"], "build-backend": "hatchling.build"}
    yield "pyproject.toml", tomlkit.dumps({"build-system": backend, "project": project, "tool": wheel})


def run(arguments: Namespace) -> int:
    require_replaceable(Path(arguments.path), "autograder")
    # The checks are tried here, where a slip in them is seen, and not first by a student.
    terms = terms_from(vars(arguments), [])
    exam, course, language = terms.exam, terms.course, terms.language
    options = AutograderOptions(
        lang=language,
        timeout=TIMEOUT,
        seed=arguments.seed,
        part=arguments.part,
        course=f"course/{course.name}" if course else None,
        assignment=course.assignment if course else None,
        pack=exam.pack.module if exam.pack and not course else None,
    )
    fallback = msgspec.json.encode(GradescopeResults(0, UNFINISHED[language])).decode()
    needs = shlex.join(names_to_install(exam.assignment.needs))
    scripts = {
        name: render(f"gradescope/{name}", fallback=fallback, private=exam.packages, needs=needs)
        for name in SCRIPTS
    }
    files = {f"lessonproof/{name}": content for name, content in sources(exam)}
    if course:
        files[f"course/{course.name}"] = course.text
        files |= {f"course/{name}": content for name, content in course.files}
    files["options.json"] = msgspec.json.encode(options)
    write_atomically(Path(arguments.path), zipped({**scripts, **files}, executables=scripts))
    print(arguments.path)
    return 0
