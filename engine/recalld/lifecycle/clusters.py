"""Finding clusters, and moving a topic without losing what it was good for."""

import numpy as np

from recalld_kernels.layout import Integers, Reals

_STIFFNESS = 1.0  # Any stiffer, and a topic serves new queries worse and old ones no better.


def dense_groups(vectors: Reals, least_cosine: float, fewest: int) -> list[Integers]:
    """Positions of unit vectors that are near one of their number, the most central first."""
    single = vectors.astype(np.float32)
    is_near, is_free = single @ single.T >= least_cosine, np.ones(len(vectors), np.bool_)
    groups = []
    for centre in np.argsort(-is_near.sum(axis=1), kind="stable"):
        if is_free[centre] and len(members := np.flatnonzero(is_near[centre] & is_free)) >= fewest:
            is_free[members] = False
            groups.append(members)
    return groups


def consolidated(topic: Reals, count: int, arrivals: Reals, anchors: Reals) -> Reals:
    """Elastic weight consolidation: the running mean's step, damped along the anchors.

    An anchor is a query that found the topic useful. A topic scores q.t for it, so its Fisher
    information is q q', and the step d is the one that minimizes |d - mean's|^2 + s |anchors d|^2.
    """
    step = (arrivals.sum(axis=0) - len(arrivals) * topic) / (count + len(arrivals))
    resistance = anchors @ anchors.T + np.eye(len(anchors)) / _STIFFNESS
    moved: Reals = topic + step - anchors.T @ np.linalg.solve(resistance, anchors @ step)
    return moved
