"""Choosing among the memories that a new one is made from, and citing them."""

from collections.abc import Iterable, Sequence

from recalld.model import limits
from recalld.model.clock import micros
from recalld.v1.recalld_pb2 import Memory


def spread[Item](items: Sequence[Item], count: int) -> list[Item]:
    """At most `count`, evenly spaced from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[step * (len(items) - 1) // max(count - 1, 1)] for step in range(count)]


def derived(text: str, sources: Iterable[Memory], *, kind: str, source: str) -> Memory:
    """It is as old as its newest source, so that distilling never makes old news look fresh."""
    cited = {memory.id: memory for memory in sources}
    times = [memory.observed_at for memory in cited.values() if memory.HasField("observed_at")]
    return Memory(
        text=text,
        kind=kind,
        source=source,
        evidence=spread(list(cited), limits.LINKS),
        observed_at=max(times, key=micros, default=None),
    )
