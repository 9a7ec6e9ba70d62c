"""Run by `tox -e docs`: each page of the built site declares the language that it is written in."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent

for source in ROOT.glob("docs/**/*.md"):
    text, name = source.read_text("utf-8"), source.relative_to(ROOT / "docs").with_suffix("")
    language = (
        "tr" if len(re.findall("[çğıöşü]", text)) > len(re.findall(r"\b(?:the|and|of)\b", text)) else "en"
    )
    page = ROOT / "site" / (name.parent if name.name == "index" else name) / "index.html"
    assert f'<html lang="{language}"' in page.read_text("utf-8"), f"{page} should declare {language}"
