from dataclasses import dataclass
from pathlib import Path

from lessonproof.spec.files import read_toml


@dataclass
class Parameters:
    seed: int
    tosses: int


COURSE = read_toml(Path(__file__).with_suffix(".toml"), Parameters)
