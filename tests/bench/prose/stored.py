"""`python -m bench.prose.stored FILE...` prints the prose warnings on any lessons, without running them.

The prose is held against the stored output and the code's constants, so old notebooks count whole.
"""

import sys
from pathlib import Path

from lessonproof.lesson.check import language_of
from lessonproof.lesson.figures.stages import stored_stage
from lessonproof.lesson.prose.tied import Prose
from lessonproof.lesson.read.files import read_lesson

if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        lesson = read_lesson(path)
        review = Prose(lesson, language_of(lesson)).review([stored_stage(block) for block in lesson.blocks])
        warnings = [*(one for one in review.verdicts if one.standing == "doubted"), *review.remarks]
        numerals = sum(not verdict.mention.word for verdict in review.verdicts)
        print(f"{path.name}: {len(warnings)} warnings on {numerals} numerals")
        for warning in warnings:
            mention = warning.mention
            around = " ".join(f"{mention.text_before}«{mention.numeral.text}»{mention.text_after}".split())
            print(f"  {warning.message}\n      {around}")
