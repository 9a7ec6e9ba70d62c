"""What students really hand in, and when its grade is in doubt."""

import json
from types import SimpleNamespace

import pytest

from catalogue import zipped
from lessonproof.grading.exam.grader import grade
from lessonproof.grading.exam.terms import Terms
from lessonproof.grading.submission.program import doubt, find_program
from lessonproof.grading.submission.unpack import Item, Refused, gather

NAMES = ["decide", "Tree"]
WORK = "def decide(p):\n    return int(p > 0.5)\n"
STARTER = (
    "def decide(p):\n    raise NotImplementedError\nclass Tree:\n  def fit(s): raise NotImplementedError"
)
EXAM = SimpleNamespace(subjects=NAMES, check_files={})


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]})


def submission(files):
    items = []
    for name, content in files.items():
        data = content.encode() if isinstance(content, str) else content
        items.append(content if isinstance(content, Item) else Item(name, len(data), lambda data=data: data))
    return gather("x", items)


@pytest.mark.parametrize("wrap", [str, notebook], ids=["export", "notebook"])
@pytest.mark.parametrize(
    ("code", "kept"),
    [
        ("!pip install a \\\n  b\nx = 1", "pass\n\nx = 1"),
        ("%matplotlib inline\nx = (7\n  % 2\n  != 0)", "pass\nx = (7\n  % 2\n  != 0)"),
        ("if x:\n    !echo it's (\n%time y = 2", "if x:\n    pass\ny = 2"),
        ("pip install a\ns = '''\n!kept\n'''\nlen?\nf = !ls", "pass\ns = '''\n!kept\n'''\npass\npass"),
    ],
)
def test_only_ipythons_own_lines_are_left_out(wrap, code, kept):
    name = "x.py" if wrap is str else "x.ipynb"
    program = find_program({name: wrap(code).encode()}, NAMES)
    assert ([unit[1] for unit in program.units], program.notes) == ([kept], [])


def test_a_syntax_error_after_a_shell_line_keeps_its_line():
    with pytest.raises(Refused, match=r"x\.py:3"):
        find_program({"x.py": b"!ls\n\ndef decide(:\n"}, NAMES)


@pytest.mark.parametrize(
    ("beside", "why"),
    [
        ({"old.zip": "", "report.pages": "PK\x03\x04"}, None),
        ({"data.csv": Item("data.csv", 10**8)}, None),
        ({"starter.py": STARTER, "test_x.py": "from x import decide"}, None),
        ({"x.ipynb": notebook("!ls", f"# The same.\n{WORK}"), "copy.zip": zipped({"x.py": WORK})}, None),
        ({"y.py": WORK.replace(">", ">=")}, "x.py and y.py differ"),
        ({"old.zip": zipped({"x.py": WORK.replace(">", ">=")})}, "x.py and old.zip.d/x.py differ"),
        ({"y.py": "def decide(:"}, "differ"),
        ({"all.zip": Item("all.zip", 10**8)}, "all.zip is past the limit"),
        ({"tools.py": Item("tools.py", is_link=True)}, "tools.py is a link"),
    ],
)
def test_what_lies_beside_the_module(beside, why):
    gathered = submission({"x.py": WORK} | beside)
    assert find_program(gathered.files, NAMES).file == "x.py"
    found = doubt(gathered, EXAM)
    assert why in str(found) if why else found is None


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"report.pdf": "%PDF"}, "no notebook"),
        ({"x.zip": "?"}, "x.zip cannot be read"),
        ({"x.ipynb": "{"}, "as a notebook"),
        ({"x.py": WORK.encode("utf-16")}, "UTF-8"),
    ],
)
def test_no_code_is_in_doubt(files, why):
    assert why in str(doubt(submission(files), EXAM))


@pytest.mark.parametrize("archive", ["work.rar", "work.zip"])
def test_a_missing_name_may_be_in_an_archive_that_was_left_out(archive):
    gathered = submission({"x.py": STARTER, archive: "?"})
    assert archive in str(doubt(gathered, EXAM, lacks_names=True))


def test_a_second_file_that_cannot_run_is_named():
    notes = find_program(submission({"a.py": WORK, "b.py": "class Tree(:"}).files, NAMES).notes
    assert str(notes[0]).startswith("Syntax error at b.py:1")


def test_a_syntax_error_is_no_doubt():
    assert doubt(submission({"x.py": "def decide(:"}), EXAM) is None


def test_two_files_of_one_name_are_both_kept():
    items = [Item("x.py", 1, lambda: b"1"), Item("x.py", 1, lambda: b"2")]
    assert sorted(gather("x", items).files.values()) == [b"1", b"2"]


def test_files_that_import_nothing_of_each_other_are_graded_together():
    files = {
        "a.py": f"LIMIT = 9\ndef make_rng(seed): ...\ndef make_table(seed): ...\n{STARTER}",
        "b/part 2.ipynb": notebook("!ls", "LIMIT = 0.5\ninput()", WORK.replace("0.5", "LIMIT")),
    }
    graded = grade(submission(files), Terms(1, parts=("data",)))
    assert graded.totals("name")["decide"] == (3, 3)
    assert graded.notes[0] == "a.py was graded, with b/part 2.ipynb for what it lacks."
    assert "b/part 2.ipynb[2]:2" in graded.notes[1]
