from argparse import Namespace
from pathlib import Path

from ..language.messages import reader_language
from ..pack.loader import load_pack
from ..report.starter import starter
from ..system.errors import InputError
from ..system.files import write_atomically


def run(arguments: Namespace) -> int:
    path = Path(arguments.folder, "submission.py")
    if path.exists():
        raise InputError(f"{path} is already there, and was left alone")
    write_atomically(path, starter(load_pack(arguments.pack), reader_language(arguments.lang)))
    print(path)
    return 0
