"""The best memories for a vector: from the codes where they suffice, else from the originals."""

import numpy as np

from recalld.index.view import View
from recalld.model.vectors import Vectors, unit
from recalld.recall.plan import Plan
from recalld_kernels.layout import Reals, Records
from recalld_kernels.ranking import rescore


def nearest(view: View, plan: Plan, vector: Vectors, *, exact_scores: bool = False) -> Records:
    """FOUND records, the best first."""
    found, settled = view.search(vector, plan.program, plan.decays, plan.now, plan.k, plan.target)
    if settled and not exact_scores:
        return found
    return exactly(view, found, vector)[: plan.k]


def exactly(view: View, found: Records, vector: Vectors) -> Records:
    """The rows ranked by their original vectors."""
    # A text that is written a thousand times is one vector to read, and ties exactly.
    distinct: dict[int, int] = {}
    positions = np.array(
        [distinct.setdefault(d, len(distinct)) for d in found["digest"].tolist()], int
    )
    sample = found
    if len(distinct) < len(found):
        sample = found[np.unique(positions, return_index=True)[1]]
    return rescore(found, _originals(view, sample), positions, vector)


def _originals(view: View, found: Records) -> Vectors:
    return view.originals(found, view.ledger.vectors(found["serial"].tolist()))


def unit_originals(view: View, found: Records) -> Reals:
    return unit(_originals(view, found))
