"""Packages that only an optional extra installs."""

from collections.abc import Iterator
from contextlib import contextmanager

from recalld.model.errors import RecalldError


class MissingExtraError(RecalldError, ModuleNotFoundError):
    """A package of an optional extra is not installed. Install the extra."""


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around the imports of an extra's packages: a missing one is named, with the way to get it."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        raise MissingExtraError(
            f"the package {package} is not installed. "
            f"In a clone of recalld, run: pip install '.[{extra}]'",
            name=error.name,
        ) from error
