"""Measuring how far a new segment must be searched, with some of its own rows as queries."""

import numpy as np

from recalld.index import programs
from recalld.index.segment import Segment, table_of, to_bitmap
from recalld_kernels.layout import CALIBRATION, Columns, Floats, Indices, Integers, Records
from recalld_kernels.probing import NEAR_LISTS
from recalld_kernels.ranking import rank
from recalld_kernels.rotation import rotate_all, rotation_for
from recalld_kernels.search import search
from recalld_kernels.weights import SHELVES

SAMPLE_QUERIES = 256
_NEIGHBOURS = 10
_MISSES = 0.5 ** np.arange(16)
_NO_DECAY = np.zeros((SHELVES, 2))
_PLAIN_SEARCH = (
    np.frombuffer(programs.EVERYTHING, np.uint8),
    _NO_DECAY,
    0,
    _NEIGHBOURS + 1,
    0.99,
    -np.inf,
)


def calibrate(columns: Columns, queries: Floats, serials: Integers) -> Records:
    """The CALIBRATION table. Columns without one are scanned whole, which gives the truth."""
    lists, rotation = columns.lists, rotation_for(queries.shape[1])
    centroids = columns.centroids.reshape(len(lists), -1) * lists["scale"][:, None]
    nearness = rotate_all(queries, rotation) @ centroids.T
    starts, stops = lists["start"].copy(), lists["stop"].copy()

    def neighbours(query: Floats, serial: int, live: Indices) -> tuple[Records, Integers]:
        """The nearest live rows but the query's own, and their lists."""
        segment = Segment.of(columns._replace(live=live))
        found, _ = search(table_of([segment]), rotation, query, *_PLAIN_SEARCH)
        found = rank(found)
        found = found[found["serial"] != serial][:_NEIGHBOURS]
        return found, stops.searchsorted(found["row"], side="right")

    probes, far_probes, reaches = [], [], []
    for query, serial, near in zip(queries, serials, nearness, strict=True):
        order = (-near).argsort()
        ranks = order.argsort() + 1
        probes.append(ranks[neighbours(query, serial, columns.live)[1]])
        is_far = np.ones(len(columns.rows), np.bool_)
        for number in order[:NEAR_LISTS]:
            is_far[starts[number] : stops[number]] = False
        found, homes = neighbours(query, serial, to_bitmap(is_far))
        far_probes.append(ranks[homes])
        spans = lists["radius"] * np.sqrt(np.maximum(1 - 2 * near + lists["norm"], 0))
        reaches.append((found["cosine"] - near[homes]) / np.maximum(spans[homes], 1e-9))

    calibration = np.empty(len(_MISSES), CALIBRATION)
    calibration["probes"] = _upper_quantiles(np.concatenate(probes), unknown=len(lists))
    calibration["far_probes"] = _upper_quantiles(np.concatenate(far_probes), unknown=len(lists))
    calibration["reach"] = _upper_quantiles(np.concatenate(reaches), unknown=1.0)
    return calibration


def _upper_quantiles(values: Floats, unknown: float) -> Floats:
    """What all but each share of the values stay under, where there are enough to say."""
    known = _MISSES * len(values) >= 2
    quantiles = np.full(len(_MISSES), unknown, np.float32)
    if known.any():
        quantiles[known] = np.quantile(values, 1 - _MISSES[known])
    return quantiles
