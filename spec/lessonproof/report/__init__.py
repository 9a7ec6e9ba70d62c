"""Results for people and programs: terminal, JSON, HTML, gradebooks and spec pages."""
