"""The leak check: which rows a lesson holds out, and what moves when they are changed."""
