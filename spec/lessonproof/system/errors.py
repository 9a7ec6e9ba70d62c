class InputError(Exception):
    """A bad call or a file that cannot be used. Its one argument, a `Text` or a string, names the cause."""
