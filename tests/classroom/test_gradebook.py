"""A grade goes to its student's cell, or to none."""

import csv
import itertools
import os

import pytest

from lessonproof.classroom.attention import judged
from lessonproof.classroom.gradebook.filling import fill
from lessonproof.classroom.gradebook.matching import with_lateness
from lessonproof.classroom.gradebook.sheet import Sheet
from lessonproof.classroom.roster import Student
from lessonproof.classroom.store import TaskResult
from lessonproof.grading.exam.results import Grade, Outcome
from lessonproof.language.text import Text
from lessonproof.report.classroom.moodle_zip import moodle_folders
from lessonproof.system.errors import InputError

CANVAS = (
    "Student,ID,Section,Quiz (1),Ödev (2),Final Score\n    Points Possible,,,5,20.00,(read only)\n"
    '"Yılmaz, Ayşe",7,A,3,{},1\n'
)


def graded(name, lms_id="", score=87, status="failed", doubt=None):
    student = Student(f"{name}{lms_id}", name, lms_id, moodle_folder=f"{name}_{lms_id}" if lms_id else "")
    outcome = Outcome("decide", "DO12", "data", status, "", "decide", score, 100)
    return judged(student, TaskResult(Grade(student.id, score, 100, [outcome]), doubt))


@pytest.fixture
def filled(tmp_path):
    clock = itertools.count(10**9, 60)

    def call(sheet, *students, column=None, overwrite="ours", after=None):
        """`after` is the gradebook of the run before. With no sheet, the last export is given again."""
        if sheet is not None:
            (tmp_path / "sheet.csv").write_bytes(sheet.encode())
            os.utime(tmp_path / "sheet.csv", (0, next(clock)))
        cells = after.cells if after else {}
        return fill(Sheet(tmp_path / "sheet.csv", column), students, cells, overwrite, "en")

    return call


def column(book, title):
    return [row[title] for row in csv.DictReader(book.content.decode().splitlines())]


def kinds(book):
    return [one.kind for one in book.attention]


def worksheet(*rows):
    lines = [f"Participant {number},{row},100.00" for number, row in enumerate(rows, start=1)]
    return "\n".join(["Identifier,Full name,Group,Grade,Maximum grade", *lines])


@pytest.mark.parametrize(
    ("sheet", "title", "student", "cell"),
    [
        (CANVAS, "ödev", ("yılmazayşe", "7"), "17.40"),
        (CANVAS, "Ödev (2)", ("ayse_yilmaz",), "17.40"),
        (
            "Term 1;;\n\nIDENTIFIER;Full name;Grade;Maximum Grade\n\nParticipant 7;Ayşe Nur Ak;{};50\n",
            None,
            ("Ayşe Ak", "7"),
            "43,50",
        ),
        (
            "ID,Name,Bewertung,Bestwertung\nTeilnehmer/in7,Al Ak,{},50.00\n",
            "Bewertung",
            ("Al Ak", "7"),
            "43.50",
        ),
        ("Tanımlayıcı,Durum,Not,Enyüksek not\nKatılımcı7,x,{},100\n", None, ("Katılımcı", "7"), "87"),
    ],
    ids=["canvas", "by name", "saved by excel", "another language", "blind"],
)
def test_only_the_grade_cell_is_filled(filled, sheet, title, student, cell):
    book = filled(sheet.format(""), graded(*student), column=title)
    assert (book.content, book.attention) == (sheet.format(cell).encode(), [])


def test_the_next_column_is_not_taken_for_the_maximum(filled):
    book = filled("Identifier,Full name,Grade,Midterm\nParticipant 1,Al Ak,,40.00", graded("Al Ak", "1"))
    assert (column(book, "Grade"), kinds(book)) == (["87"], ["unscaled"])


def test_a_teams_grade_and_page_go_to_its_members_and_not_to_its_number(filled):
    team = graded("Mavi Takım", "2")
    book = filled(worksheet("Al Ak,Mavi_Takım,", "Su Er,Sarı,", "Ece Öz,Mavi_Takım,"), team)
    assert (column(book, "Grade"), kinds(book)) == (["87", "", "87"], ["no_submission"])
    assert moodle_folders(team.student, book.recipients[team.student.id]) == [
        "Al Ak_1_assignsubmission_file_",
        "Ece Öz_3_assignsubmission_file_",
    ]


def test_an_older_moodle_gives_each_member_a_folder(filled):
    book = filled(worksheet("Al Ak,Mavi,", "Su Er,Mavi,"), graded("Mavi-Su Er", "2"))
    assert column(book, "Grade") == ["", "87"]


@pytest.mark.parametrize(
    ("rows", "students", "why"),
    [
        (["Al Ak,,"], [graded("Ak", "1")], "its number, 1, is that of Al Ak"),
        (["Al Ak,1.1,", "Su Er,11,"], [graded("11", "5")], "several groups"),
        (["Al Ak,,", "Al Ak,,"], [graded("al_ak")], "several rows"),
        (["Al Ak,,"], [graded("al_ak"), graded("Al Ak", "1")], "another submission"),
        (["Al Ak,,"], [graded("anon_aB3dE")], "no row"),
    ],
)
def test_nobody_is_guessed(filled, rows, students, why):
    book = filled(worksheet(*rows), *students)
    assert set(column(book, "Grade")) == {""} and not book.recipients
    assert why in book.attention[0].message.en


@pytest.mark.parametrize("trouble", [{"status": "error"}, {"doubt": Text("why", "neden")}])
def test_a_fault_or_a_doubt_leaves_the_cell(filled, trouble):
    book = filled(worksheet("Al Ak,,55"), graded("Al Ak", "1", **trouble))
    assert (column(book, "Grade"), book.recipients, book.attention) == (["55"], {}, [])


@pytest.mark.parametrize(
    ("overwrite", "cells", "kept"),
    [("none", "87 40 0 87 EX", 3), ("ours", "87 87 0 87 EX", 2), ("all", "87 87 87 87 EX", 1)],
)
def test_whose_cells_are_overwritten(filled, overwrite, cells, kept):
    first = filled(worksheet("Al Ak,,", "Al Ak,,"), graded("Al Ak", "2", score=40))
    sheet = worksheet("Al Ak,,", "Al Ak,,40", "Al Ak,,0", "Al Ak,,87", "Al Ak,,EX")
    book = filled(sheet, *(graded("Al Ak", number) for number in "12345"), overwrite=overwrite, after=first)
    assert (column(book, "Grade"), kinds(book)) == (cells.split(), ["cell_kept"] * kept)
    assert book.replaced == 3 - kept


def test_a_persons_grade_does_not_become_ours_by_agreeing_with_it(filled):
    first = filled(worksheet("Al Ak,,87"), graded("Al Ak", "1"))
    assert column(filled(None, graded("Al Ak", "1", score=9), after=first), "Grade") == ["87"]


def test_our_older_grade_is_ours_in_the_same_export_and_may_have_been_put_back_in_a_new_one(filled):
    book = filled(worksheet("Al Ak,,"), graded("Al Ak", "1"))
    for sheet, score in ((worksheet("Al Ak,,87"), 50), (None, 60)):
        book = filled(sheet, graded("Al Ak", "1", score=score), after=book)
        assert column(book, "Grade") == [str(score)]
    book = filled(worksheet("Al Ak,,87"), graded("Al Ak", "1", score=60), after=book)
    assert (column(book, "Grade"), kinds(book)) == (["87"], ["cell_kept"])


def test_a_cell_that_a_person_had_filled_is_not_filled_in_silence(filled):
    first = filled(worksheet("Al Ak,,15"), graded("Al Ak", "1"))
    book = filled(worksheet("Al Ak,,"), graded("Al Ak", "1"), after=first)
    assert (column(book, "Grade"), kinds(book)) == (["87"], ["cell_emptied"])


@pytest.mark.parametrize(
    ("separator", "maximum", "cell"),
    [
        (",", "1,000", "872.50"),
        (",", "1,000.00", "872.50"),
        (";", "1.000", "872,50"),
        (";", "1 000,00", "872,50"),
    ],
)
def test_canvas_groups_thousands(filled, separator, maximum, cell):
    sheet = f'Student|ID|Ödev (2)\nPoints Possible||"{maximum}"\nAl Ak|7|\n'.replace("|", separator)
    assert filled(sheet, graded("Al Ak", "7", score=87.25)).content.decode().endswith(f"{cell}\n")


def test_a_german_worksheet_is_filled_for_a_team(filled):
    sheet = 'ID,Name,Gruppe,Bewertung,Bestwertung\nTeilnehmer/in11,Jo Ott,Süd,,"10,00"\n'
    assert column(filled(sheet, graded("Süd", "3"), column="Bewertung"), "Bewertung") == ["8,70"]


@pytest.mark.parametrize(
    ("header", "advice"),
    [
        ("Identifier,Full name,Grade,Maximum grade,Last modified (grade)", "Export it again"),
        ("Tanımlayıcı,Tam adı,Not,En yüksek not,Son düzenleme (not)", "English only"),
    ],
)
def test_the_rows_that_moodle_may_skip_are_named_with_its_box(filled, header, advice):
    sheet = f"{header}\nP 1,Al Ak,,100,4 May 10:15\nP 2,Su Er,,100,-\nP 3,Ece Öz,87,100,4 May 10:15\n"
    (one,) = filled(sheet, graded("Al Ak", "1"), graded("Su Er", "2"), graded("Ece Öz", "3")).attention
    assert all(words in one.message.en for words in ("skip Al Ak", "Allow updating records", advice))
    assert "Su Er" not in one.message.en and "Ece" not in one.message.en


@pytest.mark.parametrize(
    ("status", "late"),
    [
        ("Submitted for grading - 2 hours late", True),
        ("Not verilmesi için gönderildi - 1 gün sonrası", True),
        ("Submitted for grading - Graded", False),
    ],
)
def test_the_worksheet_says_who_is_late(tmp_path, status, late):
    (tmp_path / "a.csv").write_text(f"Identifier,Full name,Status,Grade\nP 1,Al Late,{status},", "utf-8")
    (student,) = with_lateness(Sheet(tmp_path / "a.csv", None), [graded("Al Late", "1").student])
    assert student.late == late


def test_a_comment_replaces_none_but_our_own(filled):
    old = [
        "",
        "<p>lessonproof: 3/100. Rules to look at: DO9.</p>",
        "See me.",
        "lessonproof: 3/100. Ha. See me.",
    ]
    lines = [f"Participant {number},Al Ak,,100,{text}" for number, text in enumerate(old)]
    sheet = "\n".join(["Identifier,Full name,Grade,Maximum grade,Feedback comments", *lines])
    book = filled(sheet, *(graded("Al Ak", number) for number in "0123"))
    assert column(book, "Feedback comments") == ["lessonproof: 87/100. Rules to look at: DO12."] * 2 + old[2:]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (CANVAS, r"--column.*Quiz \(1\)"),
        ("Student,ID,Ödev (2)\nPoints Possible,,1.000\nAl Ak,7,\n", "'1.000' is ambiguous"),
        ("a,b,c\n1,2,3\n", "no header"),
        ("Identifier,Maximum Grade,Grade\nParticipant 7,n/a,\n", "'n/a', not a number"),
        ("Identifier,Maximum Grade,Grade\nParticipant 7,20,\nParticipant 8,,\n", "'', not a number"),
        ("Identifier,Full name,Grade\n", "no row has a student's id"),
        ("Identifier,Full name,Grade,Scale\nParticipant 7,Al,,Poor\n", "on a scale"),
    ],
)
def test_a_gradebook_is_never_guessed_at(filled, sheet, cause):
    with pytest.raises(InputError, match=cause):
        filled(sheet)
