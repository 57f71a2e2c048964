"""Arrow tables to the messages of a bulk load."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from recalld.client import messages
from recalld.model import limits
from recalld.model.errors import InvalidArgumentError
from recalld.v1 import recalld_pb2 as pb

_BATCH_ROWS = 512


class LoadStream:
    """Can be read more than once, so that a load can be retried."""

    def __init__(self, first: pb.LoadRequest, data: Any, known: Collection[str]) -> None:
        self.team = first.team
        if isinstance(data, dict) and isinstance(data.get("metadata"), list):
            # Arrow would give every row's values one type, and turn a 1 beside a 1.5 into 1.0.
            data = data | {"metadata": list(map(_as_json, data["metadata"]))}
        try:
            self._table = pa.table(data)
        except (TypeError, ValueError, pa.ArrowException) as error:
            raise InvalidArgumentError(f"load takes an Arrow table: {error}.") from None
        names = self._table.column_names
        for name in names:
            limits.check_choice("a column", name, known)
            if names.count(name) > 1:
                raise InvalidArgumentError(f'the table has two columns named "{name}".')
        self._first = first

    def __iter__(self) -> Iterator[pb.LoadRequest]:
        yield self._first
        row = 0
        for batch in self._table.to_batches(_BATCH_ROWS):
            for piece in _pieces(batch):
                yield _request(piece, row)
                row += len(piece)
        yield pb.LoadRequest(last=True)


def _as_json(metadata: Any) -> str | None:
    return metadata if isinstance(metadata, str) else messages.document("metadata", metadata)


def _pieces(batch: Any) -> Iterator[Any]:
    if len(batch) > 1 and batch.nbytes > limits.PAGE_BYTES:
        yield from _pieces(batch[: len(batch) // 2])
        yield from _pieces(batch[len(batch) // 2 :])
    elif len(batch):
        yield batch


def _request(batch: Any, first_row: int) -> pb.LoadRequest:
    request = pb.LoadRequest()
    add = request.memories.add
    try:
        columns = {
            field: values
            for name in batch.schema.names
            for field, values in _fields(name, batch[name]).items()
        }
        for values in zip(*columns.values(), strict=True):
            messages.build(add, **dict(zip(columns, values, strict=True)))
    except InvalidArgumentError as error:
        if len(batch) == 1:
            raise InvalidArgumentError(f"row {first_row}: {error}") from None
        for row in range(len(batch)):
            _request(batch[row : row + 1], first_row + row)
        raise
    return request


def _fields(name: str, column: Any) -> dict[str, Iterable[Any]]:
    """A column as the values of the message's fields."""
    kind = column.type
    if name == "vector":
        return _vector_fields(column)
    if name == "observed_at" and pa.types.is_timestamp(kind) and kind.tz:
        moments = column.cast(pa.timestamp("us", kind.tz), safe=False).cast(pa.int64()).to_pylist()
        return {name: [None if us is None else messages.instant(us) for us in moments]}
    values = column.to_pylist(maps_as_pydicts="lossy")
    if name == "metadata":
        return {name: _documents(values)}
    convert = messages.CONVERSIONS.get(name)
    return {name: [convert(name, value) for value in values] if convert else values}


def _vector_fields(column: Any) -> dict[str, Iterable[Any]]:
    if _is_matrix(column):
        flat = messages.floats(column.flatten().to_numpy(zero_copy_only=False), most_axes=1)
        return {"vector": map(np.ndarray.tobytes, flat.reshape(len(column), -1))}
    fields = [messages.vector_fields(_vectors_in(cell)) for cell in column]
    return {name: [each.get(name) for each in fields] for name in ("vector", "parts")}


def _vectors_in(cell: Any) -> Any:
    if isinstance(cell, pa.ListScalar) and cell.is_valid and _is_matrix(parts := cell.values):
        return parts.flatten().to_numpy(zero_copy_only=False).reshape(len(parts), -1)
    return cell.as_py()


def _documents(values: list[Any]) -> Iterator[str | None]:
    """JSON text passes as it is. Other values often repeat, and are encoded once."""
    encoded: dict[str, str | None] = {}
    for value in values:
        if not isinstance(value, str) and (form := repr(value)) not in encoded:
            encoded[form] = messages.document("metadata", without_nulls(value))
        yield value if isinstance(value, str) else encoded[form]


def _is_matrix(column: Any) -> bool:
    """Whether a column holds equally long lists of floats, which need no step through Python."""
    kind = column.type
    is_list = (
        pa.types.is_fixed_size_list(kind) or pa.types.is_list(kind) or pa.types.is_large_list(kind)
    )
    if not (is_list and pa.types.is_floating(kind.value_type)) or column.null_count:
        return False
    return len(column.value_lengths().unique()) == 1 and len(column.flatten()) > 0


def without_nulls(value: Any) -> Any:
    """Arrow gives every row of a struct column every key, with nulls where the row had none."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value
