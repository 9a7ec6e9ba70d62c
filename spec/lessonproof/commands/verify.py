from argparse import Namespace

from ..course.exam_loader import load_exam, require_one_spec
from ..course.expressions import show
from ..course.ledger import Ledger, Passage
from ..course.lint import require_clean
from ..course.loader import Pack, load_pack
from ..grading.exam.results import Outcome
from ..language.numerals import Spelling
from ..lesson.model.findings import KINDS, Finding, Findings, Kind, Mark, collect
from ..lesson.prose.ledger.binding import bind
from ..lesson.prose.ledger.claims import judge_claim
from ..report.lesson_text import finding_line, tally
from ..report.terminal import print_table
from ..system.processes import process_pool


def check_reference(pack_name: str | None) -> list[Outcome]:
    """Runs the checks on the reference, except those that compare with the reference itself."""
    from ..grading.exam.examiner import Examiner
    from ..kit import SearchedCases

    pack = load_pack(pack_name)
    examiner = Examiner(
        load_exam(pack_name), pack.code("implementation"), SearchedCases(pack.parameters["seed"])
    )
    return [examiner.outcome(check.id) for _, check in pack.checks if not check.compares]


def verify_ledger(ledger: Ledger, pack: Pack) -> Findings:
    """Checks the numbers that the ledger records. The lesson itself is not needed."""
    lookup = pack.lookup(own=ledger.carried_names)
    groups: list[tuple[Kind, Spelling, list[Passage]]] = [
        ("output", "code", ledger.outputs),
        ("numerals", ledger.language or "en", ledger.paragraphs),
    ]
    for kind, spelling, passages in groups:
        for bound in (bound for passage in passages for bound in bind(passage, spelling, lookup)):
            ruling = bound.judge(bound.says)
            yield Mark(kind if bound.entry.says else "words", ruling.state, ruling.detail)
            if finding := bound.finding(bound.says, ruling):
                yield Finding(finding[0], f"{finding[1]} (`{bound.passage}`)")
    for claim in ledger.claims:
        if claim.kind != "note":
            yield from judge_claim(claim, lookup, [])


def print_rules(pack: Pack, outcomes: list[Outcome]) -> None:
    rows = []
    for rule in pack.rules.values():
        passed = [outcome.status == "passed" for outcome in outcomes if outcome.rule == rule.id]
        verdict = "FAILED" if not all(passed) else "ok, partly checkable" if rule.limit else "ok"
        rows.append((rule.id, rule.title.en, f"{sum(passed)}/{len(passed)}", verdict))
    print_table(["rule", "", "checks", ""], rows)


def print_unanchored(pack: Pack) -> None:
    carried = {name: value for name, value in pack.parameters.items() if name.startswith("carried.")}
    groups = [pack.figures(name) for name, group in pack.manifest.figures.items() if group.ours]
    ours = {name: value for group in groups for name, value in group.items() if name.count(".") == 1}
    for title, figures in (
        ("Carried from other lessons, not verified", carried),
        ("Ours, with no course figure", ours),
    ):
        if figures:
            print(f"{title}: {', '.join(f'{name} = {show(value, 4)}' for name, value in figures.items())}\n")


def run(arguments: Namespace) -> int:
    require_one_spec(vars(arguments))
    if arguments.course:
        from .verify_course import run as verify_course

        return verify_course(arguments)
    pack = load_pack(arguments.pack)
    with process_pool(1) as pool:
        checking = pool.submit(check_reference, arguments.pack)
        require_clean(pack)
        ledgers = [(path, ledger) for path, ledger in pack.ledgers.items() if ledger.stands_alone]
        reports = [
            collect(path.stem, verify_ledger(ledger, pack), arguments.strict) for path, ledger in ledgers
        ]
        outcomes = checking.result()
    head = ["lesson", "printed numerals", "prose numerals", "number words", "claims"]
    print_table(head, [[report.path, *(tally(report, kind) for kind in KINDS)] for report in reports])
    print_rules(pack, outcomes)
    print_unanchored(pack)
    for report in reports:
        print(*(finding_line(report.path, finding) + "\n" for finding in report.findings), sep="", end="")
    failed = [outcome for outcome in outcomes if outcome.status != "passed"]
    for outcome in failed:
        print(f"reference: error: [{outcome.rule}] {outcome.id}: {outcome.message}")
    printed = [mark.state for report in reports for mark in report.marks if mark.kind == "output"]
    verified, carried = printed.count("verified"), printed.count("carried")
    ok = all(report.ok for report in reports) and not failed
    print(
        f"\n{'ok' if ok else 'FAILED'}: {verified + carried} of {len(printed)} printed numerals reproduced "
        f"({verified} verified, {carried} carried or summed from carried); "
        f"{len(outcomes) - len(failed)} of {len(outcomes)} checks hold"
    )
    return 0 if ok else 1
