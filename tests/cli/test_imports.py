import pytest

from tests.endpoint import Endpoint


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "t.csv").write_text("What;vector;date\nTea;[1,2];02/03/2024\nb;[2,1];x\n")
    return path


OPTIONS = ("--map", "text=what", "--dates", "dmy", "--skip-bad", "--user", "ada")


def test_a_file_is_imported_once_through_a_server(cli, team, table):
    refused = cli("import", table, "--map", "text=what")
    assert (refused.status, team.count(all_users=True)) == (2, 0)
    assert refused.err.startswith('line 2: date: "02/03/2024" is ambiguous')
    first = cli("import", table, *OPTIONS)
    assert first.out == "Imported 1 new memory.\n"
    assert "Left out, as bad rows: 1, at line 3." in first.err
    again = cli("import", table, *OPTIONS, "--json").json
    assert (again["imported"], again["known"], again["bad"]) == (0, 1, 1)
    assert [(m.text, m.observed_at.month) for m in team.list(user="ada")] == [("Tea", 3)]


def test_a_dry_run_prints_the_memories_and_makes_no_store(run, table, tmp_path):
    at = ["--data", str(tmp_path / "data")]
    (memory,) = run("import", table, *OPTIONS, "--dry-run", "--json", at=at).json
    assert (memory["text"], memory["vector"]) == ("Tea", [1, 2])
    assert "2 numbers" in run("import", table, *OPTIONS, "--dry-run", at=at).out
    assert run("import", table, at=at).status == 2
    assert not (tmp_path / "data").exists()


def test_texts_are_embedded_into_a_folder(run, tmp_path, serve_http):
    at = ["--data", str(tmp_path / "data"), "--model", "m", "--embed-url", serve_http(Endpoint)]
    (note := tmp_path / "n.md").write_text("- Likes tea\n- Lives in Bath\n")
    assert run("import", note, "--json", at=at).json["imported"] == 2
    assert run("recall", "tea", "--json", at=at).json[0]["text"] == "Likes tea"


@pytest.mark.parametrize("name", ["team.jsonl", "team.parquet"])
def test_an_export_is_still_imported_whole(cli, team, tmp_path, name):
    for text in ("old", "new"):
        team.remember(text, id="a", vector=[1])
    team.export(path := tmp_path / name)
    team.drop()
    assert (cli("import", path, "--dry-run", "--json").json["rows"], team.count()) == (1, 0)
    assert "as it is" in cli("import", path, "--user", "ada").err
    assert (cli("import", path, "--json").json["imported"], len(team.history("a"))) == (1, 2)
    assert cli("import", path).out == "Imported 0 new memories. The team already had 1.\n"


def test_an_export_that_lost_its_first_row_is_not_read_as_a_table(cli, team, tmp_path):
    team.remember("text", vector=[1])
    team.export(path := tmp_path / "team.jsonl")
    path.write_text(path.read_text().partition("\n")[2])
    assert "the first row" in cli("import", path).err


def test_a_folder_is_not_said_to_be_missing(cli, tmp_path):
    assert "is a folder" in cli("import", tmp_path).err
    assert "there is no file" in cli("import", tmp_path / "notes.md").err
