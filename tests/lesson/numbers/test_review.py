"""`review` as an author or a script runs it."""

import json
import os
import sys

import pytest

from catalogue import HERE, edited

LESSON = (HERE.parent / "docs/examples/filter.md").read_text("utf-8")
STALE = edited(LESSON, ("SEED = 7", "SEED = 12"))
TRUE = "The filter makes 54 mistakes, so its accuracy is 86.5%.\nThat is 0.1525 above the baseline of 0.7125."


@pytest.fixture
def terminal(tmp_path):
    pexpect = pytest.importorskip("pexpect")

    def review(steps, *options):
        """Each step is what to wait for, and the keys to press then."""
        command = ["-m", "lessonproof", "review", "lesson.md", *options]
        environment = os.environ | {"LANGUAGE": "en", "TERM": "xterm"}
        child = pexpect.spawn(
            sys.executable,
            command,
            cwd=tmp_path,
            env=environment,
            encoding="utf-8",
            timeout=60,
            dimensions=(40, 200),
        )
        for shown, keys in steps:
            child.expect_exact(shown)
            child.send(keys)
        child.expect(pexpect.EOF)
        return child.wait()

    return review


def test_in_a_terminal_quitting_keeps_the_answers_and_every_key_works(check_text, terminal, tmp_path):
    lesson = tmp_path / "lesson.md"
    lesson.write_text(STALE, "utf-8")
    assert terminal([("(1/", "s"), ("(2/", "\r"), ("(3/", "q")]) == 1
    assert "seed 7," in lesson.read_text() and "54 mistakes, so its accuracy is 86.5%" in lesson.read_text()
    typed = [
        ("elle yaz", "k\r"),
        ("(2/", "e"),
        ("yerine", "accuracy - bass\r"),
        ("bilinmeyen", "\x7feline\r"),
        ("onayla", "\r"),
    ]
    assert terminal(typed, "--lang", "tr") == 0
    assert "seed 7," in lesson.read_text() and TRUE in lesson.read_text()
    assert 'printed("accuracy") - printed("baseline")' in (tmp_path / "lesson.ledger.toml").read_text()
    assert check_text(edited(lesson.read_text(), ("SEED = 12", "SEED = 7")), "--fix")["status"] == 0
    assert lesson.read_text() == LESSON


def test_a_script_answers_by_the_ids_of_the_json(cli, check_text, tmp_path):
    result = check_text(STALE, "--fix")
    assert result["status"] == 1 and "sentences to review: 3" in result["out"]
    question = result["questions"][2]
    assert question | {"id": ""} == {
        "id": "",
        "line": 22,
        "cell": None,
        "says": "87.2",
        "sentence": "The filter makes 51 mistakes, so its accuracy is 87.2%.",
        "choices": question["choices"],
    }
    assert question["choices"][0] == {"text": "86.5", "source": '100 * printed("accuracy")'}
    answers = {one["id"]: one["choices"][0]["text"] for one in result["questions"]}
    before = (tmp_path / "lesson.md").read_text()
    for bad, cause in (
        (answers | {"x": "1"}, "no question has"),
        ({question["id"]: "1\n```"}, "no number"),
        ([], "JSON object"),
    ):
        (tmp_path / "answers.json").write_text(json.dumps(bad))
        called = cli("review", "lesson.md", "--answers", "answers.json")
        assert called.status == 2 and cause in called.err and (tmp_path / "lesson.md").read_text() == before
    (tmp_path / "answers.json").write_text(json.dumps(answers), "utf-8-sig")
    assert cli("review", "lesson.md", "--answers", "answers.json").status == 0
    assert TRUE in (tmp_path / "lesson.md").read_text()


def test_on_a_true_lesson_the_results_are_on_offer_and_a_duration_is_not(check_text):
    offered = [(one["line"], one["says"]) for one in check_text(LESSON)["unconfirmed"]]
    assert (3, "7") in offered and (22, "51") in offered and (23, "7") not in offered


def test_yes_records_nothing_and_no_terminal_is_named(cli, check_text, tmp_path):
    check_text(STALE, "--fix")
    called = cli("review", "lesson.md")
    assert called.status == 2 and "--answers FILE or --yes" in called.err
    assert cli("review", "lesson.md", "--yes").status == 0
    assert TRUE in (tmp_path / "lesson.md").read_text() and not (tmp_path / "lesson.ledger.toml").exists()


def test_a_lesson_that_cannot_be_written_gets_no_ledger(cli, tmp_path):
    (tmp_path / "lesson.md").write_text(STALE)
    (tmp_path / "lesson.md").chmod(0o444)
    assert cli("review", "lesson.md", "--yes").status == 2 and cli("check", "lesson.md", "--fix").status == 1
    assert [path.name for path in tmp_path.iterdir()] == ["lesson.md"]


def test_the_language_of_the_report_is_not_that_of_the_numbers(check_text):
    lesson = "```python\nprint('rows', 2400)\n```\n\n```text\nrows 1150\n```\n\nWe fit it to 1,150 rows.\n"
    result = check_text(lesson, "--lang", "tr")
    assert result["questions"][0]["choices"][0]["text"] == "2,400" and "eskimiş olabilir" in result["out"]
