"""A file's values, as the types that a memory's fields have."""

import re
import reprlib
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

import orjson

from recalld.client import messages
from recalld.model import limits
from recalld.model.documents import parse_object
from recalld.model.durations import parse_duration
from recalld.model.errors import InvalidArgumentError
from recalld.model.vectors import Vectors

_TRUTH = dict.fromkeys(("true", "yes", "y", "1", "x"), True) | dict.fromkeys(
    ("false", "no", "n", "0"), False
)
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")  # A thousand, or one?
_NUMERIC = re.compile(r"[+-]?(?!0\d)\d+(([.,' \u00a0\u202f]\d{3})*([.,]\d+)?)([eE][+-]?\d+)?")


def _is_not(value: Any, what: str) -> InvalidArgumentError:
    return InvalidArgumentError(f"{reprlib.repr(value)} is not {what}.")


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():  # pandas writes ids so, if any is missing.
        if abs(value) >= 1 << 53:
            raise _is_not(value, "exact: it has lost digits")
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise _is_not(value, "text")
    return unicodedata.normalize("NFC", str(value).strip())


def _label(value: Any) -> str:
    return _text(value).lower()


def _number(value: Any) -> float:
    spelled = str(value).strip().replace(",", ".")
    with suppress(ValueError):
        return float(spelled[:-1]) / 100 if spelled.endswith("%") else float(spelled)
    raise _is_not(value, "a number")


def _whole_number(value: Any) -> int:
    if not (number := _number(value)).is_integer():
        raise _is_not(value, "a whole number")
    return int(number)


def _truth(value: Any) -> bool:
    if (truth := _TRUTH.get(str(value).strip().lower())) is None:
        raise _is_not(value, "true or false")
    return truth


def _array(value: str) -> Any:
    try:
        return orjson.loads(value)
    except orjson.JSONDecodeError:
        raise _is_not(value, "a JSON array") from None


def _names(value: Any) -> list[str]:
    if isinstance(value, str):
        value = _array(value) if value.lstrip().startswith("[") else re.split("[,;|]", value)
    return list(filter(None, map(_text, value if isinstance(value, list) else [value])))


def _object(value: Any) -> dict[str, Any]:
    if isinstance(value, str):
        return parse_object("it", value, limits.METADATA_LENGTH)
    if not isinstance(value, dict):
        raise _is_not(value, "a JSON object")
    return value


def _duration(value: Any) -> timedelta:
    spelled = _text(value)
    return parse_duration(f"{spelled}s" if _NUMBER.fullmatch(spelled) else spelled)


def _relations(value: Any) -> dict[str, list[str]] | None:
    linked = _object(value).items()
    return {kind: _names(ids if isinstance(ids, list) else [ids]) for kind, ids in linked} or None


def _check(value: Any) -> dict[str, Any]:
    check = _object(value)
    if "every" not in check or check.keys() - {"how", "every"}:
        raise _is_not(value, 'an object with "every", and perhaps "how"')
    return {"how": _text(check.get("how", "")), "every": _duration(check["every"])}


def _vector(value: Any) -> Vectors | None:
    numbers = _array(value) if isinstance(value, str) else value
    return None if isinstance(numbers, list) and not numbers else messages.floats(numbers, 1)


_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("kind", "source", "tier", "event"), _label),
    "confidence": _number,
    "importance": _whole_number,
    "pinned": _truth,
    "evidence": _names,
    "entities": _names,
    "metadata": _object,
    "ttl": _duration,
    "relations": _relations,
    "verify": _check,
    "vector": _vector,
}


def converted(field: str, value: Any) -> Any:
    """For any field but `observed_at`, which `times.py` reads."""
    convert: Callable[[Any], Any] = _CONVERSIONS.get(field, _text)
    return convert(value)


def typed(cell: str, decimal_marks: str) -> Any:
    """For metadata. A number only if no digit is lost by that: 007 and 3.10 stay text."""
    if cell.lower() in ("true", "false"):
        return _truth(cell)
    if "," in decimal_marks and _GROUPED.fullmatch(cell):
        return cell
    spelled = cell.replace(",", ".") if "," in decimal_marks else cell
    if len(spelled) < 40 and (match := _NUMBER.fullmatch(spelled)):
        number = float(spelled) if match[1] else int(spelled)
        return number if str(number) == spelled else cell
    return cell


def looks_numeric(value: Any) -> bool:
    return isinstance(value, str) and len(value) < 40 and bool(_NUMERIC.fullmatch(value))
