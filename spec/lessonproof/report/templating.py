"""The templates. HTML ones escape whatever they are given."""

from functools import cache
from typing import Any

import jinja2

from ..language.messages import say
from ..language.text import Language


@cache
def environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("lessonproof.report"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def render(template: str, language: Language = "en", **values: Any) -> str:
    """In a template, `say` gives a message in the reader's language."""
    page = environment().get_template(template)

    def say_to_reader(message: str, /, **filling: object) -> str:
        return say(message, **filling)[language]

    return page.render(language=language, say=say_to_reader, **values)
