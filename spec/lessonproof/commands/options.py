"""The grading options that the command line and the pytest plugin share."""

from __future__ import annotations

import argparse

TYPE_CHECKING = False  # `--help` must not pay for importing typing.
if TYPE_CHECKING:
    from typing import Any


def whole_number(text: str) -> int:
    if not text.isdecimal() or len(text) > 18:
        raise argparse.ArgumentTypeError(
            f"{text!r}: it must be a whole number from 0 up, of at most 18 digits"
        )
    return int(text)


def count(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= 10_000:
        raise argparse.ArgumentTypeError(f"{text!r}: it must be a whole number from 1 to 10000")
    return int(text)


def seconds(text: str) -> float:
    if not 0 < float(text) <= 86_400:
        raise argparse.ArgumentTypeError(f"{text!r}: it must be a number of seconds above 0, up to a day")
    return float(text)


SPEC = ("--pack", "--course")  # Where the rules come from.
EXAM = (*SPEC, "--assignment", "--part")  # What students hand in.
GRADING: dict[str, dict[str, Any]] = {
    "--seed": {"type": whole_number, "metavar": "N", "help": "replay this seed (default: a fresh one)"},
    "--part": {"action": "append", "metavar": "NAME", "help": "this part only; repeat it for several"},
    "--lang": {"choices": ["tr", "en"], "help": "the language of the feedback (default: the locale's)"},
    "--timeout": {"type": seconds, "metavar": "SECONDS", "help": "the limit of one call (default: 30)"},
    "--confinement": {
        "choices": ["bubblewrap", "landlock", "none"],
        "help": "default: the strongest that works",
    },
    "--pack": {"metavar": "NAME", "help": "another installed course pack"},
    "--course": {"metavar": "FILE", "help": "a course.toml, with your own rules and assignments"},
    "--assignment": {"metavar": "NAME", "help": "which of the course's assignments, if it has several"},
}
