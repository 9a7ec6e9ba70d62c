"""A Markdown lesson: which of its listings are code that is run, and which are that code's output."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...language.labels import plain
from ...system.magics import has_magics
from ...system.syntax import parse
from ..model.document import Flaw, Lesson, Region, Trait
from .block_marks import traits_of_code, traits_of_comment, traits_of_options, traits_of_quarto_tags
from .builders.project_files import read_yaml
from .builders.switches import switches_for
from .includes import Includes
from .lines import TRACEBACK, Lines, assemble, is_label, refuse_if_long, require_python
from .markdown_parts import PYTHON, Listing, read_parts, split_front_matter
from .prompts import has_prompts, read_prompts

SHELLS = {"bash", "sh", "shell", "zsh", "powershell"}
NAMED_OUTPUT = {"output", "stdout"}
# As knitr and jupytext mark it on a fence's opening line.
NOT_EVALUATED = re.compile(r"\beval *= *F(?:ALSE|alse)?\b|\.noeval\b|\bactive[-=](?!\S*ipynb)")
# An inline expression of Quarto or MyST. The third branch skips other code spans, which may quote one.
EXPRESSION = re.compile(r"`\{python\} ([^`]+)`|\{eval\}`([^`]+)`|(`+)[^`].*?(?<!`)\3(?!`)", re.DOTALL)
PICTURE = re.compile(r"!\[.*\]\(.*\)(?:\{.*\})?", re.DOTALL)
# All the words of a sentence that announces output. Any other may mean a quotation: "R prints:".
OUTPUT_WORDS = {"output", "outputs", "prints", "cikti", "ciktisi", "ciktiyi", "yazdirir"}
OTHER_WORDS = """above as below cell code following follows gives here is it its running that the this which
asagidaki bu gibidir hucre hucrenin kod kodun olur soyle soyledir su sudur sunu verir"""
COMMENT = re.compile("<!--(.*?)-->", re.DOTALL)


def expressions_in(paragraph: Region) -> Iterator[Region]:
    """The inline expressions, which are run only to see whether they raise.

    The builder computes their values anew for each build, so those cannot be stale.
    """
    text = COMMENT.sub(lambda found: " " * len(found[0]), paragraph.text)
    for found in EXPRESSION.finditer(text):
        if expression := found[1] or found[2]:
            line, traits = paragraph.line_at(found.start()), frozenset[Trait]({"inline", "volatile"})
            source = expression.replace("\n", " ").strip()
            yield Region("code", source, line, traits=traits, included=paragraph.included)


def is_note(listing: Listing, code: Listing, following: Listing | None) -> bool:
    """Whether an indented block is a note: a fence for the output follows, or it is level with the code."""
    if listing.fenced:
        return False
    is_level = code.fenced and len(listing.margin) <= len(code.margin)
    return is_level or (following is not None and following.fenced and following.is_plain)


def is_command(part: Region | Listing | None) -> bool:
    """Whether it is a shell command. One that starts Python is not, as it may run the code above it."""
    return isinstance(part, Listing) and part.language in SHELLS and "python" not in part.body


def is_outline(listing: Listing) -> bool:
    """Whether it only shows a statement's form: a comment stands for its body, or it opens with `elif`."""
    filled = re.sub(r"(?m)^([ \t]+)#.*", r"\1pass", listing.body)
    filled = re.sub(r"\A(?=elif\b|else *:)", "if ...: pass\n", filled)
    if listing.is_cell or filled == listing.body:
        return False
    return isinstance(parse(listing.body), SyntaxError) and not isinstance(parse(filled), SyntaxError)


def is_traceback(listing: Listing | None) -> bool:
    return listing is not None and listing.is_plain and bool(TRACEBACK.match(listing.body))


def has_more_output(later: Sequence[Region | Listing]) -> bool:
    """Whether a picture and more output are next, as a loop that prints and plots gives them."""
    match later:
        case [Region(text=text), Listing(language="output")]:
            return bool(PICTURE.fullmatch(text.strip()))
    return False


def is_announced(listing: Listing, lead_in: str) -> bool:
    """Whether the fence's name, or the sentence just above it, says that it holds output."""
    if listing.language in NAMED_OUTPUT or is_label(lead_in):
        return True
    last_sentence = re.split(r"[.!?]\s+(?=\w)", lead_in)[-1]
    words = {plain(word) for word in re.findall(r"[\w\u0300-\u036f]+", last_sentence)}
    return bool(words & OUTPUT_WORDS) and words <= OUTPUT_WORDS.union(OTHER_WORDS.split())


def code_of(listing: Listing, marked: set[Trait], has_output: bool) -> Region:
    traits = marked | traits_of_options(listing.info)
    if listing.is_quartos:
        traits |= traits_of_code(listing.options) | traits_of_quarto_tags(listing.options + listing.body)
    else:
        traits |= traits_of_options(listing.options)
    if listing.is_idle or NOT_EVALUATED.search(listing.info) or (is_outline(listing) and not has_output):
        traits.add("skip")
    if listing.division == "challenge" and "raises" not in traits:  # The Carpentries' exercise.
        traits |= {"exercise", "raises", "lenient"}
    return listing.lines.region("code", listing.first, listing.end, listing.body, traits)


def output_of(listing: Listing, traits: set[Trait]) -> Region:
    return listing.lines.region("output", listing.first, listing.end, listing.body, traits, listing.margin)


def read_regions(parts: list[Region | Listing], has_cells: bool) -> Iterator[Region | Flaw]:
    """In a page that has Quarto or MyST cells, a plain `python` fence is only an example and is not run."""
    waiting: Listing | None = None  # Code whose output has not come yet.
    lead_in = ""  # The last paragraph since that code.
    after_listing = after_output = False
    marked: set[Trait] = set()  # By a comment just above.
    skips_the_rest = False
    for place, (earlier, part, later) in enumerate(zip([None, *parts], parts, [*parts[1:], None])):
        if isinstance(part, Region):
            if part.kind == "heading" and not is_label(part.readable):
                waiting = None
            lead_in = part.readable.strip("> \n") or lead_in
            comments = COMMENT.findall(part.text)
            marked = {trait for comment in comments for trait in traits_of_comment(comment)}
            skips_the_rest |= any("doctest-skip-all" in comment for comment in comments)
            after_listing = after_output = False
            if part.kind != "code" or has_cells:
                yield part
            if part.kind != "code" and has_cells:
                yield from expressions_in(part)
            continue
        following = later if isinstance(later, Listing) else None
        if part.is_plain and is_command(earlier) and not has_prompts(part):
            continue  # The command's output.
        is_awaited = waiting is not None and part.is_plain and not is_note(part, waiting, following)
        prints_prompts = is_awaited and waiting is not None and ">>>" in waiting.body
        if has_prompts(part) and not prints_prompts:
            waiting = None
            marked |= traits_of_options(part.options)
            yield from read_prompts(part, marked | {"skip"} if skips_the_rest else marked)
        elif part.language in PYTHON and (part.is_cell or not has_cells):
            waiting, lead_in = part, ""
            yield code_of(part, marked, has_output=following is not None and following.is_plain)
        elif part.language in PYTHON:
            waiting = None
        elif is_awaited:
            waiting = None
            is_doubtful = not part.language or (following is not None and following.is_plain)
            is_doubtful |= isinstance(earlier, Listing) and earlier.language not in PYTHON
            if has_more_output(parts[place + 1 : place + 3]):
                marked.add("first-part")
            if lead_in and not is_announced(part, lead_in):
                marked.add("unannounced")
            yield output_of(part, marked | {"doubtful"} if is_doubtful else marked)
        elif after_output and is_traceback(part):
            yield output_of(part, marked | {"continued"})
        elif part.is_plain and not waiting and (after_listing or part.language in NAMED_OUTPUT):
            yield output_of(part, marked | {"orphan"})
        elif part.is_plain:
            yield part.lines.region("prose", part.first, part.end)  # A quotation: its numbers count as prose.
        elif is_command(part):
            waiting = None
        after_listing, after_output = part.language in PYTHON or is_awaited, is_awaited
        marked = set()


def is_code_sample(body: str) -> bool:
    return bool(re.search(r"[=(]", body)) and not isinstance(parse(body), SyntaxError)


def read_text_cell(lines: Lines, text: str, first: int = 0) -> Iterator[Region]:
    """Reads a text cell of a notebook or a script. Code in it is an illustration, and is not run."""
    for part in read_parts(lines, text, first):
        if isinstance(part, Region) and part.kind != "code":
            yield part
        elif isinstance(part, Listing) and has_prompts(part):
            for one in read_prompts(part, set()):
                if isinstance(one, Region) and one.kind == "output" and one.text:
                    yield replace(one, traits=frozenset({"orphan"}))
        elif isinstance(part, Listing) and part.is_plain and not is_code_sample(part.body):
            yield lines.region("prose", part.first, part.end)


def read(lesson: Lesson, text: str) -> Lesson:
    path = lesson.path
    refuse_if_long(path, len(text))
    lines, includes = Lines(text), Includes(path)
    front, body = split_front_matter("\n".join(lines.rows))
    own = read_yaml(path, front)
    require_python(path, own.at("kernelspec", "language").value)
    parts = list(includes.expanded(read_parts(lines, body), (path.resolve(),)))
    has_cells = any(isinstance(part, Listing) and part.is_cell for part in parts)
    # jupytext's own Markdown has its cells in plain fences, under a `jupyter:` header.
    executable = has_cells or bool(own.at("jupyter", "kernelspec").value)
    front_matter = [*(read_yaml(*one) for one in includes.front_matter), own]
    switches = switches_for(lesson, front_matter, in_project=executable or path.suffix.lower() == ".qmd")
    regions = []
    for found in read_regions(parts, has_cells):
        if isinstance(found, Flaw):
            includes.flaws.append(found)
        else:
            regions.append(includes.loaded(switches.applied(found)) if found.kind == "code" else found)
    code = [region for region in regions if region.kind == "code"]
    sources = (region.text for region in code if not region.traits & {"skip", "prompt"})
    lesson = replace(
        assemble(lesson, regions),
        kernel=executable or any(map(has_magics, sources)),
        executable=executable or "kernelspec:" in front,
        includes=tuple(includes.paths),
        flaws=tuple(includes.flaws),
    )
    return switches.noted_in(lesson)
