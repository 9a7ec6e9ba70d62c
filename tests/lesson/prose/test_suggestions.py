"""With no ledger: what is asked after a change, and what is doubted without one."""

from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from authoring import Author
from lessonproof.lesson.model.document import Region
from lessonproof.lesson.model.sentences import split_sentences
from lessonproof.lesson.prose.figures.addresses import Figures
from lessonproof.lesson.prose.figures.figure import Stage
from lessonproof.lesson.prose.figures.history import history_of
from lessonproof.lesson.prose.suggest.ranker import Ranker

SCORES = "model   train   test\nstump  0.8120  0.7910\nforest 0.9630  0.8740"
NEW_SCORES = "model   train   test\nstump  0.8240  0.7750\nforest 0.9580  0.8860"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("The forest tests at 0.8740.", "The forest tests at 0.8860."),
        ("The forest gets 87.4% right, or 0.87.", "The forest gets 88.6% right, or 0.89."),
        (
            "Its 0.874 is 0.083 above the stump's test score.",
            "Its 0.886 is 0.111 above the stump's test score.",
        ),
        ("At 87.4% against 79.1% it leads by 8.3 points.", "At 88.6% against 77.5% it leads by 11.1 points."),
        ("It tests at 87.4%, an error of 12.6%.", "It tests at 88.6%, an error of 11.4%."),
        ("Results:\n\n- stump: 0.7910\n- forest: 0.8740", "Results:\n\n- stump: 0.7750\n- forest: 0.8860"),
    ],
)
def test_a_fix_only_asks_and_enter_writes_the_number_in_its_style(tmp_path, before, after):
    author = Author(tmp_path, SCORES, before).prints(NEW_SCORES)
    assert author.asked() and author.prose == before
    assert author.accepts().prose == after and author.check().ok


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("Doğruluk 0,7817’dir.", "dogruluk 0.7817", "dogruluk 0.8060", "Doğruluk 0,8060’tır."),
        ("Doğruluk **%78,2**'ye çıktı.", "acc 0.7817", "acc 0.7778", "Doğruluk **%77,8**'e çıktı."),
        ("Satırların 45’i yanlış.", "yanlis 45", "yanlis 46", "Satırların 46’sı yanlış."),
        ("Doğruluk 0,85’i geçiyor.", "dogruluk 0.85", "dogruluk 0.86", "Doğruluk 0,86’yı geçiyor."),
        ("Sekiz boş hücre var.", "bos hucre 8", "bos hucre 2", "İki boş hücre var."),
        ("Hücrelerin sekizi boş.", "bos hucre 8", "bos hucre 4", "Hücrelerin dördü boş."),
        ("Toplam 1.260 satır çıktı.", "satir 1260", "satir 12040", "Toplam 12.040 satır çıktı."),
        ("Seven errors remain.", "errors 7", "errors 21", "Twenty-one errors remain."),
        ("It peaks in the 42nd round.", "peak round 42", "peak round 13", "It peaks in the 13th round."),
        (
            "The north has 412 orders.",
            "north 412\nsouth 388",
            "south 431\nnorth 369",
            "The north has 369 orders.",
        ),
    ],
)
def test_suffixes_and_number_words_follow(tmp_path, before, old, new, after):
    author = Author(tmp_path, old, before).prints(new).accepts()
    assert author.prose == after and author.check().ok


@pytest.mark.parametrize(
    "prose",
    [
        "The forest is about 90% accurate in the test.",
        "The forest tests at over 80%.",
        "The forest now tests at 0.8860.",
        "The forest now tests at 0.8860, as in Breiman (2001).",
        "See `scores[0.8740]`, {eval}`0.8740`, ![a](b.png){width=87%} and [this](https://a.example/0.8740).",
        "Others report 0.8740<!-- no result -->, or 0.874 <!-- sonuç değil -->.",
    ],
)
def test_what_is_still_true_or_is_no_prose_is_not_asked_about(tmp_path, prose):
    assert Author(tmp_path, SCORES, prose).prints(NEW_SCORES).asked() == []


def test_columns_that_only_move_raise_no_question(tmp_path):
    old = "n  trees  fit   held\n2     10  0.71  0.652\n6     40  0.93  0.781"
    new = "n   fit   held  trees\n2  0.71  0.652     10\n6  0.93  0.781     40"
    assert Author(tmp_path, old, "With n = 6 we hold 0.781 on 40 trees.").prints(new).asked() == []


def test_the_best_row_and_its_other_columns_are_on_offer(tmp_path):
    old, new = (
        "shop  sales  price\n1        45   19.5\n2       210    7.25",
        "shop  sales  price\n1       230    6.75\n2        52   21.5",
    )
    asked = Author(tmp_path, old, "The busiest shop has 210 sales, at a price of 7.25.").prints(new).asked()
    assert [{"230", "52"} <= set(asked[0][1]), "6.75" in asked[1][1]] == [True, True]


def test_two_equal_figures_are_both_on_offer(tmp_path):
    author = Author(tmp_path, "red 310, green 145, blue 145", "The parts have 310/145/145 rows.")
    asked = author.prints("red 330, green 125, blue 145").asked()
    assert [set(choices) >= {"125", "145"} for _, choices in asked[1:]] == [True, True]


@pytest.mark.parametrize(
    ("prose", "output", "warned"),
    [
        ("The forest tests at 0.8749.", SCORES, ["0.8749 has no source; the code gives 0.8740"]),
        ("We see 4 errors in the 200 rows.", "errors 7 of 200", ["4 has no source; the code gives 7"]),
        ("The loss rate is 19%.", "lost 19 rate 0.38", ["19 has no source; the code gives 38"]),
        ("The score falls from 0.7910 to 0.8740.", SCORES, ["“falls” does not agree"]),
        ("Skor 0,8740’tan 0,7910’a çıkıyor.", SCORES, ["“çıkıyor” does not agree"]),
        ("Skor 0,8740’dir ve iyidir.", SCORES, ["the suffix of 0,8740’dir does not fit"]),
        ("Skor 0,7910’dan 0,8740’a çıkıyor.", SCORES, []),
        ("The forest's 0.874 is 0.083 above the stump.", SCORES, []),
        ("The forest's 0.874 lies in (0,1), and a degree-1 fit has N-1 rows.", SCORES, []),
        ("It was written in 2019, and takes 20 minutes to read.", SCORES, []),
        (
            "Of 155 fish, 83 are from the lake and 72 from the sea.",
            "Water | Big | Small\nLake  | 21  | 62\nSea   | 55  | 17",
            [],
        ),
    ],
)
def test_with_no_history(tmp_path, prose, output, warned):
    found = Author(tmp_path, output, prose).warned()
    assert len(found) == len(warned) and all(map(str.startswith, found, warned)), found


def test_an_old_doubt_stays_a_warning(tmp_path):
    author = Author(tmp_path, SCORES, "The forest tests at 0.8749.")
    assert author.asked() == [] and author.warned() and not author.ledger.exists()


PIECES = [
    "0",
    "1",
    "-3",
    "0.5",
    "0,25",
    "1e300",
    "1e-300",
    "9" * 40,
    "2/0",
    "%",
    "’dir",
    "iki",
    "ten",
    "about",
]
PIECES += [
    "over",
    "from",
    "to",
    "best",
    "times",
    " ",
    "  ",
    "\n",
    ",",
    ".",
    "|",
    "[",
    "]",
    ":",
    "test",
    "İ",
    '"',
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map(lambda pieces: f"a {''.join(pieces)} z")


@settings(max_examples=100, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(TEXTS, TEXTS, TEXTS)
def test_any_text_is_taken_and_no_prose_is_written(tmp_path, prose, old, new):
    author = Author(tmp_path, old, prose)
    before = author.prose
    assert author.prints(new).fix().usable and author.prose == before


def test_the_other_sets_score_is_warned_of(tmp_path):
    author = Author(tmp_path, "train precision 0.962\ntest precision 0.804", "The test precision is 0.962.")
    assert author.warned() == ["0.962 has no source; the code gives 0.804 [test precision]"]


def test_one_mistyped_digit_in_the_output_makes_no_prose_stale(tmp_path):
    author = Author(
        tmp_path, SCORES, "The forest tests at 0.8740. We drew 1,350 rows, and kept 63.5% of them."
    )
    report = author.edit(r"(?<=```text\n).*?(?=\n```)", SCORES.replace("0.8740", "0.8746")).check()
    assert [one.kind for one in report.findings if one.severity == "error"] == ["stale-output"]


def test_a_question_whose_first_choice_is_no_result_fails_no_lesson(tmp_path):
    author = Author(tmp_path, "rows 40, recall 0.625", "The recall is 0.625. There are 12 months in all.")
    author.prints("rows 60, recall 0.750").fix()
    report = author.accepts(["0.625"]).check()
    (question,) = report.open_questions
    assert report.ok and question.choices[0].sources == ("no result",)


def test_a_sentence_that_names_a_figure_and_misses_it_is_warned_of_far_below_a_long_output(tmp_path):
    table = "\n".join(f"{step:4}  {900 + 17 * step:5}  {3000 - 41 * step:5}" for step in range(8))
    output = f"step  boxes  weight\n{table}\nnorth depot: late parcels 340\nsouth depot: late parcels 215"
    author = Author(tmp_path, output, "## Afterword\n\nThe north depot had 287 late parcels.")
    assert [one.partition(" [")[0] for one in author.warned()] == ["287 has no source; the code gives 340"]


def test_a_number_that_a_long_log_has_printed_is_not_said_to_have_no_source(tmp_path):
    log = "\n".join(f"epoch {n} loss {1 / n:.4f} fit {0.3 + n / 4001:.4f}" for n in range(1, 400))
    prose = "The model ends at 39.97% here, up from 35.00% before."
    assert Author(tmp_path, f"{log}\n[0.5074, 0.4676]", prose + " Now it is 50.7%.").warned() == []


def test_data_that_the_prose_lists_is_no_result(tmp_path):
    output = "samples 100\nmean 99.1"
    assert Author(tmp_path, output, "The mean is 99.1.\n\nOur scores: 146 131 128 87 74 113").warned() == []


def test_the_figures_in_view_come_in_the_order_of_the_lesson_and_not_of_their_addresses():
    values = [f"{100 + 37 * number}.5" for number in range(30)]
    prose = " ".join(f"It was {value} then." for value in [*values, *9 * ["7.25"]])
    stages = [Stage("", "\n".join(values)), Stage("", ""), Stage("", "")]
    sentences = [replace(one, blocks_before=3) for one in split_sentences(Region("prose", prose, 1), "en")]
    *_, last = Ranker(sentences, history_of(Figures(stages), stages, knows_code=False)).numbers.values()
    assert [figure.text for figure in last.in_view] == values
