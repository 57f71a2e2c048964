"""Learning from what an agent did with a recall's hits."""

from collections.abc import Sequence

import numpy as np

from recalld.claims.provenance import citing_any
from recalld.index.view import View
from recalld.lifecycle import survey, utility
from recalld.lifecycle.survey import Item
from recalld.model.clock import SECOND
from recalld.model.memory import is_live
from recalld.recall.usage import UsageLog, in_seconds
from recalld.v1.recalld_pb2 import Memory

_DRAWN = 4
_FAILED = 0.25  # A memory that was used in a failure was still wanted.


def take(view: View, usage: UsageLog, used: Sequence[Memory], success: bool, now: int) -> None:
    if not used:
        return
    wanted, drawn = _items(view, used, now), _items(view, _drawn(view, now), now)
    survey.add_use(drawn, usage)
    with usage.editing([item.ordinal for item in wanted]) as uses:
        for item, use in zip(wanted, uses, strict=True):  # As it stood before this recall.
            item.recalls, item.useful = max(int(use["recalls"]) - 1, 0), int(use["useful"])
            item.active = max(item.active, int(use["before"]) * SECOND)
            item.last_useful = int(use["last_useful"]) * SECOND
        if success:
            uses["useful"] += uses["useful"] < np.iinfo(np.uint16).max
            uses["last_useful"] = in_seconds(now)
    examples = utility.features(wanted, now), 1.0 if success else _FAILED
    utility.learn(usage, *examples, utility.features(drawn, now))


def _items(view: View, memories: Sequence[Memory], now: int) -> list[Item]:
    items = [survey.item_of(0, memory, view.state.dimension, now) for memory in memories]
    for item, memory in zip(items, memories, strict=True):
        item.references = view.count(citing_any([memory]))
    return items


def _drawn(view: View, now: int) -> list[Memory]:
    """Fewer where they fall on retired rows."""
    segments, serials = view.for_reading(b"").segments, []
    ends = np.cumsum([segment.size for segment in segments])
    random = np.random.default_rng([in_seconds(now), view.state.sequence])
    for place in random.integers(ends[-1], size=_DRAWN).tolist() if segments else ():
        segment = segments[index := int(ends.searchsorted(place, side="right"))]
        row = place - ends[index] + segment.size
        if segment.columns.live[row >> 5] >> (row & 31) & 1:
            serials.append(int(segment.columns.rows["serial"][row]))
    memories = map(Memory.FromString, filter(None, view.ledger.surviving("records", serials)))
    return [memory for memory in memories if is_live(memory, now)]
