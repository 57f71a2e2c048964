"""Python values to protobuf messages, with errors that name the argument."""

import json
import struct
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

from google.protobuf.message import Message

from recalld.client.records import Verify
from recalld.model.clock import SECOND, since_epoch
from recalld.model.deferred import Vectors, np, vectors
from recalld.model.documents import too_deep
from recalld.model.errors import InvalidArgumentError
from recalld.v1 import recalld_pb2 as pb


def build[AnyMessage: Message](kind: Callable[..., AnyMessage], /, **fields: Any) -> AnyMessage:
    """A field that is None stays unset."""
    try:
        return kind(**fields)
    except TypeError, ValueError, OverflowError:
        for name, value in fields.items():  # Protobuf does not say which field it refused.
            try:
                kind(**{name: value})
            except (TypeError, ValueError, OverflowError) as error:
                raise InvalidArgumentError(f"{name} cannot be {value!r:.80}: {error}.") from None
        raise


def instant(microseconds: int) -> dict[str, int]:
    return {"seconds": microseconds // SECOND, "nanos": microseconds % SECOND * 1000}


def timestamp(name: str, moment: datetime | None) -> dict[str, int] | None:
    return None if moment is None else instant(since_epoch(moment, name))


def duration(name: str, length: timedelta | None) -> dict[str, int] | None:
    if length is None:
        return None
    if not isinstance(length, timedelta):
        raise InvalidArgumentError(f"{name} must be a timedelta, not {type(length).__name__}.")
    return {"seconds": length.days * 86_400 + length.seconds, "nanos": length.microseconds * 1000}


def floats(vector: Any, most_axes: int) -> Vectors:
    try:
        values: Vectors = vector
        if type(vector) is not np.ndarray or vector.dtype != vectors.FLOAT:
            with np.errstate(over="ignore"):  # It becomes infinity, which is refused by name.
                values = np.asarray(vector, vectors.FLOAT)
    except (TypeError, ValueError, OverflowError) as error:
        raise InvalidArgumentError(f"the vector must be a sequence of floats: {error}.") from None
    if not (values.size and 1 <= values.ndim <= most_axes):
        raise InvalidArgumentError(f"the vector must be a sequence of floats, not {values.shape}.")
    return values


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"JSON has no {type(value).__name__}")


def _plain_or_time(value: Any) -> Any:
    if isinstance(value, datetime):
        since_epoch(value, "a time in the filter")
        return {"$date": value.isoformat()}
    return _plain(value)


_ENCODERS = {
    name: json.JSONEncoder(
        ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=default
    ).encode
    for name, default in {"metadata": _plain, "the filter": _plain_or_time}.items()
}


def document(name: str, value: Mapping[str, Any] | None) -> str | None:
    try:
        return None if value is None else _ENCODERS[name](value)
    except RecursionError:
        raise too_deep(name) from None
    except InvalidArgumentError:
        raise
    except (TypeError, ValueError) as error:
        raise InvalidArgumentError(f"{name} is not valid JSON: {error}.") from None


def scope(
    user: str | None,
    all_users: bool,
    task: str | None,
    where: Mapping[str, Any] | None,
    tiers: Sequence[str] | None = None,
) -> pb.Scope | None:
    if user is None and task is None and where is None and all_users is False and tiers is None:
        return None
    filters = {"where": document("the filter", where), "tiers": names("tiers", tiers)}
    return build(pb.Scope, user=user, all_users=all_users, task=task, **filters)


def names(name: str, value: Any) -> Any:
    if isinstance(value, str):  # Protobuf would take each of its characters as a name.
        raise InvalidArgumentError(f"{name} must be a list of strings, not one string.")
    return value


def _relations(name: str, value: Any) -> list[pb.Relation] | None:
    if value is None:
        return None
    if not isinstance(value, Mapping):
        raise InvalidArgumentError(f"{name} must map each type to ids, not be {value!r:.80}.")
    return [
        build(pb.Relation, type=kind, id=id)
        for kind, ids in value.items()
        if ids is not None
        for id in (ids if isinstance(ids, list | tuple | set) else [ids])
    ]


def _check(name: str, value: Any) -> pb.Check | None:
    if value is None:
        return None
    fields = asdict(value) if isinstance(value, Verify) else value  # Arrow gives mappings.
    if not isinstance(fields, Mapping) or fields.keys() != {"how", "every"}:
        raise InvalidArgumentError(f"{name} must be a recalld.Verify, not {value!r:.80}.")
    return build(pb.Check, how=fields["how"], every=duration("every", fields["every"]))


# How the arguments of `remember` that protobuf cannot take as they are become its fields.
CONVERSIONS: dict[str, Callable[[str, Any], Any]] = {
    "metadata": document,
    "observed_at": timestamp,
    "ttl": duration,
    "evidence": names,
    "entities": names,
    "relations": _relations,
    "verify": _check,
}


def _packed(vector: Any, most_axes: int) -> tuple[bytes, int]:
    """The bytes of one vector or several, and how many they are."""
    if type(vector) is list and vector:  # Quicker than NumPy, which then need not be imported.
        with suppress(struct.error, OverflowError):
            return struct.pack(f"<{len(vector)}f", *vector), 1
    values = floats(vector, most_axes)
    return values.tobytes(), values.size // values.shape[-1]


def query_vector(vector: Any) -> bytes | None:
    return None if vector is None else _packed(vector, most_axes=1)[0]


def vector_fields(vector: Any) -> dict[str, Any]:
    """A memory's `vector` and `parts`, from one vector or several."""
    if vector is None:
        return {}
    raw, parts = _packed(vector, most_axes=2)
    return {"vector": raw, "parts": parts}


def memory(vector: Any = None, **fields: Any) -> pb.Memory:
    """From the arguments of `remember`."""
    given = {name: value for name, value in fields.items() if value is not None}
    for name in given.keys() & CONVERSIONS.keys():
        given[name] = CONVERSIONS[name](name, given[name])
    return build(pb.Memory, **given | vector_fields(vector))
