"""Decides what becomes of each number. Only a source that its author has confirmed leads to a rewrite."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Literal

from msgspec import structs

from ...course.expressions import Blocked, ExpressionError, evaluate_number, exact
from ...course.ledger import NO_RESULT, UNKNOWN, Entry
from ...language.text import Message, Text, joined, say
from ..model.findings import Severity, State
from ..model.questions import Choice
from ..model.sentences import Mention
from .choices import Chooser, described
from .figures.addresses import ONE_FIGURE
from .figures.history import History
from .ledger.binding import Bound, Ruling, said_by
from .ledger.entries import as_written, entry_for, is_edited, saying, with_sources
from .ledger.find_entries import Listed
from .ledger.lookups import LedgerValues
from .respelling import forms_of, says, value_of
from .reversals import is_a_leap, oversteps
from .settings import Settings, addresses_in
from .suggest.ranker import Guess


@dataclass(frozen=True)
class Verdict:
    mention: Mention
    state: State
    detail: Message
    entry: Entry  # What the ledger is to hold.
    right: str | None = None  # What a fix writes, with no suffix.
    question: Literal["open", "offered"] | None = None
    choices: tuple[Choice, ...] = ()
    finding: tuple[Severity, str, Message] | None = None  # Severity, kind of finding, and message.
    doubt: Message | None = None

    @property
    def follows_its_source(self) -> bool:
        """Whether it is confirmed, and is right or about to be rewritten."""
        return bool(self.entry.sources) and self.state != "unchecked" and not self.question


def listed_as_text(choices: Sequence[Choice]) -> Message:
    shown = (say("{text} [{source}]", text=one.text, source=described(one)) for one in choices[:3])
    return joined(shown, say("; or "))


def asked(mention: Mention, entry: Entry, why: Message, choices: Sequence[Choice]) -> Verdict:
    """The ledger keeps the choices, as a fix takes away the old output that led to them."""
    offered = (source for choice in choices for source in (*choice.sources, *choice.others))
    suggested = [source for source in offered if source not in entry.sources]
    if suggested and choices[0].is_weak:
        suggested.append(UNKNOWN)
    maybe = entry.maybe if entry.ask else list(dict.fromkeys([*suggested, *entry.maybe]))
    entry = structs.replace(saying(entry, mention, says(mention)), ask=True, maybe=maybe, output=None)
    finding: tuple[Severity, str, Message] = "error", "question", why
    return Verdict(mention, "wrong", why, entry, None, "open", tuple(choices), finding)


def may_be_stale(mention: Mention, entry: Entry, choices: Sequence[Choice]) -> Verdict:
    why = say("{written} may be stale, and has no source", written=mention.written)
    if any(choice.sources != (NO_RESULT,) for choice in choices):
        why = say(
            "{written} may be stale: {choices}", written=mention.written, choices=listed_as_text(choices)
        )
    verdict = asked(mention, entry, why, choices)
    if not entry.sources and choices and choices[0].sources == (NO_RESULT,):
        # It is most likely no result, so it is asked about and fails no lesson.
        return replace(verdict, state="unchecked", finding=("warning", "question", why))
    return verdict


@dataclass
class NumberJudge:
    chooser: Chooser
    settings: Settings
    guess: Callable[[Mention], Guess]
    history: History
    values: LedgerValues

    @cached_property
    def digests(self) -> list[int]:
        """For each count of blocks, a digest of the figures that they print, whatever their order."""
        sums = [0] * len(self.chooser.figures.stages)
        for figure in self.chooser.figures.all:
            if figure.origin == "printed":
                sums[figure.block] += zlib.crc32(figure.text[:12].encode())  # Later digits are float noise.
        return list(accumulate(sums, initial=0))

    def output_above(self, mention: Mention) -> str:
        """A digest of the output above the number. Before any code, it is that of the whole lesson."""
        return f"{self.digests[mention.sentence.blocks_before or -1] % 2**32:08x}"

    def choices(self, mention: Mention, sources: Sequence[str] = (), in_full: bool = False) -> list[Choice]:
        """The ledger's sources first, then the ranker's guesses. A value of quite another size comes last."""
        own = self.chooser.of_ledger(mention, sources, in_full)
        known = {(choice.text, choice.sources == (NO_RESULT,)) for choice in own}
        guessed = self.chooser.of_guess(self.guess(mention))
        added = [one for one in guessed if (one.text, one.sources == (NO_RESULT,)) not in known]
        added = [one for one in added if one.sources[:1] not in (choice.sources[:1] for choice in own)]
        old, language = mention.numeral.value, mention.sentence.language
        offered = [*own, *added[: max(len(guessed) - len(own), 1)]]
        return sorted(offered, key=lambda one: is_a_leap(old, value_of(one.text, language) or old))

    def unconfirmed(self, mention: Mention, entry: Entry) -> Verdict:
        guess = self.guess(mention)
        if guess.may_be_stale:
            return may_be_stale(mention, entry, self.choices(mention))
        if guess.may_be_wrong:
            choices = self.choices(mention)
            kind = "mistyped" if guess.is_mistyped else "no-source"
            why = say("{written} has no source in the code or its output", written=mention.written)
            if others := [choice for choice in choices[:2] if choice.text != says(mention)]:
                why = say(
                    "{written} has no source; the code gives {figure}",
                    written=mention.written,
                    figure=listed_as_text(others),
                )
            finding: tuple[Severity, str, Message] = "warning", kind, why
            return Verdict(mention, "unchecked", why, entry, None, "offered", tuple(choices), finding)
        if guess.source is None and not guess.may_be_a_count:
            return Verdict(mention, "unchecked", say("nothing ties it to a figure"), entry)
        return self.suggested(mention, entry, self.choices(mention))

    def suggested(self, mention: Mention, entry: Entry, choices: Sequence[Choice]) -> Verdict:
        fitting = [one for one in choices if one.text == says(mention) and one.sources != (NO_RESULT,)]
        choices = list(dict.fromkeys([*fitting, *choices]))
        detail = say("from {figure}", figure=described(choices[0])) if choices else ""
        return Verdict(mention, "traced", detail, entry, None, "offered", tuple(choices))

    def with_suggestions(self, mention: Mention, entry: Entry) -> Verdict:
        """For a number with unconfirmed sources. It may be stale if one of them no longer gives it."""
        fitting = self.fitting(mention, entry.maybe)
        if set(fitting) == set(entry.maybe) or (fitting and is_edited(mention, entry)):
            entry = structs.replace(saying(entry, mention, says(mention)), maybe=fitting)
            return self.suggested(mention, entry, self.choices(mention, fitting))
        return may_be_stale(mention, entry, self.choices(mention, entry.maybe))

    def fitting(self, mention: Mention, sources: Sequence[str]) -> list[str]:
        choices = self.chooser.of_ledger(mention, sources)
        return [
            one
            for choice in choices
            if choice.text == says(mention)
            for one in (*choice.sources, *choice.others)
        ]

    def still_open(self, mention: Mention, entry: Entry) -> Verdict:
        """For a number with an open question. Editing it by hand to one of its choices answers that."""
        sources = [source for source in (*entry.sources, *entry.maybe) if source not in (NO_RESULT, UNKNOWN)]
        fitting = self.fitting(mention, sources)
        if not is_edited(mention, entry) and (verdict := self.without_a_value(mention, entry)):
            return verdict
        if not is_edited(mention, entry) or (sources and not fitting and not self.guess(mention).source):
            doubt = say("it was confirmed, but its sentence may no longer hold") if entry.sources else None
            return replace(may_be_stale(mention, entry, self.choices_for(mention, entry)), doubt=doubt)
        closed = structs.replace(saying(with_sources(entry, ()), mention, says(mention)), ask=False, maybe=[])
        if confirmed := [source for source in entry.sources if source in fitting]:
            return self.confirmed(
                mention, self.settings.stamped(mention, with_sources(closed, confirmed)), None
            )
        if fitting:
            return self.with_suggestions(mention, structs.replace(closed, maybe=fitting))
        return self.unconfirmed(mention, closed)

    def without_a_value(self, mention: Mention, entry: Entry) -> Verdict | None:
        """The verdict on a number whose confirmed source cannot be computed. None if all can be."""
        try:
            for source in entry.sources:
                evaluate_number(source, self.chooser.lookup)
        except ExpressionError as error:
            if isinstance(error, Blocked) and not entry.ask:
                return Verdict(mention, "unchecked", error.cause, entry)
            why = say("{written} cannot be checked: {cause}", written=mention.written, cause=error.cause)
            choices = self.choices(mention, [*entry.sources, *entry.maybe])
            return replace(asked(mention, entry, why, choices), doubt=error.cause)
        return None

    def earlier(self, source: str) -> Fraction | None:
        """What the source gives on the stored output."""
        derivation = evaluate_number(source, self.chooser.lookup)
        figures = {address: self.chooser.figures.at(address) for address in addresses_in([source])}
        old = {address: exact(self.history.then(figure).value) for address, figure in figures.items()}
        try:
            return Fraction(evaluate_number(source, (derivation.inputs | old).__getitem__).value)
        except ExpressionError:
            return None

    def is_in_full(self, mention: Mention, entry: Entry) -> bool:
        """Whether the number was confirmed with all the digits that its figure prints.

        A ledger of format 1 or 2 did not record that, so there the lesson's stored output decides.
        """
        if entry.setting or entry.in_full or not (found := ONE_FIGURE.fullmatch(entry.sources[0])):
            return entry.in_full
        figure = self.chooser.figures.at(found["address"])
        return self.history.has_moved(figure) and self.earlier(found[0]) == mention.numeral.value

    def choices_for(self, mention: Mention, entry: Entry) -> list[Choice]:
        """The choices for an entry, with its confirmed sources first.

        Among those, the figure whose label best fits the words of the sentence leads.
        """
        if not entry.sources:
            return self.choices(mention, entry.maybe)
        figures = [one for one in entry.sources if ONE_FIGURE.fullmatch(one)]
        figures.sort(key=lambda source: -self.settings.fit_of_words(mention, source))
        sources = [*figures, *entry.sources] if entry.sources[0] in figures else entry.sources
        return self.choices(mention, [*sources, *entry.maybe], self.is_in_full(mention, entry))

    def doubt_about_setting(self, mention: Mention, entry: Entry, has_moved: bool) -> Text | None:
        """Why the confirmation may no longer hold. `has_moved` if the source gives another value now."""
        today = self.settings.digest(mention, entry.sources)
        if today is None or (entry.setting is None and not has_moved):
            return None
        if entry.setting is None:
            return say("the ledger has no record yet of the code and the words that it was confirmed with")
        if entry.setting != today and (has_moved or self.settings.may_mean_another(mention, entry)):
            return say("the code or the words that it was confirmed with have changed")
        return None

    def confirmed(self, mention: Mention, entry: Entry, doubt: Text | None) -> Verdict:
        """Judges a number with a confirmed source. With a `doubt`, it is asked about, not rewritten."""
        language, written = mention.sentence.language, mention.numeral
        if verdict := self.without_a_value(mention, entry):
            return verdict
        derivations = [evaluate_number(source, self.chooser.lookup) for source in entry.sources]
        bounds = [Bound("", 0, entry, said_by(entry, language), language, one) for one in derivations]
        rulings = [bound.judge(written) for bound in bounds]
        ruling = next((one for one in rulings if one.state == "wrong"), rulings[0])
        in_full = self.is_in_full(mention, entry)
        texts = {self.chooser.text_of(mention, source, in_full) for source in entry.sources}
        if not (mention.word or in_full or written.places >= bounds[0].says.places):
            texts = {ruling.right or says(mention)}
        if ruling.state == "verified" and texts != {says(mention)}:
            ruling = Ruling(
                "wrong", say("computed {right} ({derivation})", right=min(texts), derivation=derivations[0])
            )
        found = bounds[0].finding(written, ruling)
        if ruling.state != "wrong":
            kept = entry if entry.erratum else as_written(mention, entry)
            finding = found and (found[0], "erratum", found[1])
            verdict = Verdict(mention, ruling.state, ruling.detail, kept, finding=finding)
            doubt = self.doubt_about_setting(mention, entry, has_moved=False)
            if ruling.state == "errata" and self.values.by_own_run:
                doubt = say("its erratum is about the reference's figures")
            return self.held_back(verdict, entry, doubt) if doubt else verdict
        assert found, "a wrong number has a finding"
        right = texts.pop()
        if texts:
            doubt = say("its sources disagree")
        elif other := self.doubt_about_setting(
            mention, entry, value_of(right, language) != bounds[0].says.value
        ):
            doubt = other
        elif any(self.values.unsure_names & one.inputs.keys() for one in derivations):
            doubt = say("the ledger knows its figure only by its place in the output")
        elif not in_full and self.chooser.lacks_digits(mention, derivations[0]):
            doubt = say("its last digit depends on digits that the code does not print")
        elif oversteps(mention, value_of(right, language), derivations[0].value):
            doubt = say("the words of its sentence may no longer hold")
        elif len(forms_of(mention, right)) != 1:
            doubt = say("its suffix is in doubt")
        finding = "error", "stale-number", found[1]
        verdict = Verdict(
            mention, "wrong", ruling.detail, saying(entry, mention, right), right, finding=finding
        )
        return self.held_back(verdict, entry, doubt) if doubt else verdict

    def held_back(self, verdict: Verdict, entry: Entry, doubt: Text) -> Verdict:
        mention = verdict.mention
        why = say(
            "written {text}, {detail}", text=" ".join(mention.numeral.text.split()), detail=verdict.detail
        )
        why = say("{what}; it is left, as {cause}", what=why, cause=doubt)
        entry = structs.replace(entry, in_full=self.is_in_full(mention, entry))
        return replace(asked(mention, entry, why, self.choices_for(mention, entry)), doubt=doubt)

    def was_interrupted(self, mention: Mention, entry: Entry) -> bool:
        """Whether a fix was cut short: the ledger has the new number, and the lesson the old one."""
        if self.without_a_value(mention, entry):
            return False
        source = entry.sources[0]
        old, new = self.earlier(source), evaluate_number(source, self.chooser.lookup).value
        listed = said_by(entry, mention.sentence.language)
        return old is not None and mention.numeral.fits(old) and listed.fits(new)

    def is_a_slip(self, mention: Mention, edited: int, listed: Listed) -> bool:
        """Whether a number that was changed by hand is only mistyped, and still means what it did."""
        scale = 100 if mention.percent else 1
        is_a_figure = any(mention.numeral.fits(one.value * scale) for one in self.chooser.figures.all)
        is_alone = (
            listed.home.key == "paragraph" and sum(not one.word for one in mention.sentence.mentions) < 2
        )
        return edited == 1 and not is_a_figure and not is_alone

    def listed(self, mention: Mention, listed: Listed, edited: int, complete: bool) -> Verdict:
        """Judges a number that has an entry. `edited` counts the numbers of its sentence changed by hand."""
        entry = listed.entry
        if not entry.result:
            return Verdict(mention, "unchecked", say("it is no result"), as_written(mention, entry))
        if entry.ask:
            return self.still_open(mention, entry)
        if entry.sources:
            is_by_hand = is_edited(mention, entry) and not (
                self.is_a_slip(mention, edited, listed) or self.was_interrupted(mention, entry)
            )
            return self.confirmed(mention, entry, say("it was changed by hand") if is_by_hand else None)
        if entry.maybe and not entry.output:
            return self.with_suggestions(mention, entry)
        if entry.output == self.output_above(mention):
            return Verdict(
                mention, "unchecked", say("it was typed by hand for this output"), as_written(mention, entry)
            )
        if entry.output:
            why = say(
                "{written} was typed by hand, and the output above it has changed", written=mention.written
            )
            return asked(mention, entry, why, self.choices(mention, entry.maybe))
        verdict = self.unconfirmed(mention, as_written(mention, entry))
        is_pinned = complete or listed.home.key == "paragraph"
        if is_pinned and is_edited(mention, entry) and verdict.state == "unchecked":
            detail = say("the ledger recorded {text} here, bound to nothing", text=entry.says or entry.word)
            why = say("written {text}, {detail}", text=mention.numeral.text, detail=detail)
            return asked(mention, entry, why, self.choices(mention))
        return verdict

    def unlisted(self, mention: Mention, complete: bool) -> Verdict:
        verdict = self.unconfirmed(mention, entry_for(mention))
        if not complete or mention.word or verdict.question == "open":
            return verdict
        why = say(
            "{text} is bound to nothing in the ledger, which must list every numeral",
            text=mention.numeral.text,
        )
        choices = verdict.choices or self.choices(mention)
        return replace(asked(mention, verdict.entry, why, choices), state="unchecked")
