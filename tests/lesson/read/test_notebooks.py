"""What stored notebooks really hold, and none of it a false alarm."""

import json

import pytest


def printed(*chunks, name="stdout"):
    return [{"name": name, "output_type": "stream", "text": chunk.splitlines(True)} for chunk in chunks]


def shown(text, **richer):
    data = {"text/plain": [text], **richer}
    return [{"data": data, "execution_count": 1, "metadata": {}, "output_type": "execute_result"}]


def raised(kind, message):
    return [{"ename": kind, "evalue": message, "output_type": "error", "traceback": []}]


def notebook(*cells):
    def cell(source, outputs=None):
        if outputs is None:
            return {"cell_type": "markdown", "metadata": {}, "source": [source]}
        return {"cell_type": "code", "execution_count": 1, "outputs": outputs, "source": [source]}

    body = {
        "cells": [cell(*one) for one in cells],
        "metadata": {"language_info": {"version": "2.7.3"}},
        "nbformat": 4,
    }
    return json.dumps(body, indent=1, ensure_ascii=False) + "\n"


CASES = {
    "stored exception": ("1 / 0", raised("ZeroDivisionError", "division by zero"), []),
    "reworded exception": ("1 / 0", raised("ZeroDivisionError", "integer division"), ["note"]),
    "stored syntax error": ("1 +", raised("SyntaxError", "invalid syntax (1.py, line 1)"), []),
    "a value that cannot be shown": (
        "class A:\n    def __repr__(self): 1 / 0\nA()",
        raised("ZeroDivisionError", "division by zero"),
        [],
    ),
    "exception that is gone": ("x = 1", raised("ZeroDivisionError", "x"), ["error"]),
    "set order": ("print('ids:', {1, 2, 3})", printed("ids: {3, 1, 2}\n"), ["note"]),
    "dict order": ("{'b': 1, 'a': 2}", shown("{'a': 2,\n 'b': 1}"), ["note"]),
    "dict values swapped": ("print({'a': 1, 'b': 2})", printed("{'a': 2, 'b': 1}\n"), ["error", "error"]),
    "list order": ("print([1, 2])", printed("[2, 1]\n"), ["error", "error"]),
    "address": ("print(object(), 1)", printed("<object object at 0x7f00deadbeef> 1\n"), []),
    "beside an address": ("print(object(), 1)", printed("<object object at 0x7f00deadbeef> 2\n"), ["error"]),
    "numpy scalar": ("print('[np.float64(1.0), np.True_]')", printed("[1.0, True]\n"), ["warning"]),
    "last float digits": ("print(0.1 + 0.2)", printed("0.3\n"), ["note"]),
    "a rounded digit": ("print(0.7817)", printed("0.7818\n"), ["error"]),
    "a long whole number": ("print(10**15)", printed("1000000000000001\n"), ["error"]),
    "chunks": ("print(12); print(3)", printed("1", "2\n3\n"), []),
    "stderr": ("import sys; print('new', file=sys.stderr)", printed("old\n", name="stderr"), []),
    "displayed value": ("display(1)\n2 + 2", shown("1") + shown("5"), ["error"]),
    "value not stored": ("2 + 2", [], ["error"]),
    "rich text": (
        "from IPython.display import HTML\nHTML('<b>5</b>')",
        shown("<IPython.core.display.HTML object>", **{"text/html": "<i>6</i>"}),
        ["error"],
    ),
    "a formula with its picture": (
        "2 + 2",
        shown("5", **{"text/latex": "$5$", "image/png": "AA=="}),
        ["error"],
    ),
    "a picture that is gone": ("x = 1", shown("<Figure>", **{"image/png": "AA=="}), ["warning"]),
    "semicolon": ("2 + 2;", [], []),
}


@pytest.fixture(scope="module")
def every_case(checker, tmp_path_factory):
    cells = [(source, outputs) for source, outputs, _ in CASES.values()]
    return checker.check(str(tmp_path_factory.mktemp("cases") / "a.ipynb"), notebook(*cells).encode())


def test_each_case_has_its_findings(every_case):
    found = {
        case: [finding.severity for finding in every_case.findings if finding.cell == number]
        for number, case in enumerate(CASES, start=1)
    }
    assert found == {case: severities for case, (_, _, severities) in CASES.items()}


def test_timings_and_pictures_run_and_count_as_unchecked(check_text):
    cells = [
        ("display({'image/png': 'AA=='}, raw=True)", shown("<Figure size 1x1>", **{"image/png": "AA=="})),
        ("%time x = 3", printed("CPU times: user 9 s\nWall time: 9 s\n")),
        ("%timeit -n1 -r1 x", printed("9 ns ± 1 ns per loop\n")),
        ("%%time\nprint(x)", printed("3\nWall time: 9 s\n")),
    ]
    result = check_text(notebook(*cells), name="a.ipynb")
    assert (result["findings"], result["counts"]["verified"], result["counts"]["unchecked"]) == ([], 1, 6)


@pytest.mark.parametrize("source", ["print 'old'", "%no_such_magic"])
def test_what_cannot_run_is_no_pass(check_text, source):
    (error,) = check_text(notebook((source, printed("old\n"))), name="a.ipynb")["error"]
    assert "stored with Python 2.7.3" in error["message"]


def test_tags_are_obeyed(check_text):
    cells = [
        ("print(1)", printed("1\n")),
        ("import gone", printed("2\n")),
        ("1 / 0", []),
        ("print(3)", printed("4\n")),
    ]
    body = json.loads(notebook(*cells, ("x = 5", [])))
    tags = ["skip-execution", "raises-exception", "nbval-ignore-output", "raises-exception"]
    for cell, tag in zip(body["cells"][1:], tags):
        cell["metadata"] = {"tags": [tag]}
    result = check_text(json.dumps(body), name="a.ipynb")
    assert [(finding["severity"], finding["cell"]) for finding in result["findings"]] == [("warning", 5)]
    assert (result["counts"]["verified"], result["counts"]["unchecked"]) == (1, 2)


def test_a_kernel_that_dies_is_named_at_its_cell(check_text):
    cells = [("print(1)", printed("1\n")), ("import os; os._exit(3)", [])]
    (error,) = check_text(notebook(*cells), name="a.ipynb")["error"]
    assert error["cell"] == 2 and "exit status 3" in error["message"]


def test_code_runs_in_the_lessons_folder(check_text, tmp_path):
    (tmp_path / "course").mkdir()
    (tmp_path / "course/helper.py").write_text("value = open('data.csv').read()")
    (tmp_path / "course/data.csv").write_text("41")
    assert check_text(
        notebook(("import helper; print(helper.value)", printed("41\n"))), name="course/a.ipynb"
    )["ok"]


def test_stale_prose_and_its_percentage_are_flagged_without_a_ledger(check_text):
    cells = [("print(0.8123)", printed("0.8123\n")), ("It is 0.81, or 81.2%.\nIt was 0.7817, or 78.2%.",)]
    result = check_text(notebook(*cells), name="a.ipynb")
    assert [(warning["cell"], warning["line"]) for warning in result["warning"]] == [(2, 2), (2, 2)]
    assert (result["ok"], result["counts"]["traced"], result["counts"]["unchecked"]) == (True, 2, 2)


def test_fix_touches_only_what_is_stale(check_text, tmp_path):
    def lesson(value):
        picture = shown("<Figure>", **{"image/png": "AA=="})
        return notebook(
            ("x = 6\nprint(x)\nx * 2", printed(f"{value}\n") + picture + shown(f"{2 * value}")),
            (f"Çünkü {value} tane.",),
        )

    (tmp_path / "a.ledger.toml").write_text(
        'variables.x = "x"\nparagraph = [{id = "p", numbers = [{says = "5", is = "x"}]}]'
    )
    assert check_text(lesson(5), "--fix", name="a.ipynb")["ok"]
    assert (tmp_path / "a.ipynb").read_text(encoding="utf-8") == lesson(6)
