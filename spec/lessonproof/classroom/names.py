"""People's names, as an LMS, a spreadsheet and a file system each spell them."""

import re

from ..language.labels import folded


def name_words(name: str) -> list[str]:
    """`Yılmaz, Ayşe` and `ayse_yilmaz` have the same."""
    return sorted(filter(None, map(folded, re.split(r"[\s,_.-]+", name))))


def agree(in_download: str, in_gradebook: str) -> bool:
    """Whether the two can be one person's name.

    Canvas runs the words together, and Moodle may put more before them. A middle name may be left out,
    but one word is not enough: the team `Red` is not `Ada Red`.
    """
    given, listed = name_words(in_download), name_words(in_gradebook)
    if listed and all(word in folded(in_download) for word in listed):
        return True
    return len(given) > 1 and set(given) <= set(listed)
