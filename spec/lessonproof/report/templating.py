"""The templates. HTML ones escape whatever they are given."""

from functools import cache
from typing import Any

import jinja2

from ..text import Language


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
    """In a template, `say("English", "Türkçe")` picks the reader's language."""
    page = environment().get_template(template)
    return page.render(language=language, say=lambda en, tr: tr if language == "tr" else en, **values)
