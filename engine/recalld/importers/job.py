"""One import: read and check the whole file, then load it in batches."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self

from recalld.client.blocking import Team
from recalld.importers import formats
from recalld.importers.columns import Columns
from recalld.importers.memories import Fields, Memories
from recalld.importers.options import Options
from recalld.importers.owners import Owners
from recalld.importers.records import Bad, Private, Record, Remark, is_blank
from recalld.importers.report import Report
from recalld.importers.source import Source
from recalld.importers.spool import Row, Spool
from recalld.model.errors import InvalidArgumentError, RecalldError, UnavailableError

_BAD_ROWS = 20  # After which it is plain that the file needs work.
# A batch is what a stop can waste, and a step of the progress bar. Embedding is the slow part.
_TEXTS, _VECTORS = (256, 1 << 18), (8192, 16 << 20)  # At most: rows, bytes.


class Job:
    def __init__(self, path: Path, options: Options, on_bad_row: Callable[[str], None]) -> None:
        self.report = Report()
        self._options, self._on_bad_row = options, on_bad_row
        self._source = Source(path, options.encoding)
        self._columns, self._owners = Columns(options), Owners(options)
        self._memories = Memories(options, self._columns, self._owners, self.report)
        self._spool = Spool(self.report)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()

    def share_read(self) -> float:
        return self._source.share_read

    def share_loaded(self) -> float:
        return (self.report.imported + self.report.known) / self.report.rows

    def read(self) -> None:
        """Raises unless the file is fit to load."""
        try:
            for found in formats.read(self._source, self._columns, self._options.format):
                self._take(found)
                if self.report.bad == _BAD_ROWS and not self._options.skip_bad:
                    break
            self._check()
        except InvalidArgumentError as error:
            raise InvalidArgumentError(
                f'"{self._source.path}": {error} Nothing was imported.'
            ) from None
        except sqlite3.OperationalError as error:
            raise UnavailableError(f"TMPDIR cannot hold a copy of the file: {error}.") from None

    def preview(self) -> Iterator[Fields]:
        return ({"id": row.fields["id"]} | row.fields for row in self._spool)

    def load(self, team: Team) -> None:
        for rows in self._batches():
            names = dict.fromkeys(name for row in rows for name in row.fields)
            table = {name: [row.fields.get(name) for row in rows] for name in names}
            try:
                loaded = team.load_new(table | {"version": [row.version for row in rows]})
            except RecalldError as error:
                raise self._stopped(error, rows) from None
            self.report.imported += loaded.count
            self.report.known += len(rows) - loaded.count
            for row in (rows[index] for index in loaded.differing if rows[index].is_latest):
                self.report.note(
                    row.place, "Left out, as the team has another text for the id or key"
                )

    def _take(self, found: Record | Remark | Private | Bad) -> None:
        match found:
            case Record() if all(map(is_blank, found.values.values())):
                self.report.note(found.place, "Left out, as records with no values")
            case Record():
                try:
                    fields, content = self._memories.of(found)
                    self._spool.add(found.place, fields, content)
                except InvalidArgumentError as error:
                    self._take(Bad(found.place, str(error)))
                else:
                    self.report.rows += 1
                    self.report.shared += "user" not in fields
            case Remark():
                self.report.note(*found)
            case Private():
                self._owners.doubt(found.why)
            case Bad():
                self.report.bad += 1
                self.report.note(found.place, "Left out, as bad rows")
                self._on_bad_row(f"{found.place}: {found.why}")

    def _check(self) -> None:
        if (bad := self.report.bad) and not self._options.skip_bad:
            count = "a bad row" if bad == 1 else f"{'at least ' * (bad == _BAD_ROWS)}{bad} bad rows"
            raise InvalidArgumentError(f"it has {count}, named above. --skip-bad takes the rest.")
        if not self.report.rows:
            raise InvalidArgumentError("it holds no memories.")
        self._columns.check_all_seen()
        self._owners.check()

    def _batches(self) -> Iterator[list[Row]]:
        rows: list[Row] = []
        size = 0
        for row in self._spool:
            rows.append(row)
            size += row.size
            most_rows, most_bytes = _VECTORS if "vector" in row.fields else _TEXTS
            if len(rows) == most_rows or size >= most_bytes:
                yield rows
                rows, size = [], 0
        if rows:
            yield rows

    def _stopped(self, error: RecalldError, rows: list[Row]) -> RecalldError:
        """The same error, with the file's place for the batch's row."""
        cause = re.sub(r"^row (\d+)", lambda match: rows[int(match[1])].place, str(error))
        if done := self.report.imported:
            cause += f" {done:,} memories were imported first. Running it again adds the rest."
        return type(error)(cause)
