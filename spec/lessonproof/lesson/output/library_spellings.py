"""How libraries have changed their spelling of the same result.

Each rule blanks what may differ, and keeps every position, so that what is left can still be compared.
"""

import re
from collections.abc import Iterator

from ...language.text import Text, say

SETTING = re.compile(r"""\b(\w+)=(?:'[^']*'|<[^<>]*>|\([^()]*\)|[-+\w.]+)(?=\s*[,)])""")
ESTIMATOR = re.compile(r"\s*[A-Z]\w*\((?:\s*\w+=|\))")
COUNTS = re.compile(r"Name: (?:count|proportion),")
SERIES_NAME = re.compile(r"Name: ([^,\n]+),")
OLD_SPARSE = re.compile(r"<(\d+)x(\d+) sparse matrix of type .*\s+with (\d+) stored elements[^>]*>")
NEW_SPARSE = re.compile(
    r"<[\w ]+ sparse matrix of dtype .*\s+with (\d+) stored elements.* shape \((\d+), (\d+)\)>"
)
BARE_POINT = re.compile(r"\d\.\s*[,\])]|\d\.e[-+]")

NUMPY = say("NumPy's spelling")
PANDAS = say("pandas' spelling")
MATPLOTLIB = say("matplotlib's spelling")
# Only newer versions print an array's shape and a title's words. If both texts have it, it is a result.
ADDITIONS = [
    (NUMPY, r"\b(shape=\([\d, ]*\))(?=\s*[,)])"),
    (MATPLOTLIB, r"(\bText\([-\d.e ]+,[-\d.e ]+, ?'[^'\n]*'\))"),
]
# Each cause with its pattern. Every group of the pattern is blanked before comparing.
RESPELLINGS = [
    (NUMPY, r"\b((?:np|numpy)\.(?:float|u?int|str_|complex)\d*\()[^()]*(\))"),
    (NUMPY, r"\b(np\.(?:void|record)\()\(.*\)(,\s+dtype=\[[^\]]*\]\))"),
    (NUMPY, r"\b(np\.)(?:True|False)(_)"),
    (NUMPY, r"\b(dtype=(?:bool|int32|int64))(?=\s*[,)])"),
    (PANDAS, r"\b(Int64|UInt64|Float64)Index\(|(pandas\.(?:core\.\w+\.)?)|\bdatetime64\[([mun]?s)\b"),
    (PANDAS, r"\bdtype(?:: |=|\()'?(object|str|string|O|int32|int64)\b|\b(object|str)(?=\(\d+\)| *$)"),
    (PANDAS, r"(memory usage: .*|Freq: [\w-]+,|freq='[\w-]+'|^dtypes: .*)"),
    (MATPLOTLIB, r"(<(?:matplotlib|mpl_toolkits|seaborn|Axes|(?:a list of|\w*Container object of) )[^<>]*>)"),
    (MATPLOTLIB, r"\bText\(([-\d.e ]+,[-\d.e ]+),"),
    (say("Python's spelling"), r"""\b(u)(?=['"])|(?<=\d)(L)\b|<(type|class) '"""),
]


def blanked(text: str, stretches: list[tuple[int, int]]) -> str:
    characters = list(text)
    for start, end in stretches:
        characters[start:end] = re.sub(r"[^\n]", " ", text[start:end])
    return "".join(characters)


def without(pattern: str, text: str) -> str:
    matches = re.finditer(pattern, text, re.MULTILINE)
    return blanked(text, [span for found in matches for span in found.regs[1:] if span[0] >= 0])


def without_defaults(written: str, printed: str) -> str:
    """An estimator once listed all its settings, and now lists those that were changed."""
    if not (ESTIMATOR.match(written) and ESTIMATOR.match(printed)):
        return written
    named = set(re.findall(r"\b(\w+)=", printed))
    dropped = [found for found in SETTING.finditer(written) if found[1] not in named]
    if len(dropped) == 1 and not dropped[0][0].endswith("=None"):
        return written  # Likelier a setting that the author took out.
    return blanked(written, [found.span() for found in dropped])


def without_count_labels(written: str, printed: str) -> tuple[str, str]:
    """`value_counts` now names its result `count`, and puts the column's name on top."""
    if COUNTS.search(written) or not COUNTS.search(printed):
        return written, printed
    for name in SERIES_NAME.findall(written):
        printed = without(rf"^({re.escape(name)}) *$", printed)
    return without(f"({SERIES_NAME.pattern})", written), without(f"({SERIES_NAME.pattern})", printed)


def without_sparse_matrices(written: str, printed: str) -> tuple[str, str]:
    """SciPy now prints a matrix's size after its count of elements, and once did before."""
    pairs = zip(OLD_SPARSE.finditer(written), NEW_SPARSE.finditer(printed))
    same = [(old, new) for old, new in pairs if old.group(3, 1, 2) == new.groups()]
    return blanked(written, [old.span() for old, _ in same]), blanked(
        printed, [new.span() for _, new in same]
    )


def respellings(written: str, printed: str, code: str) -> Iterator[tuple[Text, str, str]]:
    """Each cause, with both texts as they are once it and those before it are set aside."""
    added = [one for one in ADDITIONS if len(re.findall(one[1], written)) != len(re.findall(one[1], printed))]
    for cause, pattern in added + RESPELLINGS:
        written, printed = without(pattern, written), without(pattern, printed)
        yield cause, written, printed
    written = without_defaults(written, printed)
    yield say("an estimator's spelling"), written, printed
    written, printed = without_count_labels(written, printed)
    yield PANDAS, written, printed
    written, printed = without_sparse_matrices(written, printed)
    yield say("SciPy's spelling"), written, printed
    if BARE_POINT.search(written) or BARE_POINT.search(printed):
        written, printed = (without(r"\d\.(0\b|0*e(?=[-+]))", text) for text in (written, printed))
        yield NUMPY, written, printed
    if re.search(r"__version__|sys\.version|python_version\(", code):
        version = r"\b(\d+\.\d+\.\d+\S*)"
        yield say("a library's version"), without(version, written), without(version, printed)
