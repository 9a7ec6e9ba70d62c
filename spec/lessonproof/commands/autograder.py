"""Inside a Gradescope container: `python -m lessonproof.commands.autograder /autograder`."""

import json
import sys
from pathlib import Path
from typing import Any

from ..grading.exam.grader import Terms, grade, terms_from
from ..grading.exam.results import Grade
from ..grading.submission.unpack import read_submission
from ..pack.loader import load_pack
from ..report.feedback import explain, summary
from ..system.files import write_json


def results(graded: Grade, terms: Terms) -> dict[str, Any]:
    pack = load_pack(terms.pack)
    tests = [
        {
            "name": f"{outcome.name}: {outcome.rule} {outcome.id}",
            "number": f"{number:02}",
            "score": outcome.points,
            "max_score": outcome.max_points,
            "status": "passed" if outcome.status == "passed" else "failed",
            "output": "" if outcome.status == "passed" else explain(outcome, pack, terms.language),
            "output_format": "text",
            "visibility": "visible",
        }
        for number, outcome in enumerate(graded.checks, start=1)
    ]
    output = summary(graded, terms.seed, terms.language, pack)
    return {"score": graded.score, "output": output, "output_format": "text", "tests": tests}


def main(root: Path) -> None:
    options = json.loads((root / "source" / "options.json").read_bytes())
    terms = terms_from(options, [root / "source" / "lessonproof", root / "results"])
    write_json(
        root / "results" / "results.json", results(grade(read_submission(root / "submission"), terms), terms)
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
