"""A fix replaces output, and never what an author has written into it."""

from pathlib import Path

import pytest


def lesson(shown):
    return f"```python\nprint('accuracy 85%')\nprint('recall 0.7')\n```\n\n```text\n{shown}```\n"


@pytest.mark.parametrize(
    "shown",
    [
        "accuracy 85%   # lower than before\nrecall 0.7\n",
        "score 84%  <-- see step 3\nrecall 0.6\n",
        "accuracy 84% or so\nrecall 0.6\n",
        "accuracy 84%\nrecall 0.6 (was 0.5)\n",
        "accuracy 84%\nrecall 0.6\nTODO ask Ayşe\n",
    ],
)
def test_output_with_a_remark_is_left_to_its_author(check_text, shown):
    result = check_text(lesson(shown), "--fix")
    assert "may be prose" in result["out"] and Path("lesson.md").read_text("utf-8") == lesson(shown)


@pytest.mark.parametrize(
    "shown",
    [
        "",
        "score 84%\nrecall 0.6\n",
        "accuracy 84% on test\nrecall 0.6 on test\n",
        "accuracy 84% errors 16\nrecall 0.6\nprecision 0.9\n",
        "metric value\naccuracy  0.84\nrecall  0.6\n",
    ],
)
def test_output_of_an_earlier_format_is_replaced(check_text, shown):
    assert check_text(lesson(shown), "--fix")["ok"]
    assert Path("lesson.md").read_text("utf-8") == lesson("accuracy 85%\nrecall 0.7\n")
