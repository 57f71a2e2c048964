"""Whether a series is still rising once it has had time to settle."""

from collections.abc import Sequence

import numpy as np


def late_growth(samples: Sequence[float]) -> float:
    """How much evenly spaced samples rise over their second half.

    It takes the median of the slopes between all pairs (Theil-Sen), so that neither a merge's
    spike nor the place of the last sample on a sawtooth decides it.
    """
    late = np.array(samples[(len(samples) - 1) // 2 :], np.float64)
    first, second = np.triu_indices(len(late), 1)
    return float(np.median((late[second] - late[first]) / (second - first)) * (len(late) - 1))
