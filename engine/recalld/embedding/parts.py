"""Cut texts into parts that fit a model, and gather the parts' vectors for each text."""

import math
from collections.abc import Iterable
from itertools import accumulate, pairwise

import numpy as np

from recalld.model.vectors import Vectors

# Stands in for a text with nothing to read, since models and endpoints refuse an empty input.
BLANK = "."


def windows(length: int, size: int) -> list[slice]:
    """Cover `length` items with the fewest windows of at most `size`, all of one width.

    Neighbours share at least an eighth of `size`, so that a short phrase is whole in one of them.
    """
    if length <= size:
        return [slice(0, length)]
    overlap = size // 8
    count = math.ceil((length - overlap) / (size - overlap))
    width = math.ceil((length - overlap) / count) + overlap
    starts = (i * (length - width) // (count - 1) for i in range(count))
    return [slice(start, start + width) for start in starts]


def normalize(vectors: Vectors) -> Vectors:
    """Scale each row to unit length. Raises ValueError for a row that has no direction."""
    lengths = np.linalg.norm(vectors.astype(np.float64), axis=1, keepdims=True)
    if not np.isfinite(lengths).all():
        raise ValueError("a vector holds NaN or infinity")
    if not lengths.all():
        raise ValueError("a vector is zero")
    unit: Vectors = (vectors / lengths).astype(np.float32)
    return unit


def group_by_text(vectors: Vectors, part_counts: Iterable[int]) -> list[Vectors]:
    return [vectors[start:end] for start, end in pairwise(accumulate(part_counts, initial=0))]
