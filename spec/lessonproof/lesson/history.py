"""A lesson's past: as git has it at another revision, or as its prose remembers its seed."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

from ..language.messages import say
from ..system.errors import InputError
from .document import Lesson
from .figures.figure import Stage
from .output.judge import has_stale_output
from .read.files import read_lesson
from .run.job import sources_of
from .run.runner import Runner
from .seeds.literals import LIMIT, find_seeds, reseeded
from .wording.mentions import BESIDE, Mention

SEED_TRIALS = 2


def git(folder: Path, *arguments: str) -> bytes | None:
    # A hook is given the repository's place in a way that only holds at its top.
    own = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE")}
    try:
        ran = subprocess.run(
            ["git", *arguments], cwd=folder, env=own, capture_output=True, stdin=subprocess.DEVNULL
        )
    except FileNotFoundError:
        raise InputError(say("--since needs git, which is not installed")) from None
    return None if ran.returncode else ran.stdout


def former_name(folder: Path, commit: str, name: str) -> str | None:
    """What the file was called at the commit, if git sees it as renamed since."""
    listed = git(folder, "diff", "-z", "--name-status", "--find-renames", "--diff-filter=R", commit) or b""
    prefix = (git(folder, "rev-parse", "--show-prefix") or b"").decode(errors="replace").strip("\n")
    fields = listed.decode(errors="replace").split("\0")
    return dict(zip(fields[2::3], fields[1::3])).get(prefix + name)


def lesson_at(revision: str, path: Path) -> Lesson | None:
    """None if the file was not there yet."""
    real = path.resolve()
    found = git(real.parent, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if found is None and revision == "HEAD" and git(real.parent, "rev-parse", "--git-dir"):
        return None  # The first commit is being made.
    if found is None:
        raise InputError(
            say(
                "{path}: git knows no revision {revision} in its folder (--since)",
                path=path,
                revision=revision,
            )
        )
    commit = found.decode().strip()
    content = git(real.parent, "cat-file", "blob", f"{commit}:./{real.name}")
    if content is None and (former := former_name(real.parent, commit, real.name)):
        content = git(real.parent, "cat-file", "blob", f"{commit}:{former}")
    if content is None:
        return None
    try:
        return read_lesson(path, content)
    except InputError as error:
        raise InputError(say("at {revision}: {cause}", revision=revision, cause=error.args[0])) from error


def with_former_seed(
    runner: Runner, lesson: Lesson, mentions: Sequence[Mention], stages: list[Stage]
) -> list[Stage]:
    """The stored output does not say which seed printed it, but "with seed 42" can be put to the test.

    If the code with that seed prints the stored output again, it is the code that the lesson had.
    """
    if all(stage.old_output == stage.output for stage in stages):
        return stages
    sources = sources_of(lesson)
    seeds = find_seeds(sources, ())
    present = dict.fromkeys(seed.value for seed in seeds)
    named = (one for one in mentions if one.whole and not one.word and one.repeats("seed") >= BESIDE)
    said = dict.fromkeys(
        int(one.value) for one in named if 0 <= one.value < LIMIT and one.value not in present
    )
    for former, value in islice(product(said, present), SEED_TRIALS):
        old_sources = reseeded(sources, [seed for seed in seeds if seed.value == value], former - value)
        run = runner.further(lesson, sources=old_sources, quick=True).result()
        if run.observation and not has_stale_output(lesson, run.as_shown_in(lesson)):
            return [replace(stage, old_code=source) for stage, source in zip(stages, old_sources)]
    return stages
