"""The command line in Turkish. It is built in English and put into Turkish whole, so English pays nothing."""

import argparse
from collections.abc import Iterator
from typing import Any

from ..language.text import Text, say, translated

# What argparse and our own types say to a user. They are listed so that the catalogue is held to them.
PARSING_WORDS = (
    say("usage: "),
    say("argument %(argument_name)s: %(message)s"),
    say("ambiguous option: %(option)s could match %(matches)s"),
    say("expected one argument"),
    say("ignored explicit argument %r"),
    say("invalid %(type)s value: %(value)r"),
    say("invalid choice: %(value)r (choose from %(choices)s)"),
    say("invalid choice: %(value)r, maybe you meant %(closest)r? (choose from %(choices)s)"),
    say("not allowed with argument %s"),
    say("the following arguments are required: %s"),
    say("unrecognized arguments: %s"),
    say("it must be a whole number from 0 up, of at most 18 digits"),
    say("it must be a whole number from 1 to 10000"),
    say("it must be a number of seconds above 0, up to a day"),
)


def texts_of(parser: argparse.ArgumentParser) -> Iterator[tuple[Any, str]]:
    """Each object that holds words of the help, and the attribute that they are in."""
    holders: list[Any] = [parser, *parser._action_groups, *parser._actions]
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            holders += action._choices_actions
            for command in action.choices.values():
                yield from texts_of(command)
    for holder in holders:
        is_command = getattr(holder, "dest", None) == getattr(holder, "metavar", "")
        for name in ("help",) if is_command else ("description", "title", "help", "metavar"):
            if getattr(holder, name, None):
                yield holder, name


def parse_in_turkish(parser: argparse.ArgumentParser, argv: list[str] | None) -> argparse.Namespace:
    for holder, name in texts_of(parser):
        setattr(holder, name, translated(getattr(holder, name)).tr)
    # argparse asks gettext, which knows only the locale and compiled catalogues.
    module = vars(argparse)
    gettext, module["_"] = module["_"], lambda words: translated(words).tr
    try:
        return parser.parse_args(argv)
    finally:
        module["_"] = gettext


def refusal(program: str, message: str) -> Text:
    """What one of our own types has against a value stands last."""
    place, colon, cause = message.rpartition(": ")
    whole = translated(cause).changed(lambda words: place + colon + words)
    return say("{program}: {cause} (see --help)", program=program, cause=whole)
