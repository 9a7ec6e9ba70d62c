"""`--out` loses nothing that we did not write, and keeps nothing stale that we did."""

import pytest

from lessonproof.classroom import out_folder
from lessonproof.classroom.out_folder import OutFolder
from lessonproof.system.errors import InputError


def contents(out):
    return {path.name: path.read_bytes() for path in out.iterdir() if path.is_file()}


def test_our_stale_file_goes_and_the_instructors_stay(tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    OutFolder(tmp_path).publish({"kept": b"1", "stale": b"1", "edited": b"1"}, seed=1)
    (tmp_path / "edited").write_bytes(b"by hand")
    OutFolder(tmp_path).publish({"kept": b"2"}, seed=1)
    assert contents(tmp_path) == {"notes.txt": b"mine", "kept": b"2", "edited": b"by hand"}


@pytest.mark.parametrize(("ours", "cause"), [({}, "is not lessonproof's"), ({"b": b"1"}, "has changed")])
def test_nothing_is_written_if_a_file_is_in_the_way(tmp_path, ours, cause):
    OutFolder(tmp_path).publish(ours, seed=1)
    (tmp_path / "b").write_bytes(b"by hand")
    with pytest.raises(InputError, match=cause):
        OutFolder(tmp_path).publish({"a": b"2", "b": b"2"}, seed=1)
    assert contents(tmp_path) == {"b": b"by hand"}


def test_an_interrupted_run_still_knows_its_files(tmp_path, monkeypatch):
    def until_b(path, content, write=out_folder.write_atomically):
        if path.name == "b":
            raise KeyboardInterrupt
        write(path, content)

    OutFolder(tmp_path).publish({"a": b"1", "b": b"1"}, seed=1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(out_folder, "write_atomically", until_b)
        OutFolder(tmp_path).publish({"a": b"2", "b": b"2"}, seed=1)
    OutFolder(tmp_path).publish({"a": b"3", "b": b"3"}, seed=1)
    assert contents(tmp_path) == {"a": b"3", "b": b"3"}


def test_a_state_that_lists_no_files_owns_the_usual_names(tmp_path):
    (tmp_path / "state").mkdir()
    (tmp_path / "state/run.json").write_text('{"schema": 1, "seed": 7}')
    for name in ("grades.csv", "gradebook.csv", "mine.csv"):
        (tmp_path / name).write_bytes(b"old")
    OutFolder(tmp_path).publish({"grades.csv": b"new"}, seed=7)
    assert contents(tmp_path) == {"grades.csv": b"new", "mine.csv": b"old"}
