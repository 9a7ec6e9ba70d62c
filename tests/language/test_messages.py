"""Every message has its Turkish, and the catalogues hold nothing else."""

import ast
from string import Formatter

import jinja2
import polib

from catalogue import HERE
from lessonproof.cli import build_parser
from lessonproof.commands.turkish_help import texts_of
from lessonproof.language.text import CATALOGUES, Text, say, turkish

SOURCE = HERE.parent / "spec/lessonproof"


def calls(name):
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == name:
                yield path.name, node


def messages():
    found = {getattr(holder, name) for holder, name in texts_of(build_parser())}
    for file, call in calls("say"):
        if file != "templating.py":
            assert isinstance(call.args[0], ast.Constant), f"{file}:{call.lineno}: give `say` a literal"
            found.add(call.args[0].value)
    for path in SOURCE.glob("report/templates/**/*.*"):
        for call in jinja2.Environment().parse(path.read_text("utf-8")).find_all(jinja2.nodes.Call):
            if getattr(call.node, "name", "") == "say":
                found.add(call.args[0].value)
    return found


def placeholders(message):
    return {name for _, name, _, _ in Formatter().parse(message) if name}


def test_every_message_has_turkish_and_no_entry_is_left_over():
    assert messages() == set(turkish())


def test_a_translation_has_its_messages_placeholders_and_no_rival():
    for path in CATALOGUES:
        for entry in polib.pofile(str(path)):
            assert placeholders(entry.msgstr) == placeholders(entry.msgid)
            assert entry.msgstr == turkish()[entry.msgid]


def test_the_checker_holds_no_inline_pair():
    assert {file for file, _ in calls("Text")} == {"text.py"}


def test_a_value_is_filled_in_as_text_in_each_language():
    assert say("{a} {b}", a=Text("one", "bir"), b="{a}") == Text("one {a}", "bir {a}")
