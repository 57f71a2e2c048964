"""The JSON objects that requests carry: metadata and filters."""

import json
import math
from typing import Any, NoReturn

from recalld.model import limits
from recalld.model.errors import InvalidArgumentError


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name:.40} is not a finite number")


def _finite(literal: str) -> float:
    return number if math.isfinite(number := float(literal)) else _refuse_constant(literal)


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant, parse_float=_finite)


def parse_object(name: str, text: str, limit: int) -> dict[str, Any]:
    limits.check_length(name, text, limit)
    try:
        document = _DECODER.decode(text)
    except RecursionError:
        raise too_deep(name) from None
    except ValueError as error:
        raise InvalidArgumentError(f"{name} is not valid JSON: {error}.") from None
    if not isinstance(document, dict):
        raise InvalidArgumentError(f"{name} must be a JSON object, not {type(document).__name__}.")
    if text.count("{") + text.count("[") > limits.NESTING and _depth(document) > limits.NESTING:
        raise too_deep(name)
    return document


def too_deep(name: str) -> InvalidArgumentError:
    return InvalidArgumentError(f"{name} is nested more than {limits.NESTING} levels deep.")


def _depth(document: Any) -> int:
    depth, level = 0, [document]
    while level:
        children = (c for node in level for c in (node.values() if type(node) is dict else node))
        depth, level = depth + 1, [child for child in children if isinstance(child, dict | list)]
    return depth
