"""Model-written lessons that compute their own prose, for any seed.

A template is Markdown named `NAME.LANGUAGE.FORMAT.template`.
In its prose, `«expression|style|suffix»` is a result.
The style is a count of decimals, `g` for grouped thousands, `w` for words or `s` for a string.
`‹expression|style|suffix›` is no result: it equals one in the first version, and never changes.
In its code, `⟦kind:before¦after⟧` is an edit of one of the `EDITS`.
Nothing here uses the checker's own spelling.
"""

import ast
import contextlib
import io
import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from num2words import num2words

from lessonproof.lesson.run.child.shown_values import ShownValues

SEEDS = [11, 12, 13]
EDITS = ["setting", "bug", "prints"]
SLOT = re.compile(r"([«‹])(.*?)(?:\|(\w+))?(?:\|(\w+))?[»›]")
EDIT = re.compile(r"⟦(\w+):(.*?)¦(.*?)⟧", re.DOTALL)
FENCE = re.compile(r"```python\n(.*?)```\n", re.DOTALL)
CASES = ["dir", "e", "de", "den", "lik", "si"]
FORMS = {
    "sıfır": "dır a da dan lık ı",
    "bir": "dir e de den lik i",
    "iki yedi yirmi elli": "dir ye de den lik si",
    "üç dört": "tür e te ten lük ü",
    "beş yetmiş": "tir e te ten lik i",
    "altı": "dır ya da dan lık sı",
    "sekiz seksen bin": "dir e de den lik i",
    "dokuz on otuz": "dur a da dan luk u",
    "kırk altmış": "tır a ta tan lık ı",
    "doksan": "dır a da dan lık ı",
    "yüz": "dür e de den lük ü",
}
TURKISH = {word: dict(zip(CASES, forms.split())) for words, forms in FORMS.items() for word in words.split()}


@dataclass(frozen=True)
class Result:
    text: str  # With its suffix.
    style: str
    is_planted: bool = False


@dataclass(frozen=True)
class Code:
    source: str
    printed: str
    displayed: str
    unrounded: tuple = ()
    variables: tuple = ()


def turkish_words(number):
    return re.findall("|".join(sorted(TURKISH, key=len, reverse=True)), num2words(number, lang="tr"))


def suffix(numeral, case):
    forms = TURKISH[turkish_words(int(numeral.replace(".", "").split(",")[-1].lstrip("+-")))[-1]]
    if case in forms:
        return forms[case]
    high = forms["si"][-1]
    low = "a" if high in "ıu" else "e"
    return forms["si"] + {"sini": f"n{high}", "sine": f"n{low}", "sinde": f"nd{low}"}[case]


def spell(value, style, case, language):
    if style == "s":
        return value
    if style == "w":
        return " ".join(turkish_words(int(value))) if language == "tr" else num2words(int(value))
    text = format(value, f"{',' if 'g' in style else ''}.{style.lstrip('g') or 0}f")
    if language == "tr":
        text = text.translate(str.maketrans(",.", ".,"))
    return f"{text}’{suffix(text, case)}" if case else text


def execute(source, namespace):
    """It notes the values behind the output as a check's run does, so that fitting needs no processes."""
    values = ShownValues(namespace)
    tree = values.visit(ast.parse(source))
    last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else ast.Constant(None)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(compile(tree, "lesson", "exec"), namespace)
        value = eval(ast.unparse(last), namespace)
    return Code(source, printed.getvalue(), "" if value is None else repr(value), *map(tuple, values.take()))


def edits_of(template):
    return [kind for kind in EDITS if f"⟦{kind}:" in template.read_text("utf-8")]


def results(parts):
    return [one for part in parts if not isinstance(part, Code) for one in part if isinstance(one, Result)]


@cache
def render(template: Path, seed, edit=None):
    """The lesson's parts: each a `Code`, or prose as a list of strings and `Result`s."""
    language, namespace, parts = template.name.split(".")[1], {}, []
    content = EDIT.sub(lambda found: found[3 if found[1] == edit else 2], template.read_text("utf-8"))
    is_first = (seed, edit) == (SEEDS[0], None)
    for place, chunk in enumerate(FENCE.split(content)):
        if place % 2:
            parts.append(execute(chunk.replace("SEED = 0", f"SEED = {seed}"), namespace))
        elif chunk.strip():
            first, *rest = SLOT.split(chunk.strip())
            parts.append([first])
            for mark, expression, style, case, following in zip(*[iter(rest)] * 5):
                if mark == "‹" and not is_first:
                    result = results(render(template, SEEDS[0]))[len(results(parts))]
                else:
                    text = spell(eval(expression, namespace), style or "0", case, language)
                    result = Result(text, style or "0", mark == "‹")
                parts[-1] += [result, following]
    return parts


def prose_of(part):
    return "".join(piece.text if isinstance(piece, Result) else piece for piece in part)


def as_cell(part):
    if not isinstance(part, Code):
        return {"cell_type": "markdown", "metadata": {}, "source": prose_of(part)}
    outputs = [{"output_type": "stream", "name": "stdout", "text": part.printed}] if part.printed else []
    if part.displayed:
        data = {"text/plain": part.displayed}
        outputs.append({"output_type": "execute_result", "execution_count": 1, "metadata": {}, "data": data})
    return {
        "cell_type": "code",
        "execution_count": 1,
        "metadata": {},
        "source": part.source,
        "outputs": outputs,
    }


def as_file(parts, suffix):
    if suffix == "ipynb":
        return json.dumps(
            {"cells": list(map(as_cell, parts)), "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        )
    layout = "```python\n{}```\n\n```text\n{}```\n" if suffix == "md" else "{}\n{}"
    chunks = [
        layout.format(p.source, p.printed) if isinstance(p, Code) else prose_of(p) + "\n" for p in parts
    ]
    return "\n".join(chunks)
