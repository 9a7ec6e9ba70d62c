"""Whatever slip an author makes in a lesson, `--fix` loses no line of its prose or code."""

import contextlib
import io
import json
import os
import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lessonproof.lesson.fix.edits import Unsafe, edited
from lessonproof.lesson.model.document import Rewrite
from lessonproof.lesson.model.findings import collect
from lessonproof.lesson.output.run_findings import judge_run
from lessonproof.lesson.read.formats import read_lesson
from lessonproof.lesson.run.child.messages import BlockError
from lessonproof.lesson.run.runs import Result, Run
from lessonproof.system.errors import InputError
from lessonproof.system.ipynb import Output

EXAMPLES = int(os.environ.get("LESSONPROOF_EXAMPLES", 40))
STALE = "77777"  # In each line of output, and in no other.
SECTIONS = [
    (["rows = 9", "print('rows', rows)"], [f"rows {STALE}"], "This sentence about 0.111 is the author's."),
    (["for k in (1, 2):", "    print('fold', k)"], [f"fold {STALE}", f"fold {STALE}"], "Şimdi buna bakalım"),
    (["import math", "print(math.floor(2.5))"], [f"an older label {STALE}"], "Keep rows 5"),
    (["print('The mean is', 3, 'here.')"], [f"The mean is {STALE} here."], "The mean is 4 there."),
]


def fenced(code_fence="```python", output_fence="```text", below=("", ""), around="{}", margin=""):
    def write(sections):
        text = ""
        for code, output, prose in sections:
            for opening, rows, label in zip((code_fence, output_fence), (code, output), below):
                text += "\n".join([opening, *rows, opening[:3], label]).rstrip("\n") + "\n\n"
            text += prose + "\n\n"
        return around.replace("{}", textwrap.indent(text, margin, lambda line: bool((line + margin).strip())))

    return write


def session(sections):
    text = ""
    for code, output, prose in sections:
        typed = [("... " if line.startswith(" ") else ">>> ") + line for line in code]
        text += "\n".join(["```pycon", *typed, *output, "```", "", prose, "", ""])
    return text


def notebook(sections):
    cells = []
    for code, output, prose in sections:
        outputs = [{"name": "stdout", "output_type": "stream", "text": [f"{line}\n" for line in output]}]
        source = [f"{line}\n" for line in code]
        cells.append({"cell_type": "code", "execution_count": 1, "outputs": outputs, "source": source})
        cells.append({"cell_type": "markdown", "source": ["```text\n", "a quotation\n", "```\n", prose]})
    return json.dumps({"cells": cells}, indent=1, ensure_ascii=False, sort_keys=True)


def joined(template):
    return lambda sections: "".join(
        template.format("\n".join(code), "\n".join(output), prose) for code, output, prose in sections
    )


WRITERS = {
    "named.md": fenced(),
    "unnamed.md": fenced(output_fence="```"),
    "quoted.md": fenced(margin="> "),
    "listed.md": fenced(around="1. A step\n\n{}", margin="   "),
    "admonition.md": fenced(around="!!! note\n\n{}", margin="    "),
    "kramdown.md": fenced("~~~", "~~~", ("{: .language-python}", "{: .output}")),
    "myst.md": fenced(
        "```{code-cell}", around="---\nkernelspec:\n  name: python3\n---\n\n````{tip}\n{}````\n"
    ),
    "colons.md": fenced(":::{code-cell}", ":::{code-block} text"),
    "quarto.qmd": fenced("```{python}", around="::: {.note}\n{}:::\n"),
    "prompts.md": session,
    "plain.txt": joined("{}\n\n{}\n\n{}\nThe paragraph that follows the output ends here.\n\n"),
    "script.py": joined("# %%\n{0}\n\n# %% [markdown]\n# {2}\n\n"),
    "notebook.ipynb": notebook,
}


@st.composite
def damaged(draw, text):
    lines = text.split("\n")
    fences = [
        place for place, line in enumerate(lines) if any(sign in line for sign in ("``", "~~", "::", "%%"))
    ]
    slip = draw(st.sampled_from(["fence", "indent", "cut", "doubled", "no blank"]))
    first = draw(st.sampled_from(fences) if slip == "fence" and fences else st.integers(0, len(lines) - 1))
    end = first + draw(st.integers(1, 8))
    if slip == "fence":
        sign = next((sign for sign in "`~:%" if sign * 2 in lines[first]), "`")
        mistyped = draw(
            st.sampled_from(["", sign, sign * 2, sign * 4, "~~~", "```", "'''", "´´´", f"{sign * 3}."])
        )
        lines[first] = lines[first].replace(sign * (2 if sign == "%" else 3), mistyped)
    elif slip == "indent":
        margin = draw(st.sampled_from([None, " ", "    ", "\t"]))
        lines[first:end] = [margin + line if margin else line.lstrip("> ") for line in lines[first:end]]
    elif slip == "cut":
        del lines[first : draw(st.sampled_from([end, len(lines)]))]
    elif slip == "doubled":
        lines.insert(first, lines[first])
    else:
        lines[first:end] = filter(None, lines[first:end])
    return "\n".join(lines)


def run_here(lesson):
    results, names = [], {}
    for block in lesson.blocks:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                exec(block.code.text, names)
            except Exception as error:
                return Run((*results, Result((), BlockError(type(error).__name__, "", 1))))
        results.append(Result((Output("stream", "stdout", printed.getvalue()),)))
    return Run(tuple(results))


def fixed(name, text):
    try:
        lesson = read_lesson(Path(name), text.encode())
        places = ((region, region.text.find("0.111")) for region in lesson.prose)
        rewrites = [Rewrite(region, start, start + 5, "0.25") for region, start in places if start >= 0]
        report = collect(name, judge_run(lesson, run_here(lesson)), strict=False)
        return edited(lesson, rewrites, report.refreshes).content.decode()
    except (InputError, Unsafe):
        return text


def own_lines(name, text):
    """A notebook's output is written anew with its JSON, so there it is the cells' sources that count."""
    text = text.replace("0.111", "0.25")
    if name.endswith(".ipynb"):
        with contextlib.suppress(ValueError, KeyError, TypeError):
            return [cell.get("source") for cell in json.loads(text)["cells"]]
    return [line for line in text.split("\n") if line.strip("> \t") and STALE not in line]


@pytest.mark.parametrize("name", WRITERS)
def test_the_whole_lesson_is_fixed(name):
    sections = SECTIONS[:2]
    result = fixed(name, WRITERS[name](sections))
    assert STALE not in result and "0.25" in result


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=EXAMPLES, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(SECTIONS), min_size=1, max_size=3), st.data())
def test_no_line_of_prose_or_code_is_lost(name, sections, data):
    text = data.draw(damaged(WRITERS[name](sections)))
    if data.draw(st.booleans()):
        text = data.draw(damaged(text))
    kept = iter(own_lines(name, fixed(name, text)))
    assert [line for line in own_lines(name, text) if line not in kept] == []


def test_a_mistyped_fence_is_named_and_nothing_is_changed(check_text, tmp_path):
    text = fenced()(SECTIONS[:2]).replace(f"{STALE}\n```", f"{STALE}\n``", 1)
    result = check_text(text, "--fix")
    assert (result["status"], result["error"][0]["kind"], result["error"][0]["line"]) == (1, "fence", 6)
    assert "fence" in result["tasks"][0]["message"] and (tmp_path / "lesson.md").read_text("utf-8") == text
