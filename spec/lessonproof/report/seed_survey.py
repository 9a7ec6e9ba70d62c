"""Surveys of other seeds, in the terminal and as a page."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from ..language.text import Language, Message, Text, in_language, printable, say
from ..lesson.seeds.survey import MOSTLY, BelongsTo, Share, Spread, Survey
from ..system.grouping import grouped
from .templating import render
from .terminal import print_table

LANES = 5  # Equal values are stacked up to this high.
# In the order of the page: first what an author may have to reword.
HEADINGS: dict[BelongsTo, Text] = {
    "seed": say("These depend on the seed"),
    "method": say("These belong to the method"),
    "erratum": say("These are known to be wrong"),
    "carried": say("These rest on another lesson's figures, so other seeds say little"),
    "unknown": say("Too few seeds gave an answer for these"),
    "untestable": say("The lesson's output cannot test these"),
}


def owner_name(owner: BelongsTo) -> Text:
    names = {
        "method": say("the method"),
        "seed": say("the seed"),
        "carried": say("carried figures"),
        "erratum": say("an erratum"),
        "unknown": say("not known"),
        "untestable": say("not known"),
    }
    return names[owner]


def claim_of(share: Share) -> Message:
    if share.why_not:
        return say("{claim} Not tested: {cause}", claim=share.statement, cause=share.why_not)
    return share.statement


def legend(survey: Survey) -> list[Text]:
    if not survey.shares:
        return [say("No sentence was found that compares printed figures.")]
    share = round(100 * MOSTLY)
    return [
        say("Only the comparison shown was tested, or the `holds` of a ledger's claim; no sentence's words."),
        say("A claim belongs to the method if it holds on at least {share}% of the seeds.", share=share),
    ]


def number(value: float, decimals: int, language: Language) -> str:
    text = f"{value:.{decimals}f}"
    return text.replace(".", ",") if language == "tr" else text


def summary(spread: Spread, language: Language) -> list[str]:
    values = spread.own, min(spread.values), median(spread.values), max(spread.values)
    return [number(value, spread.decimals, language) for value in values]


def steady_figures(survey: Survey, language: Language) -> str:
    steady = (one for one in survey.spreads if one.is_steady)
    return "; ".join(f"{one.name} = {number(one.own, one.decimals, language)}" for one in steady)


def print_survey(survey: Survey, language: Language) -> None:
    def table(head: Sequence[Message], rows: Sequence[Sequence[Message]]) -> None:
        shown = [[printable(in_language(cell, language)) for cell in row] for row in (head, *rows)]
        if rows:
            print_table(shown[0], shown[1:])

    print(printable(in_language(survey.title, language)), end="\n\n")
    table(
        [say("where"), say("holds on"), say("belongs to"), say("claim")],
        [
            [one.place, f"{one.holds}/{one.judged}", owner_name(one.owner), claim_of(one)]
            for one in survey.shares
        ],
    )
    table(
        [
            say("figure"),
            say("in the lesson"),
            say("least"),
            say("median"),
            say("greatest"),
            say("same on"),
            say("where"),
        ],
        [
            [one.name, *summary(one, language), f"{one.same}/{len(one.values)}", one.place]
            for one in survey.spreads
            if not one.is_steady
        ],
    )
    if steady := steady_figures(survey, language):
        print(say("The same with every seed:")[language], printable(steady))
    for note in (*survey.notes, *legend(survey)):
        print(printable(in_language(note, language)))


@dataclass(frozen=True)
class Strip:
    """One figure on its axis. Places are percentages of the width."""

    name: str
    summary: list[str]
    own: float
    dots: list[tuple[float, int]]  # Each with its lane.


@dataclass(frozen=True)
class Plot:
    place: Message
    ticks: list[str]
    strips: list[Strip]


def plot_of(spreads: Sequence[Spread], language: Language, elsewhere: Sequence[Spread] = ()) -> Plot:
    """The plot of these figures. Its axis also spans those `elsewhere`, so that the plots can be compared."""
    everything = [value for spread in (*spreads, *elsewhere) for value in (spread.own, *spread.values)]
    low, high = min(everything), max(everything)

    def along(value: float) -> float:
        return round(100 * (value - low) / ((high - low) or 1), 1)

    strips = []
    for spread in spreads:
        taken: Counter[int] = Counter()
        dots = []
        for place in map(along, spread.values):
            dots.append((place, taken[round(place)] % LANES))
            taken[round(place)] += 1
        strips.append(Strip(spread.name, summary(spread, language), along(spread.own), dots))
    decimals = max(spread.decimals for spread in (*spreads, *elsewhere))
    is_between = round((high - low) * 10**decimals) % 2  # Rounded, the middle would stand in a wrong place.
    marks = (low, decimals), ((low + high) / 2, decimals + is_between), (high, decimals)
    ticks = [number(value, places, language) for value, places in marks]
    return Plot(spreads[0].place, ticks, strips)


def plots_of(survey: Survey, language: Language) -> list[Plot]:
    """A plot for each group of figures that stand in one output and share an axis."""
    moving = [spread for spread in survey.spreads if not spread.is_steady]
    groups = grouped(moving, lambda one: (one.place, one.axis))
    return [
        plot_of(own, language, [one for one in moving if one.axis == own[0].axis]) for own in groups.values()
    ]


def groups_of(survey: Survey) -> list[tuple[BelongsTo, Text, list[Share]]]:
    """The claims, grouped by what they belong to. In a group, those that hold least often come first."""
    groups = []
    for owner, heading in HEADINGS.items():
        if shares := [one for one in survey.shares if one.owner == owner]:
            groups.append((owner, heading, sorted(shares, key=lambda one: one.holds)))
    return groups


def seeds_page(surveys: Sequence[Survey], language: Language, refusals: Sequence[Message] = ()) -> str:
    return render(
        "seeds.html",
        language,
        surveys=[(survey, groups_of(survey), plots_of(survey, language)) for survey in surveys],
        refusals=refusals,
        legend=legend,
        claim_of=claim_of,
        text=lambda message: in_language(message, language),
        steady=lambda survey: steady_figures(survey, language),
    )
