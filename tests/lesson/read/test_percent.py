"""Scripts in jupytext's percent format."""

from pathlib import Path

import pytest

from lessonproof.lesson.fix.edits import edited
from lessonproof.lesson.model.document import Rewrite
from lessonproof.lesson.read.formats import read_lesson
from lessonproof.system.errors import InputError

HEADER = "# ---\n# jupyter:\n#   kernelspec:\n#     name: python3\n# ---\n\n"
SCRIPT = '''# %% [markdown]
# # Ölçüm
#
# - The first is {0},
#and the second {0}.

# %% Setting up
text = """
# %% [markdown]
"""

# %% tags=["skip-execution"]
import gone

# %% [raw]
# 5

# %% language="bash"
# echo 5

# %% [md]
r"""The third is {0}.

The last is {0}"""
'''


def read(text):
    return read_lesson(Path("a.py"), text.encode())


def test_cells_are_found_at_their_lines():
    lesson = read(HEADER + SCRIPT.format(1))
    assert [(region.kind, region.line) for region in lesson.regions] == [
        ("heading", 8),
        ("prose", 10),
        ("code", 14),
        ("code", 19),
        ("prose", 28),
        ("prose", 30),
    ]
    assert lesson.title == "Ölçüm" and [block.traits for block in lesson.blocks] == [set(), {"skip"}]


@pytest.mark.parametrize("opening", ["", HEADER, "\ufeff#!/usr/bin/env python\n" + HEADER])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_prose_is_fixed_in_place(opening, newline):
    stale, right = ((opening + SCRIPT.format(value)).replace("\n", newline) for value in ("0.111", "0.25"))
    lesson = read(stale)
    rewrites = [
        Rewrite(region, start, start + 5, "0.25")
        for region in lesson.prose
        for start in range(len(region.text))
        if region.text.startswith("0.111", start)
    ]
    assert edited(lesson, rewrites, []).content == right.encode()


@pytest.mark.parametrize(
    ("header", "comment", "run"),
    [
        ("", "# %time x = 1", "%time x = 1"),
        ("", "# %%time", "%%time"),
        (HEADER, "# !ls", "!ls"),
        ("", "# !rm data.csv", "# !rm data.csv"),
        (HEADER, "# rm the outliers", "# rm the outliers"),
        (HEADER, "# # %load answer.py", "# # %load answer.py"),
    ],
)
def test_only_a_comment_that_is_surely_a_magic_is_run(header, comment, run):
    (block,) = read(f"{header}# %%\n{comment}\ny = 2\n").blocks
    assert block.code.text == f"{run}\ny = 2"


def test_a_module_is_no_lesson():
    with pytest.raises(InputError, match="only if `# %%` marks its cells"):
        read("def helper():\n    print(1)\n")


def test_a_script_is_run_and_its_prose_held_against_it(check_text):
    result = check_text("# %%\n%time x = 7 / 8\nx\n\n# %% [markdown]\n# The share is 0.875.\n", name="a.py")
    assert (result["ok"], result["counts"]["traced"]) == (True, 1)
