"""Running a plan, and reading its hits."""

from recalld.index.view import View
from recalld.model.vectors import Vectors
from recalld.recall.nearest import nearest
from recalld.recall.plan import Plan
from recalld.recall.variety import varied
from recalld.v1.recalld_pb2 import RecallResponse


def respond(view: View, plan: Plan, vector: Vectors, with_vectors: bool) -> RecallResponse:
    found = (
        varied(view, plan, vector, plan.variety) if plan.variety else nearest(view, plan, vector)
    )
    rows = found.tolist()
    serials = [row[0] for row in rows]
    response = RecallResponse()
    add = response.hits.add
    for row, record in zip(rows, view.ledger.records(serials), strict=True):
        hit = add()
        hit.cosine = cosine = min(row[1], 1.0)
        hit.score = cosine * row[2] if cosine > 0.0 else 0.0
        hit.memory.MergeFromString(record)
    if with_vectors:
        for hit, vectors in zip(response.hits, view.ledger.vectors(serials), strict=True):
            hit.memory.vector = vectors
    return response
