"""From the rows that were found to a response."""

import numpy as np

from recalld.index.view import View
from recalld.recall.notes import annotate
from recalld.recall.plan import Plan
from recalld.v1.recalld_pb2 import RecallResponse
from recalld_kernels.framing import frame
from recalld_kernels.layout import Records


def respond(view: View, plan: Plan, found: Records) -> RecallResponse:
    records = plan.share.records(found["serial"].tolist(), view.ledger.records)
    joined = np.frombuffer(b"".join(records), np.uint8)
    lengths = np.array([*map(len, records)], np.int64)
    raw, has_notes = frame(view.table, found, joined, lengths, plan.now - view.stale_after)
    response = RecallResponse.FromString(raw.tobytes())
    if has_notes:
        annotate(view, [hit.memory for hit in response.hits], plan.now, plan.present)
    return response
