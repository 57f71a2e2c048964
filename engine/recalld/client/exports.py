"""A team as rows of Parquet or JSON Lines, and back. docs/backups.md describes the rows."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from google.protobuf import json_format
from google.protobuf.message import Message

from recalld.client import messages
from recalld.client.fields import plain
from recalld.model import limits
from recalld.model.clock import micros, to_datetime
from recalld.model.errors import InvalidArgumentError
from recalld.model.memory import LATE, LIST_FIELDS, NAME_FIELDS, OUTWEIGHED
from recalld.model.vectors import FLOAT
from recalld.v1 import recalld_pb2 as pb

Row = dict[str, Any]
Write = Callable[[list[Row]], None]

_FORMAT = 1
_PLAIN = {
    **dict.fromkeys((*NAME_FIELDS, "text", "kind", "source", "tier", "metadata"), pa.string()),
    **dict.fromkeys(("version", "sequence", "importance", "parts"), pa.int64()),
    **dict.fromkeys(LIST_FIELDS, pa.list_(pa.string())),
    "confidence": pa.float64(),
    "pinned": pa.bool_(),
}
_TIMES = ("observed_at", "recorded_at")
_SCHEMA = pa.schema(
    {"type": pa.string(), "current": pa.bool_()}
    | _PLAIN
    | dict.fromkeys(_TIMES, pa.timestamp("us", "UTC"))
    | {"vector": pa.list_(pa.float32()), "rest": pa.string(), "lineage": pa.string()}
)
_UNSET = {name: plain(pb.Memory(), name) for name in (*_PLAIN, *_TIMES)}
_MARKS = ({"type", "version", "rest"}, {"type", "current", "recorded_at"})  # A team, a memory.
_PAGE_ROWS = 256
_GROUP_ROWS = 8192


def rows_of(page: pb.TeamPage, *, is_first: bool) -> list[Row]:
    """This uses the page up."""
    rows = [{"type": "team", "version": _FORMAT, "rest": _json(page.settings)}] if is_first else []
    for lineage in page.memories:
        stood = [m.notes.status not in (LATE, OUTWEIGHED) for m in lineage.records]
        own = [_memory_row(memory) for memory in lineage.records]
        own[len(stood) - 1 - stood[::-1].index(True)]["current"] = True
        lineage.ClearField("records")
        own[0]["lineage"] = _json(lineage)
        rows += own
    rows += [{"type": "session", "rest": _json(session)} for session in page.sessions]
    return rows + [{"type": "guard", "id": guard.hex()} for guard in page.guards]


def last_row(memories: int) -> Row:
    return {"type": "end", "sequence": memories}


def writer_for(path: Path) -> Callable[[Path], AbstractContextManager[Write]]:
    return _parquet_writer if _is_parquet(path) else _lines_writer


def is_export(path: Path) -> bool:
    """By its first row's columns, so that a damaged export is not taken for another table."""
    try:
        if _is_parquet(path):
            names = pq.read_schema(path).names
        else:
            with path.open(encoding="utf-8-sig") as file:
                lines = iter(lambda: file.readline(limits.MESSAGE_BYTES), "")
                names = next(filter(None, map(_parsed, lines)), {})
    except _BAD:
        return False
    return any(marks <= set(names) for marks in _MARKS)


def pages_in(path: Path) -> Iterator[pb.TeamPage]:
    page, size, memories, number, has_ended = None, 0, 0, 1, False
    rows: Iterator[Row | str] = _parquet_rows(path) if _is_parquet(path) else _lines(path)
    try:
        for number, raw in enumerate(rows, 1):  # noqa: B007
            if (row := _parsed(raw) if isinstance(raw, str) else raw) is None:
                continue
            kind = row["type"]
            if has_ended or (kind == "team") != (page is None):
                raise ValueError('the first row, and no other, must be the "team"')
            if page is None:
                page = _first_page(row)
                continue
            is_due = size > limits.PAGE_BYTES or len(page.memories) == _PAGE_ROWS
            if is_due and (kind != "memory" or row.get("lineage")):
                yield page
                page, size = pb.TeamPage(settings=page.settings), 0
            if has_ended := kind == "end":
                if row["sequence"] != memories:
                    raise ValueError(f"it should have {row['sequence']} memories, not {memories}")
            else:
                size += _add(page, row)
                memories += bool(row.get("lineage"))
    except _BAD as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InvalidArgumentError(f'"{path}", near row {number}: {cause:.300}.') from None
    if not (page and has_ended):
        raise InvalidArgumentError(f'"{path}" has no last row: it is cut short, or not an export.')
    yield page


_BAD = (
    InvalidArgumentError,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    json_format.ParseError,
    pa.ArrowException,
)


def _is_parquet(path: Path) -> bool:
    limits.check_choice("the file's ending", suffix := path.suffix.lower(), (".parquet", ".jsonl"))
    return suffix == ".parquet"


def _json(message: Message) -> str:
    return json_format.MessageToJson(message, preserving_proto_field_name=True, indent=None)


def _memory_row(memory: pb.Memory) -> Row:
    row = {"type": "memory", "current": False, "vector": np.frombuffer(memory.vector, FLOAT)}
    row |= _UNSET
    for field, value in memory.ListFields():
        if (name := field.name) in _TIMES:
            row[name] = to_datetime(micros(value))
        elif name in _PLAIN:
            row[name] = value[:] if name in LIST_FIELDS else value
        elif name not in ("vector", "ordinal"):
            continue
        memory.ClearField(name)
    return row | ({"rest": _json(memory)} if memory.ByteSize() else {})


def _first_page(row: Row) -> pb.TeamPage:
    if row["version"] != _FORMAT:
        raise ValueError(f"it has format {row['version']!r}, and this recalld reads {_FORMAT}")
    return pb.TeamPage(settings=json_format.Parse(row["rest"], pb.TeamSettings()))


def _add(page: pb.TeamPage, row: Row) -> int:
    """Returns about how many bytes that took."""
    limits.check_choice("a row's type", row["type"], ("memory", "session", "guard"))
    if row["type"] == "guard":
        page.guards.append(bytes.fromhex(row["id"]))
        return len(row["id"])
    if row["type"] == "session":
        return json_format.Parse(row["rest"], page.sessions.add()).ByteSize()
    if lineage := row.get("lineage"):
        json_format.Parse(lineage, page.memories.add())
    fields = {name: row[name] for name in _PLAIN}
    for name in _TIMES:
        moment = datetime.fromisoformat(row[name]) if isinstance(row[name], str) else row[name]
        fields[name] = messages.timestamp(name, moment)
    vector = np.asarray(row["vector"], FLOAT).tobytes()
    memory = messages.build(page.memories[-1].records.add, vector=vector, **fields)
    if rest := row.get("rest"):
        json_format.Parse(rest, memory)
    return int(memory.ByteSize())


@contextmanager
def _parquet_writer(path: Path) -> Iterator[Write]:
    waiting: list[Any] = []

    def write(rows: list[Row]) -> None:
        waiting.append(pa.Table.from_pylist(rows, _SCHEMA))
        if sum(map(len, waiting)) >= _GROUP_ROWS or (rows and rows[-1]["type"] == "end"):
            file.write_table(pa.concat_tables(waiting))
            waiting.clear()

    texts = [field.name for field in _SCHEMA if field.type == pa.string()]
    with pq.ParquetWriter(path, _SCHEMA, use_dictionary=texts, write_page_checksum=True) as file:
        yield write


@contextmanager
def _lines_writer(path: Path) -> Iterator[Write]:
    style = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    with path.open("wb") as file:
        yield lambda rows: file.writelines(orjson.dumps(row, option=style) for row in rows)


def _parquet_rows(path: Path) -> Iterator[Row]:
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        for batch in file.iter_batches(_PAGE_ROWS):
            vectors = batch["vector"].to_numpy(zero_copy_only=False)
            columns = {
                name: vectors if name == "vector" else _values(batch[name])
                for name in batch.schema.names
            }
            for values in zip(*columns.values(), strict=True):
                yield dict(zip(columns, values, strict=True))


def _values(column: Any) -> list[Any]:
    """Arrow takes microseconds to make each value, and most columns have few distinct ones."""
    is_plain = pa.types.is_primitive(column.type) or column.type == pa.string()
    if is_plain and len(distinct := column.unique()) == 1:
        return list(distinct.to_pylist() * len(column))
    return list(column.to_pylist())


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig") as file:
        yield from file


def _parsed(line: str) -> Row | None:
    """None for a blank line."""
    if not line.strip():
        return None
    try:
        row = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise ValueError(f"it is not JSON at column {error.pos + 1}: {error.msg}") from None
    if not isinstance(row, dict):
        raise ValueError("each line must be one JSON object")
    return row
