"""A feature with no weight counts for nothing, so renaming one would silently change the ranking."""

import ast
from typing import get_args

from lessonproof.lesson.prose.figures.figure import Origin
from lessonproof.lesson.prose.suggest import ranker, readings

OPERATIONS = {one.name for one in vars(readings).values() if isinstance(one, readings.Operation)}


def nodes_of(name):
    return list(ast.walk(ast.parse(ranker.WEIGHTS.with_name(name).read_bytes())))


def texts_in(nodes):
    return {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}


def test_each_feature_has_a_weight():
    keys = [key for node in nodes_of("meanings.py") if isinstance(node, ast.Dict) for key in node.keys]
    assert len(keys) > 50 and (texts_in(keys) | OPERATIONS) - ranker.weights().keys() == set()


def test_each_weight_has_a_feature():
    written = texts_in(nodes_of("meanings.py") + nodes_of("readings.py")) | set(get_args(Origin))
    assert {name.removeprefix("arithmetic, ") for name in ranker.weights().keys() - written} <= written
