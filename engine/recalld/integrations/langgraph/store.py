"""The store: its settings, and its blocking and async faces."""

import asyncio
import warnings
from collections.abc import Iterable
from typing import cast

from langgraph.store.base import BaseStore, IndexConfig, Op, Result, TTLConfig, ensure_embeddings

from recalld import aio
from recalld.client.blocking import Team
from recalld.integrations.langgraph.bridges import Immediate, run_immediately, run_in_background
from recalld.integrations.langgraph.operations import Operations
from recalld.integrations.langgraph.plan import Plan, checked_paths
from recalld.model import limits
from recalld.model.errors import InvalidArgumentError

DEFAULT_USER = "langgraph"


class RecalldStore(BaseStore):
    """LangGraph's long-term memory, in a team of any client.

    It holds the private items of one `user`, by default "langgraph". With `shared`, every reader
    of the team can recall them. `index` and `ttl` are LangGraph's settings. Unless `index` has an
    `embed`, recalld's model embeds the items.
    """

    supports_ttl = True

    def __init__(
        self,
        team: Team | aio.Team,
        *,
        user: str | None = None,
        shared: bool = False,
        index: IndexConfig | None = None,
        ttl: TTLConfig | None = None,
    ) -> None:
        if not isinstance(team, Team | aio.Team):
            raise InvalidArgumentError(
                f'RecalldStore takes a team, as in db.team("name"), not {type(team).__name__}.'
            )
        if user is not None:  # An empty one, from an unset variable, would share all it writes.
            limits.check_name("the user's name", user)
        if shared and user is not None:
            raise InvalidArgumentError("RecalldStore takes either user= or shared=True, not both.")
        # LangGraph's custom is a namespace for each person, which hides nothing from a recall.
        user = None if shared else user or DEFAULT_USER
        index = index or {}
        embed = index.get("embed")
        if embed is not None and not index.get("dims"):
            raise InvalidArgumentError('an index with "embed" needs "dims", its vectors\' length.')
        if ttl and ttl.get("sweep_interval_minutes"):
            warnings.warn("recalld hides expired items, but does not sweep them.", stacklevel=2)
        self.ttl_config = ttl
        self._fields = checked_paths("fields", index.get("fields") or ["$"])
        self._embeddings = None if embed is None else ensure_embeddings(embed)
        self._blocks = isinstance(team, Team)
        awaitable = cast(aio.Team, Immediate(team)) if isinstance(team, Team) else team
        self._operations = Operations(awaitable, user, None if embed is None else index["dims"])

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        plan = Plan(ops, self._fields)
        if self._embeddings is not None:
            plan.embed(self._embeddings)
        return self._wait_for(plan)

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        plan = Plan(ops, self._fields)
        if self._embeddings is not None:
            await plan.aembed(self._embeddings)
        if self._blocks:
            return await asyncio.to_thread(self._wait_for, plan)
        return await self._operations.run(plan)

    def _wait_for(self, plan: Plan) -> list[Result]:
        run = run_immediately if self._blocks else run_in_background
        return run(self._operations.run(plan))
