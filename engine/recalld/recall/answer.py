"""A recall's response, with the links, explanations and vectors that it asks for."""

import math

import numpy as np

from recalld.index.view import View
from recalld.model.memory import trust
from recalld.recall import links
from recalld.recall.notes import attach_vectors
from recalld.recall.plan import HYBRID, SEMANTIC, Plan
from recalld.recall.respond import respond
from recalld.v1.recalld_pb2 import Hit, RecallRequest, RecallResponse
from recalld_kernels.layout import Records
from recalld_kernels.weights import OVERDUE, SHELVES


def answer(
    plan: Plan, request: RecallRequest, view: View, found: Records, direct: int
) -> tuple[RecallResponse, Records]:
    """Also returns the hits as they were found, and after them any runners-up."""
    count, kinds = direct, request.follow
    if kinds and direct:
        sources = view.ledger.memories(found["serial"][:direct].tolist())
        more = links.linked(view, plan, sources, set(kinds))
        others = found[direct:][~np.isin(found["serial"][direct:], more["serial"])]
        found, count = np.concatenate([found[:direct], more, others]), direct + len(more)

    response = respond(view, plan, found[:count])
    if count > direct:
        for hit in response.hits[direct:]:
            links.name_link(hit, sources, set(kinds))
    if request.explain:
        for hit, row in zip(response.hits, found, strict=False):
            _explain(hit, row, plan)
    if request.with_vectors:
        memories = [hit.memory for hit in response.hits]
        attach_vectors(view, memories, found["serial"][:count].tolist())
    return response, found


def _explain(hit: Hit, row: np.void, plan: Plan) -> None:
    parts, mode = hit.explanation, SEMANTIC if hit.via and plan.mode == HYBRID else plan.mode
    discount = plan.novelty if row["ordinal"] in plan.decays[SHELVES:, 0] else 1.0
    parts.novelty = plan.novelty / discount
    parts.relevance, parts.identifiers = hit.relevance, int(row["holds"])
    parts.trust = trust(hit.memory) * (OVERDUE if hit.memory.notes.overdue else 1.0)
    parts.freshness = row["weight"] * discount / parts.trust
    if not math.isnan(hit.cosine):
        parts.cosine = hit.cosine
    if mode != SEMANTIC:
        parts.keywords = float(row["keywords"])
    if mode == HYBRID:
        parts.lift = float(row["lift"])
