"""What elastic weight consolidation keeps of a drifting topic, and what that costs.

A topic is a k-means cluster of real vectors, met in order along its main axis, so that it drifts
from one of its real ends to the other. Every other vector is a query, and never a member. The first
quarter founds the topic and asks the old queries; the last quarter asks the new ones. Half of the
old queries are reported useful, if they found their topic. This calls the engine's update directly.
"""

from dataclasses import dataclass

import numpy as np

from recalld.lifecycle.clusters import consolidated
from recalld_bench.aging.results import Routing
from recalld_bench.corpus import Vectors
from recalld_kernels.layout import Integers, Reals

_ROWS, _ROWS_IN_A_TOPIC, _FEWEST = 20_000, 100, 32
_ROUNDS = 8
_ARRIVING_TOGETHER = 5


@dataclass(frozen=True)
class _Topic:
    founders: Reals
    arrivals: Reals
    reported: Reals
    old: Reals
    new: Reals


def run_drift(vectors: Vectors, seed: int) -> dict[str, Routing]:
    sample = vectors[np.random.default_rng(seed).permutation(len(vectors))[:_ROWS]]
    topics = [_in_order(own.astype(float)) for own in _clusters(sample) if len(own) >= _FEWEST]
    founded = np.stack([topic.founders.mean(axis=0) for topic in topics])
    anchors = [t.reported[_nearest(t.reported, founded) == n] for n, t in enumerate(topics)]
    methods = {
        "never updated": founded,
        "running mean": np.stack([np.vstack([t.founders, t.arrivals]).mean(0) for t in topics]),
        "elastic": np.stack(list(map(_consolidated, topics, anchors, strict=True))),
    }
    queries = anchors, [topic.old for topic in topics], [topic.new for topic in topics]
    return {
        name: Routing(*(_routed(each, centres) for each in queries))
        for name, centres in methods.items()
    }


def _clusters(vectors: Vectors) -> list[Vectors]:
    groups = list(vectors[: len(vectors) // _ROWS_IN_A_TOPIC, None])
    for _ in range(_ROUNDS):
        homes = _nearest(vectors, np.stack([group.mean(axis=0) for group in groups]))
        groups = [vectors[homes == home] for home in np.unique(homes)]
    return groups


def _in_order(vectors: Reals) -> _Topic:
    centred = vectors - vectors.mean(axis=0)
    along = np.linalg.eigh(centred @ centred.T)[1][:, -1]
    ordered = vectors[np.argsort(along * np.sign(along[0]))]  # An axis has no sign of its own.
    members, queries, quarter = ordered[::2], ordered[1::2], len(vectors) // 8
    early = queries[:quarter]
    return _Topic(members[:quarter], members[quarter:], early[::2], early[1::2], queries[-quarter:])


def _consolidated(topic: _Topic, anchors: Reals) -> Reals:
    centre: Reals = topic.founders.mean(axis=0)
    for start in range(0, len(topic.arrivals), _ARRIVING_TOGETHER):
        arrivals = topic.arrivals[start : start + _ARRIVING_TOGETHER]
        centre = consolidated(centre, len(topic.founders) + start, arrivals, anchors)
    return centre


def _routed(queries: list[Reals], centres: Reals) -> float:
    homes = np.repeat(np.arange(len(queries)), [len(own) for own in queries])
    return 100 * float(np.mean(_nearest(np.vstack(queries), centres) == homes))


def _nearest(queries: Reals | Vectors, centres: Reals | Vectors) -> Integers:
    nearest: Integers = (queries @ (centres.T / np.linalg.norm(centres, axis=1))).argmax(axis=1)
    return nearest
