"""The course's generator and models, in the standard library alone. Settings come as arguments.

Floats are added with `math.fsum`: the built-in `sum` rounds differently from Python 3.12 on.
"""
