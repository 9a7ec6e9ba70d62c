"""doctest's flags, and those of pytest and pytest-doctestplus."""

from pathlib import Path

import pytest

from lessonproof.lesson.output.block_findings import compare_block
from lessonproof.lesson.read.formats import read_lesson
from lessonproof.lesson.run.runs import Result
from lessonproof.system.ipynb import Output


def read(flags, written="", above=""):
    comment = f"  # doctest: {flags}" if flags else ""
    return read_lesson(Path("a.md"), f"{above}```pycon\n>>> f(){comment}\n{written}\n```".encode())


@pytest.mark.parametrize(
    ("flags", "written", "printed", "agrees"),
    [
        ("+FLOAT_CMP", "0.333333", "0.3333333333333333", True),
        ("+FLOAT_CMP", "0.3333", "0.3333333333333333", False),
        ("+FLOAT_CMP", "[1., 1e-12, 3]", "[1.0000001, 0.0, 3]", True),
        ("+FLOAT_CMP", "1000000", "1000001", False),
        ("+FLOAT_CMP, +ELLIPSIS", "[0.5, ..., 2.0]", "[0.5000001, 1.5, 1.7, 1.9999999]", True),
        ("+FLOAT_CMP +ELLIPSIS", "[0.5, ..., 2.0]", "[0.5000001, 1.5, 1.7, 2.1]", False),
        ("+NUMBER", "3.14", "3.14159", True),
        ("+NUMBER", "3.12", "3.14159", False),
        ("", "0.33...", "0.3333", True),
        ("", "0.34...", "0.3333", False),
        ("-ELLIPSIS", "0.33...", "0.3333", False),
        ("+NORMALIZE_WHITESPACE", "[1, 2,\n 3]", "[1, 2, 3]", True),
        ("+NORMALIZE_WHITESPACE", "one two\nthree", "one two three", True),
        ("+NORMALIZE_WHITESPACE", "one 2\nthree", "one 3 three", False),
        ("+SHOW_WARNINGS", "UserWarning: few rows\n1", "1", True),
    ],
)
def test_a_flag_gives_its_leeway_and_no_more(flags, written, printed, agrees):
    lesson = read(flags, written)
    (block,) = lesson.blocks
    outputs = Output("stream", "stdout", printed), Output("stream", "stderr", "a.py:1: UserWarning: few rows")
    comparison = compare_block(lesson, block, block.shown, Result(outputs))
    assert not lesson.flaws and (not comparison.differences if agrees else comparison.is_stale)


@pytest.mark.parametrize(
    ("flags", "above", "trait"),
    [
        ("+REMOTE_DATA", "", "skip"),
        ("+IGNORE_OUTPUT", "", "volatile"),
        ("+IGNORE_EXCEPTION_DETAIL", "", "any-message"),
        ("", "<!-- doctest-skip:: -->\n", "skip"),
        ("", "<!-- doctest-skip-all -->\n\nText.\n\n", "skip"),
    ],
)
def test_a_flag_marks_its_prompt(flags, above, trait):
    assert read(flags, above=above).blocks[0].traits == {"prompt", trait}


def test_an_unknown_flag_is_named(check_text):
    (error,) = check_text("```pycon\n>>> 1\n1\n>>> 2  # doctest: +FLOAT_CPM\n2\n```")["error"]
    assert (error["line"], error["kind"]) == (4, "doctest-flag") and "+FLOAT_CPM" in error["message"]
