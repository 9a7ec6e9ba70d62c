"""Ties each number of the prose to the figure that it quotes: pure functions of text and values."""
