"""The templates. HTML ones escape whatever they are given."""

import base64
import hashlib
import re
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup, escape

from ..language.text import Language, say


def with_code(text: str) -> Markup:
    """A text of the spec, in which backticks stand round code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def sha256(script: str) -> str:
    """By this a page's security policy allows its own script, and no other."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


@cache
def environment() -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.PackageLoader("lessonproof.report"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    made.filters.update(with_code=with_code, sha256=sha256)
    return made


def render(template: str, language: Language = "en", **values: Any) -> str:
    """In a template, `say` gives a message in the reader's language."""
    page = environment().get_template(template)

    def say_to_reader(message: str, /, **filling: object) -> str:
        return say(message, **filling)[language]

    return page.render(language=language, say=say_to_reader, **values)
