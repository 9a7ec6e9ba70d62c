import re

import pytest

from lessonproof.lesson.seeds.survey import Share, Spread, Survey
from lessonproof.report.seed_survey import plot_of, plots_of, print_survey, seeds_page

SHARE = Share("line 9", "forest > tree (here 0.8 and 0.6)", 1, 4, "seed")


def test_the_page_and_the_terminal_say_that_a_sentences_words_were_not_tested(capsys):
    survey = Survey("a.md", [], [SHARE], [])
    print_survey(survey, "en")
    for text in (capsys.readouterr().out, seeds_page([survey], "en")):
        assert "Only the comparison shown was tested" in text and "at least 85%" in text


@pytest.mark.parametrize(
    "values, decimals, ticks",
    [([30, 35], 0, ["30", "32,5", "35"]), ([0.6, 0.8], 2, ["0,60", "0,70", "0,80"])],
)
def test_the_middle_tick_has_the_value_of_its_place(values, decimals, ticks):
    assert plot_of([Spread("a", values[0], values, decimals, "axis")], "tr").ticks == ticks


def test_unlike_figures_of_one_output_have_an_axis_each_under_one_heading():
    spreads = [Spread(name, 1, [2, 3], 0, name, "line 4") for name in ("errors", "splits")]
    page = seeds_page([Survey("a.md", [], [], spreads)], "en")
    assert page.count('class="ticks"') == 2 and page.count("Output at line 4") == 1


def test_a_folders_page_opens_on_its_lessons_and_what_depends_on_the_seed_in_each():
    page = seeds_page([Survey("a.md", [], [], []), Survey("b.md", [], [SHARE], [])], "en")
    rows = [re.sub("<.*?>", "", row) for row in re.findall("<li>(.*)</li>", page.partition("<h2")[0])]
    assert rows == ["a.md", "b.md These depend on the seed (1)"]


def test_figures_of_two_outputs_that_share_an_axis_have_the_same_ticks():
    spreads = [Spread("a", 1, [2, 3], 0, "axis", "line 4"), Spread("b", 7, [8, 9], 0, "axis", "line 9")]
    assert [plot.ticks for plot in plots_of(Survey("", [], [], spreads), "en")] == 2 * [["1", "5", "9"]]
