"""Running a plan, and reading its hits."""

import struct
from functools import lru_cache

from recalld.index.view import View
from recalld.model.vectors import Vectors
from recalld.recall.nearest import nearest
from recalld.recall.plan import Plan
from recalld.recall.variety import varied
from recalld.v1.recalld_pb2 import Hit, RecallResponse

# Splicing the stored records into a response takes a third of the time of building it from
# messages. These are the wire forms of the fields around them.
_NESTED, _DOUBLE = 2, 1
_HITS_TAG = bytes([RecallResponse.HITS_FIELD_NUMBER << 3 | _NESTED])
_MEMORY_TAG = bytes([Hit.MEMORY_FIELD_NUMBER << 3 | _NESTED])
_SCORE_TAG = Hit.SCORE_FIELD_NUMBER << 3 | _DOUBLE
_COSINE_TAG = Hit.COSINE_FIELD_NUMBER << 3 | _DOUBLE
_SCORES = struct.Struct("<BdBd")


def respond(view: View, plan: Plan, vector: Vectors, with_vectors: bool) -> RecallResponse:
    variety = plan.variety
    found = varied(view, plan, vector, variety) if variety else nearest(view, plan, vector)
    serials, pack = found["serial"].tolist(), _SCORES.pack
    scores, cosines = found["score"].tolist(), found["cosine"].tolist()
    parts: list[bytes] = []
    for record, score, cosine in zip(view.ledger.records(serials), scores, cosines, strict=True):
        parts += _opening(len(record)), record, pack(_SCORE_TAG, score, _COSINE_TAG, cosine)
    response = RecallResponse.FromString(b"".join(parts))
    if with_vectors:
        for hit, vectors in zip(response.hits, view.ledger.vectors(serials), strict=True):
            hit.memory.vector = vectors
    return response


@lru_cache(maxsize=4096)
def _opening(record_bytes: int) -> bytes:
    memory = _MEMORY_TAG + _varint(record_bytes)
    return _HITS_TAG + _varint(len(memory) + record_bytes + _SCORES.size) + memory


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
