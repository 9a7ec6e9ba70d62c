"""What the author's own run did to the files around it, and which of them it may have depended on."""

import contextlib
import hashlib
import os
import re
import uuid
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...system.files import MEGABYTE
from .child.messages import LessonJob
from .runs import Run
from .scratch_copy import Snapshot
from .surroundings import Stamp, paths_named_in, stamp_of

MAX_HASHED = 64 * MEGABYTE  # A larger file is known by its size and time.
WRITING = (".md", ".qmd", ".ipynb", ".ledger.toml")  # An author edits these, so they count only if named.


def code_with_helpers(job: LessonJob, run: Run) -> str:
    """The lesson's code, and that of each module that it imported from outside the installed packages."""
    codes = [job.code]
    for name in sorted(name for name in run.effects.read if name.endswith(".py")):
        with contextlib.suppress(OSError):
            codes.append(Path(name).read_text("utf-8", "replace"))
    return "\n".join(codes)


@dataclass(frozen=True)
class Footprint:
    job: LessonJob
    run: Run
    code: str  # The lesson's code, and that of its helper modules.
    snapshot: Snapshot
    stamps: dict[Path, Stamp | None]  # Of the files around it and those that it read, as it found them.
    changed: set[Path]  # Of the files in its folder, and at the paths that its code names.

    @cached_property
    def named(self) -> list[str]:
        return paths_named_in(self.job.code)

    @property
    def may_have_written(self) -> bool:
        effects = self.run.effects
        return bool(self.changed or effects.written or effects.starts_programs or self.run.stopped)

    @property
    def wrote_beyond_the_copy(self) -> bool:
        """If so, a further run that went on at the same time may have read half-written files."""
        written = {*self.changed, *map(Path, self.run.effects.written)}
        return not all(map(self.snapshot.is_copied, written))

    @cached_property
    def words(self) -> set[str]:
        return {*re.findall(r"[\w-]+", self.code), *re.findall(r"\.\w+", self.code)}

    def may_have_read(self, path: Path) -> bool:
        """A C library or another program reads unseen, so a file also counts if the code hints at it."""
        effects = self.run.effects
        if os.path.realpath(path) in effects.read:
            return True
        if path == Path(self.job.file) or path.name.endswith(WRITING):
            return path.name in self.code
        is_in_named_folder = path.parent != self.snapshot.folder and path.parent.name in self.words
        return effects.starts_programs or (path.suffix or path.name) in self.words or is_in_named_folder

    def content_of(self, path: Path, stamp: Stamp) -> str:
        """A digest of the file as the run found it, or its size and time if it has changed since."""
        if saved := self.snapshot.files.get(path):
            return hashlib.sha256(saved.content).hexdigest()
        try:
            digest = hashlib.sha256(path.read_bytes()).hexdigest() if stamp.size <= MAX_HASHED else None
        except OSError:
            digest = None
        return digest if digest and stamp_of(path) == stamp else repr(stamp)

    @cached_property
    def inputs(self) -> tuple[object, ...]:
        """What the run may have depended on: files, environment variables and installed packages."""
        files = {
            str(path): self.content_of(path, stamp)
            for path, stamp in sorted(self.stamps.items())
            if stamp and self.may_have_read(path) and os.path.realpath(path) not in self.run.effects.made
        }
        variables = sorted(pair for pair in os.environ.items() if pair[0] in self.words)
        # What a server sent is not known, so such a run equals no other.
        download = uuid.uuid4() if self.run.effects.connects else None
        return files, variables, self.run.effects.newest_library, download
