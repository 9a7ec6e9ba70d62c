"""Starting a ledger, extending it, and opening those of format 1."""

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


def test_adopt_lists_every_number_and_only_suggests(cli, check_text, ledger, tmp_path):
    assert "metindeki 2 sayının" in cli("adopt", "lesson.md", "--lang", "tr").out
    adopted = tomllib.loads(ledger.read_text("utf-8"))
    assert (adopted["format"], adopted["language"], adopted["complete"]) == (3, "en", True)
    assert adopted["sentence"][0]["numbers"] == [{"says": "197", "maybe": ['printed("hits")']}]
    # With the output fresh, only the suggestion tells that the number is stale.
    result = check_text(edited(LESSON, ("3, 197", "3, 140"), ("hits 197", "hits 140")), "--fix")
    assert [one["choices"][0]["text"] for one in result["questions"]] == ["140"]
    assert "There are 197 hits" in (tmp_path / "lesson.md").read_text()


def test_a_draft_of_format_1_becomes_a_suggestion(check_text, ledger, tmp_path):
    ledger.write_text("draft = true\n" + OWN)
    assert check_text(LESSON)["counts_by_kind"]["numerals"]["traced"] == 1
    assert check_text(edited(LESSON, ("3, 197", "3, 199")), "--fix")["status"] == 1
    assert "There are 197 hits" in (tmp_path / "lesson.md").read_text()
    migrated = tomllib.loads(ledger.read_text())
    assert (migrated["format"], migrated["complete"], "draft" in migrated) == (3, True, False)
    assert (
        migrated["paragraph"][0]["numbers"][0]["maybe"][0] == "hits" and "# And these." in ledger.read_text()
    )


def test_a_pending_file_of_format_1_moves_into_the_ledger(check_text, ledger, tmp_path):
    pending = tmp_path / "lesson.md.pending.toml"
    question = (
        'says = "197"\nsentence = "there are # hits"\nseverity = "error"\nwhy = { en = "a", tr = "b" }\n'
    )
    pending.write_text(f"format = 1\n[[question]]\n{question}")
    for options in ((), ("--fix",), ()):
        assert [one["says"] for one in check_text(LESSON, *options)["questions"]] == ["197"]
    assert ledger.exists() and not pending.exists()


def test_update_adds_suggestions_and_keeps_what_a_person_wrote(cli, check_text, ledger):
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


def test_a_figure_that_is_known_by_its_place_is_written_only_while_its_label_stays(
    check_text, ledger, tmp_path
):
    lesson = "```python\nprint('caught', 28, 'lost', 13)\n```\n```\ncaught 28 lost 13\n```\nWe caught 28.\n"
    ledger.write_text(
        'output = [{ id = "o", numbers = [{ says = "28", defines = "caught" }, { says = "13" }] }]\n'
        'paragraph = [{ id = "p", numbers = [{ says = "28", is = "caught" }] }]\n'
    )
    assert check_text(edited(lesson, ("28, 'lost', 13", "31, 'lost', 12")), "--fix")["ok"]
    fixed = (tmp_path / "lesson.md").read_text()
    assert not check_text(edited(fixed, ("'caught', 31, 'lost', 12", "'lost', 12, 'caught', 31")), "--fix")[
        "ok"
    ]
    assert (tmp_path / "lesson.md").read_text().endswith("We caught 31.\n")


def test_a_partial_ledger_of_format_1_need_not_list_every_number(check_text, ledger):
    ledger.write_text("partial = true\n" + OWN)
    assert check_text(LESSON + "\nWe have 252 rows.\n")["findings"] == []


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
    assert copy["pack"] == "m27" and copy["claim"] and copy["sentence"][-1]["numbers"][0]["says"] == "252"
