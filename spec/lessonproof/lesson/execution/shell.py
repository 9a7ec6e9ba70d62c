"""Runs notebook cells in IPython, for their magics and displayed values."""

import ast
import types
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from ...system.notebook import is_picture


def shell_engine(module: types.ModuleType, stepper: ast.NodeTransformer, scratch: Path) -> Any:
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, user_module=module, ipython_dir=str(scratch))
    shell.ast_transformers.append(stepper)
    shell.showtraceback = shell.showsyntaxerror = shell.showindentationerror = lambda *_, **__: None
    # Pictures are not compared, so there is no backend to choose.
    shell.register_magic_function(lambda line: None, magic_name="matplotlib")
    values: list[str] = []

    def keep(data: dict[str, Any], *_: Any, **__: Any) -> None:
        if not is_picture(data):
            values.append(data["text/plain"])

    shell.displayhook.write_output_prompt = lambda: None
    shell.displayhook.write_format_data = shell.display_pub.publish = keep
    shell.display_pub.clear_output = lambda wait=False: values.clear()

    def run(source: str, name: str) -> tuple[list[str], BaseException | None]:
        values.clear()
        result = shell.run_cell(source, store_history=True)
        return list(values), result.error_before_exec or result.error_in_exec

    return run
