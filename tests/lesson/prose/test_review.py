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


def test_the_printed_line_is_shown_and_a_typed_number_is_given_its_place(terminal, tmp_path):
    output = "kept 412, lost 37\\nspare 95"
    stored = "kept 400, lost 31\nspare 90"
    (tmp_path / "lesson.md").write_text(
        f"```python\nprint('{output}')\n```\n\n```text\n{stored}\n```\n\nWe lost 31.\n"
    )
    assert terminal([("kept 412, lost ", ""), ("[37]", "e"), ("should read", "95\r"), ("[95]", "\r")]) == 0
    assert """says = "95", is = 'printed("spare")'""" in (tmp_path / "lesson.ledger.toml").read_text()


def test_a_count_in_words_is_on_offer_on_a_true_lesson(check_text):
    code = "print('model 0.8175, taban 0.7579, fark 0.0595, sinama 252')\nprint('yakalanan', 37)"
    shown = "model 0.8175, taban 0.7579, fark 0.0595, sinama 252\nyakalanan 37"
    prose = "Aradaki fark 0,0595, yani on beş abone. Model otuz yedi şüpheli yakalıyor."
    offered = check_text(f"```python\n{code}\n```\n\n```text\n{shown}\n```\n\n{prose}\n")["unconfirmed"]
    assert [(one["says"], one["choices"][0]["source"]) for one in offered[1:]] == [
        ("on beş", 'printed("fark") * printed("sinama")'),
        ("otuz yedi", 'printed("yakalanan")'),
    ]


def test_a_renamed_lesson_keeps_its_confirmations(cli, check_text, tmp_path):
    answers = {one["id"]: one["choices"][0]["source"] for one in check_text(LESSON)["unconfirmed"]}
    (tmp_path / "answers.json").write_text(json.dumps(answers))
    assert cli("review", "lesson.md", "--answers", "answers.json").status == 0
    (tmp_path / "lesson.md").unlink()
    (warning,) = check_text(LESSON, name="renamed.md")["warning"]
    assert "`--fix` renames it to renamed.ledger.toml" in warning["message"]
    assert check_text(STALE, "--fix", name="renamed.md")["findings"] == []
    assert [path.name for path in tmp_path.glob("*.toml")] == ["renamed.ledger.toml"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lesson.md", STALE + "\n<<<<<<< HEAD\nOurs.\n=======\nTheirs.\n>>>>>>> main\n"),
        (
            "lesson.md",
            edited(STALE, ("SEED = 12", "<<<<<<< HEAD\nSEED = 12\n=======\nSEED = 3\n>>>>>>> main")),
        ),
        ("lesson.ledger.toml", "format = 3\n<<<<<<< HEAD\ncomplete = true\n=======\n>>>>>>> main\n"),
    ],
    ids=["in the prose", "in the code", "in the ledger"],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_merge_conflict_is_named_and_nothing_is_written(cli, tmp_path, name, text, ending):
    (tmp_path / "lesson.md").write_text(STALE)
    (tmp_path / name).write_text(text, newline=ending)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    called = cli("check", "lesson.md", "--fix")
    line = text[: text.index("<<<")].count("\n") + 1
    assert called.status == 2 and f"{name}:{line}: it has merge-conflict markers" in called.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_lesson_may_show_a_conflict_as_an_example(check_text):
    assert check_text(LESSON + "\n```diff\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n```\n")["ok"]


def test_a_questions_id_does_not_depend_on_the_folder(cli, tmp_path):
    for folder in ("one", "other"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "lesson.md").write_text(STALE)
    cli("check", "one", "other", "--json", "out.json")
    one, other = (
        [q["id"] for q in own["questions"]]
        for own in json.loads((tmp_path / "out.json").read_bytes())["lessons"]
    )
    assert one and one == other
    (tmp_path / "answers.json").write_text(json.dumps({one[0]: "12"}))
    assert "several lessons" in cli("review", "one", "other", "--answers", "answers.json").err


COMMENTED = """format = 3

[[sentence]]
text = "Rule #1 scores 0.84." # from the handout
numbers = [
    # to be confirmed
    {says = "0.84", maybe = ['printed("accuracy")']},
]

# about the next table
[carried]
old = 1
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_ledger_keeps_its_comments_when_their_sentence_goes(check_text, tmp_path, newline):
    ledger = tmp_path / "lesson.ledger.toml"
    ledger.write_text(COMMENTED, newline=newline)
    assert check_text(LESSON, "--fix")["ok"]
    lines = list(filter(None, ledger.read_text().splitlines()))
    comments = ["# from the handout", "# to be confirmed", "# about the next table"]
    assert lines == ["format = 3", *comments, "[carried]", "old = 1"]


def test_another_lessons_ledger_is_refused(cli, tmp_path):
    files = {"a.md": STALE, "b.md": "Rule #1 scores 0.84.", "b.ledger.toml": COMMENTED}
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    called = cli("review", "a.md", "--yes", "--ledger", "b.ledger.toml")
    assert called.status == 2 and "another lesson's ledger" in called.err
    assert {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()} == files


@pytest.mark.parametrize("path", [".", "/", ""])
def test_adopt_names_a_path_that_is_no_lesson(cli, path):
    called = cli("adopt", path)
    assert called.status == 2 and "not a regular file" in called.err
