"""Each printed figure has an address made of its labels."""

import pytest

from lessonproof.course.expressions import ExpressionError, Unfound
from lessonproof.lesson.prose.figures.addresses import Figures
from lessonproof.lesson.prose.figures.figure import Stage

FRAME = "        size   mean\nplan\nannual   445  0.088\nmonthly 1230  0.395"
LINES = "depth  1  leaves   2  test 0.770\ndepth  5  leaves  26  test 0.866"


@pytest.mark.parametrize(
    ("output", "address", "value"),
    [
        ("7 errors, 3 ties", 'printed("ties")', 3),
        ("tree: train 0.9 test 0.8\nforest: train 0.95 test 0.85", 'printed("forest test")', 0.85),
        (FRAME, 'printed("monthly mean")', 0.395),
        (FRAME, 'total("size")', 1675),
        (LINES, 'printed("depth 5 leaves")', 26),
        (LINES, 'greatest("test", column="depth")', 5),
        (LINES, 'rows("test")', 2),
        ("bins  0.5   1.0\n   3  0.75  0.76\n   8  0.77  0.78", 'printed("bins 8 0.5")', 0.77),
        ("     cat  dog\ncat   10    3\ndog    4   20", 'printed("dog cat")', 4),
        ("mean  14.8\n25%   12.5\n50%   15.3", 'printed("50%")', 15.3),
        ("Train\nloss 0.3\nTest\nloss 0.4", 'printed("loss", under="Test")', 0.4),
        ("folds [0.71 0.79\n 0.74]", 'printed("folds", item=1)', 0.79),
        ("{1: 0.72, 5: 0.81}", 'printed("5")', 0.81),
        ("share 12.5%", 'printed("share")', 0.125),
    ],
)
def test_an_address_finds_its_figure_and_is_the_one_that_is_written(output, address, value):
    figures = Figures([Stage("", output)])
    assert figures.at(address).value == value and figures.address_of(figures.at(address)) == address


def test_code_tells_figures_apart_and_gives_their_digits():
    figures = Figures(
        [
            Stage("tree = 1", "0.78 0.78\nscore 0.5", [("a", 0.7812), ("b", 0.7849)]),
            Stage("forest = 1", "score 0.6", variables=[("n", 3)]),
        ]
    )
    addresses = ['printed(code="b")', 'printed("score", cell="forest")', 'variable("n")']
    assert [figures.at(address).value for address in addresses] == [0.7849, 0.6, 3]
    with pytest.raises(Unfound, match="fits 2 figures"):
        figures.at('printed("score")')
    with pytest.raises(ExpressionError, match="one name in quotes"):
        figures.at('printed("score", row=1)')


def test_a_place_is_no_address():
    figures = Figures([Stage("", "0.25 0.75")])
    assert [figures.address_of(figure) for figure in figures.all if figure.origin == "printed"] == [
        None,
        None,
    ]
