"""One module a command. Each has `run(arguments) -> exit status`, and is imported only when called."""
