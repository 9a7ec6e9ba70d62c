"""The pack's lint, the direction of imports, and a second pack."""

import ast
import json
import re
import shutil
import subprocess
import sys

import pytest

from catalogue import HERE, edited
from lessonproof.commands.verify import verify_ledger
from lessonproof.course.expressions import ExpressionError, evaluate
from lessonproof.course.lint import require_clean
from lessonproof.course.loader import Pack
from lessonproof.course.toml import read_toml
from lessonproof.lesson.model.findings import collect
from lessonproof.system.errors import InputError
from m27_spec.parameters import Parameters


@pytest.fixture
def broken(pack, tmp_path):
    def copy_with(file, old, new):
        shutil.copytree(pack.folder, tmp_path / "pack")
        path = tmp_path / "pack" / file
        text = path.read_text(encoding="utf-8")
        assert re.search(old, text)
        path.write_text(re.sub(old, new, text, count=1), encoding="utf-8")
        copy = Pack(pack.module, tmp_path / "pack")
        copy.computed = pack.computed
        return copy

    return copy_with


def test_the_pack_is_clean_and_whole(pack):
    require_clean(pack)
    assert list(pack.rules) == [*(f"DO{n}" for n in (*range(9, 15), *range(45, 53))), "M27-KNN", "M27-SVM"]
    says = [
        sum(
            bool(entry.says)
            for ledger in pack.ledgers.values()
            for p in getattr(ledger, kind)
            for entry in p.numbers
        )
        for kind in ("outputs", "paragraphs")
    ]
    assert says == [171, 150]


@pytest.mark.parametrize(
    ("file", "old", "new", "fault"),
    [
        ("rules/DO50.toml", r"\[\[check\]\][\s\S]*", "", r"DO50.toml: check: the rule has no check"),
        (
            "checks/test_ranking.py",
            r"\Z",
            "\ndef test_stray():\n    pass\n",
            r"test_ranking.py: test_stray: no rule",
        ),
        ("rules/DO50.toml", '"error_counts"', '"absent"', r"DO50.toml: check\[0\].id: unknown name `absent`"),
        (
            "rules/DO50.toml",
            r'\["threshold"\]',
            '["cutoff"]',
            r"DO50.toml: parameters: unknown name `cutoff`",
        ),
        (
            "rules/DO50.toml",
            "points = 3",
            'points = "3"',
            r"DO50.toml: check\[0\].points: it must be a whole number",
        ),
        ("rules/DO50.toml", "points = 3", "points = 4", r"add up to 101"),
        (
            "rules/DO50.toml",
            "points = 3",
            "points = 3\ncompares = true",
            r"DO50.toml: check: every check compares",
        ),
        ("rules/DO12.toml", r"\$\{threshold", "${treshold", r"DO12.toml: statement: unknown name `treshold`"),
        (
            "lessons/ensembles.toml",
            '"tree.test"',
            '"tree.tset"',
            r"ensembles.toml: output\[0\].numbers\[4\].is: unknown",
        ),
        (
            "lessons/ensembles.toml",
            'says = "43"',
            'says = "many"',
            r"numbers\[5\].says: `many` is not a numeral",
        ),
        (
            "lessons/ensembles.toml",
            'rule = "DO46"',
            'rule = "DO99"',
            r"observe.learned\[0\].rule: unknown name `DO99`",
        ),
    ],
)
def test_lint_names_the_file_and_key(broken, file, old, new, fault):
    with pytest.raises(InputError, match=fault):
        require_clean(broken(file, old, new))


@pytest.mark.parametrize(
    ("new", "fault"),
    [
        ('depth = "six"', r"tree.depth: it must be a whole number"),
        ("depth = 6\nwidth = 2", "unknown key `tree.width`"),
    ],
)
def test_parameters_have_a_schema(pack, tmp_path, new, fault):
    (tmp_path / "p.toml").write_text(
        edited((pack.folder / "parameters.toml").read_text(), ("depth = 6", new))
    )
    with pytest.raises(InputError, match=f"p.toml: {fault}"):
        read_toml(tmp_path / "p.toml", Parameters)


@pytest.mark.parametrize(
    ("old", "new", "severity", "message"),
    [
        ('says = "568"', 'says = "569"', "error", "written 569, computed 568"),
        (r"tree.test > boosting.test", "tree.test < boosting.test", "error", "claim fails"),
        (r"stacking.rescued == 0", "stacking.rescued > 0", "warning", "stale erratum"),
        ('says = "0,0318"', 'says = "0,0317"', "warning", "stale erratum"),
    ],
)
def test_verify_can_fail(broken, old, new, severity, message):
    pack = broken("lessons/ensembles.toml", old, new)
    report = collect("", verify_ledger(next(iter(pack.ledgers.values())), pack), strict=False)
    assert [finding.severity for finding in report.findings if message in str(finding.message)] == [severity]


def test_strict_fails_errata(pack):
    assert not any(
        collect("", verify_ledger(ledger, pack), strict=True).ok for ledger in pack.ledgers.values()
    )


def test_expressions_are_exact_and_cannot_run_code():
    assert evaluate("a + 0.2 == 0.3 and 1 / 49 * 49 == 1", {"a": 0.1}.__getitem__).value is True
    for expression in ("__import__('os')", "a.__class__", "open('x')", "1 / 0", "a +"):
        with pytest.raises(ExpressionError):
            evaluate(expression, {"a": 1}.__getitem__)


def imported_by(package):
    nodes = (
        n for path in (HERE.parent / package).rglob("*.py") for n in ast.walk(ast.parse(path.read_bytes()))
    )
    return {
        (getattr(node, "module", None) or alias.name).partition(".")[0]
        for node in nodes
        if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level)
        for alias in node.names
    }


def test_only_the_pack_imports_the_other_two():
    assert imported_by("reference/m27_reference") <= sys.stdlib_module_names
    assert not imported_by("spec/lessonproof") & {"m27_spec", "m27_reference"}
    assert imported_by("spec/m27_spec") >= {"lessonproof", "m27_reference"}


@pytest.mark.sweep
def test_the_checks_pass_on_the_reference_under_plain_pytest(tmp_path):
    ran = subprocess.run(
        [sys.executable, "-m", "pytest", "--pyargs", "m27_spec.checks"], cwd=tmp_path, capture_output=True
    )
    assert ran.returncode == 0, ran.stdout.decode()


def test_another_course_needs_only_a_pack(cli, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(HERE / "packs")
    assert "1 of 1 printed numerals" in cli("verify", "--pack", "coin_course").out
    assert cli("docs", "pages", "--pack", "coin_course").status == 0
    assert "10 tosses" in (tmp_path / "pages/en/rules/C1.md").read_text()

    (tmp_path / "coins.md").write_text(
        "# Coins\n\n```python\nprint(2**10)\n```\n```\n1024\n```\nOf 1,025 runs.\n"
    )
    assert (
        "coins.md:9: error: written 1,025, computed 1,024"
        in cli("check", "coins.md", "--pack", "coin_course").out
    )

    (tmp_path / "right.py").write_text("def outcomes(n):\n    return 2**n\n")
    (tmp_path / "wrong.py").write_text("def outcomes(n):\n    return 2 * n\n")
    cli("grade", "right.py", "wrong.py", "--pack", "coin_course", "--json", "grades.json")
    assert [one["score"] for one in json.loads((tmp_path / "grades.json").read_bytes())["submissions"]] == [
        100,
        0,
    ]
