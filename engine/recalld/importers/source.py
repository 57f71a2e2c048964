"""The file that is being read, and how far that has come."""

from collections.abc import Iterator
from pathlib import Path

from recalld.model import limits
from recalld.model.errors import InvalidArgumentError

RECORD_LENGTH = limits.MESSAGE_BYTES  # Characters in a line, or in one JSON record.


def too_long(line: int) -> InvalidArgumentError:
    return InvalidArgumentError(f"line {line}: a record has over {RECORD_LENGTH:,} characters.")


class Source:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        self.share_read = 0.0
        self.line = 1  # The one that was read last.
        self._encoding = encoding or "utf-8"

    def pieces(self, longest: int) -> Iterator[str]:
        """Each line, whatever ends it. One that is longer comes in several pieces."""
        size, done, line = self.path.stat().st_size, 0, 1
        try:
            with self.path.open(encoding=self._encoding) as file:
                while piece := file.readline(longest):
                    is_first, done = not done, done + len(piece)
                    self.line, self.share_read = line, done / size
                    yield piece.removeprefix("\ufeff") if is_first else piece
                    line += piece.endswith("\n")
        except (UnicodeError, LookupError) as error:
            raise InvalidArgumentError(
                f"it cannot be read as {self._encoding} ({error}). Save it as UTF-8, or give "
                "--encoding, such as cp1252 or utf-16."
            ) from None

    def lines(self) -> Iterator[str]:
        for line in self.pieces(RECORD_LENGTH + 1):
            if len(line) > RECORD_LENGTH:
                raise too_long(self.line)
            yield line
