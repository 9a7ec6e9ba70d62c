"""A notebook that Jupyter has just executed passes, and fails once any stored figure is changed."""

import copy
import json
import re
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from lessonproof.lesson.fix.edits import fixed_lesson

SET_UP = """import asyncio, os, subprocess, sys, numpy as np, pandas as pd
from IPython.display import HTML, JSON, Latex, Markdown, clear_output, display
n = 4242"""
# Each shows the figure 4242.
CELLS = {
    "print": "print(n)",
    "value": "n",
    "print and value": "print('a')\n{'n': n}",
    "long value": "{f'a long key {k}': [n] * 9 for k in range(3)}",
    "display": "display(1, n)",
    "array": "np.full((2, 30), n)",
    "NumPy scalar": "np.int64(n)",
    "series": "pd.Series([n, 1])",
    "wide table": "pd.DataFrame({f'a_long_column_{k}': [n] for k in range(14)})",
    "long table": "pd.DataFrame({'a': [n] * 99})",
    "styled table": "pd.DataFrame({'a': [n]}).style.format('{:.1f}')",
    "estimator": "from sklearn.linear_model import Ridge\nRidge(alpha=n)",
    "HTML": "HTML(f'<p>n is <b>{n}</b></p>')",
    "Markdown": "Markdown(f'n is **{n}**')",
    "LaTeX": "Latex(f'$n = {n}$')",
    "JSON": "JSON({'n': n})",
    "cleared": "for k in (1, 2, n):\n    clear_output(wait=True)\n    print(k)",
    "updated": "handle = display(0, display_id=True)\nhandle.update(n)",
    "progress": "for k in (1, n):\n    print(f'\\r{k}', end='', flush=True)",
    "colour": "print(f'\\x1b[31m {n}\\x1b[0m')",
    "await": "await asyncio.sleep(0, n)",
    "async with": "async with asyncio.Lock():\n    print(n)",
    "help": "len?\nprint(n)",
    "shell": "!echo {n}",
    "descriptor": "subprocess.run([sys.executable, '-c', f'print({n})'])\nawait asyncio.sleep(0.5)",
    "captured": "%%capture caught\nprint(1)",
    "timed": "%%time\nprint(n)",
    "stderr": "print('careful', file=sys.stderr)\nprint(n)",
    "error": "print(n)\n1 / 0",
    "history": "_ = None\nn + 0",
}
NO_FIGURE = {"captured"}


@pytest.fixture(scope="module")
def executed(tmp_path_factory):
    cells = [nbformat.v4.new_code_cell(source) for source in (SET_UP, *CELLS.values())]
    notebook = nbformat.v4.new_notebook(cells=cells)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTEST_CURRENT_TEST")  # With it, ipykernel leaves the descriptors alone.
        patch.setenv("IPYTHONDIR", str(tmp_path_factory.mktemp("ipython")))
        NotebookClient(notebook, allow_errors=True, kernel_name="python3").execute()
    return str(tmp_path_factory.mktemp("jupyter") / "a.ipynb"), json.loads(nbformat.writes(notebook))


pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="there Jupyter stores no subprocess's output")


def test_it_passes_and_each_changed_figure_fails_and_is_fixed(checker, executed):
    path, notebook = executed
    assert checker.check(path, json.dumps(notebook).encode()).findings == ()

    stale = copy.deepcopy(notebook)
    for cell in stale["cells"]:
        cell["outputs"] = json.loads(json.dumps(cell["outputs"]).replace("4242", "4243"))
    report = checker.check(path, json.dumps(stale, indent=1).encode())
    failed = {list(CELLS)[finding.cell - 2] for finding in report.findings if finding.severity == "error"}
    assert failed == CELLS.keys() - NO_FIGURE

    fixed = fixed_lesson(report, report.lesson).content
    nbformat.validate(nbformat.reads(fixed.decode(), 4))
    assert checker.check(path, fixed).findings == () and not re.search(rb"\b4243\b", fixed)

    set_up, table = notebook["cells"][0], notebook["cells"][list(CELLS).index("wide table") + 1]
    cells = [set_up]
    for form in ("text/plain", "text/html"):
        cells.append(copy.deepcopy(table) | {"id": form[-4:]})
        data = cells[-1]["outputs"][0]["data"]
        data[form] = "".join(data[form]).replace("4242", "4243", 1)
    report = checker.check(path, json.dumps(notebook | {"cells": [*cells, table]}).encode())
    assert {finding.cell for finding in report.findings if finding.severity == "error"} == {2, 3}
