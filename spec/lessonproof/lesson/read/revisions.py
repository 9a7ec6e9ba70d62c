"""A lesson as git has it at another revision."""

import re
import shutil
from pathlib import Path

from ...course.course import NO_COURSE, Course
from ...language.text import say
from ...system.errors import InputError
from ...system.git import git
from ..model.document import Lesson
from .formats import read_lesson


def former_name(folder: Path, commit: str, name: str) -> str | None:
    """What the file was called at the commit, if git sees it as renamed since."""
    listed = git(folder, "diff", "-z", "--name-status", "--find-renames", "--diff-filter=R", commit) or b""
    prefix = (git(folder, "rev-parse", "--show-prefix") or b"").decode(errors="replace").strip("\n")
    fields = listed.decode(errors="replace").split("\0")
    return dict(zip(fields[2::3], fields[1::3])).get(prefix + name)


def lesson_at(revision: str, path: Path, course: Course = NO_COURSE) -> Lesson | None:
    """The lesson as it was at that revision, or None if it did not exist yet."""
    if not revision.strip():
        raise InputError(say("--since was given an empty revision"))
    if re.fullmatch("0{40}|0{64}", revision):
        return None  # How git and GitHub name what a new branch was before its first push.
    if not shutil.which("git"):
        raise InputError(say("--since needs git, which is not installed"))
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
        return read_lesson(path, content, course)
    except InputError as error:
        raise InputError(say("at {revision}: {cause}", revision=revision, cause=error.cause)) from error
