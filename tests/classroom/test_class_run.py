"""A whole class: the download in, gradebooks and pages out."""

import csv
import json
import re
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from markupsafe import Markup

from catalogue import HERE, PLAIN, with_mistake, zipped
from lessonproof.classroom import batch
from lessonproof.classroom.out_folder import OutFolder
from lessonproof.classroom.roster import Student
from lessonproof.classroom.store import Store, TaskResult
from lessonproof.classroom.workers import Workers
from lessonproof.grading.exam.results import Grade, Outcome
from lessonproof.grading.exam.terms import Terms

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
    attention = json.loads((out / "results.json").read_bytes())["attention"]
    assert [(one["kind"], one["student"]) for one in attention[:3]] == [
        ("doubt", "Boş Klasör"),
        ("doubt", "Zeki"),
        ("unmatched", "Ali Can (13)"),
    ]
    assert attention[-1]["message"] == "no submission: Yok Kişi (99)"
    index = (out / "index.html").read_text(encoding="utf-8")
    assert all(one["message"] in called.out for one in attention)
    assert (
        index.index("in doubt: Zeki") < index.index("Scores") < re.search("DO12: .* <b>1</b>", index).start()
    )
    with zipfile.ZipFile(out / "feedback.zip") as archive:
        assert archive.namelist() == ["=1+1_12_assignsubmission_file/feedback.html"]
        sent = archive.read(archive.namelist()[0]).decode()
    assert "--part data --timeout 2 --lang en" in Markup(sent).striptags() and "index.html" not in sent
    pages = [path.read_text(encoding="utf-8") for path in (out / "index.html", *out.glob("feedback/*.html"))]
    assert [page.count("<script") for page in pages] == [0] + 7 * [1]  # A feedback page has one of its own.
    assert not any("<b>Işıl" in page for page in pages)
    assert sum("&lt;script&gt;" in page for page in pages) == 1

    assert not any("href=" in page for page in pages[1:])

    later = MOODLE | {"=1+1_12_assignsubmission_file/x.py": PLAIN}
    del later["Zeki_17_assignsubmission_file/../../x.py"]
    (tmp_path / "class.zip").write_bytes(zipped(later))
    called = cli("grade", "--class", "class.zip", "--out", "out", *OPTIONS)
    assert "6 graded (5 unchanged" in called.out and "in doubt: Boş Klasör" in called.out
    assert scores(out / "results.json")["=1+1"] == 20
    assert "no longer in the download: Zeki, who had 0/20" in called.out
    assert "=1+1: 17/20 → 20/20: the submission changed" in called.out
    assert not (out / "feedback.zip").exists()  # With no worksheet, a folder may be a team's.
    assert not (out / "gradebook.csv").exists() and not list(out.glob("feedback/zeki*"))


@pytest.mark.sweep
def test_a_dask_cluster_gives_the_same_scores_and_runs_a_courses_checks(cli, tmp_path):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "class.zip").write_bytes(zipped(MOODLE))
    (tmp_path / "test_own.py").write_text("def test_it(implementation): assert implementation.make_rng(1)")
    (tmp_path / "course.toml").write_text(
        'format = 1\nextends = "m27"\n[assignment.hw]\npoints.data = 20\n'
        'checks = [{ file = "test_own.py", points = 5, rule = "DO9" }]'
    )
    settings = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings) as cluster:
        options = ["--scheduler", cluster.scheduler_address, "--course", "course.toml", "--timeout", "2"]
        assert cli("grade", "--class", "class.zip", *options).status == 0
    expected = {name: score + 5 if score else 0 for name, score in SCORES.items()}
    assert scores(tmp_path / "grades/results.json") == expected


def run_class(folder, versions):
    terms, students = Terms(1), [Student(name, name) for name in "abc"]
    run = batch.ClassRun(terms, Store(folder, terms, versions), Workers(ThreadPoolExecutor, 2, versions))
    return sorted((one.grade.id, one.grade.faulty) for one in run.results(students)), run.reused


@pytest.fixture
def quick_tasks(monkeypatch):
    """The worker of `b` dies, and the machine fails a check of `c`."""

    def run_task(task):
        if task.submission.id == "b":
            raise OSError("the worker died")
        status = "error" if task.submission.id == "c" else "passed"
        return TaskResult(
            Grade(task.submission.id, 0, 1, [Outcome("x", "DO9", "data", status, "", "x", 0, 1)])
        )

    monkeypatch.setattr(batch, "run_task", run_task)
    monkeypatch.setattr(batch.ClassRun, "cases", b"")


def test_a_fault_costs_one_row_its_grade_and_is_not_stored(tmp_path, quick_tasks):
    for reused in (0, 1):
        assert run_class(tmp_path, {}) == ([("a", False), ("b", True), ("c", True)], reused)
    assert len(list(tmp_path.iterdir())) == 1


def test_another_version_of_a_package_grades_again(tmp_path, quick_tasks):
    assert [run_class(tmp_path, {"package:numpy": version})[1] for version in "112"] == [0, 1, 0]


def test_results_stored_in_format_1_still_open(tmp_path):
    shutil.copytree(HERE / "stored/format-1/state", tmp_path / "state")
    assert OutFolder(tmp_path).seed == 7
    store = Store(tmp_path / "state", Terms(7), {})
    grade = store.load("ayşe", json.loads(store.path("ayşe").read_bytes())["fingerprint"]).grade
    assert (grade.score, grade.totals("rule")["DO12"]) == (17, (0, 3))


@pytest.mark.parametrize("rest", [["b.py"], ["--class", "."]])
def test_the_results_replace_no_submission(cli, tmp_path, rest):
    for name in ("a.py", "b.py"):
        (tmp_path / name).write_text("x = 1")
    assert cli("grade", "--json", "a.py", *rest).status == 2
    assert (tmp_path / "a.py").read_text() == "x = 1"
