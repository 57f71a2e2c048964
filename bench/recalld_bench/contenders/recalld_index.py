"""The search beneath recalld's service, ids only: the part that FAISS does too."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import recalld
from recalld.client.calls import recalls
from recalld.client.embedded import EmbeddedTransport
from recalld.embedding import open_embedder
from recalld.index.view import View
from recalld.model.clock import SECOND, system_clock
from recalld.recall.nearest import nearest
from recalld.recall.plan import plan_for
from recalld.service import Service
from recalld_bench.contender import Answer, Contender, Ladder, Setting, scratch_folder
from recalld_bench.contenders.recalld_engine import TEAM, arrow_table, load_and_index
from recalld_bench.workload import DECAY_FLOOR, K, Kind, Query, Rows

# It is tuned as FAISS is, to the same recall. A target is met with a margin.
_TARGETS = [percent / 100 for percent in range(90, 100)]


@contextmanager
def open_index(rows: Rows) -> Iterator[Contender]:
    with loaded_view(rows) as view:
        request = recalls.recall(TEAM, vector=rows.vectors[0], k=K, decay=False).request
        plan = plan_for(request, system_clock())

        def search(query: Query, **changes: Any) -> Answer:
            found = nearest(view, plan._replace(vector=query.vector, **changes))
            return Answer(found["serial"][:K] - 1)

        def decayed(query: Query, target: float) -> Answer:
            decays = np.empty_like(plan.decays)
            decays[:] = 1 / (query.half_life.total_seconds() * SECOND), DECAY_FLOOR
            now = int(query.now.timestamp() * SECOND)
            return search(query, decays=decays, now=now, target=target)

        def ladder(find: Callable[..., Answer]) -> Ladder:
            return [Setting(f"recall_target={t}", partial(find, target=t)) for t in _TARGETS]

        yield Contender(None, {Kind.PLAIN: [ladder(search)], Kind.DECAYED: [ladder(decayed)]})


@contextmanager
def loaded_view(rows: Rows) -> Iterator[View]:
    with scratch_folder() as folder:
        service = Service.of_store(Path(folder), open_embedder(), system_clock)
        with recalld.Client(EmbeddedTransport(service)) as db:
            load_and_index(db.team(TEAM), arrow_table(rows))
            yield service.node.team(TEAM).index.view
