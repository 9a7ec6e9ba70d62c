"""Marks, reruns, and what one `--out` may hold."""

import errno
import json
import shutil
from pathlib import Path

import pytest

from catalogue import HERE, PLAIN
from lessonproof.classroom import workers
from lessonproof.classroom.batch import GradingTask, run_task
from lessonproof.classroom.out_folder import OutFolder
from lessonproof.grading.exam.terms import Terms
from lessonproof.grading.submission.unpack import Submission
from lessonproof.system.errors import InputError
from quick_class import COURSE, quick_class

DATA, HOMEWORK = ("--part", "data"), ("--course", "course.toml")
MARKS = "id,item,points,comment\n"


@pytest.fixture
def term(tmp_path):
    with quick_class(tmp_path) as quick:
        quick.write("class/ada.py", 99)
        quick.write("class/can.py", 0)
        quick.write("course.toml", COURSE)
        yield quick


def stored(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_output_shows_the_computed_and_the_final_grade(term):
    term.write("marks.csv", MARKS + "can,data,12.5,<i>On appeal\ncan,report,8,\n")
    term.write(
        "sheet.csv", "Identifier,Full name,Grade,Maximum grade,Feedback comments\nP 1,Ada,,60,\nP 2,Can,,60,"
    )
    _, printed = term.grade(*HOMEWORK, "--marks", "marks.csv", "--gradebook", "sheet.csv")
    assert "can: 20.5/30 (computed 0/20)" in printed and "not marked yet: ada: report" in printed
    ada, can = term.table("gradebook.csv")
    assert (ada["Grade"], can["Grade"]) == ("", "41")
    assert can["Feedback comments"].startswith("lessonproof: 20.5/30 (computed 0/20).")
    keys = ("score", "max_score", "computed_score", "finished")
    assert [[row[key] for key in keys] for row in term.table("grades.csv")] == [
        ["20", "30", "20", "0"],
        ["20.5", "30", "0", "1"],
    ]
    assert [term.results()["submissions"][1][key] for key in keys] == [20.5, 30, 0, True]
    assert ';"20,5";' in (term.out / "grades-excel-tr.csv").read_text("utf-8")
    assert all(
        text in term.page("can")
        for text in ("<b>20.5<", "gave 0/20", "&lt;i&gt;On appeal", "The report: 8/10")
    )
    assert "not your final grade" in term.page("ada") and "appeal" not in term.page("ada")


def test_the_sheet_to_fill_in_keeps_earlier_marks_and_may_be_filled_where_it_lies(term):
    term.write("marks.csv", MARKS + "can,total,9,-1 a day\n")
    term.grade(*HOMEWORK, "--marks", "marks.csv")
    filled = (term.out / "to-mark.csv").read_text("utf-8").replace('"report",""', '"report","7"')
    term.write("grades/to-mark.csv", filled)
    for options in (["--marks", "grades/to-mark.csv"], []):
        assert term.grade(*HOMEWORK, *options)[0] == 0
        ada, can = term.results()["submissions"]
        assert (ada["score"], can["marks"]) == (27, {"total": {"points": 9, "comment": "-1 a day"}})
    assert (term.out / "to-mark.csv").read_text("utf-8") == filled


def test_marks_are_not_dropped_by_a_lost_or_another_file(term):
    term.write("marks.csv", MARKS + "can,total,9,\n")
    term.write("other.csv", MARKS + "ada,total,9,\n")
    term.grade(*DATA, "--marks", "marks.csv")
    before = stored(term.out)
    assert "other.csv has no mark for can (total)" in term.grade(*DATA, "--marks", "other.csv")[1]
    Path("marks.csv").unlink()
    assert "is gone: give --marks" in term.grade(*DATA)[1] and stored(term.out) == before
    assert (
        "can: 9/20 → 0/20: the mark for total was taken out" in term.grade(*DATA, "--marks", "other.csv")[1]
    )


def test_a_rerun_says_whose_grade_changed_and_why(term):
    assert "since the last run (" not in term.grade(*DATA)[1]
    assert "No grade changed" in term.grade(*DATA)[1]
    term.mended = 99
    term.write("class/ece.py", 1)
    _, printed = term.grade(*DATA)
    can, ece = term.results()["changes"]
    assert (can["before"], can["after"], ece["before"]) == (0, 20, None)
    assert can["message"].startswith("can: 0/20 → 20/20: the course file or its checks changed; other points")
    index = (term.out / "index.html").read_text("utf-8")
    assert all(one["message"] in text for one in (can, ece) for text in (printed, index))


def test_late_work_is_shown_and_loses_nothing(term):
    term.write("canvas/kayaada_LATE_101_9001_work.py", 99)
    term.write("canvas/demircan_102_9002_work.py", 99)
    assert "late, with no points taken off: kayaada\n" in term.grade(*DATA, source="canvas")[1]
    assert [(row["score"], row["late"]) for row in term.table("grades.csv")] == [("20", "0"), ("20", "1")]
    assert "Handed in late" in term.page("kayaada") and "Handed in late" not in term.page("demircan")


@pytest.mark.parametrize(
    ("works", "options", "held"),
    [
        ({"ece": 1, "mert": 2}, DATA, "another class (not in this one: ada, can)"),
        ({"ada": 99, "mert": 2}, DATA, "another class (not in this one: can)"),
        ({"ada": 1, "can": 2}, DATA, "another download"),
        ({"ada": 99, "can": 0}, ("--part", "naive_bayes"), "another assignment (data)"),
        ({"ada": 99, "can": 0}, HOMEWORK, "another assignment (data)"),
        ({"ada": 99, "can": 5, "ece": 1}, DATA, None),
    ],
)
def test_no_run_destroys_other_grades(term, works, options, held):
    term.grade(*DATA)
    before = stored(term.out)
    for name, passed in works.items():
        term.write(f"next/{name}.py", passed)
    status, printed = term.grade(*options, source="next")
    if held:
        assert status == 2 and held in printed and stored(term.out) == before
    else:
        assert status == 0


def test_a_student_keeps_her_history_when_a_namesake_hands_in(term):
    term.write("moodle/Al Ak_1_assignsubmission_file/a.py", 99)
    term.grade(*DATA, source="moodle")
    term.write("moodle/Al Ak_2_assignsubmission_file/a.py", 0)
    term.grade(*DATA, source="moodle")
    assert [one["student"] for one in term.results()["changes"]] == ["Al Ak (2)"]
    assert term.results()["attention"] == []


def test_a_mark_is_not_passed_on_to_a_namesake(term):
    for folder in ("Al Ak_1", "Su Er_2"):
        term.write(f"moodle/{folder}_assignsubmission_file/a.py", 0)
    term.write("marks.csv", MARKS + "Al Ak,total,20,\n")
    term.grade(*DATA, "--marks", "marks.csv", source="moodle")
    Path("moodle/Al Ak_1_assignsubmission_file").rename("moodle/Al Ak_3_assignsubmission_file")
    assert "given to another student of that name" in term.grade(*DATA, source="moodle")[1]


def test_a_class_is_not_run_unconfined_unasked(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(workers.confinement, "choose", lambda wanted=None: "none")
    called = cli("grade", "--class", "class", "--lang", "tr")
    assert called.status == 2 and not list(tmp_path.iterdir())
    assert all(words in called.err for words in ("yalıtamıyor", "bubblewrap", "--confinement none"))
    with pytest.raises(InputError):  # On a worker that joins a cluster late.
        run_task(GradingTask(Submission("a"), Terms(1), b""))
    workers.require_confinement("none")


def test_a_grade_lost_to_a_full_disk_is_not_kept(cli, tmp_path, monkeypatch):
    (tmp_path / "class").mkdir()
    full = f"def decide(p): raise OSError({errno.ENOSPC}, 'No space left on device')\n"
    (tmp_path / "class/ada.py").write_text(PLAIN + full, "utf-8")
    for _ in range(2):
        printed = cli("grade", "--class", "class", *DATA, "--jobs", 1).out
        assert "fault of the grader: ada" in printed and "(0 unchanged" in printed


def test_a_run_of_the_first_release_resumes_and_its_own_cells_are_updated(cli, tmp_path):
    shutil.copytree(HERE / "stored/format-1/class-run", tmp_path, dirs_exist_ok=True)
    seed = OutFolder(tmp_path / "grades").seed
    (tmp_path / "other").mkdir()
    (tmp_path / "other/mert.py").write_text("x = 1")
    assert "another class" in cli("grade", "--class", "other", *DATA).err
    shutil.copy("grades/gradebook.csv", "export.csv")
    Path("class/Can Demir_12_assignsubmission_file/work.py").write_text(PLAIN, "utf-8")
    called = cli("grade", "--class", "class", *DATA, "--gradebook", "export.csv", "--jobs", 1)
    results = json.loads(Path("grades/results.json").read_bytes())
    assert results["seed"] == seed
    assert [one["id"] for one in results["submissions"]] == ["Ada Kaya", "Can Demir", "Ece Öz"]
    assert [(one["student"], one["before"]) for one in results["changes"]] == [("Can Demir", 0)]
    # That release passed Ece's 60 on, and its state shows that it is no grade of its own.
    cells = [line.split(",")[2] for line in Path("grades/gradebook.csv").read_text("utf-8").splitlines()]
    assert cells == ["Grade", "15", "100", "60.00"] and "left as 60.00: Ece Öz" in called.out


def kinds(term):
    return [(one["kind"], one["student"]) for one in term.results()["attention"] if one["student"] == "can"]


def page_of(term, student):
    return next(term.out.glob(f"feedback/{student}-*")).read_text("utf-8")


def test_work_that_changes_after_its_mark_needs_attention_until_the_mark_is_touched(term):
    term.write("marks.csv", MARKS + "can,toplam,4,On appeal\n")
    term.grade(*DATA, "--marks", "marks.csv")
    assert kinds(term) == [] and "not final" not in page_of(term, "can")
    term.write("class/can.py", 99)
    for _ in range(2):
        term.grade(*DATA)
        assert kinds(term) == [("stale_mark", "can")] and "not final" in page_of(term, "can")
    term.write("marks.csv", MARKS + "can,total,4,Handed in too late\n")
    term.grade(*DATA)
    assert kinds(term) == []


@pytest.mark.parametrize("item", ["total", "report"])
def test_a_mark_out_of_other_points_needs_attention_until_it_is_touched(term, item):
    term.write("marks.csv", MARKS + f"can,{item},10,\n")
    term.grade("--course", "course.toml", "--marks", "marks.csv")
    term.write("course.toml", COURSE.replace("points = 10", "points = 30"))
    for _ in range(2):
        term.grade("--course", "course.toml")
        assert kinds(term) == [("stale_mark", "can")]
    term.write("marks.csv", MARKS + f"can,{item},30,\n")
    term.grade("--course", "course.toml")
    assert kinds(term) == []


def test_a_mark_stays_with_its_student_when_a_namesake_joins_and_no_new_one_is_guessed(tmp_path):
    with quick_class(tmp_path) as term:
        term.write("marks.csv", MARKS + "Can Kaya,total,9,\n")
        for number in (101, 102, 102):
            term.write(f"class/Can Kaya_{number}_assignsubmission_file/a.py", 0)
            assert term.grade(*DATA, "--marks", "marks.csv")[0] == 0
        assert [(row["lms_id"], row["score"]) for row in term.table("grades.csv")] == [
            ("101", "9"),
            ("102", "0"),
        ]
        term.write("marks.csv", MARKS + "Can Kaya,total,9,\nCan Kaya,data,3,\n")
        status, printed = term.grade(*DATA)
        assert status == 2 and "Can Kaya (101), Can Kaya (102)" in printed


@pytest.mark.parametrize(
    ("titles", "no"),
    [
        ("Identifier,Full name,Grade,Grade can be changed", "No"),
        ("Kimlik,Tam adı,Not,Not değiştirilebilir", "Hayır"),
    ],
)
def test_a_locked_or_overruled_grade_is_left_and_its_page_says_that_it_is_not_final(term, titles, no):
    term.write("sheet.csv", f"{titles}\nP 1,Ada,3,Yes\nP 2,Can,,{no}\n")
    term.grade(*DATA, "--gradebook", "sheet.csv")
    assert ("cell_locked", "can") in kinds(term)
    assert [list(row.values())[2] for row in term.table("gradebook.csv")] == ["3", ""]
    assert "not final" in page_of(term, "can") and "not final" in page_of(term, "ada")
