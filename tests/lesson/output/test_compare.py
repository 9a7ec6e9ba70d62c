"""A library's spelling is one warning, and a changed result behind it is still an error."""

import pytest

from lessonproof.lesson.model.displays import as_on_terminal, html_text
from lessonproof.lesson.output.text_differences import SEVERITIES, compare

OLD_SPARSE = "<2x9 sparse matrix of type '<class 'numpy.int64'>'\n\twith 7 stored elements in Row format>"
NEW_SPARSE = "<Row sparse matrix of dtype 'int64'\n\twith 7 stored elements and shape (2, 9)>"
# Written, printed, and a figure in both that is a result.
RESPELLED = {
    "scalars": ("[7.5, True]\n[7.5]", "[np.float64(7.5), np.True_]\n[np.float64(7.5)]", "7.5"),
    "scalars that wrap": ("{'a': 1, 'b': 7}", "{'a': np.int64(1),\n 'b': np.int64(7)}", "7"),
    "record": ("('a', 7, 2.)", "np.void(('a', 7, 2.0), dtype=[('n', '<U1')])", "7"),
    "array's type": ("array([7, 2], dtype=int64)", "array([7, 2])", "7"),
    "array's shape": ("array([7, ..., 2])", "array([7, ..., 2], shape=(1500,))", "7"),
    "exponents": ("[ 7.00000000e+09]", "[7.e+09]", "7"),
    "index": ("Int64Index([7], dtype='int64')", "Index([7], dtype='int64')", "7"),
    "class": ("<class 'pandas.core.series.Series'> 7", "<class 'pandas.Series'> 7", "7"),
    "text column": ("7  a\ndtype: object", "7  a\ndtype: str", "7"),
    "counts": ("a  7\nName: kind, dtype: int64", "kind\na  7\nName: count, dtype: int64", "7"),
    "estimator": ("Ridge(alpha=7, copy_X=True,\n  tol=0.001)", "Ridge(alpha=7)", "7"),
    "axes": ("7\n<matplotlib.axes._subplots.AxesSubplot at 0x7f001122>", "7\n<Axes: >", "7"),
    "title": ("7\n<matplotlib.text.Text at 0x7f001122>", "7\nText(0.5, 1.0, 'Depth 3')", "7"),
    "title's place": ("Text(0.5,1,'Depth 7')", "Text(0.5, 1.0, 'Depth 7')", "7"),
    "sparse": (OLD_SPARSE, NEW_SPARSE, "7"),
    "twelve digits": ("7199.33041606\n5204.60513858", "7199.330416057473\n5204.605138576858", "7199"),
    "noise about zero": ("7 1.3e-16", "7 -2.2e-17", "7 "),
}


def severities(written, printed):
    return [SEVERITIES[difference.kind] for difference in compare(written, printed).differences]


@pytest.mark.parametrize("case", RESPELLED)
def test_a_respelling_is_one_warning_and_hides_no_result(case):
    written, printed, figure = RESPELLED[case]
    assert severities(written, printed) == [
        "note" if case in ("twelve digits", "noise about zero") else "warning"
    ]
    assert "error" in severities(written.replace(figure, "8" + figure[1:], 1), printed)


@pytest.mark.parametrize(
    ("written", "printed", "expected"),
    [
        ("[ 0.5  1. ]", "[0.5 1.]", []),
        ("{P(x=1): 2, P(x=3): 4}", "{P(x=3): 4, P(x=1): 2}", ["note"]),
        ("{P(x=1): 2, P(x=3): 4}", "{P(x=1): 4, P(x=3): 2}", ["error", "error"]),
        ("1 2", "12", ["error"]),
        ("1", "1.0", ["error"]),
        ("-1", "1", ["error"]),
        ("p 1.5e-30", "p 1.5e-40", ["error"]),
        ("id 3e999", "id 7e512", ["error"]),
        ("array([1, ..., 2], shape=(1500,))", "array([1, ..., 2], shape=(1200,))", ["error"]),
        ("Ridge(alpha=3)", "Ridge()", ["error"]),
        ("Ridge()", "Ridge(alpha=3)", ["error"]),
        ("0  1\ndtype: int64", "0  1\ndtype: float64", ["error"]),
    ],
)
def test_what_is_and_is_not_a_difference(written, printed, expected):
    assert severities(written, printed) == expected


@pytest.mark.parametrize(
    ("written", "printed", "is_stale"),
    [
        ("['1.csv', 'week-2.csv']", "['week-2.csv', '1.csv']", False),
        ("a1.csv data/2.csv", "data/2.csv a1.csv", False),
        ("a.csv 10\nb.csv 20", "b.csv 20\na.csv 10", False),
        ("a.csv 10\nb.csv 20", "a.csv 20\nb.csv 10", True),
        ("[[40, 3],\n [9, 52]]", "[[40, 9],\n [3, 52]]", True),
    ],
)
def test_files_may_be_listed_in_any_order_but_keep_their_numbers(written, printed, is_stale):
    assert compare(written, printed, "for name in os.listdir(): ...").is_stale == is_stale


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        ("1/3\r2/3\r\nok", "2/3\nok"),
        ("long\rab", "abng"),
        ("long\r\x1b[Kab", "ab"),
        ("\x1b[1mab\bc\x1b[0m", "ac"),
    ],
)
def test_a_stream_reads_as_on_a_terminal(raw, shown):
    assert as_on_terminal(raw) == shown


def test_html_reads_as_its_text_in_columns():
    table = "<style>td { width: 5px }</style><table><tr><th></th><th>a &amp; b</th></tr>"
    table += "<tr><th>x</th><td>1.5</td></tr></table>"
    assert html_text(table + "<p>2 <b>rows</b></p>") == "   a & b\nx    1.5\n2 rows"
