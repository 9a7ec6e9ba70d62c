"""What authors write: MyST, Quarto, MkDocs, quotes, lists and prompts."""

import textwrap
from pathlib import Path

import pytest

from lessonproof.lesson.read.formats import read_lesson
from lessonproof.system.errors import InputError

PAIR = "```python\nprint(4)\n```\n\n```text\n4\n```\n"
NESTED = textwrap.indent(PAIR, "    ")


def read(text, name="a.md"):
    return read_lesson(Path(name), text.encode())


@pytest.mark.parametrize(
    "text",
    [
        '!!! tip "Try it"\n' + NESTED,
        "???+ tip\n\n" + NESTED,
        '=== "First"\n\n' + NESTED,
        textwrap.indent(PAIR, "> ", lambda line: True),
        "- ```python\n  print(4)\n  ```\n- ```text\n  4\n  ```\n",
        "````{tip}\n:class: dropdown\n\n" + PAIR + "````\n",
        "::: {.callout-tip}\n" + PAIR + ":::\n",
        PAIR.replace("python", "{code-cell} ipython3\n:tags: [hide-input]"),
        PAIR.replace("python", "{code-cell}\n---\ntags: [hide-input]\n---"),
        PAIR.replace("python", "{code-block} python"),
        PAIR.replace("python", "{python}"),
        PAIR.replace("\n\n", "\n\n### Çıktı\n\n"),
        PAIR.replace("\n\n", "\n\n    A note, set in.\n\n"),
        "~~~\nprint(4)\n~~~\n{: .language-python}\n\n~~~\n4\n~~~\n{: .output}\n",
        "> ~~~\n> print(4)\n> ~~~\n> {: .python}\n> ~~~\n> 4\n> ~~~\n> {: .output}\n{: .solution}\n",
        PAIR.replace("\n\n", "\n\n```bash\npython a.py\n```\n\n"),
        "```\n>>> print(4)\n4\n```",
        "```console\n$ python\n>>> print(4)\n4\n```",
        "Try:\n\n    >>> print(4)\n    4\n",
    ],
)
def test_code_and_output_are_found_at_their_lines(text):
    (block,) = read(text).blocks
    rows = text.split("\n")
    assert (block.code.text, block.shown.text) == ("print(4)", "4")
    assert (
        rows[block.code.line - 1].endswith("print(4)")
        and rows[block.shown.line - 1] == block.shown.indent + "4"
    )


@pytest.mark.parametrize(
    "text",
    [
        "```{note}\nIt is 0.25.\n```",
        "```{note} It is 0.25.\n```",
        ":::{admonition} Mind\n:width: 50\n\nIt is 0.25.\n:::",
        "!!! note\n    It is 0.25.",
        '!!! note "It is 0.25"\n    Yes.',
        "If a<b it is 0.25, and if a>b less.",
        'It is <span style="width: 9px">0.25</span><img width=300 src="1.png">.',
    ],
)
def test_prose_is_read_wherever_it_stands(text):
    digits = [char for region in read(text).prose for char in region.readable if char.isdigit()]
    assert digits == ["0", "2", "5"]


@pytest.mark.parametrize(
    "traceback",
    [
        'Traceback (most recent call last):\n  File "a.py", line 2, in <module>\n    f()\n',
        "-" * 40 + "\nKeyError    Traceback (most recent call last)\nCell In[3], line 2\n----> 2 f()\n\n",
        "Traceback (most recent call last):\nOSError: a\nThen:\nTraceback (most recent call last):\n",
    ],
)
def test_a_traceback_is_a_stored_exception(traceback):
    (block,) = read(PAIR.replace("text\n4\n", f"error\n4\n{traceback}KeyError: 'b'\n")).blocks
    assert (block.shown.text, block.raises) == ("4", ("KeyError", "'b'"))


def test_quarto_runs_its_cells_and_not_its_illustrations():
    text = "```{python}\nx = 1\n```\n" + PAIR + "```{python}\n#| eval: false\ny\n```\n```{r}\nz <- 3\n```"
    lesson = read(text, "a.qmd")
    assert lesson.kernel and [block.traits for block in lesson.blocks] == [set(), {"skip"}]
    assert [region.text for region in lesson.regions if "orphan" in region.traits] == ["4"]


@pytest.mark.parametrize(
    ("text", "trait"),
    [
        ("<!-- lessonproof: volatile -->\n" + PAIR, "volatile"),
        (PAIR.replace("```text", "<!-- lessonproof: volatile -->\n```text"), "volatile"),
        (PAIR.replace("(4)", "(4)  # lessonproof: volatile"), "volatile"),
        (PAIR.replace("(4)", "(4)  # NBVAL_IGNORE_OUTPUT"), "volatile"),
        (PAIR.replace("python", "{code-cell}\n:tags: [skip-execution]"), "skip"),
        (PAIR.replace("python", "{code-cell}\n:tags: [raises-exception]"), "raises"),
    ],
)
def test_tags_and_comments_are_obeyed(text, trait):
    (block,) = read(text).blocks
    assert block.traits == {trait} and not block.apart


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "Ders\n\nif 1:\n    print(1)\n\n1\n".replace("\n", "\r\r\n"), "line ends are doubled"),
        ("a.md", "# Ağaçlar".encode().decode("cp1254"), "garbled"),
        ("a.ipynb", '{"cells": [], "metadata": {"kernelspec": {"language": "julia"}}}', "language is julia"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, name)
