"""The calls that are timed, each written once, as the SDK's method and its arguments."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum
from typing import Any

import recalld
from recalld.recall.traces import KEPT
from recalld_bench.sweep.scenes import (
    BUILDS,
    DOCUMENTS,
    LONG_HISTORY,
    SERVICES,
    SHAPES,
    SUPERSEDED,
    USUAL,
    Scene,
    Shape,
    present,
)

Arguments = dict[str, Any]


class Need(Enum):
    """The power of the team's size that a call's job may cost."""

    LOOKUP = 0.15  # Deeper trees and colder caches: 1.4x for ten times the rows.
    SEARCH = 0.5
    PASS = 1.0


LOOKUP, SEARCH, PASS = Need


@dataclass(frozen=True)
class Case:
    """`given` is not timed, and may prepare the team. Its `team` names another one to call."""

    name: str  # The method, and after a colon what is special. The store's own start with "db.".
    need: Need
    given: Callable[[Scene], Arguments] = lambda scene: {}
    shapes: tuple[Shape, ...] = (USUAL,)

    @property
    def verb(self) -> str:
        return self.name.partition(":")[0]


_EVERY = tuple(SHAPES.values())
_WITH_HISTORY, _WITH_DOCUMENTS = (USUAL, SUPERSEDED), (USUAL, DOCUMENTS)


def _near(scene: Scene, **options: Any) -> Arguments:
    return {"vector": scene.vector(), "all_users": "user" not in options} | options


def _range(scene: Scene, share: float) -> Arguments:
    low = scene.below(BUILDS - (width := round(BUILDS * share)))
    return {"metadata.build": {"$gte": low, "$lt": low + width}}


def _either(scene: Scene) -> Arguments:
    service = {"metadata.service": f"service{scene.below(SERVICES)}"}
    return {"$or": [service, {"agent": scene.agent(), **_range(scene, 0.1)}]}


def _lately(scene: Scene) -> Arguments:
    return {"observed_at": {"$gte": present() - timedelta(days=30 + scene.below(60))}}


def _some_ids(scene: Scene) -> Arguments:
    return {"id": {"$in": [scene.shared_id() for _ in range(100)]}}


def _shared(scene: Scene) -> Arguments:
    return {"id": scene.shared_id()}


def _new(scene: Scene, **fields: Any) -> Arguments:
    return {"id": scene.new_id(**fields)}


def _of_a_user(scene: Scene) -> Arguments:
    return {"user": scene.user()}


def _traced(scene: Scene) -> tuple[str, str]:
    hits = scene.team.recall(vector=scene.vector())
    return hits.trace_id, hits[0].id


def _feedback(scene: Scene) -> Arguments:
    trace, id = _traced(scene)
    return {"trace_id": trace, "used": [id]}


def _after_recalls(scene: Scene, **given: Any) -> Arguments:
    """For a call that reads the traces, which an erasure through another door has cleared."""
    scene.team.recall_batch([scene.vector() for _ in range(KEPT)])
    return given


def _disputed(scene: Scene) -> Arguments:
    key = scene.name()
    written = [scene.team.remember(**scene.content(), key=key, agent=a) for a in ("ci", "scout")]
    return {"id": written[0].id, "winner": 1}


def _archived(scene: Scene) -> Arguments:
    scene.team.archive(id := scene.new_id())
    return {"id": id}


def _session(scene: Scene) -> str:
    session = scene.team.open_session().id
    scene.team.append(session, "observation", **scene.content())
    return session


def _rows_to_load(scene: Scene) -> Arguments:
    scene.team.forget(where={"task": "load"}, task="load")  # So that the team keeps its size.
    rows = 200
    more = {"task": ["load"] * rows, "id": [scene.name() for _ in range(rows)]}
    return {"table": scene.table(rows) | more}


def _user_to_erase(scene: Scene) -> Arguments:
    scene.new_id(user=(user := scene.name()))
    return {"user": user}


def _part_to_split(scene: Scene) -> Arguments:
    scene.team.load(scene.table(100) | {"agent": [agent := scene.name()] * 100})
    return {"into": agent, "where": {"agent": agent}}


def _exported(scene: Scene) -> Arguments:
    scene.team.export(path := scene.path(".parquet"))
    return {"team": scene.name(), "path": path}


def _team_to_drop(scene: Scene) -> Arguments:
    scene.db.team(name := scene.name()).load(scene.table(100))
    return {"team": name}


def _topic(scene: Scene) -> Arguments:
    id = scene.new_id(kind="summary", metadata={"made_by": "topic"})
    return {"id": id, "to": "published"}


READS = [
    Case("recall", SEARCH, _near, _EVERY),
    Case("recall: text", SEARCH, lambda s: {"text": s.text()}),
    Case("recall: hybrid", SEARCH, lambda s: _near(s, text=s.text()), _EVERY),
    # A common word is in a fixed share of the memories, and each of those is scored.
    Case(
        "recall: keyword",
        PASS,
        lambda s: {"text": s.text(), "mode": "keyword", "all_users": True},
        _WITH_DOCUMENTS,
    ),
    Case("recall: k=100", SEARCH, lambda s: _near(s, k=100), _EVERY),
    Case("recall: one user", SEARCH, lambda s: _near(s, user=s.user())),
    Case("recall: one user, hybrid", SEARCH, lambda s: _near(s, user=s.user(), text=s.text())),
    Case("recall: narrow range", SEARCH, lambda s: _near(s, where=_range(s, 0.01))),
    Case("recall: wide range", SEARCH, lambda s: _near(s, where=_range(s, 0.5))),
    Case("recall: time range", SEARCH, lambda s: _near(s, where=_lately(s))),
    Case("recall: $or", SEARCH, lambda s: _near(s, where=_either(s))),
    Case("recall: $in", SEARCH, lambda s: _near(s, where=_some_ids(s))),
    Case("recall: $ne", SEARCH, lambda s: _near(s, where={"agent": {"$ne": s.agent()}})),
    Case("recall: diverse", SEARCH, lambda s: _near(s, diversity=True), _EVERY),
    Case("recall: explain", SEARCH, lambda s: _near(s, explain=True)),
    Case("recall: follow", SEARCH, lambda s: _near(s, follow=["entities", "evidence"])),
    # Which version stood then is worked out for each memory that has several.
    Case("recall: as_of", PASS, lambda s: _near(s, as_of=s.halfway), _WITH_HISTORY),
    Case("recall: valid_at", PASS, lambda s: _near(s, valid_at=s.halfway), _WITH_HISTORY),
    Case("recall: exact", PASS, lambda s: _near(s, recall_target=1.0)),
    Case("recall_batch", SEARCH, lambda s: {"queries": [s.vector() for _ in range(32)]}),
    Case("context: text", SEARCH, lambda s: {"query": s.text()}),
    Case(
        "context",
        SEARCH,
        lambda s: {"query": s.text(), "vector": s.vector(), **_of_a_user(s)},
        _EVERY,
    ),
    Case("boot", SEARCH, lambda s: {"query": s.text(), "vector": s.vector(), **_of_a_user(s)}),
    Case("why_not", PASS, lambda s: _near(s, id=s.shared_id())),  # It tries an exact search.
    Case("trace", LOOKUP, lambda s: {"id": _traced(s)[0]}),
    Case("prewarm", SEARCH, lambda s: {"agent": s.agent(), **_of_a_user(s)}),
    Case("get", LOOKUP, _shared, _EVERY),
    Case("list: $in", LOOKUP, lambda s: {"where": _some_ids(s)}),
    Case("list: first page", SEARCH, lambda s: {"all_users": True, "page_size": 100}),
    Case("list: a tenth", PASS, lambda s: {"all_users": True, "where": _range(s, 0.1)}),
    Case("list: distinct", SEARCH, lambda s: {"all_users": True, "distinct": "metadata.service"}),
    Case("count", PASS, lambda s: {"all_users": True}, _WITH_HISTORY),
    Case("count: range", PASS, lambda s: {"all_users": True, "where": _range(s, 0.5)}),
    Case("history", LOOKUP, _shared, _WITH_HISTORY),
    Case("history: long", PASS, lambda s: {"id": LONG_HISTORY}, (SUPERSEDED,)),
    Case("why", LOOKUP, _shared),
    *(Case(verb, SEARCH, _of_a_user) for verb in ("conflicts", "due", "undermined", "topics")),
    Case("sessions", LOOKUP, _of_a_user),
    Case("sessions: all users", PASS, lambda s: {"all_users": True}),
    Case("events", SEARCH, lambda s: {"session": _session(s)}),
    Case("usage", LOOKUP, _shared),
    *(Case(verb, LOOKUP) for verb in ("stats", "policy", "reembed")),
    # These list what the sweep's own writes have left, which is none of the team's rows.
    *(Case(f"db.{verb}", PASS) for verb in ("teams", "health", "status", "list_keys")),
    Case("rulings", PASS, _of_a_user),
    Case("db.audit_log", LOOKUP, lambda s: {"limit": 1}),
]

WRITES = [
    Case("remember", LOOKUP, lambda s: s.content(), _EVERY),
    Case("remember: text", LOOKUP, lambda s: {"text": f"{s.text()} {s.name()}"}),
    Case("remember: same key", LOOKUP, lambda s: s.content() | {"key": "often"}),
    Case("correct", LOOKUP, lambda s: _shared(s) | s.content(), _WITH_HISTORY),
    Case("correct: text", LOOKUP, lambda s: _shared(s) | {"text": s.text()}),
    Case(
        "correct: long history", LOOKUP, lambda s: s.content() | {"id": LONG_HISTORY}, (SUPERSEDED,)
    ),
    Case("retract", LOOKUP, _new),
    Case("verify", LOOKUP, lambda s: _new(s, verify=recalld.Verify("ask", timedelta(days=1)))),
    Case("prolong", LOOKUP, lambda s: {"ids": [s.new_id(ttl=timedelta(days=1))]}),
    Case("rule", LOOKUP, _disputed),
    Case("refit", PASS),
    Case("once", LOOKUP, lambda s: {"key": s.name()}),
    Case("forget", LOOKUP, _new, _EVERY),
    Case("forget: filter", LOOKUP, lambda s: {"where": _new(s)}),
    Case("archive", LOOKUP, _new),
    Case("unarchive", LOOKUP, _archived),
    Case("open_session", LOOKUP, _of_a_user),
    Case(
        "append", LOOKUP, lambda s: {"session": _session(s), "event": "observation"} | s.content()
    ),
    Case(
        "close_session",
        LOOKUP,
        lambda s: {"id": _session(s), "done": [s.text()], "vector": s.vector()},
    ),
    Case("feedback", LOOKUP, _feedback),
    Case("publish", LOOKUP, _topic),
    Case("switch", LOOKUP, lambda s: {"on": True, "agent": s.agent()}),
    Case("configure", LOOKUP, lambda s: {"max_memories": 10**9}),
    Case("db.create_key", LOOKUP, lambda s: {"role": "read", "all_teams": True}),
    Case(
        "db.revoke_key",
        LOOKUP,
        lambda s: {"id": s.db.create_key(role="read", all_teams=True).key.id},
    ),
    Case("load", LOOKUP, _rows_to_load, _EVERY),
    Case("load_new", LOOKUP, _rows_to_load),
    Case("optimize", LOOKUP),
]

JOBS = [
    Case("health", PASS, _after_recalls),
    Case("compact", PASS, shapes=_WITH_HISTORY),
    Case("compact: dedupe", PASS, lambda s: {"dedupe": True, "dry_run": True}),
    Case("audit", PASS, lambda s: _after_recalls(s, dry_run=True)),
    Case("split", PASS, _part_to_split),  # What leaves is erased.
    Case("drop", LOOKUP, _team_to_drop),
    Case("erase", PASS, _user_to_erase),
    Case("reshard", PASS, lambda s: {"shards": s.team.stats().shards % 2 + 1}),
    Case("db.doctor", PASS),
    Case("db.backup", PASS, lambda s: {"folder": s.path()}),
    Case("db.save_erasures", PASS, lambda s: {"path": s.path()}),
    Case("export", PASS, lambda s: {"path": s.path(".parquet")}, _WITH_HISTORY),
    Case("import_file", PASS, _exported),
]
