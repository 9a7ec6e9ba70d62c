"""What programs were written against, and what users stored, as of each release. These lists only grow."""

import importlib
import json
import shutil

import pytest

from catalogue import HERE
from lessonproof.cli import build_parser

STORED = HERE / "stored/format-1"
FLAGS = {
    "verify": "--pack --strict",
    "check": "--pack --lang --timeout --ledger --strict --fix --diff --jobs --json --html "
    "--course --since --watch --skip-others",
    "review": "--answers --yes --since --lang --python",
    "adopt": "--lang --timeout --force --update --pack",
    "start": "--lang --pack --course --assignment --part",
    "grade": "--seed --part --lang --timeout --confinement --pack --verbose --json "
    "--class --out --jobs --gradebook --column --scheduler --course --assignment --keep-grades",
    "gradescope": "--seed --lang --pack --course --assignment --part",
    "seeds": "--pack --count --jobs --html --seed-name --lang --timeout",
    "docs": "--pack --course",
}
NAMES = {
    "lessonproof.kit": "Cases Failure Text Watched as_list as_number brief expect fail field near quick "
    "Between UNSURE OutsideContract",
    "lessonproof.spec.files": "read_toml",
    "lessonproof.cli": "main",
    "lessonproof.plugin": "pytest_load_initial_conftests",
}
STATES = {"verified", "wrong", "errata", "carried", "traced", "unchecked"}


@pytest.mark.parametrize("command", FLAGS)
def test_commands_keep_their_flags(command, capsys):
    with pytest.raises(SystemExit) as stop:
        build_parser().parse_args([command, "--help"])
    assert stop.value.code == 0
    assert set(FLAGS[command].split()) <= set(capsys.readouterr().out.split())


@pytest.mark.parametrize("module", NAMES)
def test_import_paths_keep_their_names(module):
    assert set(NAMES[module].split()) <= set(vars(importlib.import_module(module)))


@pytest.mark.parametrize(("ledger", "state"), [("ledger.toml", "verified"), ("draft.toml", "traced")])
def test_a_ledger_opens_and_the_results_of_check_keep_their_keys(cli, tmp_path, ledger, state):
    (tmp_path / "knn.md").write_bytes((STORED / "knn.md").read_bytes().replace(b"0.0119", b"0.0120"))
    assert cli("check", "knn.md", "--ledger", STORED / ledger, "--json", "out.json").status == 1
    results = json.loads((tmp_path / "out.json").read_bytes())
    (lesson,) = results["lessons"]
    assert results["schema"] == 1 and set(lesson) >= {"path", "ok", "ledger", "counts", "findings"}
    assert set(lesson["counts"]) == STATES and lesson["counts_by_kind"]["numerals"][state] == 9
    assert set(lesson["counts_by_kind"]) == {"output", "numerals", "words", "claims"}
    (error,) = (finding for finding in lesson["findings"] if finding["severity"] == "error")
    assert set(error) >= {"severity", "line", "cell", "rule", "message"} and error["line"] == 75


def test_a_pack_opens_and_the_results_of_grade_keep_their_keys(cli, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(STORED / "packs")
    assert cli("verify", "--pack", "released_course").status == 0
    (tmp_path / "right.py").write_text("def outcomes(n):\n    return 2**n\n")
    assert cli("grade", "right.py", "--pack", "released_course", "--json", "out.json").status == 0
    results = json.loads((tmp_path / "out.json").read_bytes())
    (grade,) = results["submissions"]
    assert results["schema"] == 1 and "seed" in results and grade["score"] == grade["max_score"] == 100
    assert set(grade) >= {"id", "checks", "notes", "information", "output", "confinement", "protections"}
    keys = {"id", "rule", "part", "status", "message", "name", "points", "max_points"}
    assert set(grade["checks"][0]) >= keys


def test_a_class_run_goes_on_from_its_stored_state(cli, tmp_path):
    shutil.copytree(STORED / "state", tmp_path / "grades/state")
    (tmp_path / "class").mkdir()
    (tmp_path / "class/ayşe.py").write_text("def decide(p):\n    return int(p > 0.5)\n")
    assert cli("grade", "--class", "class", "--part", "data", "--jobs", "1").status == 0
    results = json.loads((tmp_path / "grades/results.json").read_bytes())
    assert (results["seed"], results["submissions"][0]["score"]) == (7, 3)
    assert (tmp_path / "grades/grades.csv").read_text("utf-8").startswith('"id","lms_id","score","max_score"')


def test_a_kit_of_format_1_grades_as_it_did(cli, tmp_path):
    shutil.copytree(STORED / "kit", tmp_path, dirs_exist_ok=True)
    assert "submission: 2/2" in cli("grade").out
    (tmp_path / "submission.py").write_text(
        (STORED / "kit/submission.py").read_text().replace(".sum()", ".max()")
    )
    assert "submission: 0/2" in cli("grade").out
