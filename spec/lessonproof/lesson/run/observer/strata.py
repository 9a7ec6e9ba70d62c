"""Keeps a stratified `train_test_split` from sending other rows to each set once labels have been changed."""

import ast
import sys
from typing import Any

STRATA = "__lessonproof_strata__"


def with_strata_hook(statement: ast.stmt, step: int) -> None:
    """The statement assigns what the call returns. A call is known by its text, as it may be repeated."""
    assert isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Call)
    call = ast.Constant(ast.unparse(statement.value))
    for keyword in statement.value.keywords:
        if keyword.arg == "stratify":
            hook = ast.Call(ast.Name(STRATA, ast.Load()), [call, ast.Constant(step), keyword.value], [])
            keyword.value = ast.copy_location(hook, keyword.value)


class Strata:
    def __init__(self, pinned: dict[str, list[int]] | None) -> None:
        """The lesson's own run has none pinned, and notes them."""
        self.pinned = pinned
        self.noted: dict[str, tuple[int, list[int]]] = {}

    def __call__(self, call: str, step: int, labels: Any) -> Any:
        try:
            if self.pinned is not None:
                return self.pinned[call] if len(self.pinned[call]) == len(labels) else labels
            numpy = sys.modules["numpy"]
            if numpy.ndim(labels) == 1:  # scikit-learn numbers the classes in just this way.
                self.noted.setdefault(call, (step, numpy.unique(labels, return_inverse=True)[1].tolist()))
        except (KeyError, TypeError, ValueError):
            pass  # The call is not one that we know, or is about to raise.
        return labels

    def until(self, last: int) -> dict[str, list[int]]:
        return {call: classes for call, (step, classes) in self.noted.items() if step <= last}
