"""The manual's commands give the output that it shows, and the generated pages are fresh."""

import os
import re
import shutil
import subprocess
import sysconfig
from subprocess import PIPE, STDOUT

import pytest

from catalogue import HERE
from lessonproof.course.course import Course
from lessonproof.language.text import say
from lessonproof.report.spec_pages import spec_pages

ROOT = HERE.parent
CONSOLE = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    path
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if CONSOLE.search(path.read_text("utf-8"))
]


def without_timed_lines(output):
    """A check that takes long says how far it has come, so these lines depend on the machine."""
    line = say("running {path} ({done} of {asked} runs have ended)", path="@", done="@", asked="@")
    for words in (line.en, line.tr):
        output = re.sub("(?m)^" + re.escape(words).replace("@", ".*") + "\n", "", output)
    return output


@pytest.mark.sweep
@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_console_blocks(page, tmp_path):
    for folder in ("docs/examples", "tests/solutions", "tests/packs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    environment = os.environ | {
        "PATH": path,
        "PYTHONUNBUFFERED": "1",
    }  # Both streams, as a terminal has them.
    for step in "".join(CONSOLE.findall(page.read_text("utf-8"))).split("$ ")[1:]:
        command, *shown = step.splitlines()
        ran = subprocess.run(
            command, shell=True, cwd=tmp_path, env=environment, stdout=PIPE, stderr=STDOUT, encoding="utf-8"
        )
        pattern = "".join(
            r"(?:.*\n)*" if line == "..." else re.sub(r"(\\\.){3}$", ".*", re.escape(line)) + r" *\n"
            for line in shown
        )
        assert re.fullmatch(pattern, without_timed_lines(ran.stdout)), f"{command}\n{ran.stdout}"


def test_the_spec_pages_are_fresh(pack):
    folder = ROOT / "docs/spec"
    stored = {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in folder.rglob("*.md")}
    assert stored == spec_pages(Course(pack)), "run `lessonproof docs docs/spec`"


def test_the_homework_page_shows_the_files_that_it_runs_and_they_are_short():
    names = ("course.toml", "checks.py", "secret.py")
    files = [(ROOT / "docs/examples/homework" / name).read_text("utf-8") for name in names]
    assert all(file in (ROOT / "docs/homework.md").read_text("utf-8") for file in files)
    assert "".join(files).count("\n") < 40


def test_the_sidebar_has_every_page():
    pages = {path.relative_to(ROOT / "docs").as_posix() for path in ROOT.glob("docs/**/*.md")}
    listed = re.findall(r'"([^"]+\.md)"', (ROOT / "zensical.toml").read_text("utf-8"))
    assert pages.difference(listed) == set(), "add these to the nav of zensical.toml"
