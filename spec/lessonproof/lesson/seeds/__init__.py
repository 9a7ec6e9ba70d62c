"""How far claims and figures depend on the seed."""
