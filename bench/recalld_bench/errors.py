"""What stops a benchmark, or one contender in it."""


class MissingRequirementError(Exception):
    """Something that the benchmark needs is absent or will not start. The message says what."""


class BadFileError(Exception):
    """A user's file cannot be used. The message gives the file, the place in it and the cause."""
