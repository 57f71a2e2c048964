"""Parquet, a few rows at a time."""

from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq

from recalld.client.tables import without_nulls
from recalld.importers.columns import Columns, no_content
from recalld.importers.records import Found, Record
from recalld.importers.source import Source
from recalld.model.errors import InvalidArgumentError

_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 20  # Without one, a column is read a whole row group at a time.


def read(source: Source, columns: Columns) -> Found:
    row = 0
    try:
        with pq.ParquetFile(
            source.path,
            buffer_size=_BUFFER_BYTES,
            pre_buffer=False,
            page_checksum_verification=True,
        ) as file:
            names = file.schema_arrow.names
            if not columns.has_content(names):
                raise no_content(names)
            if len(set(names)) < len(names):
                raise InvalidArgumentError("two of its columns have one name.")
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                source.share_read = row / file.metadata.num_rows
                for values in zip(*map(_values, batch.columns), strict=True):
                    row += 1
                    yield Record(f"row {row}", dict(zip(names, values, strict=True)))
    except InvalidArgumentError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InvalidArgumentError(f"it is not sound Parquet, after row {row}: {error}") from None


def _values(column: Any) -> Any:
    """As a JSON file would have them."""
    kind = column.type
    if pa.types.is_nested(kind) and pa.types.is_floating(getattr(kind, "value_type", kind)):
        return column.to_numpy(zero_copy_only=False)  # Vectors need no step through Python.
    if pa.types.is_timestamp(kind):  # Python has no nanoseconds.
        column = column.cast(pa.timestamp("us", kind.tz), safe=False)
    return (_plain(without_nulls(value)) for value in column.to_pylist(maps_as_pydicts="lossy"))


def _plain(value: Any) -> Any:
    match value:
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
        case list():
            return list(map(_plain, value))
        case date() | time():
            return value.isoformat()
        case timedelta():
            return value.total_seconds()
        case Decimal() | UUID():
            return str(value)
    return value
