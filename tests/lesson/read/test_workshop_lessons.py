"""Lessons as workshops write them: exercises, outlines of a statement, and a folder to work in."""

import pytest

from lessonproof.lesson.output.text_differences import compare


def fences(*parts):
    return "".join(f"```{language}\n{body}\n```\n\n" for language, body in parts)


def kinds(result):
    return [(one["severity"], one["kind"]) for one in result["findings"]]


TRUE = fences(("python", "print(6 * 7)"), ("output", "42"))
TRACEBACK = "Traceback (most recent call last):\n  File ...\nIndexError: list index out of range"


@pytest.mark.parametrize(
    "printed, index, found", [(5, 1, []), (6, 1, ["stale-output"]), (5, 0, ["exception-gone"])]
)
def test_a_traceback_may_stand_in_its_own_block_below_the_output(check_text, printed, index, found):
    code = f"print({printed})\nlast = [0][{index}]"
    result = check_text(fences(("python", code), ("output", "5"), ("error", TRACEBACK)) + TRUE)
    assert kinds(result) == [("error", kind) for kind in found]


def test_a_fix_keeps_such_a_traceback(check_text, tmp_path):
    lesson = fences(("python", "print('n', 6)\n[0][1]"), ("output", "n 5"), ("error", TRACEBACK))
    check_text(lesson, "--fix")
    assert (tmp_path / "lesson.md").read_text() == lesson.replace("n 5", "n 6")


@pytest.mark.parametrize(
    "code, division, found",
    [
        ("word = 'a'", "challenge", ("warning", "uncompared-output")),
        ("print(to_write(3))", "challenge", ("warning", "uncompared-output")),
        ("print(8)", "challenge", ("error", "stale-output")),
        ("print(to_write(3))", "solution", ("error", "crash")),
    ],
)
def test_an_exercises_output_may_be_its_goal_and_a_solutions_is_not(check_text, code, division, found):
    inner = f"::: {division}\n\n{fences(('python', code), ('output', '9'))}:::\n\n"
    assert kinds(check_text(f"{TRUE}:::::: challenge\n\n{inner}::::::\n")) == [found]


@pytest.mark.parametrize("code", ["for item in things:\n    # use the item", "elif x > 1:\n    print(x)"])
def test_an_outline_is_not_run_unless_it_is_said_to_print(check_text, code):
    outline = fences(("python", code))
    assert kinds(check_text(outline + TRUE)) == []
    assert kinds(check_text(TRUE + outline + fences(("output", "1")))) == [("error", "crash")]


def test_the_course_may_name_the_folder_that_code_runs_in(cli, check_text, tmp_path):
    (tmp_path / "course.toml").write_text('format = 1\n[lessons]\nrun_in = "data"\n')
    (tmp_path / "lesson.md").write_text(
        lesson := fences(("python", "print(open('n').read())"), ("output", "7"))
    )
    assert "lessons.run_in: there is no folder" in cli("check", "lesson.md").err
    (tmp_path / "data").mkdir()
    (tmp_path / "data/n").write_text("8")
    assert kinds(check_text(lesson)) == [("error", "stale-output")]  # So the repeats found the file too.


@pytest.mark.parametrize("first, found", [("n 0", []), ("n 5", [("error", "stale-output")])])
def test_output_may_go_on_after_a_picture_and_is_then_never_rewritten(check_text, tmp_path, first, found):
    lesson = fences(("python", "for n in range(2):\n    print('n', n)"), ("output", first))
    lesson += "![](a.png){alt='a plot'}\n\n" + fences(("output", "n 1"))
    assert kinds(check_text(lesson, "--fix")) == [*found, ("warning", "uncompared-output")]
    assert (tmp_path / "lesson.md").read_text() == lesson


@pytest.mark.parametrize(
    "code, printed, kind",
    [
        ("glob.glob('*')", "['b2', 'a1']", "reordered"),
        ("glob.glob('*')", "['b3', 'a1']", "stale-output"),
        ("sorted(glob.glob('*'))", "['b2', 'a1']", "stale-output"),
        ("names", "['b2', 'a1']", "stale-output"),
    ],
)
def test_only_an_unsorted_listing_of_a_folder_may_change_its_order(code, printed, kind):
    assert {
        one.kind
        for one in compare("['a1',\n'b2']", printed, code).differences
        if one.kind != "library-spelling"
    } == {kind}


def test_an_output_that_reads_quite_otherwise_gives_a_few_findings(check_text):
    result = check_text(fences(("python", "for n in range(40):\n    print('line', n)"), ("output", "gone")))
    assert len(result["error"]) == 6 and "more lines of this output differ: 35" in result["out"]


def test_a_directive_left_open_round_another_is_one_warning_as_all_its_text_is_read(check_text):
    nested = "```{exercise}\nTry it.\n\n```{hint}\nAdd.\n```\n\n"
    assert kinds(check_text(nested + TRUE)) == [("warning", "fence")]
