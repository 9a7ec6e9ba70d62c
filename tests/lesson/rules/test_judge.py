"""A folder of lessons with no ledgers, held to the manual's four rules."""

import contextlib
import io
import json
import re
from pathlib import Path

import pytest

from catalogue import HERE
from lessonproof.cli import main

COURSE = (HERE.parent / "docs/examples/rules/course.toml").read_text("utf-8")
CLEAN = """\
# Rain

- R1. The seed is 4711.

```python
import random
START = 4711
rng = random.Random(START)
days = [{"cloud": rng.random(), "rain": rng.random() < 0.5} for _ in range(200)]
train, valid, test = days[:120], days[120:160], days[160:]
usual = sum(day["cloud"] for day in train) / 120
def decide(score):
    return int(score > 0.5)
right = sum(decide(day["cloud"] - usual + 0.5) == day["rain"] for day in test)
print(right <= 50)
```

```text
True
```
"""
BROKEN = {
    "R1": (("START = 4711", "START = 99"), 7, "expected [4711], found [99]"),
    "R2": (("160", "150"), 10, "expected [120, 40, 40], found [120, 30, 50]"),
    "R3": (("score > 0.5", "score >= 0.5"), 13, "expected 0, found 1"),
    "R4": (("in train) / 120", "in days) / 200"), 11, "`usual` learns from the test set"),
}
MORE = """
[[rule]]
id = "R5"
statement = "No lesson has this name."
holds = "decied(0.5) == 0"
[[rule]]
id = "R6"
statement = "The first lesson has a wrong call."
holds = "decide() == 0"
lessons = ["clean.md"]
"""


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "course.toml").write_text(COURSE + MORE)
    (folder / "clean.md").write_text(CLEAN)
    for rule, (edit, _, _) in BROKEN.items():
        (folder / f"{rule}.md").write_text(CLEAN.replace(*edit))
    with contextlib.redirect_stdout(io.StringIO()) as out:
        reports = ["--json", str(folder / "out.json"), "--html", str(folder / "out.html")]
        main(["check", str(folder), "--fix", "--lang", "en", *reports])
    results = json.loads((folder / "out.json").read_bytes())["lessons"]
    return {Path(one["path"]).stem: one for one in results}, out.getvalue(), folder


def test_the_four_rules_take_under_25_lines():
    assert len(COURSE.splitlines()) < 25 and COURSE in (HERE.parent / "docs/rules.md").read_text("utf-8")


@pytest.mark.parametrize("rule", BROKEN)
def test_each_broken_rule_is_caught_under_its_own_id_at_its_line(checked, rule):
    (error,) = [one for one in checked[0][rule]["findings"] if one["severity"] == "error"]
    _, line, message = BROKEN[rule]
    assert (error["rule"], error["line"]) == (rule, line) and message in error["message"]
    assert [one["id"] for one in checked[0][rule]["rules"] if one["verdict"] == "broken"] == [rule]


def test_a_clean_lesson_holds_and_what_cannot_be_judged_says_why(checked):
    clean = checked[0]["clean"]
    assert clean["ok"] and [one["verdict"] for one in clean["rules"]] == [
        *4 * ["holds"],
        "does not apply",
        "not judged",
    ]
    assert clean["rules"][4]["why"] == "it does not define `decied`"
    assert [one["rule"] for one in clean["findings"] if one["kind"] == "unjudged-rule"] == ["R6"]
    assert checked[0]["R1"]["rules"][5]["why"] == "it is not among the rule's `lessons`"


def test_the_folder_has_a_table_and_a_rule_that_applies_to_no_lesson_is_told_of(checked):
    results, out, _ = checked
    assert [one["rule"] for one in results["course"]["findings"]] == ["R5"]
    (row,) = [line for line in out.splitlines() if "R2.md  " in line]
    assert row.split()[1:5] == ["holds", "broken", "holds", "holds"]


def test_the_rules_of_a_lesson_that_crashes_are_not_judged_wherever_that_is_shown(check_text):
    Path("course.toml").write_text(COURSE + MORE)
    result = check_text(CLEAN.replace("print(", "prin("), "--html", "page.html")
    assert [one["verdict"] for one in result["rules"]] == [*5 * ["not judged"], "does not apply"]
    assert "[R1, R2, R3, R4, R5] not judged: its code did not run to the end" in result["out"]
    assert "[R6] does not apply" in result["out"]
    assert Path("page.html").read_text("utf-8").count(">not judged<") == 5


def test_a_folders_page_states_its_rules_and_a_cross_leads_to_the_line(checked):
    page = (checked[2] / "out.html").read_text("utf-8")
    assert '<b>R1</b> <span lang="en">Every lesson uses the seed 4711.</span>' in page
    stops = re.findall(r'<a href="#(f\d+)" aria-label="(R\d): broken">✗', page)
    assert len(stops) == 4
    assert all(re.search(f'id="{stop}".*\n.*error {rule}:', page) for stop, rule in stops)


def test_docs_keeps_a_page_of_an_earlier_release_that_may_have_been_changed(cli):
    cli("docs", "site")
    pages = [Path("site/en/index.md"), Path("site/en/figures.md")]
    signed = [page.read_text("utf-8") for page in pages]
    unsigned = [text.rpartition("\n<!-- lessonproof docs")[0] for text in signed]
    for page, text in zip(pages, (unsigned[0] + "My own words.\n", unsigned[1])):
        page.write_text(text, "utf-8")
    assert "kept as index.md.old" in cli("docs", "site").out
    assert [page.read_text("utf-8") for page in pages] == signed
    assert [one.read_text("utf-8") for one in Path("site").rglob("*.old*")] == [
        unsigned[0] + "My own words.\n"
    ]


def test_docs_removes_its_own_old_pages_and_touches_no_other(cli):
    Path("course.toml").write_text(COURSE)
    assert cli("docs", "site", "--course", "course.toml").status == 0
    rules = Path("site/en/rules")
    (rules / "mine.md").write_text((rules / "R1.md").read_text("utf-8"), "utf-8")
    (rules / "R3.md").write_text((rules / "R3.md").read_text("utf-8") + "My note.\n", "utf-8")
    Path("course.toml").write_text(COURSE.replace("R3", "K3").replace("R4", "K4"))
    assert cli("docs", "site", "--course", "course.toml").status == 0
    assert sorted(path.stem for path in rules.iterdir()) == ["K3", "K4", "R1", "R2", "R3", "mine"]
    Path("site/tr/index.md").write_text("# Mine\n")
    refused = cli("docs", "site", "--course", "course.toml")
    assert refused.status == 2 and "index.md: this page was written or changed by hand" in refused.err
    assert Path("site/tr/index.md").read_text() == "# Mine\n"


def test_a_fix_leaves_the_statement_of_a_rule(checked):
    assert "The seed is 4711." in (checked[2] / "R1.md").read_text()


def test_a_rules_page_has_its_parameters_its_check_and_its_lessons(checked, cli):
    assert cli("docs", "site", "--course", checked[2] / "course.toml").status == 0
    page = Path("site/en/rules/R1.md").read_text("utf-8")
    assert page.count("Every lesson uses the seed 4711") == 1
    assert all(
        part in page for part in ("| `seed` | `4711` |", "`lesson.seeds == [spec.seed]`", "- `clean.md`")
    )


def test_a_lesson_that_cites_a_rule_of_the_pack_is_held_to_it(check_text):
    text = CLEAN.replace("R1. The seed is 4711.", "This follows DO9, DO10 and DO12.").replace(
        "> 0.5", ">= 0.5"
    )
    verdicts = {one["id"]: one["verdict"] for one in check_text(text)["rules"]}
    assert verdicts == {"DO9": "broken", "DO10": "holds", "DO12": "broken"}


def test_adopt_writes_no_rule_of_the_pack_into_another_course(cli):
    Path("course.toml").write_text("format = 1\n")
    Path("a.md").write_text(CLEAN)
    cli("adopt", "a.md")
    ledger = Path("a.ledger.toml").read_text("utf-8")
    assert "[observe.record]" in ledger and "DO1" not in ledger


def test_the_packs_sizes_are_those_of_its_sets(pack):
    sets = pack.code("figures").sets(pack.parameters["seed"])
    assert [len(sets[part]) for part in ("train", "validation", "test")] == pack.parameters["sizes"]


def test_a_leak_that_a_ledger_names_under_another_rule_breaks_the_courses_too(cli, check_text):
    Path("course.toml").write_text(COURSE)
    Path("lesson.md").write_text(CLEAN)
    cli("adopt", "lesson.md")
    result = check_text(CLEAN.replace(*BROKEN["R4"][0]))
    assert [one["kind"] for one in result["error"]] == ["leak"] and result["rules"][3]["verdict"] == "broken"


def test_a_rule_is_judged_by_the_truth_of_its_value_whatever_its_kind(check_text):
    code = """import numpy as np, pandas as pd, scipy.sparse
from fractions import Fraction
X = np.array([[1, 2], [3, -4]])
table, sparse, none, zero = pd.DataFrame(X), scipy.sparse.csr_matrix(X), set(), Fraction(0)"""
    verdicts = {
        "X >= -4": "holds",
        "table >= -4": "holds",
        "X >= 0": "broken",
        "table >= 0": "broken",
        "table[1] >= 0": "broken",
        "(X >= 0) & (X <= 9)": "broken",
        "table.isna()": "broken",
        "none": "broken",
        "zero": "broken",
        "spec.strict or X >= 0": "broken",
        "sparse > 0": "not judged",
    }
    rules = (f'[[rule]]\nid = "R{n}"\nstatement = "."\nholds = "{one}"\n' for n, one in enumerate(verdicts))
    Path("course.toml").write_text("format = 1\n[parameters]\nstrict = false\n" + "".join(rules))
    found = check_text(f"```python\n{code}\n```\n")["rules"]
    assert dict(zip(verdicts, (one["verdict"] for one in found))) == verdicts


def test_two_rules_that_ask_the_same_each_read_their_own_parameters(check_text):
    own = '[[rule]]\nid = "R1"\nstatement = "."\nholds = "decide(spec.threshold) == 0"\n'
    Path("course.toml").write_text(f'format = 1\nextends = "m27"\n[parameters]\nthreshold = 0.7\n{own}')
    found = check_text("We keep DO12.\n\n```python\ndef decide(p):\n    return int(p > 0.5)\n```\n")["rules"]
    assert {one["id"]: one["verdict"] for one in found} == {"DO12": "holds", "R1": "broken"}
