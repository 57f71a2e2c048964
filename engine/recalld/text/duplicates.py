"""Finding the texts that repeat a later one."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache

from recalld.text.substance import substance_digest

# Line numbers and timestamps have no run of four letters, so they cannot change a sketch.
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_PERMUTATIONS = 16


def near_duplicates(texts: Sequence[str]) -> list[list[int]]:
    """Groups of two or more positions, each in descending order. The first is the one to keep.

    Every other member is a near-duplicate of the first itself.
    """
    # No similarity is high enough to prove a repeat: one digit can be the point of a long text.
    # So MinHash only spares most texts the close reading, which then has to agree exactly.
    groups = []
    for candidates in _shared(_band, texts, reversed(range(len(texts)))):
        # Digests split a bucket in one pass, however many texts of one template it holds.
        groups += _shared(substance_digest, texts, candidates)
    return sorted(groups)


def _shared(
    key: Callable[[str], Hashable], texts: Sequence[str], positions: Iterable[int]
) -> list[list[int]]:
    """The positions whose texts share a key with another, by key."""
    key_of = cache(key)
    buckets = defaultdict[Hashable, list[int]](list)
    for position in positions:
        buckets[key_of(texts[position])].append(position)
    return [bucket for bucket in buckets.values() if len(bucket) > 1]


def _band(text: str) -> int:
    """The text's LSH bucket. Repeats have the same long words, so one band misses none."""
    from rensa import RMinHash

    sketch = RMinHash(num_perm=_PERMUTATIONS, seed=0)
    sketch.update(_LONG_WORD.findall(text))
    return hash(tuple(sketch.digest()))
