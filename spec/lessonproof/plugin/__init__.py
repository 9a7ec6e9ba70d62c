"""`pytest --submission=PATH`, `pytest --check-lessons`, and the flag in a kit's pytest.ini.

Every pytest run loads this module, so without one of those flags it does nothing.
"""

import os
import shlex

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> None:
    # Even the options are added only on request: another project may have a --seed of its own.
    typed = [*shlex.split(os.environ.get("PYTEST_ADDOPTS", "")), *early_config.invocation_params.args]
    if "--check-lessons" in args:
        early_config.pluginmanager.import_plugin("lessonproof.plugin.lessons")
    if any(str(argument).partition("=")[0] == "--submission" for argument in typed):
        from .ownership import belongs_to_project

        if belongs_to_project("--submission", early_config, parser):
            return
    elif "--lessonproof-kit" not in args:
        return
    from .submission import GradingPlugin, add_options

    # The folder may be the student's: its addopts and conftest.py must not reach the grade.
    args[:] = map(str, typed)
    early_config.known_args_namespace.noconftest = True
    if hasattr(early_config.known_args_namespace, "numprocesses"):
        # The checks share one seed and one process of the submission's, so pytest-xdist stands aside.
        args.append("--numprocesses=0")
    add_options(parser)
    early_config.pluginmanager.register(GradingPlugin())
