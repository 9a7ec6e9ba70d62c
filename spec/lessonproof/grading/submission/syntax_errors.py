"""Python's syntax errors, in the reader's language."""

import re

from ...language.text import Text, say

# Python's own words, and ours. A group of the pattern fills `{0}`.
CAUSES = {
    r"expected '(.)'": say("`{{0}}` is missing"),
    r"'(.)' was never closed": say("`{{0}}` is never closed"),
    r"unmatched '(.)'|closing parenthesis '(.)'": say("`{{0}}` closes no bracket of its kind"),
    r"unterminated .*string": say("a quotation is never closed"),
    r"expected an indented block": say("the line must be indented"),
    r"unexpected indent": say("the line is indented too far"),
    r"unindent does not match": say("the line's indentation matches no line above it"),
    r"inconsistent use of tabs": say("tabs and spaces are mixed"),
    r"forgot a comma": say("a comma may be missing"),
    r"Maybe you meant '=='": say("a comparison needs `==`, not `=`"),
    r"cannot assign to": say("the left of `=` is nothing to assign to"),
    r"Missing parentheses in call": say("the call needs its brackets"),
    r"invalid (?:non-printable )?character (\S+)": say("the character {{0}} has no place in code"),
    r"invalid \w+ literal|leading zeros": say("a number is misspelled"),
    r"positional argument follows": say("an argument without a name follows one with a name"),
    r"follows (?:parameter with a )?default": say("a parameter without a default follows one with a default"),
    r"^invalid syntax": say("Python cannot read this line"),
}


def cause_of(error: SyntaxError) -> Text:
    found = next(filter(None, (re.search(pattern, error.msg) for pattern in CAUSES)), None)
    if not found:
        return say("Python cannot read this line ({words})", words=error.msg)
    return CAUSES[found.re.pattern].changed(lambda words: words.format(*filter(None, found.groups())))


def syntax_error(name: str, error: SyntaxError) -> Text:
    where = f"{name}:{error.lineno or 1}"
    text = say("Syntax error at {where}: {cause}", where=where, cause=cause_of(error))
    line = (error.text or "").strip()
    return text.changed(lambda words: f"{words}: {line}") if line else text
