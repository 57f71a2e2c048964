"""A store that an earlier version wrote opens whole. If one does not, change the code."""

import json
import shutil
import tarfile
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest

import recalld
from recalld.embedding import open_embedder
from recalld.model.clock import clock_from
from recalld.server.grpc_server import serving
from recalld.service import Service
from recalld.storage.folder import FORMAT
from tests.data import ids, texts
from tests.formats.contents import READ, TIERS, WRITTEN, contents
from tests.harness import MARKER, holding

EXACT = {"k": 1, "decay": False, "recall_target": 1}


@pytest.fixture(params=range(1, FORMAT + 1), ids="format {}".format)
def folder(request, tmp_path):
    with tarfile.open(Path(__file__).with_name(f"{request.param}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "store"


@pytest.fixture
def expected(folder):
    return json.loads(folder.with_name("expected.json").read_text())


def opened(folder):
    return recalld.open(folder, clock=lambda: READ)


def known_then(found, expected):
    """Less the fields that later versions have added."""
    if isinstance(found, dict) and isinstance(expected, dict) and expected:
        return {name: known_then(found[name], expected[name]) for name in expected if name in found}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(known_then, found, expected, strict=True))
    return found


def check_whole(db, expected):
    assert db.teams() == ["lager", "platform"]
    found = contents(db, expected["names"])
    assert known_then(found, expected["contents"]) == expected["contents"]
    diagnosis = db.doctor()
    assert (diagnosis.teams, diagnosis.damage, diagnosis.repairs) == (2, [], [])


@pytest.mark.parametrize("has_segments", [True, False])
def test_it_reads_as_it_did_and_recall_finds_every_memory(folder, expected, has_segments):
    assert list(folder.glob("segments/*/*.npy"))
    if not has_segments:
        for files in folder.glob("segments/*"):
            shutil.rmtree(files)
    with opened(folder) as db:
        check_whole(db, expected)
        for name, held in expected["contents"]["teams"].items():
            for memory in held["memories"]:
                vector = np.atleast_2d(memory["vector"])[-1]
                scope = {"user": memory["user"], "tiers": TIERS, "where": {"kind": memory["kind"]}}
                (hit,) = db.team(name).recall(vector=vector, **scope, **EXACT)
                assert (hit.id, hit.cosine) == (memory["id"], pytest.approx(1, abs=1e-4))
        shelf = {"metadata.shelf": {"$gte": 119}}
        assert ids(db.team("lager").recall("Kiste", mode="keyword", where=shelf)) == ["row119"]


def test_its_claims_sessions_and_archive_mean_what_they_did(folder, expected):
    with opened(folder) as db:
        team = db.team("platform")

        def said(query, **options):
            return texts(team.recall(query, mode="keyword", **options))

        use = team.usage("vacuum0", user="ada")
        assert (use.recalls, use.useful) == (1, 1)
        assert team.trace(expected["trace"], user="ada").query == "vacuum"

        cities = [said("lives", user=user) for user in ("ada", "bo", None)]
        assert cities == [["Lives in Oslo"], ["Lives in Lima"], []]
        assert said("lives", user="ada", as_of=WRITTEN + timedelta(hours=1.5)) == ["Lives in Paris"]
        assert said("lives", user="ada", valid_at=WRITTEN) == ["Lives in Bern"]
        assert said("staging") == ["Staging runs Postgres 16"]
        assert [(m.id, texts(m.rivals)) for m in team.conflicts()] == [("day", ["The day is A"])]
        assert (len(team.rulings()), team.get("region").text) == (1, "The region is A")
        assert (ids(team.undermined()), ids(team.due())) == (["guess"], ["cert"])
        assert (team.get("expired"), team.get("forgotten"), team.get("log")) == (None, None, None)

        checkpoints = texts(team.events("closed", user="ada"))
        assert [text[:7] for text in checkpoints] == [f"Step {n}." for n in range(4)]
        assert all(text.endswith("Crate 39 is in the Porto yard.") for text in checkpoints)
        assert "Moved the crates" in team.sessions(user="ada")[1].summary.done

        assert set(ids(team.list(tiers=["archive"]))) == {"wiki", "duplicate"}
        assert (said("wiki"), len(said("wiki", tiers=["archive"]))) == ([], 1)
        assert [t.evidence for t in team.topics(user="ada")] == [["vacuum0", "vacuum1", "vacuum2"]]
        assert team.recall("staging", mode="keyword", task="secret").off


def test_its_tables_guide_new_writes_which_outlast_a_restart(folder):
    with opened(folder) as db:
        team = db.team("platform")
        cert, like = team.get("cert"), {"vector": np.ones(16), "agent": "ci"}
        guards = [team.once("invoice"), team.once("welcome", user="ada"), team.once("welcome")]
        assert guards == [False, False, True]
        repeat = team.remember(cert.text, vector=cert.vector, verify=cert.verify, agent="scout")
        assert (repeat.id, repeat.witnesses) == ("cert", ["docs", "scout"])
        moved = team.remember("Lives in Rome", key="city", user="ada", **like)
        assert (moved.id, moved.version) == ("city", 5)
        (first,) = texts(team.events("open", user="ada"))
        team.append("open", "checkpoint", f"{first} Then one more.", user="ada", **like)
        team.rule("day", 1)
        for made in ("digest", "topic"):
            assert team.forget(where={"metadata.made_by": made}, user="ada") == 1
        assert not {"digest", "topic"} & set(team.compact().counts)
    with opened(folder) as db:
        team = db.team("platform")
        assert texts(team.events("open", user="ada")) == [first, f"{first} Then one more."]
        assert (team.get("city", user="ada").text, team.conflicts()) == ("Lives in Rome", [])
        assert db.doctor().damage == []


def test_its_keys_allow_what_they_did(folder, expected):
    service = Service.of_store(folder, open_embedder(), clock_from(lambda: READ))
    try:
        with serving(service, "127.0.0.1:0") as address:
            with recalld.connect(address, api_key=expected["live key"]) as db:
                assert db.team("platform").get("city", user="ada").text == "Lives in Oslo"
                with pytest.raises(recalld.AccessDeniedError):
                    db.team("platform").get("city", user="bo")
            for secret in (expected["revoked key"], None):
                refused = pytest.raises(recalld.UnauthenticatedError)
                with recalld.connect(address, api_key=secret) as db, refused:
                    db.teams()
    finally:
        service.node.close()


def test_what_it_erased_stays_gone_and_its_ledger_serves_a_restore(folder, tmp_path):
    with opened(folder) as db:
        assert db.team("platform").history("secret", user="leaver") == []
        assert [v.version for v in db.team("platform").history("city", user="ada")] == [1, 3, 4]
        count = db.team("platform").count(all_users=True)
        db.backup(tmp_path / "backup")
    assert holding(folder, MARKER) == set()
    assert recalld.restore(tmp_path / "backup", tmp_path / "new", erasures=folder).teams == 2
    with opened(tmp_path / "new") as db:
        assert db.team("platform").count(all_users=True) == count
