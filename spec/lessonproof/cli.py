"""The command line. It imports a command only to run it, so that `--help` is quick."""

import argparse
import gc
import importlib
import os
import signal
import sys

from .commands.options import EXAM, GRADING, SPEC, count, seconds
from .language.reader import reader_language
from .system.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .language.text import Language


class UsageError(Exception):
    """Its arguments are the command, and what is wrong."""


class Parser(argparse.ArgumentParser):
    def error(self, message: str):  # type: ignore[no-untyped-def]
        raise UsageError(self.prog, message)


def build_parser() -> Parser:
    parser = Parser(prog="lessonproof", description="Checks a course's lessons, and grades its students.")
    parser.add_argument(
        "--lang", choices=["tr", "en"], help="the language of help and reports (default: the locale's)"
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, *shared: str) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=purpose, description=purpose)
        for flag in shared:
            own.add_argument(flag, **GRADING[flag])
        return own

    def runs_lessons(own: argparse.ArgumentParser) -> None:
        own.add_argument(
            "--lang",
            choices=["tr", "en"],
            help="the language of the report (default: the locale's)",
        )
        own.add_argument(
            "--timeout",
            type=seconds,
            metavar="SECONDS",
            help="the limit of one run (default: the course file's, or 60)",
        )
        own.add_argument(
            "--python",
            metavar="PATH",
            help="the Python or environment to run on (default: the course file's, or the active one)",
        )
        own.add_argument("--confinement", **GRADING["--confinement"])
        own.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")

    def checks_lessons(own: argparse.ArgumentParser) -> None:
        own.add_argument(
            "paths",
            nargs="*",
            metavar="FILE",
            help=".md, .qmd, .ipynb, .py or .txt files, or folders of them (default: those of course.toml)",
        )
        runs_lessons(own)
        own.add_argument(
            "--ledger", metavar="FILE", help="default: the one beside the lesson, or found by its title"
        )
        own.add_argument("--strict", action="store_true", help="fail on known errata and other warnings")
        own.add_argument(
            "--since", metavar="REV", help="take the old figures from the lesson as git has it at REV"
        )

    verify = command(
        "verify",
        "recompute a pack's figures and run its checks; or with --course, try out a homework's checks",
        *SPEC,
        "--assignment",
        "--lang",
    )
    verify.add_argument(
        "--strict", action="store_true", help="fail on known errata, or on a mistake that no check notices"
    )

    check = command("check", "check the output, prose and rules of lessons", *SPEC)
    checks_lessons(check)
    check.add_argument("--fix", action="store_true", help="rewrite stale output, and confirmed prose numbers")
    check.add_argument("--diff", action="store_true", help="show what --fix would change, and write nothing")
    check.add_argument("--watch", action="store_true", help="check again on each save")
    check.add_argument(
        "--skip-others",
        action="store_true",
        help="pass over named files that are no lessons, as a git hook must",
    )
    check.add_argument(
        "--jobs", type=count, metavar="N", help="folders of lessons to run at once (default: one)"
    )
    check.add_argument("--json", metavar="FILE", help="write the results as JSON")
    check.add_argument("--html", metavar="FILE", help="write the lessons with every number marked")

    review = command("review", "say what the numbers of the prose mean, sentence by sentence", *SPEC)
    checks_lessons(review)
    review.add_argument("--answers", metavar="FILE", help="take the answers from JSON, by the questions' ids")
    review.add_argument("--yes", action="store_true", help="write each first choice, and record nothing")

    adopt = command("adopt", "start a ledger that lists every number, with suggestions", "--pack")
    adopt.add_argument("path", metavar="FILE")
    runs_lessons(adopt)
    existing = adopt.add_mutually_exclusive_group()
    existing.add_argument("--force", action="store_true", help="replace a ledger that is already there")
    existing.add_argument(
        "--update", action="store_true", help="add new numbers to the ledger, and keep what it holds"
    )

    command("start", "write a student's starter file, or a homework's kit", "--lang", *EXAM).add_argument(
        "folder", metavar="DIR"
    )

    grade = command("grade", "grade submissions, or a whole class", *GRADING)
    grade.add_argument(
        "paths", nargs="*", metavar="PATH", help="each is one submission: file, folder, zip or notebook"
    )
    grade.add_argument(
        "--verbose", action="store_true", help="explain every failed check, and show what the code printed"
    )
    grade.add_argument("--show-hidden", action="store_true", help="explain hidden checks too")
    grade.add_argument("--json", metavar="FILE", help="write the results as JSON")
    whole = grade.add_argument_group("a whole class")
    whole.add_argument(
        "--class", dest="group", metavar="PATH", help="a folder of submissions, or a Moodle or Canvas zip"
    )
    whole.add_argument("--out", metavar="DIR", help="where gradebooks and pages go (default: grades)")
    whole.add_argument(
        "--jobs", type=count, metavar="N", help="submissions to grade at once (default: one a core)"
    )
    whole.add_argument(
        "--gradebook", metavar="FILE", help="a Moodle worksheet or Canvas gradebook to fill in"
    )
    whole.add_argument("--column", metavar="NAME", help="the gradebook's column for the grade")
    whole.add_argument("--keep-grades", action="store_true", help="leave filled gradebook cells as they are")
    whole.add_argument(
        "--replace-grades", action="store_true", help="overwrite gradebook cells that someone else filled"
    )
    whole.add_argument(
        "--marks", metavar="FILE", help="points given by hand: a CSV of id,item,points,comment"
    )
    whole.add_argument("--scheduler", metavar="ADDRESS", help="hand the work to a Dask cluster")

    gradescope = command("gradescope", "write a Gradescope autograder", "--seed", "--lang", *EXAM)
    gradescope.add_argument("path", metavar="OUT.zip")

    seeds = command("seeds", "show which claims and figures survive another seed", *SPEC)
    seeds.add_argument("paths", nargs="*", metavar="FILE", help="lessons (default: the pack's own ledgers)")
    runs_lessons(seeds)
    seeds.add_argument(
        "--seed-name",
        action="append",
        default=[],
        metavar="NAME",
        help="a variable or argument that holds the seed; may be repeated (default: found by its name)",
    )
    seeds.add_argument("--count", type=count, default=30, metavar="N", help="how many seeds (default: 30)")
    seeds.add_argument("--jobs", type=count, metavar="N", help="seeds to run at once (default: one a core)")
    seeds.add_argument("--html", metavar="FILE", help="plot each figure's spread")

    docs = command("docs", "write the spec as Markdown pages", *SPEC, "--assignment")
    docs.add_argument("folder", metavar="DIR")
    return parser


def language_given(argv: list[str] | None) -> "Language | None":
    """It is needed before the rest is read, which may end in help or a refusal."""
    parser = Parser(add_help=False)
    parser.add_argument("--lang", nargs="?")
    given = parser.parse_known_args(argv)[0].lang
    return given if given in ("tr", "en") else None


def parse(argv: list[str] | None) -> argparse.Namespace:
    given = language_given(argv)
    if reader_language(given) == "tr":
        from .commands.turkish_help import parse_in_turkish

        arguments = parse_in_turkish(build_parser(), argv)
    else:
        arguments = build_parser().parse_args(argv)
    arguments.lang = given  # It may stand before the command too.
    return arguments


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # A terminal that lacks Turkish letters still gets its report.
            stream.reconfigure(errors="backslashreplace")
    try:
        arguments = parse(argv)
    except UsageError as error:
        from .commands.turkish_help import refusal

        print(refusal(*error.args)[reader_language(language_given(argv))], file=sys.stderr)
        sys.exit(2)
    if argv is None:  # The command itself, not a program that calls it.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # So that child processes are ended.
        # Traces and tables are many objects that stay in use. The collector need not keep going through them.
        gc.set_threshold(100_000)
    try:
        status: int = importlib.import_module(f"lessonproof.commands.{arguments.command}").run(arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        from .language.text import in_language, printable

        cause = error.cause if isinstance(error, InputError) else str(error)
        language = reader_language(arguments.lang)
        print(f"lessonproof: {printable(in_language(cause, language))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("lessonproof: interrupted", file=sys.stderr)
        return 130
