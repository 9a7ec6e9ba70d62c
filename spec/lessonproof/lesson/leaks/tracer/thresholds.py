"""Finds where a lesson's code holds a score against a threshold. Only names tell what a score is."""

import ast
import contextlib
import re
from collections.abc import Callable, Iterator

from ....system.syntax import COMPREHENSIONS, called, stored
from ...run.child.events import At, Cut
from .notes import Notes
from .step_traits import ORDERS, traits_of

SCORE = re.compile(
    r"ps?|pr|prob\w*|posteriors?|scores?|risks?|confidence|preds?|predict\w*|y?hat|sigmoid\w*|expit|logistic"
    r"|olas[iı]l[iı][kgğ]\w*|ihtimal\w*|skor\w*|puan\w*|tahmin\w*|lojistik"
)
NO_SCORE = re.compile(
    r"thr\w*|cut\w*|e[sş]i[kgğ]\w*|best|iyi|acc\w*|do[gğ]ruluk\w*|f1?|auc|recall|precision|cross|value"
)
KEEPS_A_SCORE = {"float", "list", "sorted", "array", "asarray", "Series", "ravel", "flatten", "round", "clip"}
KEEPS_A_SCORE |= {"to_numpy", "tolist", "reshape", "copy"}
COUNTS = {"sum", "mean", "fmean", "count_nonzero", "any", "all", "len"}
# The calls that compare, and whether each gives class 1 to a score that equals the threshold.
METHODS = {"gt": False, "ge": True, "greater": False, "greater_equal": True}
ESTIMATORS = {"Binarizer": False, "binarize": False, "FixedThresholdClassifier": True}
BINS = {"cut": True, "digitize": False}  # Whether a bin holds its right edge, by default.
MIRRORED = {ast.Gt: ast.Lt, ast.GtE: ast.LtE, ast.Lt: ast.Gt, ast.LtE: ast.GtE}


def names_a_score(name: str) -> bool:
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return any(map(SCORE.fullmatch, words)) and not any(map(NO_SCORE.fullmatch, words))


def is_a_metric(node: ast.AST) -> bool:
    """Whether it scores a model, as `model.score(X, y)` and `accuracy_score(y, guesses)` do."""
    return isinstance(node, ast.Call) and called(node).endswith("score") and len(node.args) > 1


def bindings_in(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each target that the node sets, with the expression that its value is or is an item of."""
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            yield from zip(targets, values)
        case ast.Assign([target], value):
            yield target, value
        case ast.For(ast.Tuple(targets), ast.Call() as call) | ast.comprehension(
            ast.Tuple(targets), ast.Call() as call
        ):
            yield from zip(targets[1:] if called(call) == "enumerate" else targets, call.args)
        case ast.For(target, value) | ast.comprehension(target, value):
            yield target, value


def gives_zero(parent: ast.AST) -> bool:
    """Whether the test that stands in this node leads to class 0."""
    outcome: ast.AST | None = None
    if isinstance(parent, ast.IfExp):
        outcome = parent.body
    elif isinstance(parent, ast.Call) and called(parent) == "where":
        outcome = parent.args[1] if len(parent.args) == 3 else None
    elif isinstance(parent, ast.If):
        outcome = getattr(parent.body[0], "value", None)
    return isinstance(outcome, ast.Constant) and outcome.value == 0


class Thresholds:
    def __init__(self, notes: Notes, at: Callable[[int], At]) -> None:
        self.notes, self.at = notes, at
        self.cuts: list[Cut] = []
        self.is_a_score: dict[str, bool] = {}  # Where a name's value tells better than the name itself.
        self.constants: dict[str, float] = {}
        self.parents: dict[ast.AST, ast.AST] = {}

    def is_score(self, node: ast.AST) -> bool:
        match node:
            case ast.Name(name):
                return self.is_a_score.get(name, names_a_score(name))
            case ast.Attribute(value, name):
                return names_a_score(name) or (name in ("values", "iloc", "loc") and self.is_score(value))
            case ast.Subscript(_, ast.Constant(str(name))):
                return names_a_score(name)
            case ast.Subscript(value) | ast.ListComp(value) | ast.GeneratorExp(value):
                return self.is_score(value)
            case ast.BinOp(left, ast.Div(), ast.BinOp(_, ast.Add(), right)) if called(right) == "exp":
                return True
            case ast.BinOp(left, _, right):
                return self.is_score(left) or self.is_score(right)
            case ast.Call(function, arguments) if called(node) in KEEPS_A_SCORE:
                return any(map(self.is_score, [getattr(function, "value", function), *arguments[:1]]))
        return names_a_score(called(node)) and not is_a_metric(node)

    def learn_names(self, nodes: list[ast.AST]) -> None:
        """Notes which names hold scores. Twice, as a comprehension uses its variable before setting it."""
        bindings = [pair for node in nodes for pair in bindings_in(node) if isinstance(pair[0], ast.Name)]
        for target, value in bindings * 2:
            (name,) = stored(target)
            if isinstance(value, ast.Constant) and isinstance(value.value, float):
                self.constants.setdefault(name, value.value)
            elif self.is_score(value) and not any(map(NO_SCORE.fullmatch, name.lower().split("_"))):
                self.is_a_score[name] = True
            elif is_a_metric(value):
                self.is_a_score[name] = False

    def constant(self, node: ast.expr) -> float | None:
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            return node.value
        return self.constants.get(getattr(node, "id", ""))

    def only_looks(self, node: ast.AST) -> bool:
        """Whether the outcome is counted or picks rows, and so gives no row a class."""
        parent = self.parents[node]
        if isinstance(parent, (ast.BoolOp, ast.BinOp, *COMPREHENSIONS)):
            return self.only_looks(parent)
        is_counted = called(parent) in COUNTS or getattr(parent, "attr", "") in COUNTS
        is_set = isinstance(getattr(parent, "ctx", None), ast.Store)  # As in `guesses[p < 0.5] = 0`.
        return is_counted or (isinstance(parent, ast.Subscript | ast.comprehension) and not is_set)

    def noted(self, threshold: ast.expr, node: ast.expr, includes_tie: bool, is_sure: bool) -> ast.expr:
        known = self.constant(threshold)
        cut = Cut(self.at(node.lineno), [] if known is None else [known])
        cut.includes_tie, cut.is_of_a_score, cut.only_looks = includes_tie, is_sure, self.only_looks(node)
        self.cuts.append(cut)
        return self.notes.around(threshold, cut)

    def watch_comparison(self, node: ast.Compare) -> None:
        left, right, order = node.left, node.comparators[0], type(node.ops[0])
        is_sure = self.is_score(left) != self.is_score(right)
        is_mirrored = self.is_score(right) if is_sure else self.constant(right) is None
        score, threshold = (right, left) if is_mirrored else (left, right)
        order = MIRRORED[order] if is_mirrored else order
        is_drawn = any("draws" in traits_of(one) for one in ast.walk(node) if isinstance(one, ast.Call))
        is_a_record = "best" in ast.unparse(threshold) and isinstance(self.parents[node], ast.If)
        if is_drawn or is_a_record or called(score) == "abs" or not (is_sure or self.constant(threshold)):
            return
        leads_to_zero = gives_zero(self.parents[node])
        noted = self.noted(threshold, node, (order in (ast.GtE, ast.LtE)) != leads_to_zero, is_sure)
        key = getattr(getattr(score, "slice", None), "value", None)
        is_named = isinstance(score, ast.Attribute) or isinstance(key, str)
        self.cuts[-1].is_of_a_column = is_named and not is_sure
        self.cuts[-1].is_unclear = order in (ast.Lt, ast.LtE) and not leads_to_zero
        node.left, node.comparators[0] = (noted, right) if is_mirrored else (left, noted)

    def watch_call(self, node: ast.Call) -> None:
        name = called(node)
        if name in METHODS and isinstance(node.func, ast.Attribute) and node.args:
            is_sure = any(map(self.is_score, [node.func.value, *node.args[:-1]]))
            node.args[-1] = self.noted(node.args[-1], node, METHODS[name], is_sure)
        for keyword in node.keywords if name in ESTIMATORS else ():
            if keyword.arg == "threshold":
                keyword.value = self.noted(keyword.value, node, ESTIMATORS[name], True)
        if name in BINS and node.args and self.is_score(node.args[0]):
            self.watch_bins(node)
        if name == "eval" and node.args and isinstance(text := getattr(node.args[0], "value", None), str):
            with contextlib.suppress(SyntaxError, ValueError):  # As pandas takes it. It is read, and not run.
                self.watch(ast.increment_lineno(ast.parse(text), node.lineno - 1))

    def watch_bins(self, node: ast.Call) -> None:
        options = {keyword.arg: keyword for keyword in node.keywords}
        is_right = (
            getattr(options["right"].value, "value", None) if "right" in options else BINS[called(node)]
        )
        if len(node.args) > 1:
            node.args[1] = self.noted(node.args[1], node, not is_right, True)
        elif "bins" in options:
            options["bins"].value = self.noted(options["bins"].value, node, not is_right, True)
        else:
            return
        self.cuts[-1].has_bins = True

    def watch(self, block: ast.Module) -> None:
        nodes = list(ast.walk(block))
        self.parents |= {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        self.learn_names(nodes)
        asserted = {one for node in nodes if isinstance(node, ast.Assert) for one in ast.walk(node)}
        for node in (node for node in nodes if node not in asserted):
            if isinstance(node, ast.Compare) and len(node.ops) == 1 and isinstance(node.ops[0], ORDERS):
                self.watch_comparison(node)
            elif isinstance(node, ast.Call):
                self.watch_call(node)
