"""The smallest whole pack: one rule, one figure, one check."""
