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
        "accuracy 84% paper 93\nrecall 0.6 paper 0.8\n",
        "accuracy 84% <- 80%\nrecall 0.6\n",
        "score 84%\nrecall 0.6\n(paper: 0.93)\n",
        "accuracy 84%\nrecall 0.6 (60%)\n",
        "accuracy 84% ✅\nrecall 0.6\n",
        "accuracy 84%\n         ^^^\nrecall 0.6\n",
        "best: accuracy 84%\nrecall (spam) 0.6\n",
        "pip install pandas\n",
        "data/\n  train.csv\n",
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
        "score on the test set: 0.84\nsensitivity 0.6 0.5\n",
        "accuracy 84% 16\nrecall 0.6\nrecall 0.5\n",
        "accuracy  0.84\n",
        "accuracy\n84%\nrecall\n0.6\n",
    ],
)
def test_output_of_an_earlier_format_is_replaced(check_text, shown):
    assert check_text(lesson(shown), "--fix")["ok"]
    assert Path("lesson.md").read_text("utf-8") == lesson("accuracy 85%\nrecall 0.7\n")


def after_prose(lead_in, fence, shown):
    return f"```python\nprint('accuracy 0.85')\n```\n\n{lead_in}\n\n```{fence}\n{shown}```\n"


@pytest.mark.parametrize(
    ("lead_in", "fence"),
    [
        ("The paper reports this instead:", ""),
        ("That prints our figure. The paper has:", "text"),
        ("An older version prints:", "text"),
        ("With 0.5 it prints:", "text"),
        ("Makaledeki kodun çıktısı:", ""),
        ("Makaledeki sonuç:\n\n<!-- sayfa üç -->", "text"),
    ],
)
def test_a_block_that_may_be_a_quotation_is_left_to_its_author(check_text, lead_in, fence):
    text = after_prose(lead_in, fence, "accuracy 0.91\n")
    result = check_text(text, "--fix")
    assert not result["ok"] and "may be a quotation" in result["out"]
    assert Path("lesson.md").read_text("utf-8") == text


@pytest.mark.parametrize(
    ("lead_in", "fence", "shown"),
    [
        ("We score the model. This prints:", "", "accuracy 0.91\n"),
        ("Kodun çıktısı şöyle:", "text", "accuracy 0.91\n"),
        ("Run it.\n\nOutput:", "", "accuracy 0.91\n"),
        ("Run it.\n\n**SONUÇ**", "", "accuracy 0.91\n"),
        ("Run it.", "output", "accuracy 0.91\n"),
        ("Run it.", "text", ""),
    ],
)
def test_a_block_after_prose_is_replaced_if_it_is_called_output_or_is_empty(
    check_text, lead_in, fence, shown
):
    assert check_text(after_prose(lead_in, fence, shown), "--fix")["ok"]
    assert Path("lesson.md").read_text("utf-8") == after_prose(lead_in, fence, "accuracy 0.85\n")


def test_a_remark_is_seen_at_the_end_of_a_long_output(check_text):
    rows = "".join(f"row{n} 1\n" for n in range(300))
    code = "for n in range(300):\n    print(f'row{n}', 1)\nprint('accuracy 0.9')"
    text = f"```python\n{code}\n```\n\n```text\n{rows}accuracy 0.8 or so\n```\n"
    assert "may be prose" in check_text(text, "--fix")["out"]
    assert Path("lesson.md").read_text("utf-8") == text
