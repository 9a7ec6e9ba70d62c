"""Installing outside the checkout. These download packages, so they run under `tox -e install` only."""

import json
import os
import re
import subprocess
import sys
import tempfile
import venv
import zipfile

import pytest
import yaml

from catalogue import HERE, grader, with_mistake
from lessonproof.grading.sandbox.account import is_root, unprivileged_user
from lessonproof.system import confinement

downloads = pytest.mark.skipif(
    not os.environ.get("LESSONPROOF_INSTALL"), reason="it downloads; run `tox -e install`"
)


def run(*command, cwd):
    ran = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


@downloads
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_both_commands_work(tmp_path, example, source):
    venv.create(tmp_path / "venv", with_pip=True)
    target = f"git+{HERE.parent.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", HERE.parent, cwd=tmp_path)
        (target,) = tmp_path.glob("*.whl")
    run("venv/bin/pip", "install", target, cwd=tmp_path)
    (tmp_path / "lesson.md").write_text(example)
    assert "171 of 171" in run("venv/bin/lessonproof", "verify", cwd=tmp_path)
    assert "lesson.md: ok" in run("venv/bin/lessonproof", "check", "lesson.md", cwd=tmp_path)


@downloads
def test_a_tool_checks_a_course_in_another_environment_and_python(tmp_path, monkeypatch):
    other = "3.13" if sys.version_info[:2] != (3, 13) else "3.12"
    monkeypatch.setenv("UV_TOOL_DIR", str(tmp_path / "tools"))
    monkeypatch.setenv("UV_TOOL_BIN_DIR", str(tmp_path / "bin"))
    run("uv", "build", "--wheel", "--out-dir", tmp_path, HERE.parent, cwd=tmp_path)
    run("uv", "tool", "install", "--python", sys.executable, *tmp_path.glob("*.whl"), cwd=tmp_path)
    run("uv", "venv", "--python", other, "env", cwd=tmp_path)
    run("uv", "pip", "install", "--python", "env", "ipykernel", cwd=tmp_path)
    (tmp_path / "lesson.md").write_text("```python\nimport zmq\nprint(zmq.REQ)\n```\n```text\n3\n```\n")
    cell = "import importlib.util, sys\nsys.version[:4], importlib.util.find_spec('msgspec')"
    (tmp_path / "kernel.md").write_text(f"```{{code-cell}}\n{cell}\n```\n```text\n('{other}', None)\n```\n")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "env"))
    said = run("bin/lessonproof", "check", "--strict", "lesson.md", "kernel.md", cwd=tmp_path)
    assert said.count(": ok") == 2 and "kernel.md: ok: 0 verified" not in said


@downloads
def test_the_manuals_workflow_runs_on_a_first_a_later_and_a_forced_push(tmp_path, monkeypatch):
    written = re.search(r"(?s)```yaml\n(.*?)```", (HERE.parent / "docs/ci.md").read_text("utf-8"))[1]
    install, check = (
        step["run"] for step in yaml.safe_load(written)["jobs"]["check"]["steps"] if "run" in step
    )
    venv.create(tmp_path / "venv", with_pip=True)
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "venv/bin"), prepend=os.pathsep)
    origin = tmp_path / "origin"
    run("git", "init", "-q", origin, cwd=tmp_path)
    (origin / "requirements.txt").write_text("six\n")
    (origin / "course.toml").write_text("format = 1\n")

    def commit(errors, *options):
        code = f"```python\nprint('errors', {errors})\n```\n\n```text\nerrors {errors}\n```\n"
        (origin / "a.md").write_text(f"{code}\nIt makes 137 errors.\n")
        run("git", "add", ".", cwd=origin)
        run("git", "-c", "user.name=a", "-c", "user.email=a@b.c", "commit", "-qm", "a", *options, cwd=origin)
        return run("git", "rev-parse", "HEAD", cwd=origin).strip()

    def workflow(before, *steps):
        clone = tempfile.mkdtemp(dir=tmp_path)
        run("git", "clone", "-q", origin.as_uri(), clone, cwd=tmp_path)
        variables = os.environ | {"SOURCE": HERE.parent.as_uri(), "BEFORE": before}
        return subprocess.run(["bash", "-ec", "\n".join(steps)], cwd=clone, env=variables).returncode

    first = commit(137)
    assert workflow("0" * 40, install, check) == 0
    commit(482)
    assert workflow(first, check) == 1  # Only the old revision tells that the sentence is stale.
    overwritten = commit(137)
    commit(482, "--amend", "--allow-empty")
    assert workflow(overwritten, check) == 1
    assert workflow("1" * 40, check) == 0  # A commit that the server no longer has.


@pytest.fixture
def autograder(cli, tmp_path):
    """Gradescope's layout, with a submission in it."""
    assert cli("gradescope", "autograder.zip", "--seed", "3").status == 0
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(tmp_path / "source")
        archive.extract("run_autograder", tmp_path)
    (tmp_path / "submission").mkdir()
    (tmp_path / "submission/x.py").write_text(with_mistake("decide-inverted"), encoding="utf-8")

    def results():
        run("bash", "run_autograder", cwd=tmp_path)
        return json.loads((tmp_path / "results/results.json").read_bytes())

    return results


@pytest.mark.skipif(not is_root(), reason="only root can start a process as another user")
@pytest.mark.parametrize("method", ["none", None])
def test_under_root_the_code_runs_as_another_user(method):
    if (user := unprivileged_user(confinement.choose(method))) is None:
        pytest.skip("only root can run this Python")
    source = "import os\nopen('own', 'w')\nprint(os.getuid(), os.getgid(), *os.getgroups())\n"
    with grader(source, confinement=method, user=user) as examiner:
        examiner.outcome("decide")
        assert set(examiner.grade().output.split()) == {"65534"}


def test_a_broken_autograder_still_writes_results(autograder):
    results = autograder()
    assert results["score"] == 0 and "did not finish" in results["output"]


@downloads
def test_the_autograder_installs_and_grades(autograder, tmp_path):
    run("bash", "source/setup.sh", cwd=tmp_path)
    results = autograder()
    assert sum(test["max_score"] for test in results["tests"]) == 100
    assert 50 < results["score"] == sum(test["score"] for test in results["tests"]) < 100
    assert any(test["status"] == "failed" and "DO12" in test["output"] for test in results["tests"])


def test_the_autograder_takes_no_release_candidate_of_python(autograder, tmp_path):
    """Each Python on the PATH says that it is one. `pip` and `uv` are made up, and note what is asked."""
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("python3.13", "python3.12", "python3.11", "python3"):
        (tools / name).write_text(f"#!{sys.executable}\n{CANDIDATE}")
        (tools / name).chmod(0o755)
    (tmp_path / "source/uv/bin").mkdir(parents=True)
    (tmp_path / "source/uv/bin/uv").write_text('#!/bin/sh\necho "$@" >> asked\necho false\n')
    (tmp_path / "source/uv/bin/uv").chmod(0o755)
    subprocess.run(["bash", "source/setup.sh"], cwd=tmp_path, env={"PATH": f"{tools}:{os.defpath}"})
    assert "python install" in (tmp_path / "asked").read_text()


CANDIDATE = """\
import sys
if sys.argv[1] == "-c":
    sys.version_info = (3, 11, 0, "candidate", 1)
    exec(sys.argv[2].replace("ensurepip, ", ""))
"""
