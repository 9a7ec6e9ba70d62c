"""The pages, written by the commands from awkward inputs, and a browser to open them in."""

import os
import shutil
from functools import cache
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from catalogue import PLAIN, with_mistake
from lessonproof.cli import main

HERE = Path(__file__).parent
LONG = "Çağlayangiller" * 5
STUDENTS = {
    f"Ayşe {LONG}": with_mistake("table-readings-truncated") + "print('<img src=x>' + 'ğ' * 300)\n",
    "Işıl Şen": PLAIN,
    "Bozuk": f"def {'f' * 200}(:\n",
}
COURSE = "format = 1\n" + "".join(
    f'[[rule]]\nid = "DO{number}"\nstatement = "-"\nholds = "lesson.seeds == [0]"\n'
    for number in range(100, 114)
)
GRADING = ["--part", "data", "--seed", 7]
SCREENS = {
    "phone": {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
}


def write_pages(folder, language):
    """Each kind of page, by name."""

    def run(*arguments):
        return main([*map(str, arguments), "--lang", language])

    lesson = shutil.copy(HERE / f"lesson-{language}.md", folder / f"{LONG}.md")
    assert run("seeds", lesson, "--count", 2, "--html", folder / "seeds.html") == 0
    stale = lesson.read_text("utf-8").replace("SEED = 1", "SEED = 2")
    lesson.write_text(stale, "utf-8")
    assert run("check", lesson, "--diff", "--html", folder / "lesson.html") == 1
    assert run("check", lesson, "--fix", "--html", folder / "fixed.html") == 1

    (folder / "course").mkdir()
    (folder / "course/course.toml").write_text(COURSE)
    for seed, name in enumerate(["a", LONG]):
        (folder / f"course/{name}.md").write_text(
            f"```python\nSEED = {seed}\nprint(7)\n```\n\n```text\n7\n```\n"
        )
    assert run("check", folder / "course", "--html", folder / "folder.html") == 1

    (folder / "class").mkdir()
    for name, source in STUDENTS.items():
        (folder / "class" / f"{name}.py").write_text(source, "utf-8")
    (folder / "class" / f"{LONG}.pdf").touch()
    grading = ["grade", "--class", folder / "class", "--out", folder / "out", *GRADING]
    assert run(*grading) == 0
    marks = f"id,item,points,comment\nIşıl Şen,total,17.5,<b>{LONG}\n"
    (folder / "marks.csv").write_text(marks, "utf-8")
    assert run(*grading, "--marks", folder / "marks.csv") == 0
    return {
        "lesson": folder / "lesson.html",
        "fixed": folder / "fixed.html",
        "folder": folder / "folder.html",
        "seeds": folder / "seeds.html",
        "class": folder / "out/index.html",
        "feedback": next(folder.glob("out/feedback/ay*")),
        "marked": next(folder.glob("out/feedback/isil*")),
        "broken file": next(folder.glob("out/feedback/bozuk*")),
        "submission": folder / f"class/Ayşe {LONG}.py",
    }


@pytest.fixture(scope="session")
def pages_in(tmp_path_factory):
    return cache(lambda language: write_pages(tmp_path_factory.mktemp(language), language))


@pytest.fixture
def language():
    """Unless a test names its own."""
    return "tr"


@pytest.fixture
def pages(pages_in, language):
    return pages_in(language)


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert path, "these tests need chromium on PATH, or its path in CHROMIUM"
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield chromium
        chromium.close()


@pytest.fixture(scope="session", params=SCREENS)
def tab(request, browser):
    return browser.new_page(**SCREENS[request.param])


@pytest.fixture
def visit(tab, pages):
    """Opens a page. Its test fails if the page logs anything, or asks for anything but a page."""
    complaints = []

    def on_request(request):
        if request.resource_type != "document" or not request.url.startswith("file:"):
            complaints.append(request.url)

    def open_page(name):
        tab.goto(pages[name].as_uri())
        return tab

    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(error),
        "request": on_request,
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert complaints == []
