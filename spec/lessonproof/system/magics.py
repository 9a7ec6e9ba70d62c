"""IPython's own lines in Python code."""

import re

from .syntax import parse

MAX_MAGICS = 200  # In one module or cell. Each costs a parse.
TIMED = re.compile(r"([ \t]*(?:\w[\w, ]*= *)?)%time +(.*)")
MAGIC = re.compile(
    r"""(?P<indent>[ \t]*)
    (?: [%!?](?!=).*        # %matplotlib inline, !pip install x, ?len
      | \w+\ *=\ *[%!].*    # files = !ls
      | [\w.]+\?+\s*        # len?
      | pip\ +install\ .*   # IPython supplies the %
    )""",
    re.VERBOSE,
)


def without_magics(code: str, keep_timed: bool = True) -> str | SyntaxError:
    """Leaves out IPython's own lines, and keeps the numbers of the others.

    Only a line that Python rejects is looked at: `% 2` may go on from the line above, or stand in a string.
    With `keep_timed` the statement after `%time` stays, and moves to the left.
    """
    lines = code.split("\n")
    for _ in range(MAX_MAGICS):
        error = parse(code)
        if not isinstance(error, SyntaxError):
            return code
        place = min(error.lineno or 1, len(lines)) - 1
        if keep_timed and (timed := TIMED.fullmatch(lines[place])):
            lines[place] = timed[1] + timed[2]
        elif magic := MAGIC.fullmatch(lines[place]):
            last = place
            while lines[last].endswith("\\") and last + 1 < len(lines):
                last += 1
            lines[place : last + 1] = [f"{magic['indent']}pass", *[""] * (last - place)]
        else:
            return error
        code = "\n".join(lines)
    return SyntaxError(f"more than {MAX_MAGICS} lines for IPython")


def has_magics(code: str) -> bool:
    """Whether it takes IPython to run the code. The body of a cell magic need not be Python."""
    plain = without_magics(code)
    return code.lstrip().startswith("%%") or (isinstance(plain, str) and plain != code)
