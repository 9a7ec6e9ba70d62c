"""Prose with no ledger, through the command: the old figures from git, folders and watching."""

import json
import subprocess
import sys
import threading

import pytest

from catalogue import edited


def printing(value, prose):
    return f"```python\nprint('recall', {value})\n```\n\n```text\nrecall {value}\n```\n\n{prose}\n"


def git(folder, *commands):
    for command in commands:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *identity, *command.split()], cwd=folder, check=True, capture_output=True)


def test_prose_after_a_crash_or_under_unsteady_output_is_left(check_text):
    crashed = check_text("```python\n1 / 0\n```\n\n" + printing(0.625, "The recall is 0.629."))
    assert (len(crashed["error"]), crashed["warning"]) == (1, [])
    unsteady = printing(0.625, "The recall is 0.625.").replace(
        "print('recall', 0.625)", "import os\nprint('recall', os.getpid() / 7)"
    )
    assert "may be stale" not in check_text(unsteady)["out"]


@pytest.mark.parametrize("source", ['printed("recall")', 'variable("recall")'])
def test_a_random_figure_is_not_written_into_a_lesson_that_stores_no_output(check_text, tmp_path, source):
    def lesson(seeding):
        code = f"import random\n{seeding}\nrecall = random.random()\nprint(f'recall {{recall:.9f}}')"
        return f"```python\n{code}\n```\n\nThe recall is 0.134364244.\n"

    numbers = f"[{{says = '0.134364244', is = '{source}'}}]"
    (tmp_path / "lesson.ledger.toml").write_text(
        f"format = 3\n[[sentence]]\ntext = 'The recall is 0.134364244.'\nnumbers = {numbers}\n"
    )
    assert check_text(lesson("random.seed(1)"), "--fix")["ok"]
    assert check_text(lesson("random.seed(2)"), "--fix")["ok"]
    assert "0.956034272" in (tmp_path / "lesson.md").read_text()
    unseeded = lesson("random.seed()").replace("0.134364244", "0.956034272")
    (error,) = check_text(unseeded, "--fix")["error"]
    assert "give it a seed" in error["message"] and (tmp_path / "lesson.md").read_text() == unseeded


def test_an_unstored_figure_that_agrees_with_its_first_repeat_by_chance_is_not_written(check_text, tmp_path):
    def lesson(seeding, heads):
        # Each repeat has the next hash seed, which stands in here for the luck of a toss.
        code = f"import os, random\n{seeding}\nheads = {heads}\nprint('heads', heads + int(random.random()))"
        return f"```python\n{code}\n```\n\nWe got 41 heads.\n"

    numbers = "[{says = '41', is = 'printed(\"heads\")'}]"
    (tmp_path / "lesson.ledger.toml").write_text(
        f"format = 3\n[[sentence]]\ntext = 'We got 41 heads.'\nnumbers = {numbers}\n"
    )
    luck = "{} + int(os.environ['PYTHONHASHSEED']) // 2"
    assert check_text(lesson("random.seed(1)", luck.format(41)), "--fix")["ok"]
    unseeded = lesson("random.seed()", luck.format(47))
    (error,) = check_text(unseeded, "--fix")["error"]
    assert "give it a seed" in error["message"] and (tmp_path / "lesson.md").read_text() == unseeded


def test_prose_may_quote_a_constant_of_code_that_a_crash_kept_from_running(check_text):
    lesson = (
        "```python\nprint(1)\n```\n\nWe use a threshold of 0.35.\n\n```python\n1 / 0\nthreshold = 0.35\n```\n"
    )
    assert [one["kind"] for one in check_text(lesson)["error"]] == ["crash"]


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
    assert "empty revision" in cli("check", "old.md", "--since", "").err
    assert cli("check", "old.md", "--since", "0" * 40).status == 0
    assert cli("check", "old.md", "--since", "HEAD").status == 1
    for _ in range(2):
        assert cli("review", "old.md", "--since", "HEAD", "--yes").status == 0
        assert (tmp_path / "old.md").read_text().endswith("It is 0.875 here.\n\nThere it is 1.125.\n")


def test_since_follows_a_renamed_lesson(cli, tmp_path):
    filler = "Some words that stay.\n\n" * 20
    (tmp_path / "old.md").write_text(filler + printing(0.625, "The recall is 0.625."))
    git(tmp_path, "init", "add .")
    assert cli("check", "old.md", "--since", "HEAD").status == 0
    git(tmp_path, "commit -m old", "mv old.md new.md")
    (tmp_path / "new.md").write_text(filler + printing(0.875, "The recall is 0.625."))
    assert "0.625 may be stale: 0.875 [recall]" in cli("check", "new.md", "--since", "HEAD").out


def test_a_lesson_follows_another_of_its_folder(cli, tmp_path):
    (tmp_path / "one.md").write_text(printing(0.625, "").replace("', 0.625", "', 0.875"))
    (tmp_path / "two.md").write_text(printing(0.125, "The previous lesson had a recall of 0.625."))
    assert "warning" not in cli("check", "two.md").out
    assert cli("check", ".", "--fix").status == 1
    cli("check", "two.md", "--json", "out.json")
    (question,) = json.loads((tmp_path / "out.json").read_text())["lessons"][0]["questions"]
    (tmp_path / "answers.json").write_text(json.dumps({question["id"]: "0.875"}))
    assert cli("review", "two.md", "--answers", "answers.json").status == 0
    (tmp_path / "one.md").write_text(printing(0.875, "").replace("', 0.875", "', 0.375"))
    assert cli("check", ".", "--fix").status == 0
    assert (tmp_path / "two.md").read_text().endswith("a recall of 0.375.\n")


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
