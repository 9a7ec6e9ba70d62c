from argparse import Namespace
from pathlib import Path

from ..errors import InputError
from ..files import write_atomically
from ..grading.starter import starter
from ..options import language
from ..spec.pack import load_pack


def run(arguments: Namespace) -> int:
    path = Path(arguments.folder, "submission.py")
    if path.exists():
        raise InputError(f"{path} is already there, and was left alone")
    write_atomically(path, starter(load_pack(arguments.pack), language(arguments.lang)))
    print(path)
    return 0
