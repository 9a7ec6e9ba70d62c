"""Reading text and Markdown lessons, running them, and comparing their output."""

import json
import subprocess
import sys
import unicodedata

import pytest

from lessonproof.lesson.read.lines import Lines
from lessonproof.lesson.read.plaintext import read_regions

CODE = 'print("model   başarı")\nprint(f"ağaç    {7 / 9:.4f}")\nprint()\nprint("toplam", 3)'
OUTPUT = "model   başarı\nağaç    0.7778\n\ntoplam 3"
PLAIN = f"Başlık\n\nBu ders bir ağaç kurar.\n\n{CODE}\n\n{OUTPUT}\n\nÖzet\n\n• Sonuç 0,7778’dir.\n"


def markdown(code, output, fence="text"):
    return f"# Ağaç\n\n```python\n{code}\n```\n\n```{fence}\n{output}\n```\n\nSonuç 0,7778’dir.\n"


SAVED = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "curly quotes": lambda text: text.replace('"toplam"', "“toplam”").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(
    ("name", "text"), [("a.txt", PLAIN), ("a.MD", markdown(CODE, OUTPUT))], ids=["txt", "md"]
)
def test_a_file_as_people_save_it_is_checked_and_fixed_alike(check_text, tmp_path, name, text, saved):
    stale = SAVED[saved](text.replace("0.7778", "0.7779"))
    result = check_text(stale, name=name)
    assert [(error["line"], unicodedata.normalize("NFC", error["message"])) for error in result["error"]] == [
        (11 if name == "a.txt" else 12, "row 'ağaç', column 'başarı': written 0.7779, computed 0.7778")
    ]
    fixed = check_text(stale, "--fix", name=name)
    assert (result["status"], fixed["status"], fixed["counts"]["traced"]) == (1, 0, 1)
    lines = zip((tmp_path / name).read_bytes().splitlines(True), stale.splitlines(True), strict=True)
    assert [new.rstrip() for new, old in lines if new != old] == ["ağaç    0.7778".encode()]
    assert (tmp_path / name).read_bytes().count(b"\r") == stale.count(b"\r")


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Özet\n\nx = [1]\n\nBurada hiçbir şey basılmaz.", "heading code prose"),
        ("def f():\n    a = 1\n\n    return a\n\n\nprint(f())\n\n1\n\nSonraki Adım", "code output heading"),
        ("print(t)\n\n   k   acc\n   1  0.50\n\nBu bir tablodur, evet.", "code output prose"),
        ('s = """a\n\nb c d.\n"""\nprint(s)\n\na', "code output"),
        (
            "if 1:\n    print(1)\n\nelse:\n    pass\n\nn = 756\n\nThat is all for now, then.",
            "code output prose",
        ),
        ("import math\nx = (1 +\n\nThis sentence is not code.", "code prose"),
        (
            "Ağaçlar (devam)\n\n• bir\n• iki\n  devam\n\nprint(1)\n\nAccuracy: 0.78",
            "heading prose prose code output",
        ),
    ],
)
def test_plain_text_is_told_apart_by_shape(text, kinds):
    assert [region.kind for region in read_regions(Lines(text))] == kinds.split()


@pytest.mark.parametrize(
    ("code", "chunk", "later", "kind"),
    [
        ('print("w =", w)', "w = [1, 7]", "print(w)", "output"),
        ('print(f"{w = }")', "w = {'a': nan}", "print(w)", "output"),
        ("print(name, sign, w)", "w = (1, -7)\nb = 0.5", "print('w', 2)", "output"),
        ("def show():\n    print('w =', 1)\n\nshow()", "w = 7", "show()", "output"),
        ("print(model)", "Ridge(alpha=3)", "print(2)", "output"),
        ("print(d.keys())", "dict_keys(['a'])", "print(2)", "output"),
        ("print('# rows:', 8)", "# rows: 7", "print(2)", "output"),
        ("print(1)", "w = [1, 7]", "print(w)", "code"),
        ("print(1)", "w = 7", 'print(f"{w}")', "code"),
        ('print("w =", w)', "w = w + 1", "print(2)", "code"),
        ("import random\nprint(1)", "random.seed(3)", "print(2)", "code"),
        ("print(1)", "# Now the weights", "print(2)", "code"),
        ("def show():\n    print('w =', 1)", "w = [1, 7]", "show()", "code"),
    ],
)
def test_output_that_parses_is_told_from_code(code, chunk, later, kind):
    text = f"{code}\n\n{chunk}\n\nThis is the sentence that stands between them.\n\n{later}"
    assert [region.kind for region in read_regions(Lines(text)) if region.text.endswith(chunk)][0] == kind


@pytest.mark.parametrize("fence", ["text", "output", "console", ""])
def test_any_plain_fence_is_output(check_text, fence):
    assert check_text(markdown("print(1)", "2", fence))["counts_by_kind"]["output"]["wrong"] == 1


@pytest.mark.parametrize(
    ("name", "content", "status", "line", "message"),
    [
        ("a.md", markdown("x = 1\n1 / 0", "1"), 1, 5, "raised ZeroDivisionError"),
        ("a.md", markdown("x = 1\nprint(x", "1"), 1, 5, "does not parse"),
        ("a.txt", "Ders\n\nfor x in range(3)\n    print(x)\n\n0", 1, 3, "does not parse"),
        ("a.md", markdown("import os; os._exit(3)", "1"), 1, 4, "ended the interpreter (exit status 3)"),
        ("a.md", markdown("while True: print('x' * 999)", "1"), 1, 4, "printed more than the limit"),
        ("a.md", markdown("input()", "1"), 1, 4, "EOFError"),
        ("a.md", markdown("print(1); print(2)", "1"), 1, 8, "written nothing, the code prints '2'"),
        ("a.md", "Only prose.", 1, None, "nothing was compared"),
        ("a.md", " \n", 2, None, "the file is empty"),
        ("a.md", "Ağaç".encode("cp1254"), 2, None, "save the file as UTF-8"),
        ("a.md", "x" * 1_000_001, 2, None, "longer than the limit"),
        ("a.ipynb", "{", 2, None, "not a notebook"),
        ("a.pdf", "x", 2, None, "a lesson is a .txt"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_goes_wrong_is_named(check_text, name, content, status, line, message):
    result = check_text(content, name=name)
    (error,) = result["error"]
    assert (result["status"], error["line"]) == (status, line)
    assert message in error["message"] and message in result["out"]


def test_a_missing_file_does_not_stop_the_others(cli, tmp_path):
    (tmp_path / "a.md").write_text(markdown("print(1)", "1"), encoding="utf-8")
    called = cli("check", "gone.md", "a.md")
    assert (called.status, called.err) == (2, "lessonproof: gone.md: No such file or directory\n")
    assert "a.md: ok" in called.out


def test_each_lesson_runs_once_and_a_readme_is_skipped(cli, tmp_path):
    code = "open('runs', 'a').write('x')\nprint(1)"
    (tmp_path / "a.md").write_text(markdown(code, "1"), encoding="utf-8")
    (tmp_path / "b.txt").write_text(f"Ders\n\n{code}\n\n1\n")
    (tmp_path / "README.md").write_text("Notes.")
    called = cli("check", ".", "--json", "out.json")
    assert (called.status, (tmp_path / "runs").read_text()) == (0, "xx")
    assert "README.md: skipped" in called.out
    assert len(json.loads((tmp_path / "out.json").read_bytes())["lessons"]) == 2


def test_a_locale_without_utf8_changes_nothing(tmp_path):
    (tmp_path / "a.txt").write_text(PLAIN.replace("0.7778", "0.7779"), encoding="utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    ran = subprocess.run(
        [sys.executable, "-m", "lessonproof", "check", "a.txt"],
        cwd=tmp_path,
        env=ascii_only,
        capture_output=True,
    )
    assert (ran.returncode, ran.stderr, ran.stdout.count(b": error: ")) == (1, b"", 1)


def test_lessons_are_pytest_items_on_request(tmp_path):
    for name, output in (("right.md", "1"), ("stale.md", "2")):
        (tmp_path / name).write_text(markdown("print(1)", output), encoding="utf-8")
    (tmp_path / "README.md").write_text("```python\n1 / 0\n```")
    (tmp_path / "test_own.py").write_text("# %%\ndef test_it(): pass")
    ran = subprocess.run(
        [sys.executable, "-m", "pytest", "--check-lessons"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "1 failed, 2 passed" in ran.stdout and "written 2, computed 1" in ran.stdout


@pytest.mark.parametrize(
    ("name", "content", "verified"),
    [
        ("a.txt", "Ders\n\nprint(1)\n\nÇıktı:\n1\n", 1),
        ("a.txt", "Ders\n\nprint(1)\n\nThe code prints this table:\n\n1\n", 1),
        ("a.txt", 'Ders\n\nprint("Output:")\nprint(1)\n\nOutput:\n1\n', 1),
        ("a.txt", "Ders\n\nprint(1)\n\n1\n\nÖzet:\n• kısa\n• öz\n", 1),
        ("a.md", "```python\n1 + 1\n```\n```\n2\n```", 1),
        ("a.md", "```python\nprint(2)\nrange(3)\n```\n```\n2\n```", 1),
        (
            "a.md",
            "```pycon\n>>> x = [1,\n...      2]\n>>> x\n[1, 2]\n>>> print('\\n3')\n<BLANKLINE>\n3\n```",
            3,
        ),
        (
            "a.md",
            "```python\nprint(1)\nraise KeyError(2)\n```\n```\n1\nTraceback (most recent call last):\n"
            '  File "a.py", line 2\nKeyError: 2\n```\n```python\nprint(3)\n```\n```\n3\n```',
            2,
        ),
    ],
    ids=["label", "lead-in", "printed label", "list", "value", "no value", "prompts", "traceback"],
)
def test_output_as_authors_show_it(check_text, name, content, verified):
    result = check_text(content, name=name)
    assert (result["findings"], result["counts"]["verified"]) == ([], verified)


def test_prompts_are_fixed_in_place(check_text, tmp_path):
    lesson = "```pycon\n>>> 1 + 1\n{}\n>>> print('a\\n\\nb')\n{}>>> x = 1\n```\n"
    assert check_text(lesson.format(3, ""), "--fix")["ok"]
    assert (tmp_path / "lesson.md").read_text() == lesson.format(2, "a\n<BLANKLINE>\nb\n")


def test_a_formula_after_silent_code_is_not_its_output(check_text):
    result = check_text(markdown("print(1)", "1") + "```python\nx = 1\n```\nSo:\n```\ny = 2 x\n```", "--fix")
    assert result["ok"] and "not compared" in result["warning"][-1]["message"]


def test_a_printed_sentence_is_output_in_plain_text(check_text):
    text = 'Ders\n\nprint(f"We kept {3} of the rows for the test.")\n\nWe kept 4 of the rows for the test.\n'
    assert check_text(text, name="a.txt")["counts"]["wrong"] == 1


def test_output_that_was_not_compared_is_said(check_text):
    (warning,) = check_text(markdown("print(0.7778)", "0.7778") + "\n```output\n5\n```")["warning"]
    assert "not compared" in warning["message"]


def test_a_lesson_that_stores_no_output_has_its_prose_held_against_the_run(check_text):
    result = check_text("```{python}\nround(7 / 9, 4)\n```\n\nThe score is 0.7778.", name="a.qmd")
    assert (result["findings"], result["counts"]["traced"]) == ([], 1)


def test_the_report_speaks_turkish_and_its_json_english(check_text):
    result = check_text(markdown("print(1)", "2"), "--lang", "tr")
    assert "hata: '2' satırı: yazılan 2, hesaplanan 1" in result["out"] and "BAŞARISIZ" in result["out"]
    assert result["error"][0]["message"] == "row '2': written 2, computed 1"
