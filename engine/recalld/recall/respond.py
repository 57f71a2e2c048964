"""Running a plan, and reading its hits."""

import struct
from functools import lru_cache, partial

from recalld.index.view import View
from recalld.recall.hybrid import hybrid
from recalld.recall.keywords import by_keywords
from recalld.recall.nearest import nearest
from recalld.recall.plan import HYBRID, KEYWORD, SEMANTIC, Plan
from recalld.recall.variety import Find, varied
from recalld.v1.recalld_pb2 import Hit, RecallResponse
from recalld_kernels.ranking import FOUND

# Splicing the stored records into a response takes a third of the time of building it from
# messages. These are the wire forms of the fields around them.
_NESTED, _DOUBLE = 2, 1
_HITS_TAG = bytes([RecallResponse.HITS_FIELD_NUMBER << 3 | _NESTED])
_MEMORY_TAG = bytes([Hit.MEMORY_FIELD_NUMBER << 3 | _NESTED])
_SCORE_TAG = Hit.SCORE_FIELD_NUMBER << 3 | _DOUBLE
_COSINE_TAG = Hit.COSINE_FIELD_NUMBER << 3 | _DOUBLE
_RELEVANCE_TAG = Hit.RELEVANCE_FIELD_NUMBER << 3 | _DOUBLE
_SCORES = struct.Struct("<BdBdBd")
_LEADING = FOUND[["serial", "score", "relevance", "cosine"]]

_FINDERS: dict[str, Find] = {HYBRID: hybrid, SEMANTIC: nearest, KEYWORD: by_keywords}
_FINDERS_FOR_A_POOL = _FINDERS | {SEMANTIC: partial(nearest, exact=True)}


def respond(view: View, plan: Plan, with_vectors: bool) -> RecallResponse:
    if plan.variety:
        found = varied(view, plan, _FINDERS_FOR_A_POOL[plan.mode], plan.variety)
    else:
        found = _FINDERS[plan.mode](view, plan)
    rows, pack = found.view(_LEADING).tolist(), _SCORES.pack
    serials = [row[0] for row in rows]
    parts: list[bytes] = []
    for record, (_, score, relevance, cosine) in zip(
        view.ledger.records(serials), rows, strict=True
    ):
        scores = pack(_SCORE_TAG, score, _RELEVANCE_TAG, relevance, _COSINE_TAG, cosine)
        parts += _opening(len(record)), record, scores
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
