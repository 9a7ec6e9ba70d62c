"""Snapshots detect drift between Pythons and releases. The ledgers are the anchors."""

import hashlib
import json

from m27_reference.tree import Node
from m27_spec import implementation as reference
from m27_spec.figures import sets
from m27_spec.figures.ensembles import fitted
from m27_spec.parameters import COURSE


def fingerprint(rows):
    lines = [" ".join(f"{v:.3f}" if isinstance(v, float) else str(v) for v in row.values()) for row in rows]
    return {
        "rows": len(lines),
        "first": lines[:3],
        "sha256": hashlib.sha256("\n".join(lines).encode()).hexdigest(),
    }


def outline(node):
    if isinstance(node, Node):
        return f"({node.feature}:{node.last_left} {outline(node.left)} {outline(node.right)})"
    return f"{node:.4f}"


def test_table_and_splits(data_regression):
    parts = {"table": reference.make_table(COURSE.seed)} | sets(COURSE.seed)
    data_regression.check({name: fingerprint(rows) for name, rows in parts.items()})


def test_model_structures(file_regression):
    bayes = reference.NaiveBayes(COURSE.nb.shown_bins, COURSE.nb.shown_alpha).fit(sets(COURSE.seed)["train"])
    lines = [
        f"edges {name} {' '.join(f'{edge:.3f}' for edge in edges)}" for name, edges in bayes.edges.items()
    ]
    lines += [f"count {cell} {count}" for cell, count in sorted(bayes.counts.items())]
    lines += [
        f"{name} {outline(root)}" for name, model in fitted(COURSE.seed).items() for root in model.roots
    ]
    file_regression.check("\n".join(lines) + "\n")


def test_verify_report(cli, file_regression):
    called = cli("verify")
    assert called.status == 0
    assert "171 of 171 printed numerals reproduced" in called.out
    file_regression.check("".join(line.rstrip() + "\n" for line in called.out.splitlines()), encoding="utf-8")


def test_check_report(cli, example, tmp_path, data_regression):
    (tmp_path / "lesson.md").write_text(example.replace("0.7976", "0.7977").replace("0.0119", "0.0120"))
    assert cli("check", "lesson.md", "--json", "result.json").status == 1
    data_regression.check(json.loads((tmp_path / "result.json").read_bytes()))
