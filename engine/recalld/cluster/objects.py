"""The object store: a bucket, or a folder that every node has mounted."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from obstore.exceptions import BaseError
from obstore.store import LocalStore, from_url

from recalld.model.errors import InvalidArgumentError, UnavailableError
from recalld.storage.folder import resolved, sync

# Whoever needs it tries again, and a caller should hear of an outage soon.
_RETRIES: Any = {"max_retries": 2, "retry_timeout": timedelta(seconds=10)}


class MissingObjectError(UnavailableError):
    """A newer snapshot has replaced the one that it was of, or it has been lost."""


class Objects:
    def __init__(self, url: str) -> None:
        self._folder = None if "://" in url else resolved(Path(url))
        if url.startswith("file://"):
            self._folder = Path(url.removeprefix("file://"))
        try:
            if self._folder:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._store: Any = LocalStore(self._folder)
            elif url.startswith(("s3://", "gs://", "az://")):
                self._store = from_url(url, retry_config=_RETRIES)
            else:
                raise ValueError("give a folder, or a URL that starts with s3://, gs:// or az://")
        except (BaseError, OSError, ValueError) as error:
            raise InvalidArgumentError(f"cannot use the object store: {_cause(error)}") from None

    def put(self, name: str, content: Path | bytes) -> None:
        """Durably."""
        with _failing():
            self._store.put(name, content)
            if folder := self._folder:  # obstore syncs nothing.
                for part in (Path(name), *Path(name).parents):
                    sync(folder / part)

    def fetch(self, name: str, path: Path) -> None:
        with path.open("wb") as file, _failing():
            for chunk in self._store.get(name).stream(min_chunk_size=1 << 20):
                file.write(chunk)

    def names(self, prefix: str) -> list[str]:
        with _failing():
            if folder := self._folder:  # obstore hides the drafts that a crash leaves.
                tree = (folder / prefix).walk(on_error=_unless_missing)
                return [str((at / n).relative_to(folder)) for at, _, own in tree for n in own]
            return [found["path"] for page in self._store.list(prefix) for found in page]

    def delete(self, name: str) -> None:
        with suppress(MissingObjectError), _failing():
            if not self._folder:
                self._store.delete(name)
                return
            (path := self._folder / name).unlink()
            with suppress(OSError):  # It still has others.
                path.parent.rmdir()


@contextmanager
def _failing() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise MissingObjectError(f"the object store lacks a file: {_cause(error)}") from error
    except (BaseError, OSError) as error:
        raise UnavailableError(f"the object store failed: {_cause(error)}") from error


def _unless_missing(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error


def _cause(error: Exception) -> str:
    return str(error).partition("\n")[0]
