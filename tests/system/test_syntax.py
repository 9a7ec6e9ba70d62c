import ast
import gc

from lessonproof.system.syntax import parse


def test_code_is_parsed_though_another_parse_cuts_in():
    """A collection stands in for the other thread, as that is where threads switch within a parse."""

    def cut_in(*_):
        gc.callbacks.remove(cut_in)
        ast.parse("1")

    code = "rows = [(1, 2), (3, 4)]\n" * (gc.get_threshold()[0] // 5)
    gc.collect()
    gc.callbacks.append(cut_in)
    assert isinstance(parse(code), ast.Module)
    gc.collect()
