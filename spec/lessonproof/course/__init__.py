"""What a course states: its pack, its course file, its assignments and its ledgers."""
