"""What `check` costs on a large table, beside the lesson's code as a plain script."""

import subprocess
import sys
import tempfile
from pathlib import Path

from .timing import LESSONPROOF, first_and_later

TABLE = """\
import numpy as np
import pandas as pd
rng = np.random.default_rng(3)
trips = pd.DataFrame(rng.gamma(2, 3, size=({rows}, 6)), columns=["km", "wait", "toll", "rain", "age", "tip"])
trips["zone"] = rng.choice(["North", "Harbour", "Airport", "Old town"], len(trips))
trips["late"] = (trips.km + trips.rain + rng.normal(0, 4, len(trips)) > 13).astype(int)
trips["pace"] = trips.wait / trips.km
trips["log_km"] = np.log(trips.km)
trips["wet_km"] = trips.km * trips.rain
trips["cost"] = 2 * trips.km + trips.toll
trips["is_long"] = (trips.km > 10).astype(int)
trips["zone"] = trips.zone.str.upper()
trips["letters"] = trips.zone.str.len()
trips = trips.dropna()
"""
ENDINGS = {
    "no split": """\
near = trips[trips.km < 30].sort_values("cost")
print(near.groupby("zone").pace.median().round(3))
""",
    "a split": """\
cut = len(trips) * 4 // 5
train, test = trips.iloc[:cut], trips.iloc[cut:]
usual = train.km.median()
print(f"accuracy {((test.km > usual) == test.late).mean():.4f}")
""",
    "scikit-learn": """\
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
X, y = trips.drop(columns=["zone", "late"]), trips.late
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
scaler = StandardScaler().fit(X_train)
model = LogisticRegression().fit(scaler.transform(X_train), y_train)
print(f"accuracy {model.score(scaler.transform(X_test), y_test):.3f}")
""",
}
CASES = [("no split", 300_000), ("a split", 10_000), ("a split", 100_000), ("scikit-learn", 100_000)]


def write_lesson(folder, code):
    (folder / "script.py").write_text(code)
    printed = subprocess.run([sys.executable, "script.py"], cwd=folder, capture_output=True, text=True).stdout
    (folder / "trips.md").write_text(f"# Trips\n\n```python\n{code}```\n\n```text\n{printed}```\n")


def measure(folder):
    print("| rows | plain Python | first check | later checks |")
    for ending, rows in CASES:
        write_lesson(folder, TABLE.format(rows=rows) + ENDINGS[ending])
        # No rule may go unjudged, so a leak check that was lost fails the benchmark.
        rule = "[[rule]]\nid = 'R1'\nstatement = 'No leak.'\nholds = 'not lesson.leaks'\n"
        (folder / "course.toml").write_text("format = 1\n" + rule * (ending != "no split"))
        check = [LESSONPROOF, "check", "--strict", "trips.md"]
        costs = first_and_later([sys.executable, "script.py"], check, folder, rounds=7)
        cells = (f"{cost.cpu:.2f} s of CPU, {cost.megabytes:.0f} MB" for cost in costs)
        print(f"| {rows:,}, {ending} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        measure(Path(name))
