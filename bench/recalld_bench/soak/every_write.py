"""A process that makes every kind of write, and marks each one's start and end by a system call."""

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from recalld import Client, Team
from recalld.client.blocking import Transport
from recalld.embedding import open_embedder
from recalld.model.clock import system_clock
from recalld_bench.soak.model import load_texts, vectors

WRITES = frozenset(
    {"Remember", "Load", "Correct", "Once", "Forget", "Erase", "Retract", "Verify", "Rule"}
    | {"Refit", "OpenSession", "CloseSession", "SetPolicy", "Switch", "DropTeam"}
    | {"Reshard", "Split", "Import", "Reembed", "SetLifecycle", "Compact", "Archive"}
    | {"CreateKey", "RevokeKey", "Prolong"}
)
ALONE, TOGETHER, UNSYNCED = "alone", "together", "unsynced"
_THREADS = 4
_TTL = timedelta(seconds=20)


class _Marking:
    """It stands where the gRPC handlers do, which cannot answer before the service returns."""

    def __init__(self, transport: Transport, phase: str, mark: Callable[[str], object]) -> None:
        self._transport, self._phase, self._mark = transport, phase, mark
        self.close = transport.close

    def send(self, method: str, request: Any) -> Any:
        self._mark(f"called {self._phase} {method}")
        response = self._transport.send(method, request)
        self._mark(f"acknowledged {self._phase} {method}")
        return response


def write_in_every_way(team: Team, user: str) -> None:
    one, another = vectors(2, 0)
    load_texts(team, {"a": "first", "b": "second", "c": "third"}, user)
    claim = team.remember("tea", vector=one, key="drink", agent="one", user=user)
    team.remember("coffee", vector=another, key="drink", agent="two", source="inferred", user=user)
    team.rule(claim.id, claim.version, user=user)
    team.refit()
    team.correct("a", "corrected", vector=one, user=user)
    team.verify("a", user=user)
    team.remember("brief", id="d", vector=one, ttl=_TTL, user=user)
    time.sleep(_TTL.total_seconds() / 100)  # Any sooner, and there would be nothing to write.
    team.prolong(["d"], user=user)
    team.retract("b", user=user)
    team.forget("c", user=user)
    team.once("guard", user=user)
    session = team.open_session(user=user)
    team.close_session(session.id, user=user, done=["all of it"], vector=one)
    team.configure(shards=2)
    team.switch(on=False, agent=f"not {user}")
    team.erase(user=user)


def reshape_in_every_way(team: Team, scratch: Path, url: str) -> None:
    """For a team that nobody else is using."""
    load_texts(team, {"a": "first", "b": "second"}, "")
    team.reshard(3)
    team.export(exported := scratch / f"{team.name}.jsonl")
    team.split(f"{team.name} apart", where={"id": "a"})
    team.import_file(exported)
    team.policy(keep=1)
    team.compact()
    team.unarchive()
    team.reembed("start", model="mock", url=url)
    team.drop()


def main() -> None:
    from recalld.client.embedded import EmbeddedTransport
    from recalld.service import Service
    from recalld.storage.database import Database

    scratch, laps, url = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    transport = EmbeddedTransport(Service.of_store(scratch / "data", open_embedder(), system_clock))
    nowhere = os.open(os.devnull, os.O_WRONLY)

    def work(phase: str, number: int = 0) -> None:
        db = Client(_Marking(transport, phase, lambda text: os.write(nowhere, text.encode())))
        # Writers share an fsync within a team, and between teams.
        write_in_every_way(db.team(phase), f"user {number}")
        reshape_in_every_way(db.team(f"{phase} {number}"), scratch, url)
        db.revoke_key(db.create_key(role="admin", all_teams=True).key.id)

    work(ALONE)
    with ThreadPoolExecutor(_THREADS) as threads:
        list(threads.map(partial(work, TOGETHER), range(laps * _THREADS)))
    # A purge flushes, which would sync the log by the way.
    with mock.patch.object(Database, "_sync_log"), mock.patch.object(Database, "purge"):
        work(UNSYNCED)
    transport.close()


if __name__ == "__main__":
    main()
