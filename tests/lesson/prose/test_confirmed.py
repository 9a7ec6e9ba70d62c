"""What the ledger remembers: confirmed numbers follow the code, and every doubt is a question."""

import re
import subprocess
import tomllib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from authoring import Author
from catalogue import edited

OUTPUT = "errors 51, accuracy 0.8725\nbaseline 0.665"
NEW_OUTPUT = "errors 54, accuracy 0.8650\nbaseline 0.712"
PROSE = "The filter makes 51 errors, so its accuracy is 87.2% in the end.\n\nThe baseline is 0.665."
NEW_PROSE = edited(PROSE, ("51", "54"), ("87.2", "86.5"), ("0.665", "0.712"))
GRID = "k  score\n1  0.712\n5  0.843\n9  0.826"


@pytest.fixture
def author(tmp_path):
    return Author(tmp_path, OUTPUT, PROSE).accepts()


def test_the_ledger_holds_each_sentence_with_its_sources(author):
    first, _ = tomllib.loads(author.ledger.read_text("utf-8"))["sentence"]
    assert all(entry.pop("setting") for entry in first["numbers"])
    assert first == {
        "text": PROSE.partition("\n")[0],
        "numbers": [
            {"says": "51", "is": 'printed("errors")', "in_full": True},
            {"says": "87.2", "is": '100 * printed("accuracy")'},
        ],
    }
    assert author.check().counts("numerals")["verified"] == 3


def test_a_confirmed_number_needs_no_history_and_follows_again_and_again(author):
    assert [one.kind for one in author.reruns(NEW_OUTPUT).check().findings] == ["stale-number"] * 3
    assert author.fix().findings == () and author.prose == NEW_PROSE
    assert author.prints(OUTPUT).fix().findings == () and author.prose == PROSE


@pytest.mark.parametrize(
    "output",
    [
        "baseline 0.712\naccuracy 0.8650, errors 54",
        "errors  baseline  accuracy\n    54     0.712    0.8650",
        "rows 400\nAccuracy: 86.5%\nErrors: 54\nBaseline = 0.712",
    ],
    ids=["reordered", "a table", "respelled"],
)
def test_in_other_code_it_is_found_by_its_labels_and_one_enter_settles_it(author, output):
    assert author.prints(output).asked() and author.prose == PROSE
    assert author.accepts().prose == NEW_PROSE and author.check().ok


@pytest.mark.parametrize(
    "output",
    [
        "errors 54, train accuracy 0.9100\nbaseline 0.712",
        NEW_OUTPUT + "\naccuracy 0.9100",
        "errors 54, accuracy 86.50\nbaseline 0.712",
    ],
    ids=["gone", "two", "another unit"],
)
def test_an_address_in_doubt_is_a_question(author, output):
    assert "87.2" in [written for written, _ in author.prints(output).asked()] and "87.2%" in author.prose


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\n\n".join(reversed(text.split("\n\n"))),
        lambda text: text.replace(" its ", "\nits ").replace("\n\n", " "),
        lambda text: text.replace("The filter", "This filter").replace("so its", "and its"),
    ],
    ids=["moved", "re-wrapped and merged", "retouched"],
)
def test_it_survives_an_edit_of_the_prose(author, change):
    assert author.writes(change(PROSE)).fix().findings == ()
    assert author.prints(NEW_OUTPUT).asked() == [] and author.prose == change(NEW_PROSE)


@pytest.mark.parametrize(
    "prose",
    [
        "A textbook of ours gives 0.665.",
        "The paper's baseline is 0.665.",
        "The baseline is 0.665.\n\nThe baseline is 0.665.",
        "The baseline is 66.5%.",
        "The baseline is 0.8725.",
    ],
    ids=["replaced", "another subject", "copied", "another form", "another figure"],
)
def test_a_sentence_that_may_mean_something_else_is_asked_again(author, prose):
    assert (
        author.writes(prose).reruns(NEW_OUTPUT.replace("0.8650", "0.8725")).asked() and author.prose == prose
    )


def test_a_slip_of_the_finger_is_put_right(author):
    assert author.writes(PROSE.replace("87.2", "78.2")).asked() == [] and author.prose == PROSE


@pytest.mark.parametrize(
    ("prose", "old", "new"),
    [
        ("Ridge (0.642) beats lasso (0.597).", "ridge 0.642, lasso 0.597", "ridge 0.581, lasso 0.604"),
        ("It is 0.038 above the other.", "a 0.912 b 0.874", "a 0.850 b 0.874"),
        ("The best score is 0.843.", GRID, GRID.replace("0.826", "0.851")),
        ("The winner scores 0.843.", GRID, GRID.replace("0.843", "0.818")),
        ("It comes to 0.750 in the end.", "a 0.750, b 0.750", "a 0.700, b 0.800"),
        ("Yanlışlar burada, 45’i sayalım.", "yanlis 45", "yanlis 46"),
        ("Hastalardan 45’i yakalandı.", "yakalanan 45", "yakalanan 46"),
        ("The spread is 14.7 in this round.", "round 1, spread 14.68", "round 1, spread 13.75"),
    ],
    ids=["turned", "the sign", "overtaken", "fallen", "two sources", "two suffixes", "a passive", "a half"],
)
def test_a_sentence_that_may_have_become_false_stays_open(tmp_path, prose, old, new):
    author = Author(tmp_path, old, prose).accepts()
    assert author.prints(new).asked() and author.prose == prose
    assert author.prints(old).asked() and not author.check().ok


def test_an_open_question_outlives_a_second_edit_and_a_rewording(tmp_path):
    author = Author(tmp_path, "recall 0.625", "The recall is 0.625.\n\nThe recall is 0.625.")
    first, second = author.prints("recall 0.875").fix().open_questions
    assert first.id != second.id
    assert [choices[0] for _, choices in author.prints("recall 0.375").asked()] == ["0.375", "0.375"]
    assert len(author.writes("The recall is 0.375.\n\nSo we recall 0.625 of them.").asked()) == 1
    assert author.writes("The recall is 0.375.").fix().ok


def test_answers_by_value(tmp_path):
    prose = "Our recall is 62%. A 2011 paper had a recall of 62%. We lose 19 euros by it."
    author = Author(tmp_path, "recall 0.62", prose).prints("recall 0.71")
    assert author.answers("71", None, "14") == []
    assert author.prose == edited(prose, ("is 62", "is 71"), ("19", "14")) and author.check().ok
    assert [written for written, _ in author.prints("recall 0.55").asked()] == ["14"]
    assert author.prose == edited(prose, ("is 62", "is 55"), ("19", "14"))


def test_the_source_of_a_choice_may_be_given_as_the_answer(tmp_path):
    author = Author(tmp_path, "a 0.750, b 0.750", "It comes to 0.750 in the end.")
    assert author.answers('printed("a") or printed("b")') == []
    assert author.prints("a 0.700, b 0.800").asked()


def test_a_mistyped_address_is_named_after_a_fix_too(author):
    author.ledger.write_text(author.ledger.read_text("utf-8").replace('("baseline")', '("basline")'), "utf-8")
    assert 'no longer gives printed("basline")' in str(author.fix().open_questions[0].why)


def test_a_suffix_in_doubt_is_not_guessed(tmp_path):
    author = Author(tmp_path, "yanlis 45", "Yanlışlar burada, 45’i sayalım.").prints("yanlis 46")
    assert "46’sı / 46’yı" in str(*author.answers("46")) and not author.check().ok
    assert author.answers("46’yı") == [] and author.prose == "Yanlışlar burada, 46’yı sayalım."


def test_a_count_may_become_one_and_more_again(tmp_path):
    author = Author(tmp_path, "bos hucre 8", "Bir tabloda sekiz boş hücre var.").accepts()
    assert author.prints("bos hucre 1").asked() == [] and author.prose == "Bir tabloda bir boş hücre var."
    assert author.prints("bos hucre 3").asked() == [] and author.prose == "Bir tabloda üç boş hücre var."


def test_what_a_person_wrote_into_the_ledger_stays(author):
    text = author.ledger.read_text("utf-8").replace("[[sentence]]", "# Mine.\n[[sentence]]") + "# The end.\n"
    author.ledger.write_text(text, "utf-8")
    author.prints(NEW_OUTPUT).fix()
    assert author.ledger.read_text("utf-8") == re.sub(
        "51|87.2|0.665", lambda old: {"51": "54", "87.2": "86.5", "0.665": "0.712"}[old[0]], text
    )
    assert [one.kind for one in author.writes("Nothing.").fix().findings] == ["spare-entry"] * 3


def test_answers_on_two_branches_merge(tmp_path):
    author = Author(tmp_path, OUTPUT, PROSE).prints(NEW_OUTPUT)
    author.fix()
    lesson, base = author.path.read_bytes(), author.ledger.read_bytes()
    for name, chosen in (("base", ()), ("ours", ("51", "87.2")), ("theirs", ("0.665",))):
        author.path.write_bytes(lesson)
        author.ledger.write_bytes(base)
        (tmp_path / name).write_bytes(author.accepts(chosen).ledger.read_bytes())
    subprocess.run(["git", "merge-file", "ours", "base", "theirs"], cwd=tmp_path, check=True)
    (tmp_path / "ours").replace(author.ledger)
    assert author.writes(NEW_PROSE).check().counts("numerals")["verified"] == 3


SENTENCES = [
    "The filter makes 51 errors.",
    "Its accuracy is 87.2%, and the baseline 0.665.",
    "A 1998 paper had an accuracy of 87.2%.",
    "Set `errors = 51` and wait 51 minutes.",
    "We give a 95% interval.",
]
LINES = st.tuples(
    st.sampled_from(["errors", "accuracy", "baseline", "recall"]),
    st.sampled_from(["51", "54", "0.8725", "0.665", "0.95", "-3"]),
)


@pytest.mark.sweep
@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.lists(LINES, min_size=1, max_size=4), min_size=1, max_size=3),
    st.permutations(SENTENCES),
    st.sampled_from([" ", "\n", "\n\n"]),
)
def test_whatever_the_edit_a_fix_changes_only_output_and_confirmed_numbers(tmp_path, outputs, sentences, gap):
    author = Author(tmp_path, OUTPUT, " ".join(SENTENCES[:2])).accepts().writes(gap.join(sentences))
    free = [
        re.sub(r"51|87\\\.2|0\\\.665", r"-?[0-9.]+", re.escape(one))
        if one in SENTENCES[:2]
        else re.escape(one)
        for one in sentences
    ]
    for lines in outputs:
        output = "\n".join(map(" ".join, lines))
        author.prints(output).fix()
        start = re.escape(f"```python\nprint('''{output}''')\n```\n\n```text\n")
        assert re.fullmatch(start + r"[^`]*```\n\n" + gap.join(free) + "\n", author.path.read_text("utf-8"))


def test_an_answer_by_value_confirms_no_source_that_has_a_close_rival(tmp_path):
    grid = "depth 2 train 0.878 test 0.900\ndepth 4 train 0.904 test 0.880\ndepth 8 train 0.961 test 0.847"
    author = Author(tmp_path, grid, "The best test accuracy is 0.900, at depth 2.")
    author.answers("0.900", "2")
    assert "2" in [written for written, _ in author.prints(grid.replace("0.900", "0.860")).asked()]


def test_the_figure_that_printed_a_number_stays_a_choice_beside_one_with_no_address(tmp_path):
    output = "quantile 2.87\ntop 7.96\ncaught 0.940"
    author = Author(tmp_path, output, "The highest messages average 7.96 links.")
    ((_, choices),) = author.prints(output.replace("7.96", "7.36")).asked()
    assert choices[0] == "7.36" and author.asked()[0][1][0] == "7.36"


def test_a_size_that_the_code_sets_is_offered_though_it_looks_like_a_year(check_text):
    result = check_text("We draw 2000 customers.\n\n```python\nN = 2000\n```\n")
    assert [one["choices"][0]["source"] for one in result["unconfirmed"]] == ['variable("N")']
