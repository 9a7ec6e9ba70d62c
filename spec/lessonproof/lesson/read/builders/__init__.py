"""What Quarto and MyST are told about running a page. `tests/builders` holds this against the tools."""
