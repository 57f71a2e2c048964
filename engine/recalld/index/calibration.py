"""Measuring how far a new segment must be searched, with some of its own rows as queries."""

import numpy as np

from recalld.index import programs
from recalld.index.segment import Segment, table_of
from recalld_kernels.layout import CALIBRATION, Columns, Floats, Integers, Records
from recalld_kernels.probing import NEAR_LISTS
from recalld_kernels.ranking import rank
from recalld_kernels.rotation import rotate_all, rotation_for
from recalld_kernels.search import search

SAMPLE_QUERIES = 256
_NEIGHBOURS = 10
_DEPTH = 64  # Enough to hold ten neighbours from far lists too.
_MISSES = 0.5 ** np.arange(16)
_NO_DECAY = np.zeros((256, 2))


def calibrate(columns: Columns, queries: Floats, serials: Integers) -> Records:
    """The CALIBRATION table. Columns without one are scanned whole, which gives the truth."""
    segment, lists = Segment.of(columns), columns.lists
    table, rotation = table_of([segment]), rotation_for(queries.shape[1])
    everything = np.frombuffer(programs.EVERYTHING, np.uint8)
    centroids = columns.centroids.reshape(len(lists), -1) * lists["scale"][:, None]
    nearness = rotate_all(queries, rotation) @ centroids.T
    list_ranks = (-nearness).argsort(axis=1).argsort(axis=1)
    stops = lists["stop"].copy()

    probes, reaches = [], []
    for query, serial, near, ranks in zip(queries, serials, nearness, list_ranks, strict=True):
        found = rank(search(table, rotation, query, everything, _NO_DECAY, 0, _DEPTH, 0.99)[0])
        found = found[found["serial"] != serial]
        homes = stops.searchsorted(found["row"], side="right")
        distances = np.sqrt(np.maximum(1 - 2 * near + lists["norm"], 0))
        spans = np.maximum(lists["radius"] * distances, 1e-9)
        reach = (found["cosine"] - near[homes]) / spans[homes]
        probes.append(ranks[homes[:_NEIGHBOURS]] + 1)
        reaches.append(reach[ranks[homes] >= NEAR_LISTS][:_NEIGHBOURS])

    calibration = np.empty(len(_MISSES), CALIBRATION)
    calibration["probes"] = _upper_quantiles(np.concatenate(probes), unknown=len(lists))
    calibration["reach"] = _upper_quantiles(np.concatenate(reaches), unknown=1.0)
    return calibration


def _upper_quantiles(values: Floats, unknown: float) -> Floats:
    """What all but each share of the values stay under, where there are enough to say."""
    known = _MISSES * len(values) >= 2
    quantiles = np.full(len(_MISSES), unknown, np.float32)
    if known.any():
        quantiles[known] = np.quantile(values, 1 - _MISSES[known])
    return quantiles
