"""The marks file, as spreadsheets save it and people type it."""

import pytest

from lessonproof.classroom.marks import HandMark, read_marks
from lessonproof.system.errors import InputError

HEADER = "id,item,points,comment\n"


@pytest.fixture
def read(tmp_path):
    def call(text):
        (tmp_path / "marks.csv").write_bytes(text.encode())
        return read_marks(tmp_path / "marks.csv", ["Işıl Şen", "=1+1", "Gül"], {"report": 10, "total": 2000})

    return call


@pytest.mark.parametrize(
    "text",
    [
        HEADER + 'Işıl Şen,report,7.5,"Good, short"',
        "\ufeffid;item;points;comment\r\nIşıl Şen;report;7,50;Good, short\r\n;;;\r\n",
        "Week 3\n\nPoints\tID\tComment\tItem\tMarker\n7,5\tIŞIL  ŞEN \tGood, short\tReport\tme\n",
        HEADER + 2 * 'Işıl S\u0327en, report, "7,5", "Good, short"\n' + HEADER + "Gül,report,,\n",
    ],
    ids=["plain", "Turkish Excel", "a title, tabs and capitals", "pasted twice"],
)
def test_one_mark_however_it_is_saved(read, text):
    assert read(text) == {"Işıl Şen": {"report": HandMark(7.5, "Good, short")}}


def test_an_id_is_taken_as_grades_csv_spells_it(read):
    assert read(HEADER + "'=1+1,total,0,'-1 a day") == {"=1+1": {"total": HandMark(0, "-1 a day")}}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Gul,total,1,", "no student has the id 'Gul'"),
        ("Gül,essay,1,", "no item 'essay'; the items are report, total"),
        ("Gül,report,4,", "line 2 gives Gül another mark"),
        ("=1+1,report,11,", "from 0 to 10"),
        ("=1+1,report,-1,", "not '-1'"),
        ("=1+1,report,nan,", "not 'nan'"),
        ("=1+1,report,,See me", "not ''"),
        ("=1+1,total,1.000,", "two decimals"),
        ("=1+1,report,7,5", "seems to split a cell"),
        ("=1+1,report,7,Good, short", "seems to split a cell"),
        ('=1+1,report,7,"Good\nGül,total,1,', "quotation mark"),
    ],
)
def test_a_row_in_doubt_stops_the_run_at_its_line(read, row, cause):
    with pytest.raises(InputError, match=f"marks.csv:4: .*{cause}"):
        read(f'{HEADER}Gül,report,3,"two\nlines"\n{row}\n')
