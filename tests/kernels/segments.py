"""Segments made without a store, and a way to search them."""

import numpy as np

from recalld.client.calls import memories, recalls
from recalld.index import columns
from recalld.index.sealing import seal
from recalld.index.segment import Segment
from recalld.index.view import View
from recalld.model.change import Version
from recalld.model.clock import since_epoch
from recalld.model.validation import complete
from recalld.recall.plan import plan_for
from recalld.text.words import DEFAULT_LANGUAGE, analyzer_for
from recalld.v1.storage_pb2 import TeamState
from tests.data import START

ANALYZER = analyzer_for(DEFAULT_LANGUAGE)


def segment_of(rows, width=4.0, serials=None):
    """From the keyword arguments of `remember`. Serials count from 1 unless they are given."""
    versions = []
    for serial, fields in zip(serials or range(1, len(rows) + 1), rows, strict=True):
        call = memories.remember("t", **{"id": f"m{serial}", "observed_at": START} | fields)
        memory = call.request.memory
        complete([memory])
        versions.append(Version(serial, memory, memory.vector))
    return columns.from_versions(versions, len(rows[0]["vector"]), width, ANALYZER)


def tail_of(vectors, width, serials=None):
    return segment_of([{"vector": vector} for vector in vectors], width, serials)


def sealed_of(vectors, width):
    """Encoded against a trained centroid, where a tail has only the origin."""

    def originals(rows):
        return vectors[rows["serial"] - 1]

    tail = tail_of(vectors, width)
    return Segment.of(seal([tail], tail.is_live(), originals, vectors.shape[1], width))


def search(segments, query, **options):
    """The FOUND records, given the keyword arguments of `recall`."""
    plan = plan_for(recalls.recall("t", vector=query, **options).request, since_epoch(START, "now"))
    view = View(None, TeamState(dimension=len(query)), segments, ANALYZER)
    return view.search(plan.vector, plan.program, plan.decays, plan.now, plan.k, plan.target)[0]


def every_row(segment, query, **options):
    """In the order of their serials."""
    found = search([segment], query, k=segment.size, recall_target=1, **options)
    assert len(found) == segment.size
    return np.sort(found, order="serial")
