"""Writes the archive for the present format. CONTRIBUTING.md says when, and gives the command.

It holds `store/`, and in `expected.json` what the version that wrote it read back.
"""

import io
import json
import logging
import socket
import sys
import tarfile
import tempfile
from datetime import timedelta
from pathlib import Path

import numpy as np

import recalld
from recalld.storage.folder import FORMAT
from tests.formats.contents import READ, TIERS, WRITTEN, contents
from tests.harness import MARKER, Clock

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
_HOST = "fixture"
_NEEDLESS = ("LOG*", "OPTIONS-*", "LOCK")  # Each is made anew. RocksDB's log names this machine.


class Story:
    """Each memory has a vector of its own, so no model is needed."""

    def __init__(self, db, clock):
        self._db, self._clock, self._random = db, clock, np.random.default_rng(1)
        self.team, self.names = db.team("platform"), {}

    def vector(self, *parts):
        return self._random.normal(size=(*parts, 16)).astype(np.float32)

    def say(self, text, **fields):
        self._clock.now += HOUR
        memory = self.team.remember(text, **{"vector": self.vector(), "agent": "ci"} | fields)
        self._note(self.team, memory)
        return memory

    def write_all(self):
        """Returns what the test needs and cannot read."""
        secrets = self._keys()
        self._bulk()
        self._claims()
        self._sessions()
        self._lifecycle()
        self.say(f"The passphrase is {MARKER}", id="secret", user="leaver")
        self.team.erase(user="leaver")
        self.team.optimize()
        trace = self.team.recall("vacuum", mode="keyword", user="ada").trace_id
        self.team.feedback(trace, used=["vacuum0"], user="ada")
        for team in map(self._db.team, self._db.teams()):
            for memory in team.list(all_users=True, tiers=TIERS):
                self._note(team, memory)
        return secrets | {"trace": trace, "names": self.names}

    def _note(self, team, memory):
        if (name := [memory.user, memory.id]) not in self.names.setdefault(team.name, []):
            self.names[team.name].append(name)

    def _keys(self):
        live = self._db.create_key(role="write", teams=["platform"], user="ada", name="agent")
        revoked = self._db.create_key(role="admin", all_teams=True, name="old")
        self._db.revoke_key(revoked.key.id)
        return {"live key": live.secret, "revoked key": revoked.secret}

    def _bulk(self):
        team, rows = self._db.team("lager"), range(120)
        team.configure(language="german", shards=2, max_memories=1000)
        team.load(
            {
                "id": [f"row{n}" for n in rows],
                "text": [f"Die Kisten stehen im Regal {n}" for n in rows],
                "vector": self._random.normal(size=(len(rows), 8)).tolist(),
                "metadata": [{"shelf": n} for n in rows],
            }
        )
        team.optimize()
        (dropped := self._db.team("dropped")).remember("Gone", vector=self.vector())
        dropped.drop()

    def _claims(self):
        say, team = self.say, self.team
        say("Lives in Paris", id="city", key="city", user="ada")
        say(f"Lives in {MARKER}", key="city", user="ada", metadata={"wrong": True})
        say("Lives in Oslo", key="city", user="ada", metadata={"big": 2**70, "tags": ["北"]})
        say("Lives in Bern", key="city", user="ada", observed_at=WRITTEN - DAY)
        team.erase(user="ada", where={"metadata.wrong": True})
        say("Lives in Lima", id="city", key="city", user="bo", kind="preference", importance=8)
        for key in ("day", "region"):
            say(f"The {key} is A", id=key, key=key, agent="docs")
            say(f"The {key} is B", key=key)
        team.rule("region", 1, "checked")
        team.refit()
        say("The disk is full", id="log", kind="event", outcome="failure")
        links = {"evidence": ["log"], "relations": {"caused_by": "log"}, "entities": ["db-1"]}
        say("It needs a larger disk", id="guess", source="inferred", confidence=0.5, **links)
        team.retract("log", "misread")
        check = {"vector": self.vector(), "verify": recalld.Verify("openssl", DAY)}
        say("The certificate is valid", id="cert", **check)
        say("The certificate is valid", agent="docs", **check)
        say("Never deploy on a Friday", id="friday", kind="constraint", pinned=True)
        say("The door code changed", id="expired", ttl=DAY)
        say("The freeze is on", id="expiring", ttl=90 * DAY)
        say(None, id="parts", vector=self.vector(3), user="bo", task="t7")
        team.once("invoice")
        team.once("welcome", user="ada")
        team.switch(task="secret", on=False)
        team.configure(stale_after=30 * DAY)

    def _sessions(self):
        own = {"user": "ada"}
        for id in ("closed", "open"):
            self.team.open_session(id, agent="ci", **own)
        state = " ".join(f"Crate {n} is in the Porto yard." for n in range(40))
        for step in range(4):  # Long and alike, so all but the first are stored as deltas.
            self.say(f"Step {step}. {state}", session="closed", event="checkpoint", **own)
        summary = {"outcome": "partial", "done": ["Moved the crates"], "open": ["Count them"]}
        self.team.close_session("closed", vector=self.vector(), **summary, **own)
        self.say(f"Step 0. {state}", session="open", event="checkpoint", **own)

    def _lifecycle(self):
        say, team, centre = self.say, self.team, self.vector()
        for n, table in enumerate(("users", "orders", "events")):
            near = centre + 0.1 * self.vector()
            say(f"Run vacuum on {table}", id=f"vacuum{n}", user="ada", vector=near)
        for id in ("duplicate", "keeper"):
            say("The build is green", id=id)
        say("The old wiki is read-only", id="wiki")
        team.archive("wiki")
        team.policy("yearly", dedupe=True, distil=True, topics=True)
        team.policy("ephemeral", agent="scratch")
        self._clock.now += 10 * DAY
        assert not team.compact().failures

    def write_more(self, db):
        """After a restart, and with no clean stop to follow, so these are in the log alone."""
        self._db, self.team = db, db.team("platform")
        self.say("Staging runs Postgres 15", id="staging", key="staging")
        self.say("Staging runs Postgres 16", key="staging")
        self.say("Never mind", id="forgotten")
        self.team.forget("forgotten")


def write(archive, folder):
    clock, store = Clock(), folder / "store"
    clock.now = WRITTEN
    with recalld.open(store, clock=clock) as db:
        expected = (story := Story(db, clock)).write_all()
    with recalld.open(store, clock=clock) as db:
        story.write_more(db)
        clock.now = READ
        expected["contents"] = contents(db, story.names)
        (folder / "expected.json").write_text(json.dumps(expected, indent=1))
        paths = [p for p in sorted(folder.rglob("*")) if not any(map(p.match, _NEEDLESS))]
        files = {path.relative_to(folder): path.read_bytes() for path in paths if path.is_file()}
    assert any(data for name, data in files.items() if name.suffix == ".log")
    for name, data in files.items():
        assert str(folder).encode() not in data, f"{name} names this machine's folder"
    with tarfile.open(archive, "x:xz") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(str(name))  # With no owner and no time.
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))


def main():
    archive = Path(__file__).with_name(f"{FORMAT}.tar.xz")
    if archive.exists():
        sys.exit(f"{archive.name} exists, and must stay as it is. Raise FORMAT first.")
    # Under that command just one user is mapped. Elsewhere, root would rename the real host.
    if Path("/proc/self/uid_map").read_text().split()[2] != "1":
        sys.exit("Run this under `unshare --map-root-user --uts`: it sets the host's name.")
    socket.sethostname(_HOST)
    logging.disable(logging.WARNING)  # The story's clock jumps.
    with tempfile.TemporaryDirectory() as folder:
        write(archive, Path(folder))


if __name__ == "__main__":
    main()
