"""How the time of fixing a stale table grows with its rows: `tox -e bench -- long_table`."""

import tempfile
from pathlib import Path

from .timing import LESSONPROOF, race, timer

CODE = "for k in range({rows}):\n    print(f'step {{k}} error {{3 / (k + 4):.5f}} gain {{k / 7:.5f}}')"


def fixing(folder, rows, missing):
    """With `missing` rows the two tables are of different lengths, and must be lined up first."""
    table = "".join(
        f"step {step} error {1 / (step + 9):.5f} gain {step / 3:.5f}\n" for step in range(missing, rows)
    )
    text = f"```python\n{CODE.format(rows=rows)}\n```\n\n```text\n{table}```\n\nIt takes {rows} steps.\n"
    command = timer([LESSONPROOF, "check", "table.md", "--fix", "--no-cache"], cwd=folder)

    def seconds():
        (folder / "table.md").write_text(text)
        return command()

    return seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for missing in (0, 3):
            sizes = (200, 2000)
            race({f"{size} rows, {missing} missing": fixing(Path(name), size, missing) for size in sizes}, 3)
