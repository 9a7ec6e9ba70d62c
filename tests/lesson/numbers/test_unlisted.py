"""Prose with no ledger, through the command: fixing, what is left for a person, git, folders and watching."""

import random
import subprocess
import sys
import threading

from catalogue import edited

LESSON = """# Coins

We toss with seed 7.

```python
import random
seed = 7
random.seed(seed)
heads = sum(random.random() < 0.5 for _ in range(700))
print(f"heads {heads}, share {heads / 700:.3f}")
```

```text
heads HEADS, share SHARE
```

We see HEADS heads, a share of SHARE.
"""
TWINS = """```python
a, b = 0.625, 0.625
print("first", a)
print("second", b)
```

```text
first 0.625
second 0.625
```

It comes to 0.625 in the end.
"""
MOVED = ("0.625, 0.625", "0.625, 0.875")


def coins(seed):
    chance = random.Random(seed)
    heads = sum(chance.random() < 0.5 for _ in range(700))
    text = LESSON.replace("seed 7", f"seed {seed}").replace("seed = 7", f"seed = {seed}")
    return text.replace("HEADS", str(heads)).replace("SHARE", f"{heads / 700:.3f}")


def printing(value, prose):
    return f"```python\nprint('recall', {value})\n```\n\n```text\nrecall {value}\n```\n\n{prose}\n"


def git(folder, *commands):
    for command in commands:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *identity, *command.split()], cwd=folder, check=True, capture_output=True)


def test_a_new_seed_is_followed_by_the_prose_and_by_its_own_mention(check_text, tmp_path):
    stale = edited(coins(7), ("seed = 7", "seed = 12"))
    assert [error["line"] for error in check_text(stale)["error"]] == [3, 14, 14, 17, 17]
    assert check_text(stale, "--fix")["status"] == 0
    assert (tmp_path / "lesson.md").read_text() == coins(12)
    assert [path.name for path in tmp_path.glob("*.toml")] == []


def test_a_seed_that_did_not_print_the_output_is_left(check_text, tmp_path):
    check_text(edited(coins(7), ("seed = 7", "seed = 12"), ("with seed 7", "with seed 9")), "--fix")
    assert "with seed 9." in (tmp_path / "lesson.md").read_text()


def test_what_is_left_for_a_person_fails_until_it_is_changed(cli, check_text, tmp_path):
    lesson = tmp_path / "lesson.md"
    result = check_text(edited(TWINS, MOVED), "--fix")
    assert result["status"] == 1 and "0.625 [first]; or 0.875 [second]" in result["out"]
    assert "second 0.875\n```\n\nIt comes to 0.625" in lesson.read_text()
    assert cli("check", "lesson.md", "--fix").status == 1
    assert check_text(edited(lesson.read_text(), ("It comes", "So it comes")))["status"] == 1
    assert check_text(edited(lesson.read_text(), ("to 0.625", "to 0.875")), "--fix")["findings"] == []
    assert not (tmp_path / "lesson.md.pending.toml").exists()


def test_a_number_can_be_marked_as_no_result(check_text, tmp_path):
    lesson = printing(
        0.625, "Others report a recall of 0.625<!-- no result -->, and 0.629 <!-- sonuç değil -->."
    )
    assert check_text(lesson.replace("', 0.625", "', 0.875"), "--fix")["findings"] == []
    assert "recall of 0.625<" in (tmp_path / "lesson.md").read_text()


def test_prose_after_a_crash_or_under_unsteady_output_is_left(check_text):
    crashed = check_text("```python\n1 / 0\n```\n\n" + printing(0.625, "The recall is 0.629."))
    assert (len(crashed["error"]), crashed["warning"]) == (1, [])
    unsteady = printing(0.625, "The recall is 0.625.").replace(
        "print('recall', 0.625)", "import os\nprint('recall', os.getpid() / 7)"
    )
    assert "is stale" not in check_text(unsteady)["out"]


def test_since_takes_the_old_figures_from_git_and_only_once(cli, tmp_path):
    def lesson(first, second, prose):
        output = f"first {first}\nsecond {second}"
        code = f"print('first', {first * 8} / 8)\nprint('second', {second * 8} / 8)"
        return f"```python\n{code}\n```\n\n```text\n{output}\n```\n\n{prose}\n"

    (tmp_path / "old.md").write_text(lesson(0.625, 0.875, "It is 0.625 here.\n\nThere it is 0.875."))
    git(tmp_path, "init", "add .", "commit -m old")
    (tmp_path / "old.md").write_text(lesson(0.875, 1.125, "It is 0.625 here.\n\nThere it is 0.875."))
    assert cli("check", "old.md").status == 0
    assert "knows no revision" in cli("check", "old.md", "--since", "nowhere").err
    for _ in range(2):
        assert cli("check", "old.md", "--since", "HEAD", "--fix").status == 0
        assert (tmp_path / "old.md").read_text().endswith("It is 0.875 here.\n\nThere it is 1.125.\n")


def test_since_follows_a_renamed_lesson(cli, tmp_path):
    filler = "Some words that stay.\n\n" * 20
    (tmp_path / "old.md").write_text(filler + printing(0.625, "The recall is 0.625."))
    git(tmp_path, "init", "add .")
    assert cli("check", "old.md", "--since", "HEAD").status == 0
    git(tmp_path, "commit -m old", "mv old.md new.md")
    (tmp_path / "new.md").write_text(filler + printing(0.875, "The recall is 0.625."))
    assert "0.625 is stale: it is now 0.875" in cli("check", "new.md", "--since", "HEAD").out


def test_a_lesson_follows_another_of_its_folder(cli, tmp_path):
    (tmp_path / "one.md").write_text(printing(0.625, "").replace("', 0.625", "', 0.875"))
    (tmp_path / "two.md").write_text(printing(0.125, "The previous lesson had a recall of 0.625."))
    assert "warning" not in cli("check", "two.md").out
    assert cli("check", ".", "--fix").status == 0
    assert (tmp_path / "two.md").read_text().endswith("a recall of 0.875.\n")


def test_a_ledger_that_has_lost_its_lesson_is_reported(cli, tmp_path):
    (tmp_path / "new.md").write_text(printing(0.625, ""))
    (tmp_path / "old.ledger.toml").write_text("")
    called = cli("check", ".", "--html", "page.html")
    assert called.status == 1 and "old.ledger.toml: error: its lesson is gone" in called.out
    assert "old.ledger.toml has no lesson" in cli("check", "new.md").out


def test_a_hook_passes_over_files_that_are_no_lessons(cli, tmp_path):
    (tmp_path / "README.md").write_text("# Only words\n")
    assert cli("check", "README.md").status != 0
    assert cli("check", "--skip-others", "README.md").status == 0


def test_watch_runs_the_code_only_when_it_has_changed(tmp_path):
    lesson, runs = tmp_path / "lesson.md", tmp_path / "runs.log"
    lesson.write_text(
        printing(0.625, "The recall is 0.625.").replace("print(", "open('runs.log', 'a').write('.')\nprint(")
    )
    command = [sys.executable, "-m", "lessonproof", "check", "--watch", "--lang", "en", "lesson.md"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as watcher:
        deadline = threading.Timer(60, watcher.kill)
        deadline.start()

        def wait_for(words):
            assert any(words in line for line in watcher.stdout)

        try:
            wait_for("Watching")
            lesson.write_text(edited(lesson.read_text(), ("is 0.625", "is 0.629")))
            wait_for("0.629 has no source")
            assert runs.read_text() == "."
            lesson.write_text(edited(lesson.read_text(), ("', 0.625", "', 0.875")))
            wait_for("computed 0.875")
        finally:
            deadline.cancel()
            watcher.terminate()
