"""How many refinement bits each row gets.

Widths decide speed, never correctness: where codes are too coarse to settle a recall, it reads
the original vectors.
"""

import numpy as np
from numpy.typing import NDArray

from recalld_kernels.layout import MAX_WIDTH, TIMELESS, Records
from recalld_kernels.rotation import rotation_for

# Two scan factors, and a row's scale, bias, noise, plane and width.
FACTOR_BYTES = 2 * 4 + 4 * 4 + 1

_DEFAULT_SHARE = 1 / 5  # Of float32.
_DEFAULT_FLOOR = 4.0  # Short vectors spend that share on their factors alone.
_HEADROOM = 1.1  # A team can grow this much before a set budget calls for shorter codes.


def mean_width(dimension: int, rows: int, budget: int) -> float:
    """The width that a team's rows can have on average. A budget of 0 is the default."""
    row_bytes = budget / _HEADROOM / max(rows, 1) if budget else 4 * dimension * _DEFAULT_SHARE
    width = (row_bytes - FACTOR_BYTES) / _plane_bytes(dimension) - 1
    return min(max(width, 0.0 if budget else _DEFAULT_FLOOR), MAX_WIDTH)


def archived(mean: float) -> float:
    """The archive is seldom searched, and then may read the original vectors."""
    return min(mean, 1.0)


def has_drifted(code_bytes: int, rows: int, dimension: int, mean: float) -> bool:
    """Whether a segment's codes are far enough from the mean width to be made again."""
    intended = rows * FACTOR_BYTES + int((1 + mean) * rows) * _plane_bytes(dimension)
    return not intended / _HEADROOM**3 <= code_bytes <= intended * _HEADROOM


def _plane_bytes(dimension: int) -> int:
    return int(rotation_for(dimension).shape[1]) // 8


def share_out(rows: Records, mean: float) -> NDArray[np.uint8]:
    """Widths of at most that mean: most for the timeless, then by tier, then for the newest."""
    count, base = len(rows), int(mean)
    by_heat = np.full(count, base, np.uint8)
    spare = int((1 + mean) * count) - (1 + base) * count
    hottest = spare // 8 if base + 2 <= MAX_WIDTH else 0  # They take two of the spare bits each.
    by_heat[: spare - hottest] += 1
    by_heat[:hottest] += 1
    widths = np.empty(count, np.uint8)
    widths[np.lexsort((-rows["observed"], rows["tier"], rows["shelf"] != TIMELESS))] = by_heat
    return widths
