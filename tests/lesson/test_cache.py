"""The cache saves runs, and changes no result."""

import json
import os
import socket
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from lessonproof.course.loader import Pack
from lessonproof.lesson import cache_keys
from lessonproof.lesson.run.runner import Runner
from lessonproof.system import cache, code_versions

# No edit below changes the output, so only the files and the rules can tell the cache of it.
FILES = {
    "a.md": """\
```python
import helper
rows = [float(line) for line in open("rows.txt")]
cut = len(rows) * 3 // 4
train, test = rows[:cut], rows[cut:]
usual = sum(helper.source(train, rows)) / 30
hits = sum(row > usual for row in test)
print(hits >= 0)
```

```text
True
```
""",
    "helper.py": "def source(train, rows):\n    return train  # Not rows.\n",
    "rows.txt": "".join(f"{n * 37 % 41}.5\n" for n in range(40)),
    "course.toml": """\
format = 1
[[rule]]
id = "R1"
statement = "No leak."
holds = "not lesson.leaks"
[[rule]]
id = "R2"
statement = "The sizes."
holds = "lesson.sizes == [30, 10]"
""",
}
EDITS = {
    "code": ("a.md", "* 3 // 4", "* 4 // 5"),
    "leak in the code": ("a.md", "(train, rows))", "(rows, rows))"),
    "prose": ("a.md", "```python", "Now:\n\n```python"),
    "output": ("a.md", "True", "False"),
    "data": ("rows.txt", "\n37.5\n", "\n37.5\n77.5\n78.5\n79.5\n80.5\n"),
    "helper": ("helper.py", "train  # Not rows.", "rows"),
    "rule": ("course.toml", "== [30, 10]", "== [32, 8]"),
    "rule on leaks": ("course.toml", "lesson.leaks", "lesson.leaks.choosing"),
}


@pytest.fixture
def course(cli, tmp_path, monkeypatch):
    """Gives the cache's folder."""
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    return tmp_path / ".cache/lessonproof"


@pytest.fixture
def checked(cli, monkeypatch):
    """Gives a check's JSON, and how many further runs it made."""
    runs, further = [], Runner.further

    def counted(*arguments):
        runs.append(1)
        return further(*arguments)

    def check(*options):
        runs.clear()
        cli("check", "a.md", "--json", ".out.json", *options)
        return json.loads(Path(".out.json").read_bytes()), len(runs)

    monkeypatch.setattr(Runner, "further", counted)
    return check


def toggle(edit):
    name, old, new = EDITS[edit]
    text = Path(name).read_text()
    Path(name).write_text(text.replace(new, old) if new in text else text.replace(old, new))


@settings(
    max_examples=2,
    deadline=None,
    derandomize=True,
    database=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.sampled_from(sorted(EDITS)), min_size=3, max_size=4))
@example(["helper", "data", "rule", "code"])
def test_after_any_edits_the_results_are_those_of_no_cache(course, checked, edits):
    """Each example goes on from the files and the cache that the last one left."""
    checked()
    for edit in edits:
        toggle(edit)
        assert checked()[0] == checked("--no-cache")[0], edit


@pytest.mark.parametrize("edit", ["helper", "data"])
def test_an_edit_that_the_output_does_not_show_is_seen(course, checked, edit):
    assert checked()[0]["lessons"][0]["ok"]
    toggle(edit)
    assert not checked()[0]["lessons"][0]["ok"]


def test_a_lesson_whose_code_and_data_stand_costs_one_run(course, checked):
    toggle("output")
    toggle("leak in the code")
    assert checked()[1] == 4  # Watched, altered, the control and a repeat.
    toggle("prose")
    toggle("rule")
    os.utime("rows.txt")
    results, runs = checked()
    assert runs == 0 and results == checked("--no-cache")[0]


@pytest.mark.parametrize(
    "code",
    [
        "import time\nstart = time.time()\nprint(f'took {time.time() - start:.9f} s', object())",
        "import random\nopen('out.txt', 'w').write(str(random.random()))\nopen('out.txt').read();",
    ],
    ids=["a duration and an address", "a file that it makes"],
)
def test_what_differs_in_each_run_by_its_nature_is_no_change(course, checked, code):
    Path("a.md").write_text(f"{FILES['a.md']}\n```python\n{code}\n```\n")
    assert checked()[1] and not checked()[1]


def test_data_that_python_does_not_see_being_read_counts_if_the_code_hints_at_it(course, checked):
    Path("a.md").write_text(FILES["a.md"].replace("import helper", "import helper\nkind = '.parquet'"))
    Path("part1.parquet").write_text("old")
    checked()
    Path("notes.tex").write_text("new")
    assert checked()[1] == 0
    Path("part1.parquet").write_text("new")
    assert checked()[1]


def test_data_elsewhere_that_only_a_helper_names_counts(course, checked, tmp_path_factory):
    far = tmp_path_factory.mktemp("far") / "rows.parquet"
    far.write_text("old")
    Path("helper.py").write_text(f"{FILES['helper.py']}DATA = {far.as_posix()!r}\n")
    assert checked()[1] and not checked()[1]
    far.write_text("newer")
    assert checked()[1]


def test_a_variable_that_the_code_names_counts(course, checked, monkeypatch):
    Path("helper.py").write_text("import os\nsource = lambda *sets: sets[int(os.environ['WHICH'])]\n")
    for which, is_ok in (("0", True), ("1", False)):
        monkeypatch.setenv("WHICH", which)
        assert checked()[0]["lessons"][0]["ok"] is is_ok


def test_an_installed_package_that_is_edited_in_place_counts(course, checked, tmp_path_factory, monkeypatch):
    installed = tmp_path_factory.mktemp("environment") / "site-packages/helper.py"
    installed.parent.mkdir()
    Path("helper.py").rename(installed)
    monkeypatch.setenv("PYTHONPATH", str(installed.parent))
    assert checked()[0]["lessons"][0]["ok"] and not checked()[1]
    installed.write_text("def source(train, rows):\n    return rows\n")
    assert not checked()[0]["lessons"][0]["ok"]


def test_a_lesson_that_talks_to_a_server_is_never_taken_from_the_cache(course, checked):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import http.client\nhttp.client.HTTPConnection(*{server.getsockname()}).connect()\n"
        Path("helper.py").write_text(FILES["helper.py"] + code)
        assert checked()[1] and checked()[1]


def test_no_cache_neither_reads_nor_writes(course, checked):
    assert checked("--no-cache")[1] and not course.exists()
    checked()
    assert checked("--no-cache")[1]


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:40], lambda text: b"\xff" + text, lambda text: text.replace(b"[30,10]", b"[20,20]")],
    ids=["cut short", "no JSON", "another value"],
)
def test_a_damaged_entry_is_a_miss(course, checked, damage):
    first = checked()
    (entry,) = course.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert checked() == first


def test_a_cache_that_cannot_be_written_changes_no_result(course, checked):
    course.parent.write_text("a file in the folder's place")
    assert checked() == checked("--no-cache")


def test_a_refused_run_is_not_stored(course, checked):
    Path("a.md").write_text(FILES["a.md"].replace("import helper", "import helper, os\nos.system('exit')"))
    results, _ = checked("--confinement", "none")
    assert "starts another program" in str(results) and not course.exists()


def test_the_entries_that_were_used_last_stay(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_ENTRIES", 2)
    for age, key in enumerate("ab"):
        cache.Cache(tmp_path).put(key, "proof", key)
        os.utime(tmp_path / f"{key}{cache.SUFFIX}", (age, age))
    assert cache.Cache(tmp_path).get("a", "proof", str) == "a"
    (tmp_path / "mine.json").write_text("not an entry")
    cache.Cache(tmp_path).put("c", "proof", "c")
    assert sorted(path.name.partition(".")[0] for path in tmp_path.iterdir()) == ["a", "c", "mine"]


def test_the_references_figures_come_back_as_they_were(pack, tmp_path):
    first, second = (Pack(pack.module, pack.folder) for _ in range(2))
    assert isinstance(first.figures("baseline")["baseline.test"], Fraction) and first.figures("table")
    kept = dict(first.computed)
    first.computed["pairs", pack.parameters["seed"]] = {"pairs.best": (1, 2)}  # JSON has no tuple.
    cache_keys.keep_figures(cache.Cache(tmp_path), first)
    cache_keys.recall_figures(cache.Cache(tmp_path), second)
    assert repr(second.computed) == repr(kept)


def test_a_package_has_another_version_when_what_it_imports_is_edited(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own_pack").mkdir()
    (tmp_path / "own_models").mkdir()
    (tmp_path / "own_pack/__init__.py").write_text("import math, own_models.rates\n")
    found = set()
    for rate in "12":
        (tmp_path / "own_models/rates.py").write_text(f"RATE = {rate}\n")
        found.add(code_versions.package_version.__wrapped__("own_pack", ()))
    assert len(found) == 2


def test_libraries_have_another_version_when_one_is_installed_again(tmp_path):
    (tmp_path / "helpers-0.1.dist-info").mkdir()
    found = set()
    for digest in "ab":
        (tmp_path / "helpers-0.1.dist-info/RECORD").write_text(f"helpers.py,sha256={digest},9\n")
        found.add(code_versions.libraries_version.__wrapped__((str(tmp_path),)))
    assert len(found) == 2
