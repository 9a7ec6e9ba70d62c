"""The program that the lesson's Python is given: `python -P start.py SCRATCH`.

That Python may be another than ours, with nothing of ours installed. So this file makes our package
importable where it lies, and none of what lies beside it. All that it loads needs the standard library only.
"""

import importlib
import pickle
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any


class OurModules:
    def __init__(self, folders: dict[str, str]) -> None:
        self.folders = folders

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self.folders[name]]) if name in self.folders else None


def main(scratch: Path) -> None:
    with (scratch / "job").open("rb") as file:
        sys.meta_path.insert(0, OurModules(pickle.load(file)))
        launch = pickle.load(file)
    if (
        launch.copy and launch.copy.confinement == "landlock"
    ):  # Before any thread: it holds for this one only.
        landlock = importlib.import_module("lessonproof.system.landlock")
        landlock.restrict_writes([str(scratch), "/dev"])
    way = "kernel" if launch.job.kernel else "script"
    importlib.import_module(f"lessonproof.lesson.run.{way}").main(launch, scratch)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
