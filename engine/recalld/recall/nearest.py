"""The best memories for a vector: from the codes where they suffice, else from the originals."""

import numpy as np

from recalld.index.view import View
from recalld.model.vectors import Vectors, unit
from recalld.recall.plan import Plan
from recalld_kernels.layout import Reals, Records
from recalld_kernels.ranking import rank


def nearest(view: View, plan: Plan, vector: Vectors, *, exact_scores: bool = False) -> Records:
    """FOUND records, the best first."""
    found, settled = view.search(vector, plan.program, plan.decays, plan.now, plan.k, plan.target)
    if settled and not exact_scores:
        return found
    # A text that is written a thousand times is one vector to read, and ties exactly.
    _, distinct, copies = np.unique(found["digest"], return_index=True, return_inverse=True)
    found["cosine"] = (unit_originals(view, found[distinct]) @ unit(vector))[copies]
    return rank(found)[: plan.k]


def unit_originals(view: View, found: Records) -> Reals:
    return unit(view.originals(found, view.ledger.vectors(found["serial"].tolist())))


def scores_of(found: Records) -> Reals:
    scores: Reals = found["cosine"].clip(0.0, 1.0) * found["weight"]
    return scores
