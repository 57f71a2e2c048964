"""The entities and relations of the MCP memory server, and the relations of Mem0."""

from typing import Any

from recalld.importers.records import Found, Private, Record
from recalld.importers.values import converted
from recalld.model.change import fingerprint

_ENTITY = ("name", "entityType", "observations")
_RELATION = ("from", "relationType", "to")
_MEM0_RELATIONS = ("source", "relationship", "target"), ("source", "relationship", "destination")


def claims(values: dict[str, Any]) -> bool:
    return _shape(values) is not None


def expand(record: Record) -> Found:
    shape = _shape(record.values) or ()
    parts = [record.values.get(name) for name in shape]
    rest = {name: value for name, value in record.values.items() if name not in (*shape, "type")}

    def memory(text: str, entities: list[Any], **details: Any) -> Record:
        # By the text alone, since a graph's other values change as its entities grow.
        own = {"id": fingerprint(converted("text", text)).hex(), "text": text, "entities": entities}
        return Record(record.place, rest | own | details)

    if shape == _ENTITY:
        name, kind, observations = parts
        if not isinstance(observations, list):
            raise ValueError("its observations are not a list")
        for observation in observations or [kind]:
            yield memory(_joined(": ", name, observation), [name], entity_type=kind)
    else:
        if shape != _RELATION:
            yield Private("Mem0's relations do not say whose they are")
        yield memory(_joined(" ", *parts), parts[::2], relation_type=parts[1])


def _shape(values: dict[str, Any]) -> tuple[str, ...] | None:
    if "entityType" in values and "observations" in values:
        return _ENTITY
    if "relationType" in values and "text" not in values:
        return _RELATION
    return next((shape for shape in _MEM0_RELATIONS if values.keys() == set(shape)), None)


def _joined(separator: str, *parts: Any) -> str:
    if not all(isinstance(part, str) and part.strip() for part in parts):
        raise ValueError(f"a name, type or observation is missing or is not text: {parts!r:.120}")
    return separator.join(part.strip() for part in parts)
