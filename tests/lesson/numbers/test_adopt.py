"""Drafting a ledger, extending it, and what a ledger leaves to the ties."""

import tomllib

import pytest

from catalogue import edited

LESSON = """# Hits

```python
import math
depth, hits, rows, huge = 3, 197, 252, math.factorial(200)
print("depth", depth, "hits", hits, "rows", rows)
```

```text
depth 3 hits 197 rows 252
```

There are 197 hits. Reading this takes 3 minutes.
"""
OWN = """# My own words.
variables = { hits = "hits" }  # And these.

[[paragraph]]
id = "mine"
numbers = [{ says = "197", is = "hits" }, { says = "3", result = false }]
"""


@pytest.fixture
def ledger(tmp_path):
    (tmp_path / "lesson.md").write_text(LESSON)
    return tmp_path / "lesson.ledger.toml"


def test_a_draft_names_its_pack_and_binds_no_chance_match(cli, ledger):
    assert "2 sayının 1 tanesi" in cli("adopt", "lesson.md", "--lang", "tr").out
    drafted = tomllib.loads(ledger.read_text("utf-8"))
    assert drafted["pack"] == "m27"
    assert drafted["paragraph"][0]["numbers"] == [{"says": "197", "is": "hits"}, {"says": "3"}]


def test_a_chance_binding_of_a_draft_rewrites_nothing(check_text, ledger, tmp_path):
    ledger.write_text(
        "draft = true\n"
        + edited(OWN, ("result = false", 'is = "depth"'), ("{ hits", '{ depth = "depth", hits'))
    )
    assert check_text(edited(LESSON, ("= 3, 197", "= 5, 199")), "--fix")["status"] == 1
    assert (tmp_path / "lesson.md").read_text().endswith("199 hits. Reading this takes 3 minutes.\n")


def test_update_adds_drafts_and_keeps_what_a_person_wrote(cli, check_text, ledger):
    ledger.write_text(OWN)
    longer = edited(LESSON, ("197 hits.", "197 hits in 252 rows.")) + "\nSo 78.2% of the rows are hits.\n"
    assert len(check_text(longer)["error"]) == 2
    assert "2 of 2" in cli("adopt", "lesson.md", "--update").out
    updated = ledger.read_text()
    assert all(
        kept in updated for kept in ("# My own words.", "# And these.", '{ says = "3", result = false }')
    )
    result = check_text(longer)
    assert result["findings"] == []
    assert [result["counts_by_kind"]["numerals"][state] for state in ("verified", "traced")] == [1, 2]
    assert "lists every number" in cli("adopt", "lesson.md", "--update").out and ledger.read_text() == updated


def test_update_does_not_take_down_a_wrong_number(cli, check_text, ledger):
    ledger.write_text(OWN)
    check_text(edited(LESSON, ("197 hits", "179 hits")))
    cli("adopt", "lesson.md", "--update")
    assert ledger.read_text() == OWN


def test_printed_figures_are_found_when_all_of_them_change(cli, check_text, tmp_path):
    lesson = "```python\nprint('caught', 27 + 1, 'lost', 12 + 1, 'left', 31 + 1)\n```\n"
    lesson += "```\ncaught 28 lost 13 left 32\n```\nWe caught 28 and lost 13.\n"
    check_text(lesson)
    cli("adopt", "lesson.md")
    assert check_text(edited(lesson, ("31 +", "40 +"), ("12 +", "31 +"), ("27 +", "12 +")), "--fix")["ok"]
    assert (tmp_path / "lesson.md").read_text().endswith("We caught 13 and lost 32.\n")


def test_a_partial_ledger_leaves_other_numbers_to_the_ties(check_text, ledger, tmp_path):
    ledger.write_text("partial = true\n" + OWN)
    assert check_text(edited(LESSON + "\nWe have 252 rows.\n", ("197, 252", "197, 263")), "--fix")["ok"]
    assert (tmp_path / "lesson.md").read_text().endswith("We have 263 rows.\n")


def test_a_corrected_erratum_closes(check_text, ledger):
    erratum = 'says = "179", is = "hits", erratum = { en = "A slip.", tr = "Sürçme." }'
    claim = '[[claim]]\nid = "all"\nkind = "erratum"\nwording = ["never misses"]\nholds = "hits == 252"\n'
    statement = 'statement = { en = "It hits all.", tr = "Hepsini bulur." }\n'
    ledger.write_text(edited(OWN, ('says = "197", is = "hits"', erratum)) + claim + statement, "utf-8")
    assert len(check_text(edited(LESSON, ("197 hits.", "179 hits: it never\nmisses.")))["warning"]) == 2
    assert check_text(LESSON)["findings"] == []


def test_update_copies_an_installed_ledger(cli, lessons, tmp_path):
    text = (lessons / "naive-bayes.md").read_text("utf-8")
    (tmp_path / "lesson.md").write_text(text + "\nSınamada 252 satır var.\n", "utf-8")
    assert cli("adopt", "lesson.md", "--update").status == 0
    copy = tomllib.loads((tmp_path / "lesson.ledger.toml").read_text("utf-8"))
    assert copy["pack"] == "m27" and copy["claim"] and copy["paragraph"][-1]["numbers"][0]["says"] == "252"
