"""Only the author's own run touches the world, with each method of confinement and with none."""

import contextlib
import http.server
import os
import shutil
import sqlite3
import subprocess
import sys
import threading

import pytest

from lessonproof.lesson.read.formats import read_lesson
from lessonproof.lesson.run import scratch_copy
from lessonproof.lesson.run.runner import Runner
from lessonproof.lesson.run.surroundings import paths_named_in
from lessonproof.system.confinement import METHODS, choose
from lessonproof.system.errors import InputError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")

START = """import ctypes, os, pathlib, random, shutil, sqlite3, subprocess, sys, tempfile
SEED = 4
rng = random.Random(SEED)
table = [{'x': rng.random(), 'y': n % 2} for n in range(40)]
train, test = table[:30], table[30:]
score = round(sum(row['x'] for row in test) * float(open('../data/rate.txt').read()), 3)
def add(path):
    with open(path, 'a') as file:
        file.write(f'{score} ')
    return open(path).read()
"""
# Each leaves in `seen` what it then finds there. WORLD stands for the test's own folder.
WAYS = {
    "own folder": "seen = add('log.txt')",
    "above": "seen = add('../log.txt')",
    "beside": "seen = add(os.path.join(os.pardir, 'data', 'log.txt'))",
    "resolved": "seen = add(pathlib.Path(os.pardir, 'data').resolve() / 'new.txt')",
    "home": "seen = add(os.path.expanduser('~/log.txt'))",
    "link": "seen = add('linked/log.txt') + add('linked.txt')",
    "hard link": "seen = add('twin.txt')",
    "rename": "os.rename(os.path.join(os.pardir, 'move'), '../moved')\nseen = add('../moved/a')\n"
    "os.rename('../moved', os.path.join(os.pardir, 'move'))",
    "sqlite": "db = sqlite3.connect('../runs.db')\ndb.execute('insert into runs values (?)', [score])\n"
    "db.commit()\nseen = db.execute('select * from runs').fetchall()",
    "rmtree": "old = os.path.join(os.pardir, 'old' if SEED == 4 else 'kept')\nshutil.rmtree(old)\n"
    "os.mkdir(old)\nseen = os.listdir(old)",
    "other folder": "os.chdir(os.path.join(os.pardir, 'data'))\nseen = add('log.txt')\nos.chdir('../week')",
    "absolute": "seen = add('WORLD/elsewhere/log.txt')",
    "subprocess": "subprocess.run(f'echo {score} >> ~/shell.txt', shell=True)\n"
    "seen = open(os.path.expanduser('~/shell.txt')).read()",
    "C library": "c = ctypes.CDLL(None)\nfile = c.open(b'../data/native.txt', os.O_WRONLY)\n"
    "c.write(file, b'%f' % score, 8)\nseen = open('../data/native.txt').read()",
}
REFUSED = {"bubblewrap": set(), "landlock": {"absolute"}, "none": {"absolute", "subprocess", "C library"}}


@pytest.fixture(params=METHODS)
def method(request):
    try:
        return choose(request.param)
    except InputError:
        pytest.skip(f"{request.param} does not work here")


def make_world(world):
    shutil.rmtree(world, ignore_errors=True)
    names = "course/log.txt course/week/log.txt course/data/log.txt course/data/native.txt course/old/a/b"
    names += " course/kept/a/b course/move/a home/log.txt home/shell.txt elsewhere/log.txt elsewhere/one.txt"
    for name in [*names.split(), "elsewhere/two.txt", "linked/log.txt"]:
        (world / name).parent.mkdir(parents=True, exist_ok=True)
        (world / name).write_text("old ")
    (world / "course/data/rate.txt").write_text("0.5")
    (world / "course/week/linked").symlink_to("../../linked")
    (world / "course/week/linked.txt").symlink_to(world / "elsewhere/one.txt")
    (world / "course/week/twin.txt").hardlink_to(world / "elsewhere/two.txt")
    with contextlib.closing(sqlite3.connect(world / "course/runs.db")) as db:
        db.execute("create table runs (score)")


@pytest.fixture
def world(tmp_path, monkeypatch):
    folder = tmp_path / "world"
    make_world(folder)
    monkeypatch.setenv("HOME", str(folder / "home"))
    return folder


def contents(world):
    """Apart from the lesson, its ledger and its history."""
    paths = (path for path in world.rglob("*") if ".git" not in path.parts and not path.name.startswith("l."))
    return {str(path.relative_to(world)): path.is_file() and path.read_bytes() for path in paths}


def code_of(world, ways):
    return START + "".join(f"{WAYS[way]}\n" for way in ways).replace("WORLD", str(world))


def lesson_of(world, code):
    path = world / "course/week/l.md"
    path.write_text(f"```python\n{code}\n```\n```text\n1\n```\n")
    return read_lesson(path)


def run_plainly(world, code):
    ran = subprocess.run(
        [sys.executable, "-c", code], cwd=world / "course/week", capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


def test_a_further_run_sees_its_own_writes_and_leaves_none(world, method):
    ways = [way for way in WAYS if way not in REFUSED[method]]
    code = START + "".join(f"{WAYS[way]}\nprint(seen)\n" for way in ways).replace("WORLD", str(world))
    code += "print(os.getcwd(), len(list(pathlib.Path(os.pardir).rglob('b'))))"
    lesson = lesson_of(world, code)
    with contextlib.closing(Runner(confinement=method)) as runner:
        own = runner.own(lesson).ended.result().run
        make_world(world)
        before = contents(world)
        further = runner.repeat(lesson).result()
    assert further.failure is None and further.results[0].text == own.results[0].text
    assert contents(world) == before


@pytest.mark.parametrize(
    ("method", "way"),
    [(method, way) for method in METHODS for way in sorted(REFUSED[method])],
    indirect=["method"],
)
def test_a_run_that_cannot_be_kept_in_its_copy_is_not_made_and_says_why(world, method, way):
    code = code_of(world, [way])
    lesson = lesson_of(world, code)
    with contextlib.closing(Runner(confinement=method)) as runner:
        runner.own(lesson).ended.result()
        before = contents(world)
        further = runner.repeat(lesson, sources=[code.replace("SEED = 4", "SEED = 5")]).result()
    cause = {"absolute": "elsewhere/log.txt", "subprocess": "another program", "C library": "native.txt"}
    assert cause[way] in further.refused["en"] and contents(world) == before


def test_a_program_that_was_kept_from_writing_does_not_pass_for_a_run(world, method):
    code = "import subprocess\nsubprocess.run('cd ..; cd data; echo 1 > log.txt', shell=True)\nprint(1)"
    lesson = lesson_of(world, code)
    with contextlib.closing(Runner(confinement=method)) as runner:
        runner.own(lesson).ended.result()
        (world / "course/data/log.txt").write_text("mine")
        assert runner.repeat(lesson).result().refused
    assert (world / "course/data/log.txt").read_text() == "mine"


def test_a_large_file_is_copied_only_when_it_is_changed(world, method, monkeypatch):
    monkeypatch.setattr(scratch_copy, "MAX_FILE", 1)
    lesson = lesson_of(world, START + "print(os.path.islink('twin.txt'), add('twin.txt')[:3])")
    with contextlib.closing(Runner(confinement=method)) as runner:
        runner.own(lesson).ended.result()
        before = contents(world)
        assert runner.repeat(lesson).result().results[0].text == "True old"
    assert contents(world) == before


def test_a_further_run_downloads_and_uploads_nothing(world, monkeypatch):
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def answer(self):
            requests.append(self.command)
            self.send_response(200)
            self.end_headers()

        do_GET = do_POST = answer

    monkeypatch.setenv("no_proxy", "*")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server, contextlib.closing(Runner()) as runner:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        get = f"import urllib.request\nurllib.request.urlopen('http://127.0.0.1:{server.server_port}')"
        raw = f"import socket\nsocket.create_connection({server.server_address})"
        lesson = lesson_of(world, "print(1)")
        runs = [runner.repeat(lesson, sources=[code]).result() for code in (get, get[:-1] + ", b'x')", raw)]
        server.shutdown()
    assert [bool(run.refused) for run in runs] == [False, True, True] and requests == ["GET"]


def commit_with_another_seed(path):
    text = path.read_text()
    path.write_text(text.replace("SEED = 4", "SEED = 3"))
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
    for command in (["init", "-q"], ["add", path.name], [*identity, "commit", "-qm", "a"]):
        subprocess.run(["git", *command], cwd=path.parent, check=True, env=os.environ | {"GIT_DIR": ".git"})
    path.write_text(text)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("method", "every_way"),
    [*((method, True) for method in METHODS), ("landlock", False), ("none", False)],
    indirect=["method"],
)
def test_each_command_leaves_what_one_plain_run_does(cli, world, method, every_way):
    is_refused = every_way and REFUSED[method]
    code = code_of(world, [way for way in WAYS if every_way or way not in REFUSED[method]])
    code += "print('score', score)"
    printed = run_plainly(world, code)
    after_one_run = contents(world)
    path = world / "course/week/l.md"

    def call(command, shown, *options):
        make_world(world)
        output = f"```text\n{shown}\n```\n" if shown else ""
        fence = "python" if shown else "{code-cell}"
        path.write_text(f"# Rates\n\n```{fence}\n{code}\n```\n{output}\nThe score is {printed.split()[1]}.\n")
        commit_with_another_seed(path)
        called = cli(command, path, "--confinement", method, *options)
        return called.out + called.err

    said = call("check", "score 0.001")
    assert "written 0.001" in said and ("no further run was made" in said) == bool(is_refused)
    assert contents(world) == after_one_run

    call("check", None, "--since", "HEAD")
    assert contents(world) == after_one_run

    assert "l.ledger.toml" in call("adopt", printed)
    assert contents(world) == after_one_run

    said = call("seeds", printed, "--count", "2")
    assert ("no further run was made" if is_refused else "2 other seeds") in said
    assert contents(world) == after_one_run


def test_a_repeat_that_crashes_is_told_of(cli, world):
    lesson = lesson_of(world, "import os\nos.mkdir('../once')\nprint(2)")
    said = cli("check", lesson.path).out
    assert "written 1, computed 2" in said and "was not checked: in a repeat, the code raised" in said


def test_the_words_of_code_that_may_be_paths():
    code = "open('../a/b.csv'); rate = 1 / 2\n!cp ~/x /srv/y > /dev/null\nurl = 'https://a.org/b'"
    assert paths_named_in(f"{code}; '{'ab/' * 999}'") == ["../a/b.csv", "~/x", "/srv/y"]
