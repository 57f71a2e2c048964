"""The dense arm: from the codes where they suffice, else from the original vectors."""

import numpy as np

from recalld.index.view import View
from recalld.model.vectors import Vectors
from recalld.recall.plan import Plan
from recalld.recall.recent import remembering
from recalld_kernels.layout import Reals, Records
from recalld_kernels.ranking import cosines, rank


def nearest(view: View, plan: Plan) -> Records:
    """FOUND records, the best first: k, then any runners-up."""
    return remembering(_nearest, view, plan) if plan.reuses else _nearest(view, plan)


def nearest_exactly_scored(view: View, plan: Plan) -> Records:
    return remembering(_rescored, view, plan) if plan.reuses else _rescored(view, plan)


def roughly_nearest(view: View, plan: Plan) -> Records:
    """In the order of their codes, however close the calls."""
    return remembering(_rough, view, plan) if plan.reuses else _rough(view, plan)


def _from_codes(view: View, plan: Plan) -> tuple[Records, bool]:
    least = plan.least or -np.inf
    return view.search(plan.vector, plan.program, plan.decays, plan.now, plan.k, plan.target, least)


def _nearest(view: View, plan: Plan) -> Records:
    found, settled = _from_codes(view, plan)
    return found if settled and not plan.least else _by_originals(view, plan, found)


def _rescored(view: View, plan: Plan) -> Records:
    return _by_originals(view, plan, _from_codes(view, plan)[0])


def _rough(view: View, plan: Plan) -> Records:
    found, settled = _from_codes(view, plan)
    return found if settled else rank(found)


def _by_originals(view: View, plan: Plan, found: Records) -> Records:
    found["cosine"] = exact_cosines(view, found, plan.vector)
    return rank(found[found["cosine"] >= plan.least] if plan.least else found)


def exact_cosines(view: View, found: Records, vector: Vectors) -> Reals:
    # A text that is written a thousand times is one vector to read, and ties exactly.
    distinct: dict[int, int] = {}
    positions = [distinct.setdefault(digest, len(distinct)) for digest in found["digest"].tolist()]
    if len(distinct) == len(found):
        return cosines(view.originals(found), vector)
    sample = found[np.unique(positions, return_index=True)[1]]
    return cosines(view.originals(sample), vector)[positions]
