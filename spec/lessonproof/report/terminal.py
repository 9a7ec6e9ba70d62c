"""Lines and tables in the terminal."""

import sys
from collections.abc import Iterable, Sequence

from ..language.text import Language, Message, in_language, printable
from .annotations import inert


def tell(message: Message, language: Language) -> None:
    print(inert(printable(in_language(message, language))), flush=True)


def print_table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console  # It is slow to import, and a check prints no such table.
    from rich.table import Column, Table

    table = Table(*(Column(title, overflow="fold") for title in head), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(str, row))
    width = None if sys.stdout.isatty() else 200
    Console(markup=False, highlight=False, emoji=False, width=width).print(table)
    print()
