"""Archiving the memories that are worth least, and those that say what another does."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from recalld.lifecycle import utility
from recalld.lifecycle.moves import RESTORED, Move
from recalld.lifecycle.survey import Item, Survey, grouped
from recalld.model.memory import ARCHIVE
from recalld.recall.usage import UsageLog
from recalld.text.duplicates import near_duplicates
from recalld.v1.recalld_pb2 import Lifecycle, Memory

_MEASURES = {"recency": "active", "frequency": "recalls", "confidence": "trust"}


def duplicates(survey: Survey, items: Sequence[Item]) -> Iterator[Move]:
    """The latest stays, and any that is more trusted. A key makes a claim its own, and what
    expires, or goes with its sources, can stand in for nothing. Nor can what has other metadata:
    a filter on that would find neither, and a `forget` by it would hide both."""
    plain = (i for i in items if not (i.has_key or i.made_by) and i.moved_for != RESTORED)
    for alike in grouped(plain, "user", "task", "kind", "outcome"):
        if len(alike) < 2:
            continue
        alike.sort(key=lambda item: (item.observed, item.ordinal))
        records = survey.view.ledger.surviving("records", [item.serial for item in alike])
        memories = (Memory.FromString(record or b"") for record in records)
        by_metadata: dict[str, dict[Item, str]] = defaultdict(dict)
        for item, memory in zip(alike, memories, strict=True):
            if _can_stand_in(memory):
                by_metadata[memory.metadata][item] = memory.text
        for texts in by_metadata.values():
            if len(texts) > 1:
                yield from _collapsed(texts)


def surplus(
    survey: Survey, items: Sequence[Item], lifecycle: Lifecycle, usage: UsageLog
) -> Iterator[Move]:
    """What is protected counts towards `keep`, and stays even past it."""
    free = [item for item in items if not item.is_protected]
    if (excess := len(items) - lifecycle.keep) <= 0 or not free:
        return
    if measure := _MEASURES.get(lifecycle.prune_by):
        worth = np.array([getattr(item, measure) for item in free], np.float64)
    else:
        worth = utility.of(free, usage, survey.now)
    order = np.lexsort((np.array([item.active for item in free]), worth))
    detail = f"it is not among the best {lifecycle.keep:,} by {lifecycle.prune_by}"
    yield from (Move(free[position], ARCHIVE, "pruned", detail) for position in order[:excess])


def _collapsed(texts: dict[Item, str]) -> Iterator[Move]:
    candidates = list(texts)
    for group in near_duplicates(list(texts.values())):
        keeper, *others = (candidates[position] for position in group)
        for item in others:
            if not item.is_protected and item.trust <= keeper.trust:
                yield Move(item, ARCHIVE, "duplicate", f'it is nearly "{keeper.id}"', keeper)


def _can_stand_in(memory: Memory) -> bool:
    return bool(memory.text.strip()) and not memory.HasField("ttl")
