"""Model-written lessons, with leaks to plant in them."""
