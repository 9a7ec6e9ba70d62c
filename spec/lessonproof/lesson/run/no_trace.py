"""What keeps a further run from leaving a trace: a scratch copy, and the system's confinement around it.

`docs/confinement.md` says what each method of confinement allows.
"""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import msgspec

from ...language.text import Text, say
from ...system.ipynb import Output
from .child.messages import LessonJob, Refusal, ScratchCopy
from .child.mirror import Mirror
from .footprint import Footprint
from .process import Child, RunConditions
from .runs import Result, Run, refused_run
from .scratch_copy import Snapshot, homes, lay_out
from .surroundings import paths_named_in

ORIGINALS, SCRATCH = Path("/.originals"), Path("/.scratch")  # Within bubblewrap.
DENIED = re.compile(
    r"(?:Read-only file system|Permission denied|readonly database|unable to open database file)",
    re.IGNORECASE,
)


def why_not_to_run(own: Footprint | None, job: LessonJob, snapshot: Snapshot) -> Text | None:
    """Why the job may not be run with no confinement. None if the own run shows that it is safe."""
    if own is None or own.run.stopped:
        return unconfined(say("the lesson's own run was not made to its end"))
    if own.run.effects.starts_programs:
        return refusal_text(Refusal("starts"))
    seen = set(map(Path, own.run.effects.written))
    for path in sorted(own.changed):
        real = path.resolve()
        if not snapshot.is_copied(real) and seen.isdisjoint({real, *real.parents}):
            return unconfined(say("a library of its code writes to {path}", path=path))
    for word in paths_named_in(job.code):
        if word not in own.named and word.startswith(("/", "~", "..")):
            return unconfined(say("the code names {path}, and the lesson's own run did not", path=word))
    return None


def unconfined(cause: Text) -> Text:
    return say("no further run was made, as this system cannot confine one and {cause}", cause=cause)


def refusal_text(refusal: Refusal) -> Text:
    if refusal.deed == "starts":
        return unconfined(say("the code starts another program"))
    if refusal.deed == "listens":
        return say("no further run was made, as it would take the port {port}", port=refusal.target)
    if refusal.deed == "sends":
        return say(
            "no further run was made, as it could change data on a server ({name})", name=refusal.target
        )
    return say(
        "no further run was made, as it would write to {path}; a path relative to the lesson would do",
        path=refusal.target,
    )


def bubblewrap(root: Path, scratch: Path) -> list[str]:
    """The command that makes the mirror the run's `/`, so that even an absolute path leads into it."""
    for name in (ORIGINALS.name, SCRATCH.name, "dev", "proc", "sys"):
        (root / name).mkdir(parents=True)
    command = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--share-net", "--die-with-parent"]
    command += ["--bind", str(root), "/", "--bind", str(scratch), str(SCRATCH)]
    command += ["--ro-bind", "/", str(ORIGINALS)]
    command += ["--dev-bind", "/dev", "/dev", "--tmpfs", "/dev/shm", "--ro-bind-try", "/sys", "/sys"]
    return [*command, "--proc", "/proc", "--chdir", "/"]


def moved_to_copy(
    job: LessonJob, conditions: RunConditions, snapshot: Snapshot, scratch: Path, confinement: str
) -> tuple[LessonJob, RunConditions]:
    """Makes the scratch copy, and gives the job and the conditions for a run in it."""
    root = scratch / "root"
    mirror = Mirror(root)
    if confinement == "bubblewrap":
        mirror = Mirror(Path("/"), ORIGINALS)
        conditions = replace(conditions, wrapper=bubblewrap(root, scratch), scratch=SCRATCH)
    lay_out(snapshot, root, mirror)
    variables = {
        name: str(mirror.place_of(path)) for name, path in (homes() | {"PWD": snapshot.folder}).items()
    }
    variables["PYTHONDONTWRITEBYTECODE"] = "1"
    if confinement == "none":
        variables["JOBLIB_MULTIPROCESSING"] = "0"  # No guard would follow its workers.
    originals = str(mirror.originals) if mirror.originals else None
    copy = ScratchCopy(str(mirror.root), originals, confinement, paths_named_in(job.code))
    job = replace(job, folder=variables["PWD"], file=str(mirror.place_of(Path(job.file))))
    return job, replace(conditions, copy=copy, variables=variables)


def with_true_paths(result: Result, root: Path) -> Result:
    """Takes the scratch folder out of printed paths, or they would seem to vary from run to run."""
    prefix = json.dumps(str(root), ensure_ascii=False)[1:-1].encode()
    encoded = msgspec.json.encode(result.outputs).replace(prefix, b"")
    return replace(result, outputs=msgspec.json.decode(encoded, type=tuple[Output, ...]))


def vetted(run: Run, child: Child, written: bytes) -> Run:
    """Refuses a run that was kept from writing, as it did not do what the lesson does.

    `written` is the lesson's file, which may itself show such an error.
    """
    if child.refusal:
        return refused_run(refusal_text(child.refusal))
    said = [child.complaints, *(result.text for result in run.results)]
    said += [result.raised.message for result in run.results if result.raised]
    for line in "\n".join(said).splitlines():
        if (found := DENIED.search(line)) and found[0].encode() not in written:
            cause = say(
                "no further run was made, as it would write outside its copy ({error})", error=line[:200]
            )
            return refused_run(cause)
    return replace(run, results=tuple(with_true_paths(one, child.scratch / "root") for one in run.results))
