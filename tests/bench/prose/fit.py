"""`python -m bench.prose.fit FOLDER` fits the ranker's weights, and writes them.

It takes the lessons in `tuned/`, and the folder's true notebooks, which docs/performance.md names.

In a lesson, a candidate is right if it gives the number's true text in the lesson's other versions.
In a notebook any candidate is right that raises no alarm, but for the typos that are planted.
`--ablate` shows what each feature is worth on lessons that were left out of the fit.
"""

import random
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import tomlkit
from scipy import optimize, sparse

from lessonproof.course.expressions import ExpressionError, evaluate_number
from lessonproof.lesson.model.document import Block, Lesson, Region
from lessonproof.lesson.model.sentences import find_sentences, split_sentences
from lessonproof.lesson.prose.choices import expression_of
from lessonproof.lesson.prose.figures.addresses import Figures
from lessonproof.lesson.prose.figures.figure import Stage
from lessonproof.lesson.prose.figures.history import history_of
from lessonproof.lesson.prose.figures.stages import stored_stage
from lessonproof.lesson.prose.ledger.lookups import with_addresses
from lessonproof.lesson.prose.respelling import value_of
from lessonproof.lesson.prose.suggest.ranker import WEIGHTS, Guess, Ranker
from lessonproof.lesson.read.formats import read_lesson

from .accuracy import mistyped, replaced, swapped
from .public import notebooks_in
from .templates import SEEDS, Code, Result, edits_of, prose_of, render, results

NEAR_MISSES = ("misses one digit", "arithmetic misses one digit")
PENALTY, FOLDS, TYPO_ROUNDS, SWAP_ROUNDS = 0.5, 4, 6, 3


def stages_of(parts, stored=False):
    stages = [
        Stage(one.source, one.printed + one.displayed, one.unrounded, one.variables)
        for one in parts
        if isinstance(one, Code)
    ]
    return [Stage(one.code, one.output) for one in stages] if stored else stages


def read(parts, language):
    """The sentences, and for each number that is a result its place among the results."""
    regions, blocks, slots = [], [], {}
    for part in parts:
        if isinstance(part, Code):
            regions.append(Region("code", part.source, 1))
            blocks.append(Block(regions[-1]))
            continue
        starts = [len(prose_of(part[:place])) for place, one in enumerate(part) if isinstance(one, Result)]
        position = 0
        for text in prose_of(part).split("\n\n"):
            regions.append(Region("heading" if text.startswith("#") else "prose", text, 1))
            for start in starts:
                if position <= start < position + len(text):
                    slots[regions[-1], start - position] = len(slots)
            position += len(text) + 2
    return find_sentences(Lesson(Path(), b"", regions=tuple(regions), blocks=tuple(blocks)), language), slots


def true_value(result, language):
    mentions = [
        one for own in split_sentences(Region("prose", result.text, 1), language) for one in own.mentions
    ]
    return mentions[0].numeral.value if mentions else value_of(result.text, language)


def is_plain(candidate):
    return not candidate.operation and not any(figure.cells for figure in candidate.figures)


def examples(written, history, others, language, is_sparse=False):
    """For each number: its candidates' features, and which of them are right."""
    sentences, slots = read(written, language)
    if is_sparse:  # As in a short lesson, where a number has no neighbours to lean on.
        sentences = sentences[len(written) % 3 :: 3]
    lookups = [with_addresses({}.__getitem__, Figures(stages_of(parts))) for parts in others]
    for mention, number in Ranker(sentences, history).numbers.items():
        slot = slots.get((mention.region, mention.numeral.start))
        truths = [
            mention.numeral.value if slot is None else true_value(results(one)[slot], language)
            for one in others
        ]
        if None in truths:
            continue
        candidates, guess = number.candidates(), Guess(mention, [], history, dict)

        def is_right(candidate, mention=mention, truths=truths, guess=guess):
            if not candidate.figures:
                return not candidate.is_unknown and set(truths) == {mention.numeral.value}
            styles = [replace(mention.numeral, value=truth) for truth in truths]
            if not history.gone.isdisjoint(candidate.figures) or candidate.value is None:
                return False
            if not styles[0].fits(candidate.value):
                return False
            if (source := expression_of(candidate, guess)) is None:
                return candidate.fits and (len(set(truths)) == 1 or truths[0] != mention.numeral.value)
            try:
                return all(
                    style.fits(evaluate_number(source, own).value) for style, own in zip(styles, lookups)
                )
            except ExpressionError:
                return candidate.fits and truths[0] != mention.numeral.value

        right = [is_right(one) for one in candidates]
        # Of several that are right, the plainest is what the author meant.
        if any(ok and one.fits and is_plain(one) for ok, one in zip(right, candidates)):
            is_a_role = "extreme" in number.wording.cues
            right = [
                ok and not one.operation and (is_a_role or is_plain(one))
                for ok, one in zip(right, candidates)
            ]
        if not any(right):
            right = [one.is_unknown for one in candidates]
        yield [one.features for one in candidates], right


def with_typos(parts, others, turn, chance):
    """Some results get a wrong digit, and some stay as they were with another seed."""
    varying = [
        (one, next(other for other in rest if other.text != one.text))
        for one, *rest in zip(results(parts), *map(results, others))
        if one.style not in "sw" and any(other.text != one.text for other in rest)
    ]
    wrong = {
        id(one): Result(mistyped(one.text.partition("’")[0], chance), "0") if chance.random() < 0.6 else stale
        for one, stale in varying[turn % 4 :: 4]
    }
    return replaced(parts, wrong)


def with_swaps(parts, language, turn):
    """Some results say another figure of their row or column."""
    texts = {
        id(one): swapped(one.text.partition("’")[0], parts, language)
        for one in results(parts)[turn::SWAP_ROUNDS]
    }
    return replaced(parts, {key: Result(text, "0") for key, text in texts.items() if text})


def numbers_in(lesson):
    figures = Figures([stored_stage(block) for block in lesson.blocks])
    history = history_of(figures, figures.stages, knows_code=False)
    return list(Ranker(find_sentences(lesson, "en"), history).numbers.values())


def examples_of_notebook(path):
    lesson, chance = read_lesson(path), random.Random(1)
    numbers = numbers_in(lesson)
    for number in numbers:
        candidates = number.candidates()
        yield (
            [one.features for one in candidates],
            [one.fits or "no result" in one.features for one in candidates],
        )
    sure = [
        one.mention
        for one in numbers
        if one.mention.digits >= 3 and max(one.quotes.values(), default=0) > 0.7
    ]
    planted = {one.region: one for one in sure[::2]}
    typed = {}
    for region, mention in planted.items():
        start, end = mention.numeral.start, mention.numeral.end
        typed[region] = replace(
            region, text=region.text[:start] + mistyped(mention.numeral.text, chance) + region.text[end:]
        )
    places = {(typed[region], mention.numeral.start) for region, mention in planted.items()}
    for number in numbers_in(replace(lesson, regions=tuple(typed.get(one, one) for one in lesson.regions))):
        if (number.mention.region, number.mention.numeral.start) in places:
            candidates = number.candidates()
            right = [
                one.is_unknown or any(one.features.get(name) for name in NEAR_MISSES) for one in candidates
            ]
            yield [one.features for one in candidates], right


def examples_of(template):
    """The first of the other versions is always the one whose code is being checked."""
    language, chance = template.name.split(".")[1], random.Random(1)
    seeded = [render(template, seed) for seed in SEEDS]
    edited = [render(template, SEEDS[0], edit) for edit in edits_of(template)]
    for old, new in [*zip(seeded, seeded[1:] + seeded[:1]), *((seeded[0], one) for one in edited)]:
        present = Figures(stages_of(new))
        earlier = [
            replace(one, code=now.code) for one, now in zip(stages_of(old, stored=True), present.stages)
        ]
        others = [new] + [one for one in seeded if new in seeded and one is not new]
        yield from examples(old, history_of(present, earlier, knows_code=False), others, language)
    for turn in range(TYPO_ROUNDS):
        parts = seeded[turn % len(seeded)]
        others = [parts, *(one for one in seeded if one is not parts)]
        present = Figures(stages_of(parts))
        history = history_of(present, present.stages, knows_code=False)
        yield from examples(with_typos(parts, others, turn, chance), history, others, language, turn >= 4)
        if turn < SWAP_ROUNDS:
            yield from examples(with_swaps(parts, language, turn), history, others, language)


class Data:
    def __init__(self, groups, names):
        rows = [features for candidates, _ in groups for features in candidates]
        columns = {name: place for place, name in enumerate(names)}
        cells = [
            (row, columns[name], value)
            for row, own in enumerate(rows)
            for name, value in own.items()
            if name and value
        ]
        rows_of, columns_of, values = zip(*cells)
        self.matrix = sparse.csr_matrix(
            (np.array(values, float), (rows_of, columns_of)), (len(rows), len(names))
        )
        self.right = np.array([one for _, right in groups for one in right], float)
        self.sizes = [len(right) for _, right in groups]
        self.starts = np.cumsum([0, *self.sizes[:-1]])

    def loss(self, weights, penalty=PENALTY):
        """How unlikely the right candidates are, and its gradient."""
        scores = self.matrix @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, self.starts), self.sizes)) + 1e-30
        every, right = (np.add.reduceat(one, self.starts) for one in (odds, odds * self.right))
        pull = odds / np.repeat(every, self.sizes) - odds * self.right / np.repeat(right, self.sizes)
        return np.log(
            every / right
        ).sum() + penalty * weights @ weights, self.matrix.T @ pull + 2 * penalty * weights

    def fit(self, start, without=None):
        bounds = [(0, 0) if place == without else (None, None) for place in range(len(start))]
        return optimize.minimize(self.loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6).x


def ablate(lessons, names, weights):
    folds = []
    for fold in range(FOLDS):
        sides = [
            [one for place, own in enumerate(lessons) if (place % FOLDS == fold) == held for one in own]
            for held in (False, True)
        ]
        fitted, held_out = (Data(side, names) for side in sides)
        folds.append((fitted, held_out, fitted.fit(weights)))

    def unseen_loss(without):
        return sum(held_out.loss(fitted.fit(start, without), 0)[0] for fitted, held_out, start in folds)

    whole = unseen_loss(None)
    for place, name in enumerate(names):
        print(f"{100 * (unseen_loss(place) / whole - 1):+6.2f}% loss without: {name}", flush=True)


if __name__ == "__main__":
    lessons = [
        list(examples_of(path)) for path in sorted(Path(__file__).with_name("tuned").glob("*.template"))
    ]
    lessons += [list(examples_of_notebook(path)) for path in notebooks_in(sys.argv[1])]
    groups = [one for own in lessons for one in own]
    names = sorted(
        {
            name
            for candidates, _ in groups
            for own in candidates
            for name, value in own.items()
            if name and value
        }
    )
    data = Data(groups, names)
    weights = data.fit(np.zeros(len(names)))
    header = "# Written by `python -m bench.prose.fit`. The features are those of meanings.py.\n"
    WEIGHTS.write_text(
        header + tomlkit.dumps({name: round(float(one), 2) for name, one in zip(names, weights)}), "utf-8"
    )
    print(
        f"{len(names)} weights from {len(groups)} numbers; loss {data.loss(weights, 0)[0] / len(groups):.3f}"
    )
    if "--ablate" in sys.argv:
        ablate(lessons, names, weights)
