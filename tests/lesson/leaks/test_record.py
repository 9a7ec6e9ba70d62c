"""The record of what depends on each held-out set, from `adopt` to `check`."""

import json

import pytest

from lessonproof.cli import main
from lessonproof.course.observe import Record
from lessonproof.lesson.leaks.dependence_record import updated

LESSON = """\
```python
import random
rng = random.Random(1)
table = []
for _ in range(90):
    row = {"x": rng.choice([0, rng.random(), rng.random()]), "y": rng.randrange(2)}
    table.append(row)
train, test = table[:60], table[60:]
mean = sum(one["x"] for one in train) / 60
def hits(rows, cut):
    return sum((one["x"] - mean > cut) == one["y"] for one in rows)
cut = 0
result = hits(test, cut)
print(result)
```

```text
15
```
"""
WHOLE = ("for one in train", "for one in table")
CHOICE = "max([-9, 0, 9], key=lambda value: hits(test, value))"


@pytest.fixture(scope="module")
def ledger(tmp_path_factory):
    path = tmp_path_factory.mktemp("adopted") / "lesson.md"
    path.write_text(LESSON)
    assert main(["adopt", str(path)]) == 0
    return path.with_suffix(".ledger.toml").read_text("utf-8")


@pytest.fixture
def edited(ledger, tmp_path, check_text):
    """Fixes the edited lesson, and gives what is left."""
    (tmp_path / "lesson.ledger.toml").write_text(ledger, "utf-8")
    return lambda old, new: check_text(LESSON.replace(old, new), "--fix")


@pytest.mark.parametrize(
    ("edit", "line", "rule"),
    [
        (("cut = 0", f"cut = {CHOICE}"), 12, "DO14"),
        (("cut = 0", "cut = max([0], key=lambda value: hits(test, value))"), 12, "DO14"),
        (("result = hits(test, cut)", f"best = {CHOICE}\nresult = hits(test, best)"), 13, "DO14"),
        (
            ("train, test =", "s = sum(r['x'] for r in table)\nfor r in table: r['x'] /= s\ntrain, test ="),
            8,
            "DO10",
        ),
    ],
    ids=["a choice", "a choice that does not move", "a choice under a new name", "before the split"],
)
def test_a_leak_is_an_error_at_its_line(edited, edit, line, rule):
    assert [(error["line"], error["rule"]) for error in edited(*edit)["error"]] == [(line, rule)]


def test_neither_fix_nor_update_clears_a_leak(edited, cli, ledger, tmp_path):
    (error,) = edited(*WHOLE)["error"]
    assert error["line"] == 9 and "`mean` learns from the test set" in error["message"]
    called = cli("adopt", "lesson.md", "--update")
    assert called.status == 1 and "mend the leak first" in called.out
    assert (tmp_path / "lesson.ledger.toml").read_text("utf-8") == ledger


def test_a_new_result_is_only_noted_until_it_is_recorded(edited, cli):
    result = edited("print(result)", "ones = sum(one['y'] for one in test)\nprint(result)")
    assert result["ok"] and "`ones`" in result["note"][0]["message"]
    assert cli("adopt", "lesson.md", "--update").status == 0
    assert "`ones`" not in cli("check", "lesson.md").out


@pytest.mark.parametrize(
    "edit",
    [
        ("train, test = table[:60], table[60:]", "train, test = table[30:], table[:30]"),
        ("train, test =", "table.sort(key=lambda one: one['y'])\ntrain, test ="),
        ("print(result)", "print(result)\nmean = sum(one['x'] for one in table) / 90"),
    ],
    ids=["other rows are held out", "the split looks at the labels", "a last fit on all rows"],
)
def test_a_harmless_edit_is_not_blamed(edited, edit):
    assert edited(*edit)["error"] == []


def test_what_an_unaltered_run_also_moves_is_not_blamed(edited):
    result = edited("/ 60", "/ 60 + random.Random().random() / 1e9")
    assert result["ok"] and "`mean` differs from run to run" in result["warning"][0]["message"]


def test_adopt_warns_of_a_leak_that_is_there_before_the_split(cli, tmp_path):
    leak = "s = sum(r['x'] for r in table)\nfor r in table: r['x'] *= s\ntrain, test ="
    (tmp_path / "a.md").write_text(LESSON.replace("train, test =", leak))
    assert "a.md:8: warning: `s` learns from the test set" in cli("adopt", "a.md").out
    assert '"s"' not in (tmp_path / "a.ledger.toml").read_text("utf-8")


def test_a_fit_is_found_under_a_magic_and_may_be_meant(check_text):
    cells = [
        "class D:\n"
        "    def fit(self, X, y):\n        self.mean = sum(x for x, in X) / len(X)\n        return self\n"
        "    def score(self, X, y):\n        return sum(x - self.mean for x, in X)\n"
        "X = [[n] for n in range(40)]\nX_test = X[20:]",
        "\n%%time\nm = D()\nm.fit(X, X)\nm.score(X_test, X_test);",
        "D().fit(X, X).score(X_test, X_test);  # lessonproof: leak",
    ]
    notebook = {
        "cells": [{"cell_type": "code", "source": cell, "outputs": [], "metadata": {}} for cell in cells],
        "metadata": {},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    (warning,) = check_text(json.dumps(notebook), name="a.ipynb")["warning"]
    assert (warning["cell"], warning["line"]) == (2, 4) and warning["kind"] == "leak"


def test_sets_that_are_not_found_can_be_named(cli, tmp_path):
    code = LESSON[: LESSON.index("print(result)")].replace("table[:60]", "table[:50]")  # Some are in neither.
    code = code.replace("train", "one_part").replace("test", "other_part")
    (tmp_path / "a.md").write_text(code + "print(1)\n```\n```text\n1\n```\n")
    assert "No held-out set was found" in cli("adopt", "a.md").out
    with (tmp_path / "a.ledger.toml").open("a") as ledger:
        ledger.write('[observe]\nsplits = { train = "one_part", test = "other_part" }\n')
    assert "What depends on it: table" in cli("adopt", "a.md", "--update").out


def test_an_update_holds_a_mended_name_to_its_independence():
    old = Record(["cut"], {"test": ["scale", "gone", "result"]})
    new = Record(["scale"], {"test": ["cut", "result", "more"]})
    assert updated(old, new) == Record(["cut", "scale"], {"test": ["gone", "result", "more"]})


def test_a_renamed_set_is_found_again(edited, cli, tmp_path):
    (error,) = edited("test", "later")["error"]
    assert "run `adopt --update`" in error["message"]
    lesson = tmp_path / "lesson.md"
    assert cli("adopt", lesson, "--update").status == cli("check", lesson).status == 0
