"""The ties, on text alone: one block with its old and new output, and the paragraph below it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lessonproof.lesson.figures.figure import Stage
from lessonproof.lesson.ties.review import review
from lessonproof.lesson.wording.mentions import Paragraph, find_mentions
from lessonproof.lesson.wording.spelling import end_of

SCORES = "model   train   test\nstump  0.8120  0.7910\nforest 0.9630  0.8740"
NEW_SCORES = "model   train   test\nstump  0.8240  0.7750\nforest 0.9580  0.8860"
GRID = "k  score\n1  0.712\n5  0.843\n9  0.826"
NEW_GRID = "k  score\n1  0.705\n5  0.818\n9  0.851"


def reviewed(prose, old, new=None, code="", language="en", unrounded=None):
    """Unless told otherwise, the code's values are just as it prints them."""
    new = old if new is None else new
    if unrounded is None:
        unrounded = [
            float(word)
            for word in new.replace(",", " ").split()
            if word.lstrip("-").replace(".", "").isdigit()
        ]
    stage = Stage(code, old, code, new, tuple(("", value) for value in unrounded))
    return review(find_mentions(Paragraph(prose, 1, True), language), [stage])


def fixed(prose, *more, **named):
    for verdict in reversed(reviewed(prose, *more, **named).verdicts):
        if verdict.replacement:
            prose = (
                prose[: verdict.mention.numeral.start]
                + verdict.replacement
                + prose[end_of(verdict.mention) :]
            )
    return prose


def named(*given, **more):
    """The numbers that get a finding and no rewrite."""
    found = reviewed(*given, **more)
    doubtful = [one for one in found.verdicts if one.standing in ("unsure", "suspect", "doubted")]
    return [one.mention.numeral.text for one in (*doubtful, *found.remarks)]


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
        ("The forest is about 90% accurate in the test.",) * 2,
        ("The forest tests at over 80%.",) * 2,
        ("The forest now tests at 0.8860.",) * 2,
    ],
)
def test_a_number_follows_its_figure_in_its_own_style(before, after):
    assert fixed(before, SCORES, NEW_SCORES) == after
    assert named(before, SCORES, NEW_SCORES) == []


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("Doğruluk 0,7817’dir.", "dogruluk 0.7817", "dogruluk 0.8060", "Doğruluk 0,8060’tır."),
        ("Doğruluk **%78,2**'ye çıktı.", "acc 0.7817", "acc 0.7778", "Doğruluk **%77,8**'e çıktı."),
        ("Satırların 45’i yanlış.", "yanlis 45", "yanlis 46", "Satırların 46’sı yanlış."),
        ("Doğruluk 0,85’i geçiyor.", "dogruluk 0.85", "dogruluk 0.86", "Doğruluk 0,86’yı geçiyor."),
        ("Sekiz boş hücre var.", "bos hucre 8", "bos hucre 2", "İki boş hücre var."),
        ("Hücrelerin sekizi boş.", "bos hucre 8", "bos hucre 4", "Hücrelerin dördü boş."),
        ("Toplam 1.260 satır.", "satir 1260", "satir 12040", "Toplam 12.040 satır."),
        (
            "Fark 0,0238, yani altı abone.",
            "sinama satiri 252, fark 0.0238",
            "sinama satiri 252, fark 0.0476",
            "Fark 0,0476, yani on iki abone.",
        ),
    ],
)
def test_turkish_suffixes_and_number_words_follow(before, old, new, after):
    assert fixed(before, old, new, language="tr", unrounded=[] if "252" not in new else [12 / 252]) == after


def test_english_words_and_ordinals_follow():
    assert fixed("Seven errors remain.", "errors 7", "errors 21") == "Twenty-one errors remain."
    assert (
        fixed("It peaks in the 42nd round.", "peak round 42", "peak round 13")
        == "It peaks in the 13th round."
    )


def test_rows_are_followed_by_their_names():
    old, new = "north 412\nsouth 388", "south 431\nnorth 369"
    assert fixed("The north has 412 orders.", old, new) == "The north has 369 orders."


def test_a_role_passes_to_the_figure_that_has_it_now():
    assert fixed("The best score is 0.843.", GRID, NEW_GRID) == "The best score is 0.851."
    assert fixed("With k = 5 the score is 0.843.", GRID, NEW_GRID) == "With k = 5 the score is 0.818."
    folds = "[0.712 0.797 0.748]", "[0.803 0.731 0.766]"
    assert fixed("The folds range from 0.712 to 0.797.", *folds) == "The folds range from 0.731 to 0.803."


@pytest.mark.parametrize(
    ("prose", "old", "new", "more"),
    [
        ("It comes to 0.750.", "a 0.750\nb 0.750", "a 0.700\nb 0.800", {}),
        ("The score is 0.875.", "score 0.875", "done", {}),
        ("The forest wins with 0.875.", "best: forest 0.875", "best: stump 0.850", {}),
        ("The score is 0.87.", "score 0.874", "score 0.885", {"unrounded": []}),
        ("The forest tests at over 87%.", SCORES, SCORES.replace("0.874", "0.853"), {}),
        ("Of 30 weights it keeps 15 and drops 15.", "weights 30, kept 15", "weights 30, kept 13", {}),
        ("Yanlışlar burada, 45’i sayalım.", "yanlis 45", "yanlis 46", {"language": "tr"}),
        ("It tops out at 0.843, with k = 5.", GRID, NEW_GRID, {}),
        ("The gain is 8.3, much like the 8.3 of last year.", "gain 8.31", "gain 7.99", {}),
        ("It is 0.038 above the other.", "a 0.912 b 0.874", "a 0.850 b 0.874", {}),
    ],
    ids=[
        "two sources",
        "gone",
        "another name",
        "a half",
        "a bound",
        "the rest",
        "two suffixes",
        "a row or a role",
        "an echo",
        "the sign",
    ],
)
def test_a_guess_is_named_and_never_written(prose, old, new, more):
    assert fixed(prose, old, new, **more) == prose
    assert named(prose, old, new, **more)


@pytest.mark.parametrize(
    ("prose", "old", "new"),
    [
        ("This takes 3 minutes.", "depth 3", "depth 5"),
        ("At this depth it takes 12 minutes.", "depth 12", "depth 5"),
        ("We try 3 models.", "3", "5"),
        ("It was written in 2019.", "2019", "1984"),
    ],
)
def test_a_chance_match_is_not_rewritten(prose, old, new):
    assert fixed(prose, old, new) == prose


def test_a_number_that_is_ahead_of_the_stored_output_is_traced():
    assert [one.standing for one in reviewed("It is 0.886.", "0.874", "0.886").verdicts] == ["traced"]


def test_a_shorter_echo_of_a_figure_is_left():
    prose = "The effect is 2.41, give or take 2.4."
    assert fixed(prose, "effect 2.41", "effect 1.79") == "The effect is 1.79, give or take 2.4."


def test_a_setting_is_not_taken_for_a_rounded_result():
    assert (
        fixed("We added noise of 1.5.", "rmse 1.518", "rmse 1.379", code="f(1.5)") == "We added noise of 1.5."
    )


def test_a_difference_is_taken_before_rounding():
    prose = "From 0.7579 to 0.7817 is a gain of 0.0238."
    after = fixed(prose, "a 0.7579 b 0.7817", "a 0.7579 b 0.7897", unrounded=[191 / 252, 199 / 252])
    assert after == "From 0.7579 to 0.7897 is a gain of 0.0317."


def test_a_comparison_that_turns_round_is_named():
    (remark,) = reviewed("The score rises from 0.826 to 0.843.", "a 0.826 b 0.843", "a 0.851 b 0.818").remarks
    assert remark.turned


@pytest.mark.parametrize(
    ("prose", "output", "language", "warned"),
    [
        ("The forest tests at 0.8749.", SCORES, "en", ["0.8749"]),
        ("The forest's test accuracy is 0.9630.", SCORES, "en", ["0.9630"]),
        ("It goes from 0.7910 to 0.7910.", SCORES, "en", ["0.7910", "0.7910"]),
        ("Only 4 of the 200 are wrong.", "errors 7 of 200", "en", ["4"]),
        ("The chance is 2/8.", "2/9 1/8", "en", ["2"]),
        ("The score falls from 0.7910 to 0.8740.", SCORES, "en", ["0.8740"]),
        ("Skor 0,8740’tan 0,7910’a çıkıyor.", SCORES, "tr", ["0,7910"]),
        ("Skor 0,8740’dir.", SCORES, "tr", ["0,8740"]),
        ("Skor 0,7910’dan 0,8740’a çıkıyor.", SCORES, "tr", []),
        ("The forest's 0.874 is 0.083 above the stump.", SCORES, "en", []),
        ("In 2019, with pandas 1.25, under CC BY 4.0, at a level of 0.05, in shape (8,8).", SCORES, "en", []),
        ("It is about 90% right on over 2.5 million hands.", "0.9067 2598960", "en", []),
    ],
)
def test_with_no_history(prose, output, language, warned):
    assert named(prose, output, language=language) == warned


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
PIECES += ["over", "from", "to", "best", "times", " ", " ", "\n", ",", ".", "|", "[", "]", ":", "test", "İ"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(TEXTS, TEXTS, TEXTS, st.sampled_from(["en", "tr"]))
def test_any_text_is_taken_and_unchanged_output_rewrites_nothing(prose, old, new, language):
    fixed(prose, old, new, language=language, unrounded=[])
    assert fixed(prose, old, language=language, unrounded=[]) == prose


def test_a_figure_of_the_best_row_is_left_when_another_row_is_best():
    old = "depth 1  leaves  2  test 0.740\ndepth 5  leaves 30  test 0.856\ndepth 9  leaves 99  test 0.801"
    new = "depth 1  leaves  2  test 0.860\ndepth 5  leaves 28  test 0.812\ndepth 9  leaves 97  test 0.774"
    prose = "The best tree has 30 leaves and a test score of 0.856."
    assert "30 leaves" in fixed(prose, old, new) and "30" in named(prose, old, new)
