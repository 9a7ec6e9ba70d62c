"""The leeway that an author gives an output: `...` for what is left out, and floats that are only close."""

import re
from decimal import Decimal

from ..model.document import Trait
from .printed_lines import tidy

FLOAT = re.compile(r"(?<![\w.])[-+]?(?:(?:\d+\.(?!\.)\d*|\.\d+)(?:e[-+]?\d{1,3})?|\d+e[-+]?\d{1,3})(?!\d)")
RELATIVE, ABSOLUTE = Decimal("1e-5"), Decimal("1e-8")  # As pytest-doctestplus has them for FLOAT_CMP.
MAX_TRIED = 200  # Written floats, where gaps keep them from pairing up with the printed ones.


def matches_with_gaps(written: str, printed: str) -> bool:
    import doctest

    gapped = tidy(written.replace("…", "..."))
    return "..." not in printed and doctest.OutputChecker().check_output(
        gapped, tidy(printed), doctest.ELLIPSIS
    )


def is_close(written: Decimal, printed: Decimal, traits: frozenset[Trait]) -> bool:
    if "rounded" in traits:  # pytest's NUMBER allows one unit of the last place that is written.
        return abs(written - printed) <= Decimal(10) ** int(written.as_tuple().exponent)
    return abs(written - printed) <= ABSOLUTE + RELATIVE * abs(written)


def with_close_floats_as_written(written: str, printed: str, traits: frozenset[Trait]) -> str:
    floats = FLOAT.findall(written)
    partners = iter(floats) if len(floats) == len(FLOAT.findall(printed)) else None

    def as_written(found: re.Match[str]) -> str:
        tried = [next(partners)] if partners else floats[:MAX_TRIED]
        return next((one for one in tried if is_close(Decimal(one), Decimal(found[0]), traits)), found[0])

    return FLOAT.sub(as_written, printed)
