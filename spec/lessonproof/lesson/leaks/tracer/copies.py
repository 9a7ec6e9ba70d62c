"""Tells rows that were copied from rows that are equal by chance."""

from array import array
from typing import Any

from .alter import MOST_LEVELS, columns_of

FEWEST_COPIES = 0.02  # As a share of the rows.
WORDS_OF_A_TEXT = 4
DISTINCT_TEXTS = 0.25  # With a smaller share of distinct ones, a column of texts holds stock phrases.


def is_of_free_texts(column: list[Any]) -> bool:
    texts = {cell for cell in column if isinstance(cell, str)}
    words = sum(len(text.split()) for text in texts)
    return words >= WORDS_OF_A_TEXT * len(texts) and len(texts) >= DISTINCT_TEXTS * len(column)


def has_copied_rows(table: Any, sums: "array[int]") -> bool:
    """Whether more rows are equal than chance explains.

    If rows were equal by chance, many more would be equal in all but their most varied column.
    """
    distinct = len(set(sums))
    copies = len(sums) - distinct
    if copies < FEWEST_COPIES * len(sums) or distinct <= MOST_LEVELS:
        return False
    columns = sorted((cells for _, cells in columns_of(table)), key=lambda cells: -len(set(cells)))
    if not columns or len(set(columns[0])) <= MOST_LEVELS:
        return False
    if is_of_free_texts(columns[0]):
        return True
    near_copies = distinct - len(set(zip(*columns[1:])))
    return near_copies <= min(copies / 2, distinct / 10)
