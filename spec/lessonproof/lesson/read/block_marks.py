"""How an author marks code: by a tag, by a comment, or by one of Quarto's cell options."""

import re

from ..model.document import Trait

# Jupyter's and nbval's tags. nbval also takes them as comments.
TAGS: dict[Trait, str] = {
    "skip": r"skip-execution|nbval[-_]skip",
    "volatile": r"(?:nbval|pytest_validate)[-_]ignore[-_]output",
    "raises": r"(?:nbval[-_])?raises[-_]exception",
}
# Ours, doctest's and pytest-doctestplus's.
DIRECTIVES: dict[Trait, str] = {
    "skip": r"lessonproof: *skip|doctest(?::.*\+SKIP|-skip|-remote-data)",
    "volatile": r"lessonproof: *volatile",
    "elided": r"doctest:.*\+ELLIPSIS",
}
QUARTO_OPTIONS: dict[Trait, str] = {
    "skip": r"eval *: *[\"']?(?:false|no|off)",
    "wanted": r"eval *: *true",
    "raises": r"error *: *true",
    "strict": r"error *: *false",
}
OPTION_LINES = re.compile(r"(?:\s*#[ \t]*\|.*(?:\n|\Z))*")
TAG_LIST = re.compile(r"\btags *[:=] *(\[[^]]*\]|.*(?:\n[#| \t]*-.*)*)")
# What these print depends on whether they have run before.
SETS_UP = re.compile(r"^\s*[!%](?:pip3?|conda|mamba|uv pip) install\b|\A%%writefile\b", re.MULTILINE)


def found_in(text: str, signs: dict[Trait, str], after: str = "") -> set[Trait]:
    flags = re.IGNORECASE | re.MULTILINE
    return {trait for trait, sign in signs.items() if re.search(rf"{after}(?:{sign})\b", text, flags)}


def traits_of_tags(tags: object) -> set[Trait]:
    return found_in(str(tags), TAGS)


def traits_of_options(options: str) -> set[Trait]:
    """The marks on a fence's opening line, or in MyST's `:name: value` lines."""
    return traits_of_tags(TAG_LIST.findall(options)) | found_in(options, DIRECTIVES)


def options_of(code: str) -> str:
    return top[0] if (top := OPTION_LINES.match(code)) else ""


def traits_of_quarto_tags(code: str) -> set[Trait]:
    """Quarto reads `#| tags:` in text files, not in notebooks. It fails on a `raises-exception` cell too."""
    return traits_of_tags(TAG_LIST.findall(options_of(code))) - {"raises"}


def traits_of_code(code: str) -> set[Trait]:
    """A comment that only mentions a mark is none. Quarto's options count only at the top of a cell."""
    comments = "\n".join(re.findall("#.*", code))
    traits = found_in(comments, DIRECTIVES) | found_in(comments, TAGS, after="# *")
    traits |= found_in(options_of(code), QUARTO_OPTIONS, after=r"^\s*#[ \t]*\| *")
    if SETS_UP.search(code):
        traits.add("volatile")
    return traits


def traits_of_comment(comment: str) -> set[Trait]:
    """The marks in the text of an HTML comment above a fence."""
    return traits_of_code("# " + comment.strip().lstrip("#"))
