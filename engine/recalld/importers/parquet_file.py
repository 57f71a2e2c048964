"""Parquet, a few rows at a time."""

from typing import Any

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
    kind = column.type
    if pa.types.is_timestamp(kind):  # Python has no nanoseconds.
        column = column.cast(pa.timestamp("us", kind.tz), safe=False)
    elif pa.types.is_nested(kind):
        if pa.types.is_floating(getattr(kind, "value_type", kind)):
            return column.to_numpy(zero_copy_only=False)  # Vectors need no step through Python.
        return map(without_nulls, column.to_pylist(maps_as_pydicts="lossy"))
    return column.to_pylist()
