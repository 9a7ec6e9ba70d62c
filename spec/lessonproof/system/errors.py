class InputError(Exception):
    """A bad call or a file that cannot be used. The message is one line and names the cause."""
