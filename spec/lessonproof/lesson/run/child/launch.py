"""The program that the lesson's Python is given: `python -P launch.py SCRATCH`.

That Python may be another than ours, with nothing of ours installed. So this file makes our package
importable where it lies, and none of what lies beside it. All that it loads needs the standard library only.
"""

import importlib
import pickle
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any


class OurPackage:
    @staticmethod
    def find_spec(name: str, *_: Any) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [str(Path(__file__).parents[4])]) if name == "lessonproof" else None


def main(scratch: Path) -> None:
    sys.meta_path.insert(0, OurPackage())
    launch = pickle.loads((scratch / "job").read_bytes())
    if launch.copy and launch.copy.confinement == "landlock":  # Before any thread starts, to hold them too.
        landlock = importlib.import_module("lessonproof.system.landlock")
        landlock.restrict(readable=["/"], listable=[], writable=[str(scratch), "/dev"], allow_tcp=True)
    way = "kernel" if launch.job.kernel else "script"
    importlib.import_module(f"lessonproof.lesson.run.child.{way}").main(launch, scratch)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
