"""Importance as it is earned: what a writer states, moved by real use and held to a budget."""

import math
from collections.abc import Sequence

from recalld.lifecycle.survey import Item, grouped
from recalld.model.clock import DAY
from recalld.recall.usage import UsageLog

# The share of a user's memories that may have each score or more, and the fewest that always may.
BUDGET = {10: (0.02, 3), 9: (0.05, 6), 8: (0.12, 10), 7: (0.25, 15), 6: (0.45, 20)}
_UNRECALLED = 60 * DAY  # Each such stretch costs a point.


def settle(items: Sequence[Item], usage: UsageLog, now: int) -> None:
    scores = {item: item.importance for item in items}
    for own in grouped((item for item in items if not item.is_fixed), "user"):
        scores.update((item, _earned(item, now)) for item in own)
        own.sort(
            key=lambda item: (scores[item], item.useful, item.recalls, item.active), reverse=True
        )
        for score, (share, fewest) in BUDGET.items():
            for item in own[max(math.ceil(share * len(own)), fewest) :]:
                scores[item] = min(scores[item], score - 1)
    with usage.editing([item.ordinal for item in items]) as uses:
        uses["stated"], uses["importance"] = [item.importance for item in items], [*scores.values()]


def _earned(item: Item, now: int) -> int:
    gained = (item.useful >= 1 or item.recalls >= 10) + (item.useful >= 5)
    return min(max(item.importance + gained - max(now - item.active, 0) // _UNRECALLED, 1), 10)
