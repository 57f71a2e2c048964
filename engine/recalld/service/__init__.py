"""The calls of proto/recalld/v1/recalld.proto. gRPC and the embedded client are doors to these."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from google.protobuf.message import Message

from recalld.embedding import Embedder
from recalld.lifecycle import passes
from recalld.model.budgets import Budgets
from recalld.model.clock import Clock, Deadline
from recalld.node.node import Node
from recalld.service import (
    audits,
    claims,
    operations,
    packs,
    reads,
    recalls,
    removals,
    sessions,
    teams,
    transfers,
    upkeep,
    writes,
)

_CALLS: dict[str, Callable[[Node, Any, Deadline], Message]] = {
    "Remember": writes.remember,
    "Load": writes.load,
    "Correct": writes.correct,
    "Once": writes.once,
    "Recall": recalls.recall,
    "RecallBatch": recalls.recall_batch,
    "Prewarm": recalls.prewarm,
    "WhyNot": recalls.why_not,
    "GetTrace": recalls.get_trace,
    "Context": packs.context,
    "GatherContext": packs.gather_context,
    "Get": reads.get,
    "List": reads.list_memories,
    "Count": reads.count,
    "History": reads.history,
    "Why": reads.why,
    "Forget": removals.forget,
    "Erase": removals.erase,
    "Retract": claims.retract,
    "Verify": claims.verify,
    "Prolong": claims.prolong,
    "Rule": claims.rule,
    "ListRulings": claims.list_rulings,
    "Refit": claims.refit,
    "OpenSession": sessions.open_session,
    "CloseSession": sessions.close_session,
    "ListSessions": sessions.list_sessions,
    "GetLifecycle": upkeep.get_lifecycle,
    "SetLifecycle": upkeep.set_lifecycle,
    "Compact": upkeep.compact,
    "Archive": upkeep.archive,
    "Feedback": upkeep.feedback,
    "GetUsage": upkeep.get_usage,
    "GetTeamHealth": upkeep.get_team_health,
    "ListTeams": teams.list_teams,
    "GetStats": teams.get_stats,
    "SetPolicy": teams.set_policy,
    "Switch": teams.switch,
    "Optimize": teams.optimize,
    "DropTeam": teams.drop_team,
    "GetHealth": teams.get_health,
    "Reshard": operations.reshard,
    "Reembed": operations.reembed,
    "AuditRecall": audits.audit,
    "Split": transfers.split,
    "Export": transfers.export,
    "Import": transfers.import_page,
    "Backup": operations.backup,
    "ReadErasures": operations.read_erasures,
    "Doctor": operations.doctor,
}


class Service:
    def __init__(
        self, path: Path, embedder: Embedder, clock: Clock, budgets: Budgets | None = None
    ) -> None:
        self.node = Node(path, embedder, clock, budgets or Budgets())
        passes.schedule(self.node)

    def call(self, name: str, request: Any, deadline: Deadline) -> Message:
        return _CALLS[name](self.node, request, deadline)
