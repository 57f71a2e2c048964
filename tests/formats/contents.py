"""All that a store's readers can see, as JSON's types. Reading it is no use of a memory."""

import json
from dataclasses import fields, is_dataclass
from datetime import UTC, datetime, timedelta

import numpy as np

import recalld

WRITTEN = datetime(2025, 1, 1, tzinfo=UTC)  # When a fixture's first memory is.
READ = WRITTEN + timedelta(days=60)
TIERS = ["episodic", "working", "long_term", "archive"]
_SETTINGS = (
    *("dimension", "model", "language", "shards", "stale_after", "weights"),
    *("tasks_off", "agents_off", "max_memories", "tiers"),
)


def contents(db, names):
    """`names` has each team's pairs of a user and an id, since `list` leaves some memories out."""
    teams = {name: _of_team(db.team(name), names[name]) for name in db.teams()}
    found = {"teams": teams, "keys": db.list_keys(), "audit log": db.audit_log()}
    return json.loads(json.dumps(found, default=_plain))


def _of_team(team, names):
    stats = team.stats()
    return {
        "memories": list(team.list(all_users=True, tiers=TIERS, with_vectors=True)),
        "histories": [team.history(id, user=user) for user, id in names],
        "conflicts": team.conflicts(all_users=True),
        "rulings": team.rulings(all_users=True),
        "sessions": team.sessions(all_users=True),
        "policy": team.policy(),
        "settings": {name: getattr(stats, name) for name in _SETTINGS},
    }


def _plain(value):
    if isinstance(value, recalld.Memory):
        return value.to_dict() | {"vector": value.vector}
    if isinstance(value, np.ndarray):
        return value.tolist()
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, datetime):
        return value.isoformat()
    return value.total_seconds()
