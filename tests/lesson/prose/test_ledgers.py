"""Ledgers: binding prose, fixing it, adopting a lesson, and observing the rules."""

import re

import pytest

from catalogue import edited

TURKISH = """# Ders

```python
hits, rows = 197, 252
print(hits, rows)
```

```text
197 252
```

Doğruluk 0,7817’dir. Kümede 252 satır var; altı abone fark eder.

Yanlış sayısı 55'tir.

On dokuz kat ucuz bir yol var.
"""
LEDGER = """
language = "tr"
variables = { hits = "hits", rows = "rows" }
carried = { ratio = 19 }
paragraph = [
  { id = "a", numbers = [
    { says = "0,7817", is = "hits / rows" }, { says = "252", is = "rows" }, { word = 6, is = "hits - 191" },
  ] },
  { id = "b", numbers = [{ says = "55", is = "rows - hits" }] },
  { id = "c", numbers = [{ word = 19, of = "kat", is = "carried.ratio" }] },
]
"""


@pytest.fixture
def turkish(check_text, tmp_path):
    (tmp_path / "lesson.ledger.toml").write_text(LEDGER, encoding="utf-8")
    return lambda *edits, options=(): check_text(edited(TURKISH, *edits), *options)


def test_every_number_ends_in_a_state(turkish):
    assert turkish()["counts"] == {
        "verified": 6,
        "wrong": 0,
        "errata": 0,
        "carried": 1,
        "traced": 0,
        "unchecked": 0,
    }


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("0,7817", "0,7818", 12, "written 0,7818, computed 0,7817 (hits / rows = 197 / 252 = 0.781746)"),
        ("0,7817", "1", 12, "written 1, computed 0,7817"),
        ("55'tir", "252'dir", 14, "written 252, computed 55"),
        ("altı", "yedi", 12, "written yedi, computed 6"),
        ("On dokuz", "On sekiz", 16, "written On sekiz, computed 19"),
        ("On dokuz", "Bir", 16, "written Bir, computed 19"),
        ("55'tir.", "55'tir, oranı 0,2.", 14, "0,2 is bound to nothing"),
        ("0,7817’dir", "$0{,}7818$", 12, "written 0{,}7818, computed 0{,}7817"),
    ],
)
def test_a_changed_number_fails_at_its_line(turkish, old, new, line, message):
    (error,) = turkish((old, new))["error"]
    assert error["line"] == line and error["message"].startswith(message)


def test_swapped_numbers_fail(turkish):
    assert not turkish(("0,7817’dir. Kümede 252", "252’dir, kümede 0,7817"))["ok"]


@pytest.mark.parametrize(
    "edits",
    [
        [("Yanlış sayısı 55'tir.\n\n", ""), ("# Ders\n", "# Ders\n\nYanlış sayısı 55'tir.\n")],
        [("On dokuz kat", "On\ndokuz\nkat"), ("Kümede 252", "Kümede\n252")],
        [("Doğruluk 0,7817’dir.", "Bir de şu var: iki model için başarı 0,78 çıktı.")],
        [("’dir. Kümede", "’dir.\n\nKümede")],
        [("eder.\n\nYanlış", "eder. Yanlış")],
        [("Doğruluk 0,7817’dir. ", ""), ("fark eder.", "fark eder. Doğruluk 0,7817’dir.")],
        [("; altı abone fark eder", ""), ("Yanlış sayısı 55'tir.\n\n", "")],
        [("# Ders", "# 3.1 Ders"), ("55'tir.", "55'tir (Şekil 2, Tablo 4). Python 3.12 ile de öyle.")],
    ],
    ids=["moved", "re-wrapped", "reworded", "split", "merged", "sentence moved", "deleted", "labels"],
)
def test_an_edit_that_changes_no_number_raises_no_error(turkish, edits):
    result = turkish(*edits)
    assert (result["error"], result["counts"]["unchecked"]) == ([], 0)


def test_swapped_number_words_fail(check_text, tmp_path):
    (tmp_path / "lesson.ledger.toml").write_text(
        'paragraph = [{ id = "a", numbers = [{ word = 6, of = "rows", is = "6" }, '
        '{ says = "5", is = "5" }, { word = 7, of = "rows", is = "7" }] }]'
    )
    lesson = "```python\nprint(5)\n```\n```\n5\n```\nIt gains {} rows at 5 and loses {} rows."
    assert check_text(lesson.format("six", "seven"))["ok"]
    assert len(check_text(lesson.format("seven", "six"))["error"]) == 2


def test_a_new_paragraph_does_not_inherit_the_sources_of_a_deleted_one(turkish, tmp_path):
    assert not turkish(("Yanlış sayısı 55'tir.", "Ders 90 dakika sürer."), options=["--fix"])["ok"]
    assert "Ders 90 dakika" in (tmp_path / "lesson.md").read_text("utf-8")


def test_a_later_block_may_reuse_a_name(turkish):
    result = turkish(("On dokuz", "```python\nhits = 0\n```\n\nOn dokuz"))
    assert result["ok"] and [note["line"] for note in result["note"]] == [17]


def test_a_small_value_is_not_fixed_to_zero(turkish):
    result = turkish(("197, 252\n", "0.001, 252\n"))
    assert "written 0,7817, computed 0,000004 " in result["out"]


def test_fix_rewrites_numerals_words_and_suffixes(turkish, tmp_path):
    change = ("hits, rows = 197", "hits, rows = 199")
    shown = turkish(change, options=["--fix", "--diff"])
    assert "+Yanlış sayısı 53'tür." in shown["out"]
    assert (tmp_path / "lesson.md").read_text(encoding="utf-8") == edited(TURKISH, change)

    result = turkish(change, options=["--fix"])
    words = ("0,7817", "0,7897"), ("55'tir", "53'tür"), ("altı", "sekiz")
    fixed = edited(TURKISH, change, ("197 252", "199 252"), *words)
    assert (tmp_path / "lesson.md").read_text(encoding="utf-8") == fixed
    assert result["status"] == 0


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        ('"rows - hits"', '"rows - hit"', 2, "paragraph[1].numbers[0].is: unknown name `hit`"),
        ('"rows - hits"', '""', 2, "paragraph[1].numbers[0].is: `` cannot be computed"),
        ('"rows - hits"', '"10 ** 400 / 3"', 2, "too large for a float"),
        pytest.param('"rows - hits"', f'"{"-" * 2000}1"', 2, "cannot be computed", id="too deep"),
        ('id = "b"', 'id = "b", colour = 1', 2, "unknown key `colour`"),
        ('language = "tr"', "format = 4", 2, "format: 4 is not allowed"),
        ('rows = "rows"', 'rows = "ROWS"', 1, "the lesson does not define ROWS"),
    ],
)
def test_a_bad_ledger_is_named(check_text, tmp_path, old, new, status, message):
    (tmp_path / "other.toml").write_text(edited(LEDGER, (old, new)), encoding="utf-8")
    result = check_text(TURKISH, "--ledger", "other.toml")
    assert result["status"] == status and message in result["out"]


def test_the_example_is_adopted_again_and_then_guarded(cli, check_text, example, tmp_path):
    assert check_text(example)["findings"] == []
    assert "already there" in cli("adopt", "lesson.md").err
    (tmp_path / "lesson.ledger.toml").unlink()
    assert cli("adopt", "lesson.md").status == 0
    drafted = check_text(example)
    assert drafted["ok"] and drafted["counts_by_kind"]["numerals"]["traced"] >= 8
    changed = check_text(edited(example, ("0.0119", "0.0120"), ("756 for", "252 for")))
    assert changed["counts"]["wrong"] == len(changed["error"]) == 2


@pytest.mark.parametrize(
    ("edits", "rule"),
    [
        ([("SEED = 20260218", "SEED = 7")], "DO9"),
        ([("pstdev(r[c] for r in train)", "pstdev(r[c] for r in table)")], "DO10"),
        (
            [
                (
                    "train, validation, test =",
                    "top = max(r['oynaklik'] for r in table)\ntrain, validation, test =",
                ),
                ("in train)) for", "in train) * top) for"),
            ],
            "DO10",
        ),
        ([("share > 0.5", "share >= 0.5")], "DO12"),
        (
            [
                ("labels_by_distance(validation)", "labels_by_distance(test)"),
                ("near_validation, validation)", "near_validation, test)"),
            ],
            "DO14",
        ),
    ],
    ids=["seed", "scaled from all rows", "a leak before the split", "threshold", "chosen on test"],
)
def test_a_broken_rule_fails_though_the_output_is_fresh(check_text, example, edits, rule):
    result = check_text(edited(example, *edits), "--fix")
    assert {error["rule"] for error in result["error"]} - {None} == {rule}


def test_a_section_may_build_the_table_again(check_text, example):
    code = example[example.index("```python") : example.index("One neighbour")]
    assert check_text(edited(example, ("## The test", f"{code}## The test")))["findings"] == []
    leak = edited(code, ("pstdev(r[c] for r in train)", "pstdev(r[c] for r in table)"))
    result = check_text(edited(example, ("## The test", f"{leak}## The test")))
    assert {error["rule"] for error in result["error"]} - {None} == {"DO10"}


def test_the_page_marks_each_number_and_keeps_text_as_text(turkish, tmp_path):
    turkish(("55'tir.", "56'dır <script>alert()</script>"), options=["--html", "page.html"])
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert re.search(r'class="n wrong"[^>]*rows - hits = 252 - 197 = 55[^>]*>56<', page)
    assert "<script" not in page and "src=" not in page


def test_the_reference_does_not_vouch_for_a_lesson_on_other_sets(check_text, example, tmp_path):
    result = check_text(example.replace("SEED = 20260218", "SEED = 12"), "--fix")
    assert [one["rule"] for one in result["error"] if one["kind"] != "question"] == ["DO9"]
    assert "0.0119 above the baseline of 0.7579" in (tmp_path / "lesson.md").read_text()
    firsts = {one["says"]: one["choices"][0]["text"] for one in result["questions"]}
    assert (firsts["0.7579"], firsts["0.0119"]) == ("0.7520", "0.0236")
