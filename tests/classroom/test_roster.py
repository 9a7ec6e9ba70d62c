"""Who handed in what, from a zip and from the same zip unpacked."""

import os
import sys
import zipfile

import pytest

from catalogue import zipped
from lessonproof.classroom.roster import open_roster
from lessonproof.system.errors import InputError

WORK, OTHER, HELP = "def decide(p): ...", "class Tree: ...", "def half(): ..."


def read(path, out=None):
    """Each student's files, or else their doubt; and under None what was ignored."""
    with open_roster(path, out or path.with_name("out"), ["decide", "Tree"]) as roster:
        found = {
            one.id: str(one.doubt or " ".join(sorted(one.submission().files))) for one in roster.students
        }
        return found | ({None: " ".join(roster.ignored)} if roster.ignored else {})


def works(*names):
    return dict.fromkeys(names, WORK)


CLASSES = {
    "plain": (
        works("ali.py", "ali.ipynb", "ece/a.py", "ece/b.py", "veli_2026_1_x.py", "notes.txt", ".git/x.py"),
        {
            "ali (ali.ipynb)": "ali.ipynb",
            "ali (ali.py)": "ali.py",
            "ece": "a.py b.py",
            "veli_2026_1_x": "veli_2026_1_x.py",
            None: "notes.txt",
        },
    ),
    "plain, wrapped twice": (works("a/b/ali.py", "a/b/ece/x.py"), {"ali": "ali.py", "ece": "x.py"}),
    "a download left zipped": (
        {"all.zip": zipped(works("Al_1_assignsubmission_file/x.py", "Su_2_assignsubmission_file/y.py"))},
        {"Al": "x.py", "Su": "y.py"},
    ),
    "one student's zip": (
        {"al.zip": zipped({"x.py": WORK, "y.py": OTHER})},
        {"al": "al.zip.d/x.py al.zip.d/y.py"},
    ),
    "a name that is another's with its number": (
        works("Al_1_assignsubmission_file/x.py", "Al_2_assignsubmission_file/y.py", "Al (1)/z.py"),
        {"Al (1) (1)": "x.py", "Al (2)": "y.py", "Al (1)": "z.py"},
    ),
    "moodle, blind and wrapped": (
        works("all/Katılımcı_5_assignsubmission_file/x.py", "all/Katılımcı_6_assignsubmission_file_y.py"),
        {"Katılımcı (5)": "x.py", "Katılımcı (6)": "y.py"},
    ),
    "moodle, two sections and a latecomer": (
        works(
            "A/Al_1_assignsubmission_file/x.py", "B/Su_2_assignsubmission_file_/y.py", "B/list.csv", "ece.py"
        ),
        {"Al": "x.py", "Su": "y.py", "ece": "ece.py", None: "B/list.csv"},
    ),
    "moodle, odd names": (
        works(
            ". Ak_3_assignsubmission_file/x.py",
            "Default group_assignsubmission_file/x.py",
            "__MACOSX/. Ak_3_assignsubmission_file/._x.py",
            "._Su_2_assignsubmission_file_y.py",
        ),
        {". Ak": "x.py", "Default group": "x.py"},
    ),
    "moodle, online text": (
        works(
            "Al_1_assignsubmission_onlinetext/onlinetext.html",
            "Su_2_assignsubmission_onlinetext/onlinetext.html",
            "Su_2_assignsubmission_file/x.py",
        ),
        {"Al": "Only online text was handed in.", "Su": "x.py"},
    ),
    "canvas, wrapped": (
        works("s/yılmazayşe_LATE_7_81_a_1.py", "s/yılmazayşe_LATE_7_82_b.py", "s/canali_9_83_x.py"),
        {"canali": "x.py", "yılmazayşe": "a_1.py b.py"},
    ),
    "canvas, anonymous": (
        works("anon_aB3dE_70_x.py", "LATE_anon_12345_71_y.py", "anon_Zz9Zz_text.html"),
        {"anon_aB3dE": "x.py", "anon_12345": "y.py", "anon_Zz9Zz": "Only online text was handed in."},
    ),
    "canvas, links": (
        works("al_1_link.html", "su_LATE_2_link.html", "ece_3_70_x.py"),
        {"al": "Only a link was handed in.", "su": "Only a link was handed in.", "ece": "x.py"},
    ),
    "canvas, a helper uploaded again": (
        {"al_1_70_main-2.py": WORK, "al_1_71_tools-1.py": HELP},
        {"al": "main.py tools.py"},
    ),
    "canvas, numbered parts": (
        {"al_1_70_part-1.py": WORK, "al_1_71_part-2.py": OTHER},
        {"al": "part-1.py part-2.py"},
    ),
}
LIKE_CANVAS = [
    ("al_2026_12_25.py", "su_2025_11_24.py"),
    ("al_25_12_2026.py", "su_24_11_2026.py"),
    ("al_2026_40_x.py", "su_2026_41_x.py"),
    ("al_20230417_1_hw.py", "su_20230533_1_hw.py"),
    ("hw_1_20230417_al.py", "hw_1_20230533_su.py"),
]
CLASSES |= {names[0]: (works(*names), {name[:-3]: name for name in names}) for names in LIKE_CANVAS}


@pytest.mark.parametrize(("files", "students"), CLASSES.values(), ids=CLASSES)
def test_who_handed_in_what(tmp_path, files, students):
    (tmp_path / "class.zip").write_bytes(zipped(files))
    with zipfile.ZipFile(tmp_path / "class.zip") as archive:
        archive.extractall(tmp_path / "class")
    assert read(tmp_path / "class.zip") == read(tmp_path / "class") == students


def test_the_later_of_two_canvas_uploads_counts(tmp_path):
    (tmp_path / "class.zip").write_bytes(zipped({"al_1_100_x-1.py": WORK + " # new", "al_1_99_x.py": WORK}))
    with open_roster(tmp_path / "class.zip", tmp_path / "out", ["decide"]) as roster:
        assert roster.students[0].submission().files == {"x.py": f"{WORK} # new".encode()}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "class/ali").mkdir(parents=True)
    (tmp_path / "class/ali/main.py").write_text(WORK)
    (tmp_path / "class/ali/trees.py").write_text(OTHER)
    return tmp_path / "class"


def test_one_students_folder_is_no_wrapper_and_out_may_lie_above(folder):
    assert read(folder, out=folder.parent) == {"ali": "main.py trees.py"}


def test_an_empty_folder_is_a_student_and_out_is_not(folder):
    (folder / "empty").mkdir()
    (folder / "results/first").mkdir(parents=True)
    (folder / "results/first/grades.csv").touch()
    assert list(read(folder, out=folder / "results/first")) == ["ali", "empty"]
    with pytest.raises(InputError, match=r"a student's folder.*main\.py"):
        read(folder, out=folder / "ali")


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, and any bytes in a name")
def test_a_link_and_a_name_that_is_not_utf8_are_students(folder):
    (folder / "copy").symlink_to("ali")
    (folder / os.fsdecode(b"\xfeule.py")).write_text(WORK)
    assert read(folder) == {"ali": "main.py trees.py", "copy": "", "%FEule": "%FEule.py"}
