"""The function behind each call of the proto."""

from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message

from recalld.model.clock import Deadline
from recalld.node import loading
from recalld.node.node import Node
from recalld.service import (
    access,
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

CALLS: dict[str, Callable[[Node, Any, Deadline], Message]] = {
    "Remember": writes.remember,
    "Load": loading.load,
    "Correct": writes.correct,
    "Once": writes.once,
    "Recall": recalls.recall,
    "RecallBatch": recalls.recall_batch,
    "Prewarm": recalls.prewarm,
    "WhyNot": recalls.why_not,
    "GetTrace": recalls.get_trace,
    "ListTraces": recalls.list_traces,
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
    "GetStats": teams.get_stats,
    "SetPolicy": teams.set_policy,
    "Switch": teams.switch,
    "Optimize": teams.optimize,
    "DropTeam": teams.drop_team,
    "Reshard": operations.reshard,
    "Reembed": operations.reembed,
    "AuditRecall": audits.audit,
    "Split": transfers.split,
    "Export": transfers.export,
    "Import": transfers.import_page,
    "Backup": operations.backup,
    "ReadErasures": operations.read_erasures,
    "Doctor": operations.doctor,
    **dict.fromkeys(("GetCluster", "Place", "PlanPlaces", "Follow"), operations.without_a_cluster),
    "CreateKey": access.create_key,
    "ListKeys": access.list_keys,
    "RevokeKey": access.revoke_key,
    "ListActs": access.list_acts,
}
# These are told which teams the caller may see.
SURVEYS: dict[str, Callable[[Node, Callable[[str], bool]], Message]] = {
    "ListTeams": teams.list_teams,
    "GetHealth": teams.get_health,
}
