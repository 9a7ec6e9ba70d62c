"""How the time of `--fix` grows with the rows of a stale table, and with the sections of a stale lesson."""

import random
import tempfile
from pathlib import Path

from .timing import LESSONPROOF, race, timer

CODE = "for k in range({rows}):\n    print(f'step {{k}} error {{3 / (k + 4):.5f}} gain {{k / 7:.5f}}')"


SECTION = """\
```python
hit, caught = rng.random(), rng.random()
print(f"model{number} accuracy {{hit:.4f}} recall {{caught:.4f}}")
```

```text
model{number} accuracy {hit:.4f} recall {caught:.4f}
```

The accuracy of model{number} is {hit:.4f}, and its recall {caught:.4f}.
"""


def stale_table(rows, missing):
    """With `missing` rows the two tables are of different lengths, and must be lined up first."""
    table = "".join(
        f"step {step} error {1 / (step + 9):.5f} gain {step / 3:.5f}\n" for step in range(missing, rows)
    )
    return f"```python\n{CODE.format(rows=rows)}\n```\n\n```text\n{table}```\n\nIt takes {rows} steps.\n"


def stale_sections(count):
    """Each prints the same labels, and each number of the prose becomes a question."""
    old = random.Random(1)
    sections = (SECTION.format(number=one, hit=old.random(), caught=old.random()) for one in range(count))
    return "\n".join(["```python\nimport random\nrng = random.Random(2)\n```\n", *sections])


def fixing(folder, text):
    command = timer([LESSONPROOF, "check", "stale.md", "--fix", "--no-cache"], cwd=folder, status=(0, 1))

    def seconds():
        (folder / "stale.ledger.toml").unlink(missing_ok=True)
        (folder / "stale.md").write_text(text)
        return command()

    return seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for missing in (0, 3):
            tables = {f"{rows} rows, {missing} missing": stale_table(rows, missing) for rows in (200, 2000)}
            race({label: fixing(folder, text) for label, text in tables.items()}, 3)
        race({f"{count} sections": fixing(folder, stale_sections(count)) for count in (40, 400)}, 3)
