"""The grid search of the naive Bayes lesson."""

from itertools import product
from typing import Any

from lessonproof.kit import Cases, Failure, Text, expect, fail, field, near

from .. import implementation as reference
from ..parameters import COURSE
from .grid_cases import Search, accuracy, any_search, planted, study, whole
from .models import NOISE, Model, as_scores, expect_scores, own_decide
from .tables import expect_untouched, flipped, rows, watched

CHOICE = Text(
    "The best validation accuracy wins; ties go to fewer bins, then to the smaller alpha.",
    "Doğrulamada en doğru aday kazanır; eşitlikte önce az aralık, sonra küçük alfa seçilir.",
)
ACCURACY = Text(
    "An accuracy is the winner's, over all rows of that set; a row with no score counts as class 0.",
    "Doğruluk, kazanan adayın o kümenin bütün satırlarındaki doğruluğudur; "
    "skoru olmayan satır sınıf 0 sayılır.",
)
CAUSES = {
    "candidates": Text("Every pair of the grid is a candidate.", "Izgaradaki her çift bir adaydır."),
    "bins": CHOICE,
    "alpha": CHOICE,
    "validation_accuracy": ACCURACY,
}
NOT_REFITTED = Text(
    "test_scores are the winner's, as fitted on train alone.",
    "test_scores, kazanan adayın yalnız eğitimle kurulmuş halinin skorlarıdır.",
)


def compare(search: Search, result: Any, expected: dict[str, Any]) -> None:
    call = search.call
    for key, cause in CAUSES.items():
        expect(f"{call}[{key!r}]", field(call, result, key), expected[key], cause, NOISE)
    # A silent row may keep its None, or be given the 0 that it counts as.
    got = [score or 0.0 for score in as_scores(call, field(call, result, "test_scores"), len(search.test))]
    expect_scores(call, search.test, got, [score or 0.0 for score in expected["test_scores"]], NOT_REFITTED)
    expect(
        f"{call}['test_accuracy']",
        field(call, result, "test_accuracy"),
        expected["test_accuracy"],
        ACCURACY,
        NOISE,
    )


def check_search(implementation: Any, search: Search) -> None:
    result = implementation.naive_bayes_study(search.train, search.validation, search.test)
    try:
        compare(search, result, search.expected)
    except Failure as failure:
        try:  # It may be right about the student's own NaiveBayes, whose faults are charged elsewhere.
            scores = {}
            for candidate in product(COURSE.nb.bin_grid, COURSE.nb.alpha_grid):
                model = Model(implementation, "NaiveBayes", *candidate).fit(search.train)
                scores[candidate] = model.scores(search.validation) + model.scores(search.test)
            compare(search, result, study(scores, search.validation, search.test, own_decide(implementation)))
        except Failure:
            raise failure from None


def require_response(implementation: Any) -> None:
    """A study that always says the same is blind to everything, and must earn nothing by that."""
    train = rows(hane=[1, 1, 1, 2, 2], supheli=[0, 0, 0, 1, 1])
    call = f"naive_bayes_study({train!r}, …)"
    results = [implementation.naive_bayes_study(train, held, held) for held in (train, flipped(train))]
    keys = ("validation_accuracy", "test_accuracy")
    first, second = ([field(call, result, key) for key in keys] for result in results)
    if first == second:
        cause = Text(
            "The accuracies stayed the same when every held-out label was flipped.",
            "Doğrulama ve sınama etiketlerinin hepsi çevrilince doğruluklar aynı kaldı.",
        )
        fail(call, cause, got=first)


def test_study_threshold(implementation: Any, cases: Cases) -> None:
    cause = Text(
        f"An accuracy counts a score above {COURSE.threshold} as class 1, "
        f"and exactly {COURSE.threshold} as class 0.",
        f"Doğrulukta {COURSE.threshold} üstü skor sınıf 1, tam {COURSE.threshold} ise sınıf 0 sayılır.",
    )
    alike = rows(supheli=[0, 0, 0, 1])
    uneven = rows(hane=[1] * 5 + [2] * 7, supheli=[1, 1, 0, 0, 0] + [0] * 6 + [1])
    trials = [(uneven, rows(hane=[1, 1, 2], supheli=[0, 0, 0]))]
    trials += [(rows(supheli=[0] * no + [1] * yes), alike) for no, yes in ((25, 26), (26, 25), (2, 2))]
    for train, test in trials:
        call = f"naive_bayes_study({train!r}, {test!r}, {test!r})"
        result = implementation.naive_bayes_study(train, test, test)
        scores = [score or 0.0 for score in as_scores(call, field(call, result, "test_scores"), len(test))]
        if any(0 < abs(score - COURSE.threshold) < NOISE for score in scores):
            continue
        right = accuracy(scores, test, reference.decide)
        excused = [right, accuracy(scores, test, own_decide(implementation))]
        # What another threshold would give. Any other wrong figure is left to the selection's rule.
        telltale = [accuracy(scores, test, float(cut).__lt__) for cut in (-1, *scores)]
        for key in ("test_accuracy", "validation_accuracy"):
            got = field(call, result, key)
            if any(near(got, value, NOISE) for value in set(telltale) - set(excused)):
                expect(f"{call}[{key!r}]", got, right, cause, NOISE)
    require_response(implementation)


def test_study_is_blind_to_test(implementation: Any, cases: Cases) -> None:
    cause = Text(
        "The choice moved when only the test labels changed: choose on validation alone.",
        "Yalnız sınama etiketleri değişince seçim oynadı: seçimi yalnız doğrulamadan yapın.",
    )
    for search in cases(planted)[:3]:
        sets = [search.train, search.validation, search.test]
        given = list(map(watched, sets))
        first = implementation.naive_bayes_study(*given)
        for after, before in zip(given, sets):
            expect_untouched(search.call, after, before)
        second = implementation.naive_bayes_study(search.train, search.validation, flipped(search.test))
        chosen, again = ([field(search.call, result, key) for key in CAUSES] for result in (first, second))
        expect(search.call, again, chosen, cause)
        old, new = (
            as_scores(search.call, field(search.call, r, "test_scores"), len(search.test))
            for r in (first, second)
        )
        expect_scores(search.call, search.test, new, old, NOT_REFITTED)
    require_response(implementation)


def test_study_choice(implementation: Any, cases: Cases) -> None:
    def check(search: Search | None) -> None:
        if search:
            check_search(implementation, search)

    for search in cases(planted):
        check(search)
    cases.for_all(any_search, 8, check)


def test_study_full_table(implementation: Any, cases: Cases) -> None:
    check_search(implementation, cases(whole))
