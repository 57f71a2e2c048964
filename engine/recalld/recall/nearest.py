"""The dense arm: from the codes where they suffice, else from the original vectors."""

import numpy as np

from recalld.index.view import View
from recalld.model.vectors import Vectors
from recalld.recall.plan import Plan
from recalld_kernels.layout import Reals, Records
from recalld_kernels.ranking import cosines, rank


def nearest(view: View, plan: Plan, *, exact: bool = False) -> Records:
    """FOUND records, the best first: k, then any runners-up. `exact` is for the scores."""
    least = plan.least or -np.inf
    found, settled = view.search(
        plan.vector, plan.program, plan.decays, plan.now, plan.k, plan.target, least
    )
    if settled and not (exact or plan.least):
        return found
    found["cosine"] = exact_cosines(view, found, plan.vector)
    return rank(found[found["cosine"] >= least] if plan.least else found)


def exact_cosines(view: View, found: Records, vector: Vectors) -> Reals:
    # A text that is written a thousand times is one vector to read, and ties exactly.
    distinct: dict[int, int] = {}
    positions = [distinct.setdefault(digest, len(distinct)) for digest in found["digest"].tolist()]
    if len(distinct) == len(found):
        return cosines(view.originals(found), vector)
    sample = found[np.unique(positions, return_index=True)[1]]
    return cosines(view.originals(sample), vector)[positions]
