"""Arrow tables to the messages of a bulk load."""

from collections.abc import Collection, Iterator
from typing import Any

import pyarrow as pa

from recalld.client import messages
from recalld.model import limits
from recalld.model.errors import InvalidArgumentError
from recalld.v1 import recalld_pb2 as pb

_BATCH_ROWS = 512


class LoadStream:
    """Can be read more than once, so that a load can be retried."""

    def __init__(self, first: pb.LoadRequest, data: Any, known: Collection[str]) -> None:
        try:
            self._table = pa.table(data)
        except (TypeError, ValueError, pa.ArrowException) as error:
            raise InvalidArgumentError(f"load takes an Arrow table: {error}.") from None
        names = self._table.column_names
        for name in names:
            limits.check_choice("a column", name, known)
            if names.count(name) > 1:
                raise InvalidArgumentError(f'the table has two columns named "{name}".')
        first.total = len(self._table)
        self._first = first

    def __iter__(self) -> Iterator[pb.LoadRequest]:
        yield self._first
        row = 0
        for batch in self._table.to_batches(_BATCH_ROWS):
            for piece in _pieces(batch):
                yield pb.LoadRequest(memories=_memories(piece, row))
                row += len(piece)


def _pieces(batch: Any) -> Iterator[Any]:
    if len(batch) > 1 and batch.nbytes > limits.PAGE_BYTES:
        yield from _pieces(batch[: len(batch) // 2])
        yield from _pieces(batch[len(batch) // 2 :])
    elif len(batch):
        yield batch


def _memories(batch: Any, first_row: int) -> list[pb.Memory]:
    names, memories = batch.schema.names, []
    try:
        columns = [_values(name, batch[name]) for name in names]
        for values in zip(*columns, strict=True):
            memories.append(messages.memory(**dict(zip(names, values, strict=True))))
    except InvalidArgumentError as error:
        raise InvalidArgumentError(f"row {first_row + len(memories)}: {error}") from None
    return memories


def _values(name: str, column: Any) -> Iterator[Any]:
    """Lazy, so that an error is met at its row."""
    kind = column.type
    if name == "vector" and _is_matrix(column):
        return iter(column.flatten().to_numpy(zero_copy_only=False).reshape(len(column), -1))
    if name == "observed_at" and pa.types.is_timestamp(kind) and kind.tz:
        moments = column.cast(pa.timestamp("us", kind.tz), safe=False).cast(pa.int64())
        return (None if us is None else messages.instant(us) for us in moments.to_pylist())
    values = (
        column.to_pylist(maps_as_pydicts="lossy")
        if pa.types.is_nested(kind)
        else column.to_pylist()
    )
    convert = messages.CONVERSIONS.get(name)
    if name == "metadata":
        return (v if isinstance(v, str) else messages.document(name, _present(v)) for v in values)
    return (convert(name, value) for value in values) if convert else iter(values)


def _is_matrix(column: Any) -> bool:
    """Whether a column holds equally long lists of floats, which need no step through Python."""
    kind = column.type
    is_list = (
        pa.types.is_fixed_size_list(kind) or pa.types.is_list(kind) or pa.types.is_large_list(kind)
    )
    if not (is_list and pa.types.is_floating(kind.value_type)) or column.null_count:
        return False
    return len(column.value_lengths().unique()) == 1 and len(column.flatten()) > 0


def _present(value: Any) -> Any:
    """Arrow gives every row of a struct column every key, with nulls where the row had none."""
    if isinstance(value, dict):
        return {key: _present(item) for key, item in value.items() if item is not None}
    return [_present(item) for item in value] if isinstance(value, list) else value
