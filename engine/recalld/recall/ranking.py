"""Running a plan."""

import numpy as np

from recalld.index.view import View
from recalld.recall import past
from recalld.recall.hybrid import hybrid
from recalld.recall.keywords import by_keywords
from recalld.recall.nearest import nearest, nearest_exactly_scored
from recalld.recall.plan import HYBRID, KEYWORD, SEMANTIC, Find, Plan
from recalld.recall.variety import varied
from recalld.v1.recalld_pb2 import RecallRequest
from recalld_kernels.layout import Records
from recalld_kernels.ranking import FOUND

NOTHING_FOUND = np.empty(0, FOUND)

_FINDERS: dict[str, Find] = {HYBRID: hybrid, SEMANTIC: nearest, KEYWORD: by_keywords}
_FINDERS_FOR_A_POOL = _FINDERS | {SEMANTIC: nearest_exactly_scored}


def search(view: View, plan: Plan, request: RecallRequest) -> tuple[View, Records, int]:
    """The part that mostly runs without the GIL: the view that it searched, and its ranking."""
    if plan.past:
        view = past.view_of(view, plan.past, request.scope)
    else:
        view = view.for_reading(plan.program)
    return view, *ranking(view, plan)


def ranking(view: View, plan: Plan) -> tuple[Records, int]:
    """The hits and then any runners-up; and how many are hits."""
    if not view.segments:
        return NOTHING_FOUND, 0
    if plan.variety:
        found, count = varied(view, plan, _FINDERS_FOR_A_POOL[plan.mode], plan.variety)
    else:
        found = _FINDERS[plan.mode](view, plan)
        count = min(len(found), plan.k)
    if plan.novelty != 1:  # The scan's bounds need weights of at most 1.
        found["score"] *= plan.novelty
    return found, count
