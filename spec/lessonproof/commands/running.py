"""The checker that a command's options ask for, and its progress on a long run."""

import contextlib
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator

from ..language.text import Language, printable, reader_language, say
from ..lesson.check import Checker, Options
from ..lesson.run.runner import Runner
from ..system.cache import Cache, user_folder
from ..system.confinement import choose

PROGRESS_SECONDS = 5.0


def show_progress(runner: Runner, language: Language, ended: threading.Event) -> None:
    """Whole lines on stderr, so that a CI's log reads as well as a terminal."""
    last = None
    while not ended.wait(PROGRESS_SECONDS):
        done, asked, path = runner.progress()
        if path and (done, path) != last:
            line = say(
                "running {path} ({done} of {asked} runs have ended)", path=path, done=done, asked=asked
            )
            print(printable(line[language]), file=sys.stderr, flush=True)
            last = done, path


@contextlib.contextmanager
def checker_for(arguments: Namespace, options: Options) -> Iterator[Checker]:
    """The checker for a command that has the options of `runs_lessons` in `cli.py`."""
    jobs = getattr(arguments, "jobs", None)
    confinement = arguments.confinement and choose(arguments.confinement)
    runner = Runner(arguments.timeout, jobs, arguments.python, confinement)
    # The threads that talk to kernels wake often, and must not each time wait out the main one.
    sys.setswitchinterval(0.0005)
    ended = threading.Event()
    threading.Thread(
        target=show_progress, args=(runner, reader_language(arguments.lang), ended), daemon=True
    ).start()
    try:
        yield Checker(runner, options, Cache(None if arguments.no_cache else user_folder()))
    finally:
        ended.set()
        runner.close()
