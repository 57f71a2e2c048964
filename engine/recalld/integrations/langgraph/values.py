"""Items' values as metadata, in a form on which recalld's filters give LangGraph's answers.

recalld reads a filter as MongoDB does: a list matches what it holds, and a dot in a key is a step.
LangGraph does neither, and orders the strings that spell numbers as numbers. So:

    {"a.b": ["x"], "n": "3"}
    {"#keys": 2, "a%2Eb": {"#items": 1, "0": "x"}, "n": {"#text": "3", "#number": 3.0}}
"""

import math
import operator
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from recalld.client.calls import Filter
from recalld.model import limits
from recalld.model.errors import InvalidArgumentError

_KEYS, _ITEMS, _TEXT, _NUMBER = "#keys", "#items", "#text", "#number"
_ESCAPES = str.maketrans({"%": "%25", ".": "%2E", "#": "%23"})
_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def encode(value: Any) -> Any:
    if isinstance(value, Mapping | list | tuple):
        children = {step: encode(child) for step, child in _children(value)}
        return {_size_step(value): len(value)} | children
    if isinstance(value, str):
        number = _spelled_number(value)
        return value if number is None else {_TEXT: value, _NUMBER: number}
    if value is None or isinstance(value, int | float):
        return value
    raise InvalidArgumentError(f"a value must be JSON, which has no {type(value).__name__}.")


def decode(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    if _TEXT in stored:
        return stored[_TEXT]
    if _ITEMS in stored:
        return [decode(stored[str(position)]) for position in range(stored[_ITEMS])]
    return {unquote(step): decode(child) for step, child in stored.items() if step != _KEYS}


def conditions(path: str, wanted: Any) -> Iterator[Filter]:
    """What the children of the value under `path` must meet to pass a LangGraph filter."""
    for step, child in _children(wanted):
        yield from _matching(f"{path}.{step}", child)


def _matching(path: str, wanted: Any) -> Iterator[Filter]:
    if isinstance(wanted, Mapping) and any(str(key).startswith("$") for key in wanted):
        yield from (_operation(path, name, operand) for name, operand in wanted.items())
    elif isinstance(wanted, Mapping | list | tuple):
        size = {"$exists": True} if isinstance(wanted, Mapping) else len(wanted)
        yield {f"{path}.{_size_step(wanted)}": size}
        yield from conditions(path, wanted)
    else:
        yield _operation(path, "$eq", wanted)


def _operation(path: str, name: str, operand: Any) -> Filter:
    limits.check_choice("a filter's operator", str(name), ("$eq", "$ne", *_ORDERINGS))
    if name in _ORDERINGS:
        return _ordered(path, name, operand)
    equal = {path: None} if operand is None else {"$and": list(_identical(path, operand))}
    return equal if name == "$eq" else {"$not": equal}


def _identical(path: str, value: Any) -> Iterator[Filter]:
    if isinstance(value, Mapping | list | tuple):
        yield {f"{path}.{_size_step(value)}": len(value)}
        for step, child in _children(value):
            yield from _identical(f"{path}.{step}", child)
    elif (stored := encode(value)) in (0, 1):  # In Python, True equals 1.
        yield {path: {"$in": [int(stored), bool(stored)]}}
    else:
        yield {path: {"$eq": stored, "$exists": True}}


def _ordered(path: str, name: str, operand: Any) -> Filter:
    number = _spelled_number(operand) if isinstance(operand, str) else operand
    if isinstance(operand, str) and number is None:  # Such as an ISO date.
        return {"$or": [{text: {name: operand}} for text in (path, f"{path}.{_TEXT}")]}
    if not isinstance(number, int | float):
        raise InvalidArgumentError(f"{name} takes a number or a string, not {operand!r:.80}.")
    bound = {name: int(number) if isinstance(number, bool) else number}
    flags = [flag for flag in (False, True) if _ORDERINGS[name](flag, number)]
    return {"$or": [{path: bound}, {f"{path}.{_NUMBER}": bound}, {path: {"$in": flags}}]}


def _children(container: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(container, Mapping):
        yield from ((str(position), child) for position, child in enumerate(container))
        return
    for key, child in container.items():
        if not isinstance(key, str):
            raise InvalidArgumentError(f"the keys of a value must be strings, not {key!r:.80}.")
        yield key.translate(_ESCAPES), child


def _size_step(container: Any) -> str:
    return _KEYS if isinstance(container, Mapping) else _ITEMS


def _spelled_number(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None
