"""Cutting long work into steps."""

from collections.abc import Iterable, Iterator
from itertools import batched

STEP = 128  # Memories in one change or one read. More would hold the GIL too long.


def in_steps[Row](rows: Iterable[Row], size: int = STEP) -> Iterator[list[Row]]:
    return map(list, batched(rows, size, strict=False))
