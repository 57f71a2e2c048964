"""Where a bulk load waits until all of it has arrived."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from recalld.model.errors import UnavailableError
from recalld.v1.recalld_pb2 import LoadRequest, Memory

_IN_MEMORY = 256 << 20


class Spool:
    """Keeps the first messages as they are, and the rest in a file that has no name."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._held: list[LoadRequest] = []
        self._bytes = 0
        self._file = tempfile.SpooledTemporaryFile(1, dir=str(folder))  # noqa: SIM115

    def add(self, request: LoadRequest) -> None:
        raw = request.SerializeToString()
        self._bytes += len(raw)
        if self._bytes <= _IN_MEMORY:
            self._held.append(request)
            return
        try:
            self._file.writelines([len(raw).to_bytes(8), raw])
            self._file.flush()
        except OSError as error:
            raise UnavailableError(f'"{self._folder}" cannot take in the load: {error}') from error

    def __iter__(self) -> Iterator[Memory]:
        for request in self._held:
            yield from request.memories
        self._file.seek(0)
        while size := self._file.read(8):
            yield from LoadRequest.FromString(self._file.read(int.from_bytes(size))).memories

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
