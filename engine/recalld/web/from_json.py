"""A request from JSON: protobuf's own mapping, and the forms that people would sooner type."""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import datetime, timedelta
from difflib import get_close_matches
from functools import cache
from typing import Any

import numpy as np
from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor

from recalld.model import limits, wire
from recalld.model.clock import since_epoch, to_datetime
from recalld.model.documents import too_deep
from recalld.model.durations import parse_duration
from recalld.model.errors import InvalidArgumentError
from recalld.model.parsing import parse
from recalld.model.vectors import FLOAT

DOCUMENTS = ("metadata", "where")  # Strings in the proto, which hold JSON.
_SPREAD = ("memory", "scope")  # Their fields may stand in the message that holds them.
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def load(name: str, raw: bytes) -> Any:
    """Not by orjson, which would round large integers."""
    if len(raw) > 2 * limits.FIELDS:  # Two bytes of JSON can take a hundred once parsed.
        bare = _STRING.sub(b"", raw, 2 * limits.FIELDS)
        if sum(map(bare.count, (b",", b"[", b"{"))) > limits.FIELDS:
            raise InvalidArgumentError(
                f"{name} has over {limits.FIELDS:,} values. Send it in several parts."
            )
    try:
        return json.loads(raw.decode("utf-8-sig"), object_pairs_hook=_each_key_once)
    except RecursionError:
        raise too_deep(name) from None
    except ValueError as error:
        raise InvalidArgumentError(f"{name} is not valid JSON: {error}.") from None


def request_from(call: str, document: Any) -> Any:
    request: Any = wire.METHODS[call].request()
    try:
        json_format.ParseDict(_message(request.DESCRIPTOR, document, "", 0), request)
    except (json_format.ParseError, OverflowError) as error:
        raise InvalidArgumentError(f"the request is not valid: {error}") from None
    return parse(call, request.SerializeToString())  # So that both doors treat it alike.


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(document := dict(pairs)) < len(pairs):
        raise ValueError("an object has a key twice")
    return document


@cache
def _places(kind: Descriptor) -> dict[str, tuple[Any, ...]]:
    """The field that each name stands for, after the one that holds it if that is spread."""
    places: dict[str, tuple[Any, ...]] = {}
    for field in kind.fields:
        if field.name in _SPREAD and field.message_type:
            places |= {name: (field, *rest) for name, rest in _places(field.message_type).items()}
    return places | {name: (f,) for f in kind.fields for name in (f.name, f.json_name)}


def _message(kind: Descriptor, document: Any, at: str, depth: int) -> dict[str, Any]:
    if depth > limits.NESTING:
        raise too_deep("the request")
    if not isinstance(document, dict):
        raise InvalidArgumentError(f"{at[:-1] or 'the request'} must be a JSON object.")
    given = _gathered(kind, document, at)
    mapped = {}
    for field, value in given.items():
        if value is None:
            continue
        path, inner = at + field.name, field.message_type
        if not field.is_repeated:
            mapped[field.name] = _value(field, value, path, depth)
        elif inner and inner.GetOptions().map_entry:
            mapped[field.name] = value
        elif isinstance(value, list):
            mapped[field.name] = [
                _value(field, each, f"{path}[{place}]", depth) for place, each in enumerate(value)
            ]
        else:
            raise InvalidArgumentError(f"{path} must be a JSON array.")
    if "vector" in mapped and _is_nested(document["vector"]):
        if "parts" not in kind.fields_by_name:
            raise InvalidArgumentError(f"{at}vector must be one array of numbers.")
        mapped["parts"] = len(document["vector"])
    return mapped


def _gathered(kind: Descriptor, document: dict[str, Any], at: str) -> dict[Any, Any]:
    """Each field's value, with spread fields put back into their message."""
    places = _places(kind)
    given: dict[Any, Any] = {}
    spread: dict[Any, dict[str, Any]] = {}
    for name, value in document.items():
        if name not in places:
            raise _unknown(at + name, name, places)
        field, *inner = places[name]
        if inner:
            spread.setdefault(field, {})[name] = value
        elif field in given:
            raise InvalidArgumentError(f"{at}{field.name} is given twice.")
        else:
            given[field] = value
    for field, values in spread.items():
        if field in given:
            raise InvalidArgumentError(f'{at}{next(iter(values))} belongs inside "{field.name}".')
    return given | spread


def _unknown(path: str, name: str, places: dict[str, tuple[Any, ...]]) -> InvalidArgumentError:
    known = list(dict.fromkeys(place[-1].name for place in places.values()))
    close = get_close_matches(name[:80], known, 1, cutoff=0.75)
    hint = f'Did you mean "{close[0]}"?' if close else f"There are: {', '.join(known) or 'none'}."
    return InvalidArgumentError(f'there is no field "{path[:80]}". {hint}')


def _value(field: Any, value: Any, path: str, depth: int) -> Any:
    inner = field.message_type
    if convert := _NATURAL.get(inner.full_name if inner else field.name):
        try:
            return convert(value)
        except RecursionError:
            raise too_deep(path) from None
        except (ValueError, OverflowError) as error:
            raise InvalidArgumentError(f"{path}: {str(error).rstrip('.')}.") from None
    if isinstance(value, bool) and field.type == field.TYPE_DOUBLE:
        raise InvalidArgumentError(f"{path} must be a number.")
    return _message(inner, value, f"{path}.", depth + 1) if inner else value


def _is_nested(vector: Any) -> bool:
    return isinstance(vector, list) and bool(vector) and isinstance(vector[0], list)


def _vector(value: Any) -> str:
    if isinstance(value, str):
        b64decode(value, validate=True)  # Protobuf would skip what is not base64.
        return value
    rows = value if _is_nested(value) else [value]
    if not all(isinstance(row, list) and {*map(type, row)} <= {int, float} for row in rows):
        raise ValueError("it must be an array of numbers")
    if len({*map(len, rows)}) > 1:
        raise ValueError("its arrays differ in length")
    with np.errstate(over="ignore"):  # The service refuses infinity.
        return b64encode(np.array(rows, FLOAT).tobytes()).decode()


def _document(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _time(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError('it must be a time such as "2030-01-31T09:00Z"')
    return to_datetime(since_epoch(datetime.fromisoformat(value), "it")).isoformat()


def _duration(value: Any) -> str:
    is_number = type(value) in (int, float)
    length = timedelta(seconds=value) if is_number else parse_duration(str(value))
    return f"{length.total_seconds():f}s"


_NATURAL: dict[str, Callable[[Any], str]] = {
    "vector": _vector,
    "google.protobuf.Timestamp": _time,
    "google.protobuf.Duration": _duration,
    **dict.fromkeys(DOCUMENTS, _document),
}
