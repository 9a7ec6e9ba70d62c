"""A whole class: the download in, gradebooks and pages out."""

import csv
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from catalogue import HERE, PLAIN, with_mistake, zipped
from lessonproof.grading.classroom import batch
from lessonproof.grading.classroom.roster import Student, open_roster
from lessonproof.grading.classroom.store import Store, recorded_seed
from lessonproof.grading.exam.grader import Terms
from lessonproof.grading.exam.results import Grade
from lessonproof.report.gradebook import Gradebook
from lessonproof.system.errors import InputError

MOODLE = {
    "Şule Çağlar_11_assignsubmission_file/ödev.zip": zipped({"a/b.py": PLAIN}),
    "=1+1_12_assignsubmission_file/x.py": with_mistake("decide-half-is-positive"),
    "Ali Can_13_assignsubmission_file_x.py": PLAIN + "def decide(p):\n    while True: pass\n",
    "Ali Can_14_assignsubmission_file_/x.py": PLAIN + "def decide(p):\n    __import__('os').abort()\n",
    "Boş Klasör_15_assignsubmission_file/": "",
    "<b>Işıl_16_assignsubmission_file/x.py": "print('<script>')\n" + PLAIN,
    "Zeki_17_assignsubmission_file/../../x.py": PLAIN,
    "__MACOSX/._x": "",
}
SCORES = {
    "=1+1": 17,
    "Ali Can (13)": 17,
    "Ali Can (14)": 17,
    "<b>Işıl": 20,
    "Boş Klasör": 0,
    "Şule Çağlar": 20,
    "Zeki": 0,
}
WORKSHEET = (
    'Tanımlayıcı,Tam adı,Durum,Not,En yüksek not\r\nKatılımcı 12,=1+1,"a, b",,"10,00"\r\n'
    'Katılımcı 99,Yok Kişi,,4,"10,00"\r\n'
)
OPTIONS = ["--part", "data", "--timeout", "2"]


def scores(path):
    return {one["id"]: one["score"] for one in json.loads(path.read_bytes())["submissions"]}


def test_a_moodle_download_gives_rows_and_pages_and_resumes(cli, tmp_path):
    (tmp_path / "class.zip").write_bytes(zipped(MOODLE))
    (tmp_path / "sheet.csv").write_bytes(WORKSHEET.encode("utf-8-sig"))
    called = cli("grade", "--class", "class.zip", "--out", "out", "--gradebook", "sheet.csv", *OPTIONS)
    out = tmp_path / "out"
    assert called.status == 0 and list(scores(out / "results.json").items()) == list(SCORES.items())

    rows = list(csv.DictReader((out / "grades.csv").read_text(encoding="utf-8").splitlines()))
    assert [rows[0][key] for key in ("id", "lms_id", "score", "data", "DO9", "DO12")] == [
        "'=1+1",
        "12",
        "17",
        "17",
        "14",
        "0",
    ]
    assert (out / "grades-excel-tr.csv").read_bytes().startswith(b'\xef\xbb\xbf"id";"lms_id";')
    assert (out / "gradebook.csv").read_bytes() == WORKSHEET.replace('",,"', '","8,50","').encode("utf-8-sig")
    assert "no submission: Yok Kişi (99)" in called.out and "unmatched submission: Zeki" in called.out
    pages = [path.read_text(encoding="utf-8") for path in (out / "index.html", *out.glob("feedback/*.html"))]
    assert len(pages) == 8 and not any("<script" in page or "<b>Işıl" in page for page in pages)
    assert sum("&lt;script&gt;" in page for page in pages) == 1

    (tmp_path / "class.zip").write_bytes(zipped(MOODLE | {"=1+1_12_assignsubmission_file/x.py": PLAIN}))
    assert "7 graded (6 unchanged" in cli("grade", "--class", "class.zip", "--out", "out", *OPTIONS).out
    assert scores(out / "results.json") == SCORES | {"=1+1": 20}


def test_a_dask_cluster_gives_the_same_scores(cli, tmp_path):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "class.zip").write_bytes(zipped(MOODLE))
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert (
            cli("grade", "--class", "class.zip", "--scheduler", cluster.scheduler_address, *OPTIONS).status
            == 0
        )
    assert scores(tmp_path / "grades/results.json") == SCORES


def test_a_lost_worker_costs_one_row_its_grade_and_is_not_stored(tmp_path, monkeypatch):
    def task(submission, *_):
        if submission.id == "b":
            raise OSError("the worker died")
        return Grade(submission.id, 20, 20, [])

    monkeypatch.setattr(batch, "grade_task", task)
    monkeypatch.setattr(batch.ClassRun, "answers", b"")
    terms, students = Terms(1, part="data"), [Student(name, id=name) for name in "abc"]
    for reused in (0, 2):
        run = batch.ClassRun(terms, Store(tmp_path, terms), ThreadPoolExecutor, 2)
        grades = sorted((grade.id, grade.score, grade.faulty) for grade in run.grades(students))
        assert (grades, run.reused) == ([("a", 20, False), ("b", 0, True), ("c", 20, False)], reused)


def test_results_stored_in_format_1_still_open(tmp_path):
    shutil.copytree(HERE / "stored/format-1", tmp_path, dirs_exist_ok=True)
    assert recorded_seed(tmp_path) == 7
    store = Store(tmp_path, Terms(7))
    grade = store.load("ayşe", json.loads(store.path("ayşe").read_bytes())["fingerprint"])
    assert (grade.score, grade.totals("rule")["DO12"]) == (17, (0, 3))


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (
            ["yılmazayşe_LATE_7_81_a_1.py", "yılmazayşe_LATE_7_82_b.py", "canali_9_83_x.zip"],
            {"canali": 1, "yılmazayşe": 2},
        ),
        (
            ["all/Katılımcı_5_assignsubmission_file/x.py", "all/Katılımcı_6_assignsubmission_file_y.py"],
            {"Katılımcı (5)": 1, "Katılımcı (6)": 1},
        ),
        (
            ["ali.py", "ali.ipynb", "ece/a.py", "ece/b.py", "veli_2026_1_x.py", "notes.txt"],
            {"ali (ali.ipynb)": 1, "ali (ali.py)": 1, "ece": 2, "veli_2026_1_x": 1},
        ),
    ],
    ids=["canvas", "blind and wrapped", "plain"],
)
def test_who_handed_in_what(tmp_path, names, students):
    (tmp_path / "class.zip").write_bytes(zipped(dict.fromkeys(names, "")))
    with open_roster(tmp_path / "class.zip", tmp_path / "out") as roster:
        assert {student.id: len(student.items) for student in roster.students} == students


def test_in_a_folder_an_empty_subfolder_is_a_student_and_the_output_is_not(tmp_path):
    for name in ("empty", "out", ".git"):
        (tmp_path / name).mkdir()
    (tmp_path / "out/grades.csv").touch()
    (tmp_path / "notes.txt").touch()
    with open_roster(tmp_path, tmp_path / "out") as roster:
        assert ([student.id for student in roster.students], roster.ignored) == (["empty"], ["notes.txt"])


CANVAS = (
    "Student,ID,Section,Quiz (1),Ödev (2),Final Score\n    Points Possible,,,5,20.00,(read only)\n"
    '"Yılmaz, Ayşe",7,A,3,{},1\n'
)


@pytest.mark.parametrize(
    ("sheet", "column", "lms_id", "cell"),
    [
        (CANVAS, "ödev", "7", "17.40"),
        (CANVAS, "Ödev (2)", "", "17.40"),
        (
            "Term 1;;\n\nIDENTIFIER;Full name;Grade;Maximum Grade\n\nParticipant 7;A Y;{};50\n",
            None,
            "7",
            "43,50",
        ),
        ("ID,Name,Bewertung,Bestwertung\nTeilnehmer7,A Y,{},100.00\n", "Bewertung", "7", "87"),
    ],
    ids=["canvas", "by name", "saved by excel", "another language"],
)
def test_only_the_grade_cell_is_filled(tmp_path, sheet, column, lms_id, cell):
    (tmp_path / "sheet.csv").write_bytes(sheet.format("").encode())
    graded = [(Student("ayse_yilmaz", lms_id), Grade("ayse_yilmaz", 87, 100, []))]
    assert Gradebook(tmp_path / "sheet.csv", column).fill(graded) == (sheet.format(cell).encode(), [])


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (CANVAS, r"--column.*Quiz \(1\)"),
        ("a,b,c\n1,2,3\n", "no header"),
        ("Identifier,Maximum Grade,Grade\nParticipant 7,n/a,\n", "'n/a', not a number"),
        ("Identifier,Full name,Grade\n", "no row has a student's id"),
    ],
)
def test_a_gradebook_is_never_guessed_at(tmp_path, sheet, cause):
    (tmp_path / "sheet.csv").write_bytes(sheet.encode())
    with pytest.raises(InputError, match=cause):
        Gradebook(tmp_path / "sheet.csv", None)
