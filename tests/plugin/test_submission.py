"""`pytest --submission`, from a folder that is not ours."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from catalogue import with_mistake


@pytest.fixture
def run_pytest(tmp_path):
    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "pytest", *arguments], cwd=tmp_path, capture_output=True, text=True
        )

    return run


def test_it_agrees_with_grade_whatever_the_folder_configures(cli, run_pytest, tmp_path):
    (tmp_path / "x.py").write_text(with_mistake("prior-smoothed"), encoding="utf-8")
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = -k top_hits\nfilterwarnings = error\n")
    (tmp_path / "conftest.py").write_text("def pytest_collection_modifyitems(items):\n    items.clear()\n")
    (tmp_path / "test_own.py").write_text("def test_own(): pass\n")
    options = ["--seed", "5", "--part", "naive_bayes"]
    ran = run_pytest("--submission=x.py", "--junitxml=junit.xml", *options)
    graded = cli("grade", "x.py", "--json", "grade.json", *options)
    assert (ran.returncode, graded.status) == (1, 1)
    assert graded.out.splitlines()[-1] in ran.stdout
    checks = json.loads((tmp_path / "grade.json").read_bytes())["submissions"][0]["checks"]
    cases = list(ElementTree.parse(tmp_path / "junit.xml").iter("testcase"))
    assert [case.get("name") for case in cases] == [f"{check['rule']}-{check['id']}" for check in checks]
    for case, check in zip(cases, checks):
        problem = next((child for child in case if child.tag in ("failure", "skipped")), None)
        assert (problem is None) == (check["status"] == "passed")
        assert problem is None or check["message"].splitlines()[-1] in problem.text


def test_k_and_x_work_and_what_did_not_run_earns_nothing(run_pytest, tmp_path):
    (tmp_path / "x.py").write_text(with_mistake("decide-half-is-positive"), encoding="utf-8")
    ran = run_pytest("--submission", "x.py", "-k", "make_rng or DO12", "-x", "-n", "2", "--seed", "4")
    assert "1 failed, 2 passed" in ran.stdout and "x: 4/100 (data 4/7), --seed 4" in ran.stdout
    assert "no such file" in run_pytest("--submission=gone.py").stderr


def test_without_the_flag_nothing_changes(run_pytest, tmp_path):
    options = "".join(f"    parser.addoption('{flag}')\n" for flag in ("--seed", "--submission", "--lang"))
    (tmp_path / "conftest.py").write_text(f"def pytest_addoption(parser):\n{options}")
    (tmp_path / "lesson.md").write_text("```python\nprint(1)\n```\n```\n2\n```\n")
    (tmp_path / "test_own.py").write_text(
        "import sys\ndef test_own():\n"
        "    assert [m for m in sys.modules if m.startswith(('lessonproof.', "
        "'m27'))] == ['lessonproof.plugin']\n"
    )
    assert "= 1 passed in" in run_pytest("--seed", "3").stdout


def test_a_project_keeps_its_own_submission_option(run_pytest, tmp_path):
    (tmp_path / "tests").mkdir()
    hook = "def pytest_addoption(parser):\n    parser.addoption(\n        '--submission')\n"
    (tmp_path / "tests/conftest.py").write_text(hook)
    (tmp_path / "tests/test_own.py").write_text(
        "def test_own(pytestconfig):\n    assert pytestconfig.getoption('submission') == 'x'\n"
    )
    assert "= 1 passed in" in run_pytest("--submission=x").stdout
