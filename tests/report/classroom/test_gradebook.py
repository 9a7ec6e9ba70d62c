"""A grade goes to its student's cell, or to none."""

import csv

import pytest

from lessonproof.grading.classroom.attention import judged
from lessonproof.grading.classroom.roster import Student
from lessonproof.grading.classroom.store import TaskResult
from lessonproof.grading.exam.results import Grade, Outcome
from lessonproof.language.text import Text
from lessonproof.report.classroom.gradebook import fill
from lessonproof.report.classroom.moodle_zip import moodle_folders
from lessonproof.report.classroom.sheet import Sheet
from lessonproof.system.errors import InputError

CANVAS = (
    "Student,ID,Section,Quiz (1),Ödev (2),Final Score\n    Points Possible,,,5,20.00,(read only)\n"
    '"Yılmaz, Ayşe",7,A,3,{},1\n'
)


def graded(name, lms_id="", score=87, status="failed", doubt=None):
    student = Student(f"{name}{lms_id}", name, lms_id, moodle_folder=f"{name}_{lms_id}" if lms_id else "")
    outcome = Outcome("decide", "DO12", "data", status, "", "decide", 0, 13)
    return judged(student, TaskResult(Grade(student.id, score, 100, [outcome]), doubt))


@pytest.fixture
def filled(tmp_path):
    def call(sheet, *students, column=None, keep=False):
        (tmp_path / "sheet.csv").write_bytes(sheet.encode())
        return fill(Sheet(tmp_path / "sheet.csv", column), students, keep, "en")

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
        ("ID,Name,Bewertung,Bestwertung\nTeilnehmer7,Al Ak,{},50.00\n", "Bewertung", ("Al Ak", "7"), "43.50"),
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


@pytest.mark.parametrize(("keep", "cells"), [(False, ["87", "87", "EX"]), (True, ["87", "0", "EX"])])
def test_excused_stays_and_so_does_any_grade_on_request(filled, keep, cells):
    students = [graded("Al Ak", number) for number in "123"]
    book = filled(worksheet("Al Ak,,", "Al Ak,,0", "Al Ak,,EX"), *students, keep=keep)
    assert (column(book, "Grade"), kinds(book), book.replaced) == (cells, ["cell_kept"], 0 if keep else 1)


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
