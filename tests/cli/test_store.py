import pytest


def test_a_folder_keeps_memories_between_commands(run, tmp_path):
    folder = ("--data", tmp_path / "new")
    run("remember", "Staging runs Postgres 16", "--id", "db", *folder)
    assert run("recall", "which database?", *folder, "--json").ids == ["db"]
    assert run("team", "list", *folder, "--json").json == ["default"]
    assert "other/model" in run("recall", "database", "--model", "other/model", *folder).err


@pytest.mark.parametrize(
    "command",
    [
        *("recall x", "get x", "list", "count", "forget x", "erase --user x", "boot", "health"),
        *("team list", "team show", "team drop x"),
    ],
)
def test_reading_or_deleting_makes_no_store(run, tmp_path, command):
    for folder in (tmp_path, tmp_path / "missing"):
        outcome = run(*command.split(), "--data", folder)
        assert outcome.status == 2
        assert "holds no store" in outcome.err
    assert list(tmp_path.iterdir()) == []


def test_a_server_and_a_folder_together_are_refused(cli, tmp_path):
    assert "not both" in cli("remember", "text", "--data", tmp_path).err
