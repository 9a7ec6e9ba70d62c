"""The course pack of M27: its parameters, rules, ledgers, figures and checks."""
