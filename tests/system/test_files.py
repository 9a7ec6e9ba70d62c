"""A file that is written again stays the same file."""

import os
import sys

import pytest

from lessonproof.system import files
from lessonproof.system.errors import InputError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="no owners or modes")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "a.md"
    path.write_text("the old text")
    path.chmod(0o640)
    os.utime(path, (1, 1))
    return path


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("text", ["new", "a much longer new text"])
def test_links_and_mode_stay(old, tmp_path, link, text):
    link(old, tmp_path / "b.md")
    files.write_atomically(tmp_path / "b.md", text)
    assert old.samefile(tmp_path / "b.md") and old.read_text() == text
    assert old.stat().st_mode & 0o777 == 0o640 and old.stat().st_mtime > 1
    assert sorted(os.listdir(tmp_path)) == ["a.md", "b.md"]


@pytest.mark.parametrize("may_give_away", [True, False])
def test_the_owner_stays(old, monkeypatch, may_give_away):
    def refuse(*_):
        raise PermissionError

    if os.geteuid():
        pytest.skip("only root can make a file of someone else's")
    os.chown(old, 1234, 4321)
    if not may_give_away:
        monkeypatch.setattr(os, "chown", refuse)
    files.write_atomically(old, "new")
    assert (old.stat().st_uid, old.stat().st_gid, old.read_text()) == (1234, 4321, "new")


def test_a_write_that_fails_half_way_loses_nothing(old, tmp_path):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    os.link(old, tmp_path / "b.md")
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, limits[1]))
    try:
        with pytest.raises(OSError):
            files.overwrite(old, b"x" * 100)
        with pytest.raises(InputError):
            files.write_atomically(old, "x" * 100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert old.read_text() == "the old text"


def test_an_autograder_replaces_only_an_autograder(cli, tmp_path):
    for other in (
        b"format = 1",
        files.zipped({"ada.py": ""}),
        files.zipped({"run_autograder": "", "setup.sh": ""}),
    ):
        (tmp_path / "target").write_bytes(other)
        called = cli("gradescope", "target")
        assert called.status == 2 and "would overwrite" in called.err
        assert (tmp_path / "target").read_bytes() == other
    assert [cli("gradescope", "new.zip").status for _ in range(2)] == [0, 0]
