import json

import pyarrow.parquet as pq
import pytest

from recalld import ConflictError, InvalidArgumentError
from recalld.client import exports
from recalld.service import transfers
from tests.data import QUERY, scattered, table
from tests.harness import paused
from tests.operations.storied import readable, write_story

ENDINGS = [".parquet", ".jsonl"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_import_gives_back_all_that_was_exported(store, tmp_path, ending, monkeypatch):
    for module, name in (
        (transfers, "_MEMORIES"),
        (transfers, "_ENTRIES"),
        (exports, "_PAGE_ROWS"),
    ):
        monkeypatch.setattr(module, name, 2)
    write_story(store.team, store.clock)
    count, copy = store.team.export(path := tmp_path / f"team{ending}"), store.db.team("copy")
    assert (copy.import_file(path), copy.import_file(path)) == (count, 0)
    store.reopen()
    copy = store.db.team("copy")
    assert readable(copy) == readable(store.team)
    assert copy.once("mail", user="ada") is False
    assert (
        copy.remember("Lives in Rome", vector=QUERY, key="city", user="ada", agent="ci").version
        == 5
    )
    assert store.db.doctor().damage == []


def test_export_and_import_work_through_every_client(any_db, any_team, tmp_path):
    write_story(any_team)
    any_team.export(tmp_path / "team.parquet")
    (copy := any_db.team(any_team.stats().team + "copy")).import_file(tmp_path / "team.parquet")
    assert readable(copy) == readable(any_team)


def test_the_current_rows_of_a_parquet_export_are_the_memories(team, tmp_path):
    for text in ("Paris", "Rome"):
        team.remember(text, vector=QUERY, key="city")
    team.export(tmp_path / "team.parquet")
    current = pq.read_table(tmp_path / "team.parquet", filters=[("current", "==", True)])
    assert current.select(["key", "text", "vector"]).to_pylist() == [
        {"key": "city", "text": "Rome", "vector": QUERY.tolist()}
    ]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_file_that_is_cut_short_changes_nothing(store, tmp_path, ending):
    store.team.load(table(scattered(600)))
    store.team.export(path := tmp_path / f"team{ending}")
    whole = path.read_bytes()
    for kept in (0, len(whole) // 2, whole.rindex(b"\n", 0, -1) + 1):
        path.write_bytes(whole[:kept])
        with pytest.raises(InvalidArgumentError, match=path.name):
            store.db.team("copy").import_file(path)
    assert store.db.teams() == ["platform"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"vector": [1.0, 2.0]}, "2 dimensions"),
        ({"vector": []}, "no vector"),
        ({"kind": "rumour"}, "kind"),
        ({"version": 9}, "highest version"),
        ({"rest": '{"notes": {"status": "late"}}'}, "current"),
        ({"rest": '{"notes": {"rival_serials": [1]}}'}, "rival"),
        ({"observed_at": "2030-01-01T00:00:00"}, "time zone"),
    ],
)
def test_a_record_that_could_not_have_been_stored_is_refused(team, tmp_path, change, cause):
    team.remember("tea", vector=QUERY)
    team.export(path := tmp_path / "team.jsonl")
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    rows[1] |= change
    path.write_text("\n".join(map(json.dumps, rows)))
    team.drop()
    with pytest.raises(InvalidArgumentError, match=cause):
        team.import_file(path)
    assert team.count() == 0


def test_an_import_replaces_no_memory_and_an_export_no_file(team, tmp_path):
    team.remember("tea", vector=QUERY, id="m0")
    team.export(path := tmp_path / "team.jsonl")
    team.remember("coffee", vector=QUERY, id="m0")
    for call in (team.import_file, team.export):
        with pytest.raises(ConflictError):
            call(path)
    assert team.get("m0").text == "coffee"
    assert list(tmp_path.iterdir()) == [path]


def test_an_export_of_a_changing_team_can_be_imported(store, tmp_path, monkeypatch):
    monkeypatch.setattr(transfers, "_MEMORIES", 1)
    (team := store.team).load(table(scattered(2)))
    with paused(lambda: team.export(tmp_path / "team.jsonl"), exports, "rows_of"):
        team.forget("m0")
        team.remember("again", vector=QUERY, id="m0")
        latest = team.remember("changed", vector=QUERY, id="m1")
    (copy := store.db.team("copy")).import_file(tmp_path / "team.jsonl")
    assert [(m.id, m.version) for m in copy.list()] == [("m0", 1), ("m1", 2)]
    assert copy.remember("later", vector=QUERY).sequence > latest.sequence


@pytest.mark.parametrize(("line", "cause"), [("{,}", "not JSON"), ("[1]", "one JSON object")])
def test_a_bad_line_is_named_by_its_number(team, tmp_path, line, cause):
    (path := tmp_path / "team.jsonl").write_text(f"\n\n{line}\n")
    with pytest.raises(InvalidArgumentError, match=f"row 3: .*{cause}"):
        team.import_file(path)


def test_an_import_tells_of_its_progress_page_by_page(team, tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "_PAGE_ROWS", 2)
    team.load(table(scattered(5)))
    team.export(path := tmp_path / "team.jsonl")
    told = []
    assert team.import_file(path, progress=lambda *counts: told.append(counts)) == 0
    assert told == [(2, 5), (4, 5), (5, 5)]
