"""What the code prints and holds, and how the ledger names it."""
