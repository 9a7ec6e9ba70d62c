from argparse import Namespace
from pathlib import Path

from ..language.messages import reader_language
from ..pack.exam_loader import chosen_course, load_exam
from ..report.starter import starter
from ..system.errors import InputError
from ..system.files import write_atomically


def run(arguments: Namespace) -> int:
    path = Path(arguments.folder, "submission.py")
    if path.exists():
        raise InputError(f"{path} is already there, and was left alone")
    exam = load_exam(arguments.pack, chosen_course(vars(arguments)))
    write_atomically(path, starter(exam, reader_language(arguments.lang), arguments.part or ()))
    print(path)
    return 0
