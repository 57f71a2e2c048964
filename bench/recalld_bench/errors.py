"""What stops a benchmark, or one contender in it."""


class MissingRequirementError(Exception):
    """Something that the benchmark needs is absent or will not start. The message says what."""


class BadFileError(Exception):
    """A labelled set cannot be scored. The message gives the file, the line and the cause."""
