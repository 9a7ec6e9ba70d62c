"""One sentence of a review in the terminal: its numbers old and new, their sources, and one key to answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from prompt_toolkit import Application, PromptSession, print_formatted_text
from prompt_toolkit.formatted_text import FormattedText
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from prompt_toolkit.validation import ValidationError, Validator

from ..course.ledger import NO_RESULT
from ..language.text import Language, Message, in_language, printable, say
from ..lesson.model.questions import Choice, NumberOutcome, Question
from ..lesson.model.sentences import Mention
from ..lesson.prose.choices import described
from ..lesson.prose.review_answers import by_value, forms_for, no_result, typed_choice
from ..system.errors import InputError

Styled = Iterator[tuple[str, str]]
OLD, NEW, QUIET, DOUBT = "fg:ansired", "fg:ansigreen bold", "fg:ansibrightblack", "fg:ansiyellow"
CONTEXT = 60  # The characters of a printed line that are shown on either side of its figure.
ACTIONS = {
    "enter": "accept",
    "c-j": "accept",
    "s": "skip",
    "e": "type",
    "q": "quit",
    "c-c": "quit",
    "c-d": "quit",
}


class Quit(Exception):
    pass


def options_for(question: Question) -> list[Choice]:
    """What `n` steps through: each choice with each suffix that it may take, then its sources one by one."""
    options = []
    for choice in question.choices:
        sources = [*(choice.sources if len(choice.sources) > 1 else ()), *choice.others]
        alone = [replace(choice, sources=(source,), others=()) for source in sources]
        for one in (choice, *alone):
            options += [replace(one, written=form) for form in forms_for(question, one)]
    return options


def offers_for(question: Question, choice: Choice, typed: str) -> list[Choice]:
    """For a number that was typed: the places that print it, and then the number with no source."""
    if by_value(question, typed) is None:
        return [choice]  # It is an expression.
    ranked = [replace(choice, is_chance=False)] if choice.sources else []
    places = [one for one in question.places_for(choice.text) if one.sources != choice.sources]
    return [*ranked, *places, Choice(choice.text)]


@dataclass
class NumberLine:
    """One number of the sentence."""

    question: Question
    options: list[Choice]
    chosen: Choice | None

    @property
    def written(self) -> str | None:
        return self.chosen.written if self.chosen else None

    def turn(self) -> None:
        if self.options:
            place = self.options.index(self.chosen) + 1 if self.chosen in self.options else 0
            self.chosen = self.options[place % len(self.options)]

    def rivals(self) -> list[Choice]:
        """Up to two other values that the number may have. They are always shown beside the chosen one."""
        others = {one.written: one for one in reversed(self.options) if one.sources != (NO_RESULT,)}
        others.pop(self.written, None)
        return sorted(others.values(), key=self.options.index)[:2]


class Screen:
    def __init__(
        self,
        place: str,
        questions: Sequence[Question],
        outcomes: Mapping[Mention, NumberOutcome],
        language: Language,
    ) -> None:
        self.place, self.outcomes, self.language = place, outcomes, language
        offered = [(question, options_for(question)) for question in questions]
        self.lines = [
            NumberLine(question, options, next(iter(options), None)) for question, options in offered
        ]
        self.at = 0

    def text(self, message: Message) -> str:
        return printable(in_language(message, self.language))

    def change(self, mention: Mention, new: str | None) -> Styled:
        if new == mention.written:
            yield "bold", mention.written
        else:
            yield from ((OLD, mention.written), ("", " → "), (NEW, new or "?"))

    def sentence(self) -> Styled:
        sentence = self.lines[0].question.mention.sentence
        new = {one: outcome.written for one, outcome in self.outcomes.items() if outcome.written}
        asked = {line.question.mention: line.written for line in self.lines}
        text, position = sentence.region.text.replace("\n", " "), sentence.start
        yield QUIET, f"{printable(self.place)}  "
        for mention in sentence.mentions:
            yield "", printable(text[position : mention.numeral.start])
            yield from (
                self.change(mention, asked[mention])
                if mention in asked
                else [("", new.get(mention, mention.written))]
            )
            position = mention.end
        yield "", printable(text[position : sentence.end].rstrip()) + "\n"

    def sources(self, is_active: bool) -> Styled:
        for place, line in enumerate(self.lines):
            yield "bold", "  > " if is_active and place == self.at and len(self.lines) > 1 else "    "
            yield from self.change(line.question.mention, line.written)
            yield "", "   " + self.text(described(line.chosen) if line.chosen else say("no source"))
            for rival in line.rivals() if is_active else ():
                yield (
                    DOUBT,
                    self.text(say("; or {text} [{source}]", text=rival.written, source=described(rival))),
                )
            yield "", "\n"
            for before, figure, after in (
                line.question.lines_for(line.chosen) if is_active and line.chosen else ()
            ):
                yield QUIET, f"      | {printable(before[-CONTEXT:].lstrip())}"
                yield from ((NEW, f"[{printable(figure)}]"), (QUIET, f"{printable(after[:CONTEXT])}\n"))
            if is_active and line.question.doubt:
                yield DOUBT, f"      {self.text(line.question.doubt)}\n"

    def keys(self) -> Message:
        keys = say("[Enter] accept   [n] other source   [k] no result   [e] type it   [s] skip   [q] quit")
        return say("{keys}   [Tab] next number", keys=keys) if len(self.lines) > 1 else keys

    def bindings(self) -> KeyBindings:
        bindings = KeyBindings()

        def step(by: int) -> None:
            self.at = (self.at + by) % len(self.lines)

        def mark(_: KeyPressEvent) -> None:
            line = self.lines[self.at]
            line.chosen = replace(no_result(line.question), written=line.question.mention.written)

        for key, by in {"tab": 1, "down": 1, "right": 1, "s-tab": -1, "up": -1, "left": -1}.items():
            bindings.add(key)(lambda _, by=by: step(by))
        for key, action in ACTIONS.items():
            bindings.add(key)(lambda event, action=action: event.app.exit(action))
        bindings.add("n")(lambda _: self.lines[self.at].turn())
        bindings.add("k")(mark)
        return bindings

    def next_action(self) -> str:
        def content() -> FormattedText:
            return FormattedText([*self.sentence(), *self.sources(True), (QUIET, self.text(self.keys()))])

        window = Window(
            FormattedTextControl(content, show_cursor=False), wrap_lines=True, dont_extend_height=True
        )
        application: Application[str] = Application(
            Layout(window), key_bindings=self.bindings(), erase_when_done=True
        )
        application.output.enable_cpr = False  # type: ignore[attr-defined]  # Not every terminal answers.
        try:
            return application.run()
        except EOFError:
            return "quit"

    def read_typed(self) -> None:
        """Nothing typed leaves the number as it was offered."""
        line, screen = self.lines[self.at], self

        class Readable(Validator):
            def validate(self, document: object) -> None:
                typed = getattr(document, "text", "")
                try:
                    if typed.strip():
                        typed_choice(line.question, typed)
                except InputError as error:
                    raise ValidationError(len(typed), screen.text(error.cause)) from error

        label = self.text(
            say("{written} should read (a number or an expression): ", written=line.question.mention.written)
        )
        session: PromptSession[str] = PromptSession(
            label, validator=Readable(), validate_while_typing=False, erase_when_done=True
        )
        try:
            typed = session.prompt()
        except (KeyboardInterrupt, EOFError):
            return
        if typed.strip():
            choice = typed_choice(line.question, typed)
            choices = [
                replace(one, written=choice.written) for one in offers_for(line.question, choice, typed)
            ]
            forms = [replace(one, written=form) for one in choices for form in forms_for(line.question, one)]
            line.options[:0] = forms
            line.chosen = next(iter(forms), None)


def ask_sentence(
    path: str,
    questions: Sequence[Question],
    outcomes: Mapping[Mention, NumberOutcome],
    progress: str,
    language: Language,
) -> dict[Question, Choice]:
    """Shows a sentence, and returns the answers that were accepted. A number with no choice stays open."""
    mention = questions[0].mention
    cell = [say("cell {number}", number=mention.region.cell)[language]] if mention.region.cell else []
    place = ":".join([path, *cell, str(mention.region.line_at(mention.numeral.start))])
    screen = Screen(f"({progress}) {place}", questions, outcomes, language)
    while (action := screen.next_action()) == "type":
        screen.read_typed()
    if action == "quit":
        raise Quit
    if action == "skip":
        return {}
    print_formatted_text(FormattedText([*screen.sentence(), *screen.sources(False)]), end="")
    return {line.question: line.chosen for line in screen.lines if line.chosen}
