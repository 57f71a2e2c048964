"""An item as a memory, and the filters that find it.

metadata = {"value": see values.py, "langgraph": {
    "key": "k", "indexed": true, "created_at": only once it has been overwritten,
    "namespace": "a\\0b", "prefixes": {"0": "", "1": "a", "2": "a\\0b"},
    "labels": {"0": "a", "1": "b", "-2": "a", "-1": "b"}}}
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from langgraph.store.base import MatchCondition, PutOp, SearchOp

from recalld.client.calls import Filter
from recalld.client.records import Memory
from recalld.integrations.langgraph import values
from recalld.model import limits
from recalld.model.documents import too_deep
from recalld.model.errors import InvalidArgumentError

Namespace = tuple[str, ...]

NAMESPACE = "metadata.langgraph.namespace"
INDEXED = "metadata.langgraph.indexed"
# No label holds it, and it sorts first, so joined namespaces sort as their tuples do.
_SEPARATOR = "\0"
_NO_TEXT = "An item that is not indexed."  # Every memory needs something to embed.


def id_of(namespace: Namespace, key: str) -> str:
    return hashlib.blake2b(json.dumps([*namespace, key]).encode(), digest_size=16).hexdigest()


def joined(namespace: Namespace) -> str:
    return _SEPARATOR.join(namespace)


def prefix_field(depth: int) -> str:
    return f"metadata.langgraph.prefixes.{depth}"


def stored_value(value: Any) -> Any:
    if not isinstance(value, Mapping):
        raise InvalidArgumentError(f"a value must be a mapping, not {type(value).__name__}.")
    try:
        return values.encode(value)
    except RecursionError:
        raise too_deep("the value") from None


def fields_of(op: PutOp, value: Any, texts: list[str], earlier: Memory | None) -> dict[str, Any]:
    """The arguments of `remember`, for a value in its stored form."""
    namespace, id = op.namespace, id_of(op.namespace, op.key)
    depth = len(namespace)
    about = {
        "key": op.key,
        "indexed": bool(texts),
        "namespace": joined(namespace),
        "prefixes": {str(length): joined(namespace[:length]) for length in range(depth + 1)},
        "labels": {str(position): namespace[position] for position in range(-depth, depth)},
    }
    if earlier:
        about["created_at"] = _created_at(earlier, earlier.metadata).isoformat()
    return {
        "id": id,
        "key": id,  # Compaction never collapses a keyed memory into one with the same text.
        "text": "\n".join(texts) or _NO_TEXT,
        "tier": "long_term" if texts else "archive",  # The team's other recalls skip the archive.
        "ttl": None if op.ttl is None else timedelta(minutes=op.ttl),
        "metadata": {"value": value, "langgraph": about},
    }


def item_fields(memory: Memory) -> dict[str, Any]:
    """The arguments of `Item`."""
    metadata = memory.metadata
    return {
        "namespace": _namespace(metadata),
        "key": metadata["langgraph"]["key"],
        "value": values.decode(metadata["value"]),
        "created_at": _created_at(memory, metadata),
        "updated_at": memory.recorded_at,
    }


def namespace_of(memory: Memory) -> Namespace:
    return _namespace(memory.metadata)


def searched_by(op: SearchOp) -> list[Filter]:
    if not isinstance(op.filter, Mapping | None):
        raise InvalidArgumentError(f"a filter must be a mapping, not {type(op.filter).__name__}.")
    under = {prefix_field(len(op.namespace_prefix)): joined(op.namespace_prefix)}
    return [under, *values.conditions("metadata.value", op.filter or {})]


def matched_by(condition: MatchCondition) -> Iterator[Filter]:
    limits.check_choice("match_type", condition.match_type, ("prefix", "suffix"))
    first = 0 if condition.match_type == "prefix" else -len(condition.path)
    for position, label in enumerate(condition.path, first):
        yield {
            f"metadata.langgraph.labels.{position}": {"$exists": True} if label == "*" else label
        }


def _namespace(metadata: dict[str, Any]) -> Namespace:
    return tuple(filter(None, metadata["langgraph"]["namespace"].split(_SEPARATOR)))


def _created_at(memory: Memory, metadata: dict[str, Any]) -> datetime:
    created_at = metadata["langgraph"].get("created_at")
    return datetime.fromisoformat(created_at) if created_at else memory.recorded_at
